/* With --pin: the clock and the source of random bytes that stand in for the real ones. */
#ifndef TRACER_PIN_H
#define TRACER_PIN_H

#include "core.h"

void pin_init(void);
/* Gives the child of a fork other bytes than its parent and its siblings will draw. */
void pin_after_fork(Bool is_child);
void pin_before_exec(void);

ULong draw_pinned_number(void);
/* Nanoseconds since the run began. Each reading moves the clock a step. */
ULong read_pinned_clock(void);
ULong peek_pinned_clock(void);
/* Moves the clock there, unless it is later already. */
void advance_pinned_clock(ULong elapsed_ns);

#endif
