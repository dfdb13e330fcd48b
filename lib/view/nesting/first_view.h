/*
 * Serves only the pruned dumps that release 0.1 stored. Such a dump holds calls as that release's
 * view showed them, so the run that it is compared with must be viewed the same way. The first view
 *
 *  - leaves the jumps that are logged as calls in the trace (jumps.h),
 *  - takes an unnamed constructor beside the start-up file's functions for one of those, and
 *  - takes a function of the program for start-up code if it is named like that (startup.h).
 *
 * symbols/normalise.c has its differences in names.
 */
#ifndef CG_FIRST_VIEW_H
#define CG_FIRST_VIEW_H

#include "view/nesting/functions.h"

static inline bool cg_in_first_view(const struct cg_functions *functions)
{
	return functions->version == CG_FIRST_VIEW;
}

#endif
