/* Finds the text that the mask rules leave out of output and values. */
#ifndef CG_MASK_H
#define CG_MASK_H

#include "view/rules/rules.h"

struct cg_mask_matches {
	CG_ARRAY(struct cg_span) list; /* The caller frees `list.at`. */
};

/* `rules` may be NULL. */
bool cg_rules_have_masks(const struct cgdiff_rules *rules);
/*
 * Sets `out` to the parts of `text`, a line or a value, that a mask rule matches. They are in
 * order, none is empty, and those that overlap are joined. No match spans a NUL byte.
 */
bool cg_rules_find_masked(const struct cgdiff_rules *rules, struct cg_span text,
			  struct cg_mask_matches *out, struct cgdiff_error *err);

#endif
