/* How far a finished comparison can be trusted. */
#ifndef CG_DOUBTS_H
#define CG_DOUBTS_H

#include "compare/comparison.h"

/* Fills in its caveats: those of each trace, then those that only the pair shows. */
void cg_gather_doubts(struct cgdiff_comparison *comparison);

#endif
