/* Finds the functions that come from another library in B than in A. */
#ifndef CG_CALLS_LIBRARIES_H
#define CG_CALLS_LIBRARIES_H

#include "align/stacks.h"
#include "trace/limits.h"

/* Adds a limit for each of the first few pairs of objects. */
bool cg_note_moved_functions(const struct cg_stacks *stacks, const struct cg_names *names,
			     struct cg_limits *limits);

#endif
