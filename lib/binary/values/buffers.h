/* The local variables that a function may pass on before it has set them. */
#ifndef CG_BUFFERS_H
#define CG_BUFFERS_H

#include "binary/values/locations.h"

/* Fills in the plan's buffers: arrays of characters, or in Fortran, which passes every variable by
 * its address, the part of the frame that holds the scalars. */
void cg_plan_buffers(const struct cg_reading_point *point, Dwarf_Die *function,
		     enum cg_language language, struct cg_plan *plan);

#endif
