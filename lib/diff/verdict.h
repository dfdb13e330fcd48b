/* The one rule for what a finished comparison amounts to. */
#ifndef CG_VERDICT_H
#define CG_VERDICT_H

#include "diff/comparison.h"

/* Fills in the summary's verdict, limits and caveats, or fails if there can be no verdict. */
void cg_reach_verdict(struct cgdiff_comparison *comparison);

#endif
