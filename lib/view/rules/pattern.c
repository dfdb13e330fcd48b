#include "view/rules/pattern.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/shorten.h"

enum {
	LONGEST_COMPARED = 96
};

bool cg_spell(struct cg_spellings *spellings, const char *name, struct cgdiff_error *err)
{
	const struct cg_span whole = cg_span_of(name), bare = cg_without_parameters(whole);
	spellings->whole = name;
	spellings->bare.count = 0;
	if (!cg_text_append(&spellings->bare, bare, err) ||
	    !CG_RESERVE(spellings->plain, whole.length + 1, err))
		return false;
	struct cg_span plain = { spellings->plain.at,
				 cg_copy_without_templates(whole, spellings->plain.at) };
	if (cg_take_end(&plain, "::")) /* Rust's generic::<T>. */
		spellings->plain.at[plain.length] = '\0';
	return true;
}

bool cg_pattern_matches(const char *pattern, const struct cg_spellings *spellings)
{
	const char *const forms[] = { spellings->whole, spellings->bare.at, spellings->plain.at };
	/* A name pasted from a report matches itself, even with [] or a backslash in it. */
	for (size_t i = 0; i < CG_COUNT(forms); i++)
		if (strcmp(pattern, forms[i]) == 0 || fnmatch(pattern, forms[i], 0) == 0)
			return true;
	return cg_is_short_for(cg_span_of(pattern), cg_span_of(spellings->whole));
}

void cg_spellings_free(struct cg_spellings *spellings)
{
	free(spellings->bare.at);
	free(spellings->plain.at);
}

bool cg_append_pattern(struct cg_text *text, struct cg_span name, const char *special,
		       struct cgdiff_error *err)
{
	for (size_t i = 0; i < name.length; i++) {
		const char c = name.at[i];
		const bool at_edge = i == 0 || i + 1 == name.length,
			   after_blank = i == 0 || name.at[i - 1] == ' ';
		if ((unsigned char)c < ' ' || c == '\177' || (at_edge && strchr(" '\"", c)))
			cg_text_printf(text, err, "?");
		else if (strchr("*?[\\", c) || strchr(special, c) ||
			 (after_blank && strchr("#@-", c)))
			cg_text_printf(text, err, "\\%c", c);
		else
			cg_text_printf(text, err, "%c", c);
	}
	return !cg_failed(err);
}

static size_t edit_distance(struct cg_span a, struct cg_span b)
{
	size_t row[LONGEST_COMPARED + 1];
	a.length = CG_MIN(a.length, LONGEST_COMPARED);
	b.length = CG_MIN(b.length, LONGEST_COMPARED);
	for (size_t j = 0; j <= b.length; j++)
		row[j] = j;
	for (size_t i = 0; i < a.length; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 0; j < b.length; j++) {
			const size_t changed = diagonal + (a.at[i] != b.at[j]);
			diagonal = row[j + 1];
			row[j + 1] = CG_MIN(changed, CG_MIN(row[j], diagonal) + 1);
		}
	}
	return row[b.length];
}

void cg_nearest_offer(struct cg_nearest *nearest, const char *name)
{
	struct cg_span bare = cg_without_parameters(cg_span_of(name));
	/* Someone who left out the namespace is nearer than the count of edits says. */
	const size_t scope = cg_find_last(bare, "::");
	if (scope != CG_NOT_FOUND && cg_find(nearest->wanted, "::") == CG_NOT_FOUND)
		bare = cg_span_from(bare, scope + 2);
	const size_t distance = edit_distance(nearest->wanted, bare);
	if (!nearest->best || distance < nearest->distance ||
	    (distance == nearest->distance && strcmp(name, nearest->best) < 0)) {
		nearest->best = name;
		nearest->distance = distance;
	}
}
