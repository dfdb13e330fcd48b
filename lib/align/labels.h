/*
 * Tells calls of one function apart by their arguments and their call sites, where the traces hold
 * those. Rows of a table-driven test then pair up by row, and not by what they happen to call.
 */
#ifndef CG_ALIGN_LABELS_H
#define CG_ALIGN_LABELS_H

#include "align/siblings.h"
#include "base/map.h"

/* Labels the tokens of both lists. `counts` is memory to reuse. */
bool cg_label_tokens(struct cg_siblings lists[2], struct cg_map *counts, struct cgdiff_error *err);

/* Whether the labels show that one of two calls of a function belongs with another call. Sites
 * move when code changes, so they count only if both are still to be found. */
static inline bool cg_labels_conflict(const struct cg_token *a, const struct cg_token *b)
{
	return (a->arguments.hash != b->arguments.hash &&
		(a->arguments.has_twin || b->arguments.has_twin)) ||
	       (a->site.hash != b->site.hash && a->site.has_twin && b->site.has_twin);
}

#endif
