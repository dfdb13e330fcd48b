/* Finds the loops of a lane as it is read, so that each can be shown by its first round. */
#ifndef CG_FOLD_H
#define CG_FOLD_H

#include "view/stream/side.h"

struct cg_fold {
	uint64_t round_end, end; /* Of the first round, and of the last. */
	uint64_t rounds;
	uint32_t depth, body;
};

/* The loops whose first round is being read, outermost first. Zeroed is none; free `at`. */
struct cg_folds {
	struct cg_fold *at;
	size_t count, capacity;
};

/* Fills in the repeats of the row, whose call is at *index, and moves that on to the next row's. */
bool cg_fold(struct cg_folds *folds, struct cg_lane *lane, uint64_t *index, struct cgdiff_row *row);

#endif
