/* Says which way each side went at a branch, in words that are true of the source. */
#ifndef CG_BRANCH_WORDS_H
#define CG_BRANCH_WORDS_H

#include "evidence/spot.h"

/* Fills in a finding that has its places, whose last frames took these steps. */
bool cg_describe_branch(struct cg_inquiry *inquiry, const struct cg_spot spots[2],
			struct cg_finding *finding);

#endif
