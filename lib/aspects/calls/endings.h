/* Where a run was when it died or was cut off. */
#ifndef CG_ENDINGS_H
#define CG_ENDINGS_H

#include "align/stacks.h"
#include "aspects/calls/writer.h"

/* Continues a sentence with " in f", if anything is known. `report` is Valgrind's, or NULL. */
void cg_say_where_it_ended(const struct cg_writer *writer, const struct cg_stack *stack,
			   const char *report);

#endif
