/* Finds, in the paths that two runs used, where one got in the other's way. */
#ifndef CG_LEFTOVERS_H
#define CG_LEFTOVERS_H

#include "cgdiff.h"
#include "record/footprint.h"

enum cg_run_order {
	CG_B_AFTER_A,
	CG_B_AFTER_STOPPED_A, /* So what A left is not known, but only what it set out to change. */
	CG_RUNS_OVERLAP,
};

/* A path inside `folder`, which may be NULL, is named relative to it. */
void cg_find_disturbance(const struct cg_footprint *a, const struct cg_footprint *b,
			 enum cg_run_order order, const char *folder,
			 struct cgdiff_disturbance *out);

#endif
