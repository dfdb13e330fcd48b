/* Recognises loops by the names of sibling calls, and counts their rounds. */
#ifndef CG_LOOPS_H
#define CG_LOOPS_H

#include "aspects/calls/draft.h"

/* Whether a side's calls are whole rounds of a loop that also runs right before or after them. */
bool cg_find_loop(const struct cg_draft_side *extra, struct cg_loop *loop);
/* How often each side runs the loop of a CGDIFF_LOOP hunk. False if it reaches out of sight. */
bool cg_count_rounds(const struct cg_draft *draft, uint64_t rounds[2]);
/* The outermost call of what the lane repeats up to `end`, if it has been doing so for long. */
bool cg_find_last_repeat(struct cg_lane *lane, uint64_t start, uint64_t end,
			 struct cg_call *repeated);

/* Whether the function only makes or destroys an object, as the compiler arranges around the call
 * that a programmer wrote. */
bool cg_is_housekeeping(const char *name);

#endif
