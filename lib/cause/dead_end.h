/* Where the way back ends, if that is neither input nor the program's own code. */
#ifndef CG_CAUSE_DEAD_END_H
#define CG_CAUSE_DEAD_END_H

#include "cause/cause.h"
#include "cause/slice.h"

/* Of the way that ends at this state. The symptom stands in for state 0. */
struct cg_dead_end cg_describe_dead_end(struct cg_slice *slice, uint32_t state,
					const struct cg_written_byte symptom[2]);
/* The end of some way from the symptom, for where none leads to a suspect. */
uint32_t cg_find_any_end(const struct cg_slice *slice);

#endif
