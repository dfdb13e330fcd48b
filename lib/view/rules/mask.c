#include "view/rules/mask.h"

#include <stdlib.h>

bool cg_rules_have_masks(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].mask)
			return true;
	return false;
}

/* `copy` is `text` with a NUL after it, as regexec needs. */
static void add_matches(const regex_t *mask, struct cg_span text, const char *copy,
			struct cg_mask_matches *out, struct cgdiff_error *err)
{
	for (size_t at = 0; at < text.length && !cg_failed(err);) {
		regmatch_t found;
		if (!cg_expression_matches(mask, copy + at, at ? REG_NOTBOL : 0, &found, 1, err)) {
			at += strlen(copy + at) + 1;
			continue;
		}
		const struct cg_span match = { text.at + at + found.rm_so,
					       (size_t)(found.rm_eo - found.rm_so) };
		if (match.length > 0)
			CG_PUSH(out->list, match, err);
		at += (size_t)found.rm_eo + (match.length == 0);
	}
}

static int by_start(const void *left, const void *right)
{
	const struct cg_span *a = left, *b = right;
	return (a->at > b->at) - (a->at < b->at);
}

static void join_overlapping(struct cg_mask_matches *matches)
{
	struct cg_span *last = matches->list.at;
	qsort(last, matches->list.count, sizeof(*last), by_start);
	for (size_t i = 1; i < matches->list.count; i++) {
		const struct cg_span next = matches->list.at[i];
		if (next.at >= last->at + last->length)
			*++last = next;
		else
			last->length =
				CG_MAX(last->length, (size_t)(next.at - last->at) + next.length);
	}
	matches->list.count = (size_t)(last - matches->list.at) + 1;
}

bool cg_rules_find_masked(const struct cgdiff_rules *rules, struct cg_span text,
			  struct cg_mask_matches *out, struct cgdiff_error *err)
{
	out->list.count = 0;
	if (text.length == 0 || !cg_rules_have_masks(rules))
		return true;
	char *copy = cg_copy_string(text.at, text.length, err);
	for (size_t i = 0; copy && i < rules->list.count; i++)
		if (rules->list.at[i].mask)
			add_matches(rules->list.at[i].mask, text, copy, out, err);
	free(copy);
	if (out->list.count > 1)
		join_overlapping(out);
	return !cg_failed(err);
}
