/* What it means for a verdict that two live runs got in each other's way. */
#ifndef CG_DIFF_DISTURBANCE_H
#define CG_DIFF_DISTURBANCE_H

#include "diff/pass.h"

/* Adds the limit to a pass that is over. Returns whether every difference that counts may be due to
 * the disturbance, so that none must be blamed on the programs. */
bool cg_weigh_disturbance(struct cg_pass *pass, const struct cgdiff_disturbance *disturbance);

#endif
