/* What the view hides may explain what it shows. */
#ifndef CG_CALLS_HINTS_H
#define CG_CALLS_HINTS_H

#include "align/stacks.h"
#include "aspects/finding.h"

/* Adds hints on what differed out of sight in the last calls before the stacks' position, which is
 * the first divergence. */
bool cg_find_hints(const struct cg_stacks *stacks, struct cg_finding *finding);

#endif
