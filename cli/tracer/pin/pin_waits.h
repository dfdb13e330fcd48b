/*
 * With --pin: sleeps, timeouts and timers. They take real time. When one runs out, the pinned clock
 * moves to its end; and a deadline on the pinned clock is translated for the kernel.
 */
#ifndef TRACER_PIN_WAITS_H
#define TRACER_PIN_WAITS_H

#include "core.h"

enum {
	FUTEX_COMMAND = 0x7f /* The bits of futex's second argument that are no flags. */
};

void pin_waits_init(void);
/* Translated code calls this before each system call, while its registers can still be changed. */
void pin_wait_starts(void);
/* These three are about the call that the thread is making, and need no lock. 0 is no timeout. */
ULong pin_wait_duration(ThreadId tid);
Bool pin_wait_has_timed_out(ThreadId tid, Long result);
/* Gives it a short timeout, until it ends. */
void pin_wait_briefly(ThreadId tid);
void pin_wait_ends(ThreadId tid, UInt number, const UWord *arguments, Long result);
/* Before a signal's frame saves the registers of a call that may be restarted. */
void pin_wait_is_interrupted(ThreadId tid);
Bool has_running_timer(void);
/* A child inherits no timer. */
void pin_forget_timers(void);

#endif
