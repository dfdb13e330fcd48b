/* With --pin: memory that all processes of a run share, across fork and exec. */
#ifndef TRACER_SHARED_H
#define TRACER_SHARED_H

#include "core.h"

void shared_init(void);
void keep_shared_across_exec(Bool keeps);
/* Zeroed at the start of the run. Every image asks for the same sizes in the same order. NULL if
 * the system has refused the memory. */
void *take_shared(SizeT size);

#endif
