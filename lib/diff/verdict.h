/* The one rule for what a comparison amounts to. */
#ifndef CG_DIFF_VERDICT_H
#define CG_DIFF_VERDICT_H

#include "diff/comparison.h"

/* The last pass is finished, and any costs are compared. Fills in the summary. */
bool cg_reach_verdict(struct cgdiff_comparison *comparison);

#endif
