/*
 * Finds a frame that one side leaves and enters again while the other stays in it: a generator that
 * yields once more, an interpreter's loop, a query that has one more row.
 *
 *     A: next(a b c d e)     B: next(a b) print next(c d e)
 */
#ifndef CG_RESUME_H
#define CG_RESUME_H

#include "align/edit.h"
#include "align/siblings.h"
#include "align/stacks.h"

/* The later calls of a function. Zeroed if there are too many to count. */
struct cg_later {
	uint64_t entries, calls; /* The second includes all that is under them. */
};

/* Where the frame that a side stays in ends, and its next call. It is kept, since the other side
 * may leave that frame thousands of times. Zeroed is empty. */
struct cg_stay {
	uint64_t scope, end;
	bool has_next;
	struct cg_token next;
	struct cg_later later; /* From that one on. */
};

/* Whether the walk should go on with `edit`, a CG_EDIT_RESUME. A plan would leave planned[] calls
 * of each side without partners here. Adds the calls read to *work. */
bool cg_find_resumption(const struct cg_stacks *stacks, struct cg_stay stays[2], uint64_t *work,
			const uint64_t planned[2], struct cg_edit *edit);

/* Where a side is going to leave a frame that it then enters again. Zeroed is nowhere. */
struct cg_yield {
	int side;
	uint32_t depth;
	uint64_t at;
};

/* In a loop, a plan may put the gap anywhere. Whether the calls that `gap` takes from one side
 * rather belong after such a place, which is then left in *yield. */
bool cg_foresee_resumption(const struct cg_stacks *stacks, struct cg_stay stays[2], uint64_t *work,
			   const struct cg_edit *gap, struct cg_yield *yield);

#endif
