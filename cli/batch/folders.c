/* Pairs the traces of two folders by their relative paths, less suffixes. */
#include <stdlib.h>
#include <string.h>

#include "batch/listing.h"
#include "batch/suite.h"

static int compare_stems(const char *a, const char *b)
{
	const size_t a_length = stem_length(a), b_length = stem_length(b);
	const int order = memcmp(a, b, MIN(a_length, b_length));
	return order ? order : (a_length > b_length) - (a_length < b_length);
}

/* Among paths with one stem, .cgd sorts before the other suffixes. */
static int compare_paths(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	const int order = compare_stems(a, b);
	if (order)
		return order;
	const int a_is_dump = strcmp(a + stem_length(a), ".cgd") == 0,
		  b_is_dump = strcmp(b + stem_length(b), ".cgd") == 0;
	return a_is_dump != b_is_dump ? b_is_dump - a_is_dump : strcmp(a, b);
}

static void sort_paths(const struct string_list *paths)
{
	if (paths->count > 0)
		qsort(paths->at, paths->count, sizeof(*paths->at), compare_paths);
}

static const char *name_at(const struct listing *listing, size_t index)
{
	return listing->traces.at[index] + strlen(listing->root);
}

/* Skips the sorted traces that come before this name. */
static size_t find_name(const struct listing *listing, const char *name)
{
	size_t low = 0, high = listing->traces.count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (compare_stems(name_at(listing, middle), name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The path of the trace at *next if it belongs to the pair, else NULL. A named pipe with no writer
 * would hold up the whole batch, so that becomes the pair's problem. */
static const char *take(const struct listing *listing, size_t *next, struct suite_pair *pair)
{
	if (*next == listing->traces.count ||
	    compare_stems(name_at(listing, *next), pair->name) != 0)
		return NULL;
	const char *path = listing->traces.at[(*next)++];
	if (is_special_file(path))
		set_problem(pair, format_string("%s is not a regular file", path));
	return path;
}

static bool fill_side(struct suite *suite, struct suite_pair *pair, int side,
		      const struct listing *listing, size_t *next)
{
	const char *path = take(listing, next, pair);
	if (!path)
		return true;
	bool ok = (pair->paths[side] = checked(strdup(path))) != NULL;
	/* --update leaves a baseline that is a log in place, beside the dump that succeeds it. */
	const bool is_preferred = side == CGDIFF_A && strcmp(path, pair->dump_path) == 0;
	for (const char *duplicate; ok && (duplicate = take(listing, next, pair));)
		ok = is_preferred
			     ? string_list_add(&suite->warnings,
					       format_string("%s is not used, since %s is there",
							     duplicate, path))
			     : set_problem(pair, format_string("%s and %s have the same name but "
							       "for suffixes; remove one",
							       path, duplicate));
	return ok;
}

static bool merge(struct suite *suite, const struct listing listings[2])
{
	for (size_t next[2] = { 0, 0 };;) {
		const char *least = NULL;
		for (int side = 0; side < 2; side++)
			if (next[side] < listings[side].traces.count &&
			    (!least ||
			     compare_stems(name_at(&listings[side], next[side]), least) < 0))
				least = name_at(&listings[side], next[side]);
		if (!least)
			return true;
		struct suite_pair *pair =
			suite_add(suite, format_string("%.*s", (int)stem_length(least), least));
		if (!pair || !(pair->dump_path = format_string("%s%s.cgd", listings[CGDIFF_A].root,
							       pair->name)))
			return false;
		for (int side = 0; side < 2; side++)
			if (!fill_side(suite, pair, side, &listings[side], &next[side]))
				return false;
	}
}

static bool warn_of_strays(struct suite *suite, const struct string_list *strays)
{
	if (strays->count == 0)
		return true;
	sort_paths(strays);
	return string_list_add(
		&suite->warnings,
		strays->count == 1
			? format_string("skipped %s, which is not a trace", strays->at[0])
			: format_string("skipped %s files that are not traces, such as %s",
					cgdiff_cardinal(strays->count).text, strays->at[0]));
}

bool pair_folders(struct suite *suite, char *const folders[2], bool a_may_be_absent)
{
	struct listing listings[2] = { 0 };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++) {
		struct listing *listing = &listings[side];
		ok = list_traces(listing, folders[side], folders[!side],
				 side == CGDIFF_A && a_may_be_absent) &&
		     warn_of_strays(suite, &listing->strays);
		sort_paths(&listing->traces);
	}
	ok = ok && merge(suite, listings);
	listing_free(&listings[CGDIFF_A]);
	listing_free(&listings[CGDIFF_B]);
	return ok;
}

static bool add_good_runs(struct suite *suite, const struct listing *listing, const char *folder)
{
	const char *first_lacking = NULL;
	size_t lacking = 0;
	for (size_t i = 0; i < suite->count; i++) {
		struct suite_pair *pair = &suite->pairs[i];
		if (!pair->paths[CGDIFF_A] || !pair->paths[CGDIFF_B])
			continue;
		const char *path = take(listing, &(size_t){ find_name(listing, pair->name) }, pair);
		if (!path && lacking++ == 0)
			first_lacking = pair->name;
		if (path && !string_list_add(&pair->good_paths, checked(strdup(path))))
			return false;
	}
	return lacking == 0 ||
	       string_list_add(
		       &suite->warnings,
		       lacking == 1
			       ? format_string("%s has no good run of %s", folder, first_lacking)
			       : format_string("%s has no good run of %s pairs, such as %s", folder,
					       cgdiff_cardinal(lacking).text, first_lacking));
}

bool add_good_folder(struct suite *suite, const char *folder)
{
	struct listing listing = { 0 };
	bool ok = list_traces(&listing, folder, folder, false);
	sort_paths(&listing.traces);
	ok = ok && add_good_runs(suite, &listing, folder);
	listing_free(&listing);
	return ok;
}
