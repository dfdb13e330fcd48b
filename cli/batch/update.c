/* --update: B's trace becomes the baseline, as a dump. */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "batch/batch.h"

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* One name for a file however it is spelt, if it exists. */
static char *identify(const char *path)
{
	char *resolved = realpath(path, NULL);
	return resolved ? resolved : checked(strdup(path));
}

static const char *baseline_of(const struct suite_pair *pair)
{
	return pair->paths[CGDIFF_A] ? pair->paths[CGDIFF_A] : pair->dump_path;
}

static bool is_listed_twice(const struct string_list *sorted, const char *path)
{
	char **found = bsearch(&path, sorted->at, sorted->count, sizeof(path), compare_strings);
	return found && ((found > sorted->at && strcmp(found[-1], path) == 0) ||
			 (found + 1 < sorted->at + sorted->count && strcmp(found[1], path) == 0));
}

bool refuse_shared_baselines(struct suite *suite)
{
	struct string_list used = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < suite->count; i++) {
		const struct suite_pair *pair = &suite->pairs[i];
		ok = pair->problem || (string_list_add(&used, identify(baseline_of(pair))) &&
				       (!pair->paths[CGDIFF_B] ||
					string_list_add(&used, identify(pair->paths[CGDIFF_B]))));
	}
	if (used.count == 0)
		return ok;
	qsort(used.at, used.count, sizeof(*used.at), compare_strings);
	for (size_t i = 0; ok && i < suite->count; i++) {
		struct suite_pair *pair = &suite->pairs[i];
		if (pair->problem)
			continue;
		char *baseline = identify(baseline_of(pair));
		ok = baseline && (!is_listed_twice(&used, baseline) ||
				  (pair->problem = format_string(
					   "%s is used more than once, so it cannot be updated",
					   baseline_of(pair))));
		free(baseline);
	}
	string_list_free(&used);
	return ok;
}

/* NULL unless `path` is a file that opens as a dump. */
static struct cgdiff_trace *open_dump(const char *path)
{
	struct cgdiff_trace *trace;
	struct stat file;
	if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
	    cgdiff_trace_open(&trace, path, NULL, NULL) != CGDIFF_OK)
		return NULL;
	if (cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_DUMP)
		return trace;
	cgdiff_trace_close(trace);
	return NULL;
}

/* Writing the dump says why, should one of them be lacking still. */
static void make_parent_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

/* How much of its run a trace holds. */
struct extent {
	enum cgdiff_ending ending;
	bool has_children, lacks_children;
};

/* Reads a trace to its end. */
static bool find_extent(const char *path, struct extent *extent, struct cgdiff_error *err)
{
	const struct cgdiff_view view = { .size = sizeof(view), .all = true };
	struct cgdiff_trace *trace;
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	if (cgdiff_trace_open(&trace, path, NULL, err) != CGDIFF_OK)
		return false;
	enum cgdiff_status status = cgdiff_cursor_new(&cursor, trace, &view, err);
	while (status == CGDIFF_OK)
		status = cgdiff_cursor_next(cursor, &call, &thread, err);
	cgdiff_cursor_free(cursor);
	const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
	*extent = (struct extent){ info->ending, info->processes > 1,
				   cgdiff_trace_lacks_children(trace) };
	cgdiff_trace_close(trace);
	return status == CGDIFF_END;
}

/* A part of a run may only replace a baseline that stops in the same way, as a server's does. */
static bool may_be_baseline(const struct suite_pair *pair, struct outcome *outcome)
{
	const char *old = pair->paths[CGDIFF_A], *fresh = pair->paths[CGDIFF_B];
	struct extent extent, old_extent;
	struct cgdiff_error err;
	if (!find_extent(fresh, &extent, &err)) {
		fail_pair(outcome, format_string("not updated: %s", err.message));
		return false;
	}
	const bool stops =
		extent.ending == CGDIFF_ENDING_CUT_OFF || extent.ending == CGDIFF_ENDING_EXEC;
	const bool has_old =
		(stops || extent.lacks_children) && old && find_extent(old, &old_extent, NULL);
	const char *fault = NULL;
	if (stops && !(has_old && old_extent.ending == extent.ending))
		fault = extent.ending == CGDIFF_ENDING_EXEC ? "ends at an exec" : "is cut off";
	else if (extent.lacks_children && has_old && old_extent.has_children)
		fault = "was recorded without --children";
	if (fault)
		fail_pair(
			outcome,
			format_string(
				"not updated: %s %s, so it is not a whole run; record it again, or "
				"store it with `cgdiff pack` if that is meant",
				fresh, fault));
	return !fault;
}

/* The new dump is pruned as the old one was, if there is one. */
static bool pack_like(const struct batch *batch, const struct cgdiff_trace *old, const char *source,
		      const char *target, struct outcome *outcome)
{
	struct view_settings settings = batch->settings.view;
	struct cgdiff_trace *trace = NULL;
	const struct cgdiff_caveats *caveats;
	struct cgdiff_error err;
	settings.rules = NULL;
	bool ok = cgdiff_rules_new(&settings.rules, &err) == CGDIFF_OK &&
		  (!old || cgdiff_rules_inherit(settings.rules, old, &err) == CGDIFF_OK) &&
		  cgdiff_trace_open(&trace, source, NULL, &err) == CGDIFF_OK;
	const struct cgdiff_view view = view_of(&settings);
	ok = ok && cgdiff_pack(trace, target, &view, &caveats, &err) == CGDIFF_OK;
	if (!ok)
		fail_pair(outcome, format_string("not updated: %s", err.message));
	else if (!keep_warnings(outcome, caveats))
		fail_pair(outcome, NULL);
	cgdiff_trace_close(trace);
	cgdiff_rules_free(settings.rules);
	return ok;
}

static void replace_baseline(const struct batch *batch, const struct suite_pair *pair,
			     struct outcome *outcome)
{
	struct cgdiff_trace *old = open_dump(baseline_of(pair));
	char *target = checked(strdup(old ? baseline_of(pair) : pair->dump_path));
	struct stat file;
	if (!target) {
		fail_pair(outcome, NULL);
	} else if (!old && lstat(target, &file) == 0) {
		fail_pair(outcome, format_string("not updated: %s is not a dump, so it is left as "
						 "it is; move it away",
						 target));
	} else if (may_be_baseline(pair, outcome)) {
		make_parent_folders(target);
		if (pack_like(batch, old, pair->paths[CGDIFF_B], target, outcome)) {
			outcome->updated = target;
			target = NULL;
		}
	}
	free(target);
	cgdiff_trace_close(old);
}

void update_baseline(const struct batch *batch, size_t index)
{
	const struct suite_pair *pair = &batch->suite.pairs[index];
	struct outcome *outcome = &batch->outcomes[index];
	const char *fresh = pair->paths[CGDIFF_B];
	struct stat file;
	if (outcome->verdict == VERDICT_SAME || outcome->verdict == VERDICT_ERROR || !fresh)
		return;
	if (stat(fresh, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
		fail_pair(outcome, format_string("not updated: %s can be read only once", fresh));
	else
		replace_baseline(batch, pair, outcome);
}
