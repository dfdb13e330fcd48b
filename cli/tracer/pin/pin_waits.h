/*
 * With --pin: sleeps, timeouts and timers. They take real time. When one runs out, the pinned clock
 * moves to its end; and a deadline on the pinned clock is translated for the kernel.
 */
#ifndef TRACER_PIN_WAITS_H
#define TRACER_PIN_WAITS_H

#include "core.h"

void pin_waits_init(void);
/* Translated code calls this before each system call, while its registers can still be changed. */
void pin_wait_starts(void);
void pin_wait_ends(ThreadId tid, UInt number, const UWord *arguments, Long result);
/* Before a signal's frame saves the registers of a call that may be restarted. */
void pin_wait_is_interrupted(ThreadId tid);
/* A child inherits no timer. */
void pin_forget_timers(void);

#endif
