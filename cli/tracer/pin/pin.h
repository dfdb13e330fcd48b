/* With --pin: the clock and the source of random bytes that stand in for the real ones. */
#ifndef TRACER_PIN_H
#define TRACER_PIN_H

#include "core.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/* Numbers that differ little give numbers that look unrelated. */
ULong scramble(ULong bits);

void pin_init(void);
/* Gives the child of a fork other bytes than its parent and its siblings will draw. */
void pin_after_fork(Bool is_child);
void pin_thread_is_created(ThreadId parent, ThreadId child);
void pin_before_exec(void);
void pin_before_exit(void);
/* The time that a child has taken has passed for its parent too. */
void pin_child_is_reaped(Int pid);

ULong draw_pinned_number(void);
/* Nanoseconds since the run began. Each reading moves the clock a step. */
ULong read_pinned_clock(void);
ULong peek_pinned_clock(void);
/* Moves the clock there, unless it is later already. */
void advance_pinned_clock(ULong elapsed_ns);
/* The same, unless the next reading would be later anyway. */
void catch_up_pinned_clock(ULong elapsed_ns);

#endif
