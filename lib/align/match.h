/* Whether two calls that are not plainly equal are the same call, logged in different ways. */
#ifndef CG_MATCH_H
#define CG_MATCH_H

#include "align/stacks.h"

enum cg_likeness {
	CG_UNLIKE,
	CG_ALIKE,
	CG_HIDDEN_IN_A, /* B's call may be the runtime's own, and A hides just such a call here. */
	CG_HIDDEN_IN_B,
};

/* The walk's one way to allow for stubs. The calls are the next of each side that `has` one. With
 * `as_logged`, a stub's level is a difference too. used_line[] is the line of each side's last
 * hidden call that was matched so. */
enum cg_likeness cg_liken(struct cg_stacks *stacks, const struct cg_call calls[2],
			  const bool has[2], bool as_logged, uint64_t used_line[2]);

#endif
