/* What the view hides may explain what it shows. */
#ifndef CG_HINTS_H
#define CG_HINTS_H

#include "aspects/calls/sentence.h"

/* Adds sentences on what differed out of sight in the last calls before the stacks' position,
 * which is the first divergence. `writer` lends its text as scratch. Where the traces hold input,
 * the last *of_syscalls of them may repeat what that shows. */
bool cg_find_hints(const struct cg_stacks *stacks, const struct cg_writer *writer,
		   struct cg_strings *hints, size_t *of_syscalls);

#endif
