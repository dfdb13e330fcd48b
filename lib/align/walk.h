/*
 * Walks two threads in lockstep. The walk alone decides what matches, by comparing calls exactly;
 * at a mismatch it asks the planner how to go on. So a poor plan can cost a larger hunk, but never
 * a wrong verdict or a wrong first divergence.
 */
#ifndef CG_WALK_H
#define CG_WALK_H

#include "align/plan.h"
#include "align/resume.h"
#include "align/rounds.h"

struct cg_walk {
	struct cg_stacks stacks;
	struct cg_planner planner;
	struct cg_restoration restoration;
	bool as_logged, parted;
	bool sought_rounds;               /* At the mismatch ahead, and in vain. */
	uint64_t parted_at[2];            /* Others have read the calls before here. */
	CG_ARRAY(struct cg_edit) planned; /* The next is last. */
	struct cg_edit current;           /* Yielded, and yet to be applied. */
	uint64_t settled[2];              /* The walk never goes back before here. */
	uint64_t paired_before; /* A's frames that begin before here keep their partners. */
	struct cg_stay stays[2];
	uint64_t used_hidden_line[2];
	uint64_t skipped[2];    /* Calls passed over as the runtime's, in all threads. */
	uint64_t earlier_calls; /* In the threads walked before. */
};

void cg_walk_init(struct cg_walk *walk, size_t window, bool as_logged, struct cgdiff_error *err);
void cg_walk_free(const struct cg_walk *walk);
/* Either lane may be NULL. */
bool cg_walk_start(struct cg_walk *walk, struct cg_lane *a, struct cg_lane *b);
/* Yields the next edit, with the stacks standing just before it (for CG_EDIT_SETTLED, anywhere
 * after it). The last is CG_EDIT_END. NULL on failure. */
const struct cg_edit *cg_walk_next(struct cg_walk *walk);

#endif
