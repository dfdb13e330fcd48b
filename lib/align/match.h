/* Whether two calls that are not plainly equal are the same call, logged in different ways. */
#ifndef CG_MATCH_H
#define CG_MATCH_H

#include "align/stacks.h"

/* The calls are each side's next. With `as_logged`, a stub's level is a difference too. */
bool cg_calls_match(struct cg_stacks *stacks, const struct cg_call calls[2], bool as_logged);

/*
 * Whether the side's next call may be the runtime's own, and the other side hides just such a call
 * at this place. *used_line is the line of the other side's last hidden call so accounted for.
 */
bool cg_other_side_hides(struct cg_stacks *stacks, int side, const struct cg_call *call,
			 uint64_t *used_line);

#endif
