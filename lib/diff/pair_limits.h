/* The limits that arise only from comparing one trace with another. */
#ifndef CG_DIFF_PAIR_LIMITS_H
#define CG_DIFF_PAIR_LIMITS_H

#include "diff/pass.h"

/* Adds the holes that could pass for a difference of the calls. Returns whether there is one that
 * the options do not accept. */
bool cg_doubt_parting(struct cg_pass *pass);
/* Adds the others to those of the finished pass. Some are sought only if something is to be called
 * the same: the calls, or all that counts. */
bool cg_find_pair_limits(struct cg_pass *pass, bool claims_sameness);

#endif
