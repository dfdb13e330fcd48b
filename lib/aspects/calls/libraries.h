/* Says which functions come from another library in B than in A. */
#ifndef CG_EXPLAIN_LIBRARIES_H
#define CG_EXPLAIN_LIBRARIES_H

#include "align/stacks.h"

/* Adds a sentence for each of the first few pairs of objects. */
bool cg_tell_of_libraries(const struct cg_stacks *stacks, const struct cg_names *names,
			  struct cg_strings *sentences);

#endif
