/*
 * With --vary-threads: switches to another task where the fixed order would not. That happens at a
 * system call, or before an instruction of the program's own that uses memory or calls a function.
 * Switches grow rarer as a thread goes on, so that a long run does not make many more.
 */
#ifndef TRACER_SWITCHES_H
#define TRACER_SWITCHES_H

#include "schedule/tasks.h"

void switches_init(void);
/* Until a process has a second thread, its code is left as it is. */
void switches_thread_is_created(ThreadId child);
/* How a seed names the instruction that ends at this address. */
ULong site_number(Addr end);
/* The cg_function_site of the function that starts there, or 0. */
UInt site_of_function(Addr start);

/* Adds a test that may leave the block before the instruction whose mark is at `index`, and returns
 * its condition; the caller adds the exit. NULL if threads are not interrupted there. */
IRExpr *add_interruption(IRSB *block, const IRSB *original, Int index,
			 const VexGuestLayout *layout);

void switches_before_syscall(ThreadId tid, struct task *task);
void switches_code_starts(ThreadId tid);
/* Returns whether the thread is to give up its turn. */
Bool switches_code_stops(ThreadId tid, struct task *task);
/* Other tasks have run. */
void switches_thread_resumes(ThreadId tid, Bool chose_to_switch, Bool is_out_of_turn);

#endif
