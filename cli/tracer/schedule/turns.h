/*
 * With --pin: makes each thread of this process wait for its turn; see tasks.h. A thread keeps the
 * turn until it sleeps, yields, ends or has worked for a while.
 */
#ifndef TRACER_TURNS_H
#define TRACER_TURNS_H

#include "schedule/tasks.h"

void turns_init(void);
Bool is_scheduled(void);
/* NULL if the thread is not scheduled. */
struct task *task_of(ThreadId tid);

/* Around a write to the log, or a question to cgdiff. */
void turns_await_cgdiff(Bool waits);

void turns_thread_is_created(ThreadId child);
void turns_thread_starts(ThreadId tid);
void turns_thread_exits(ThreadId tid);
void turns_before_fork(ThreadId tid);
void turns_after_fork_in_child(ThreadId tid);

/* `blocks` is Valgrind's count of those that the process has run. The first returns whether
 * any will run now. */
Bool turns_code_starts(ThreadId tid, ULong blocks);
void turns_code_stops(ThreadId tid, ULong blocks);
/* Translated code calls this at an instruction that marks a spin loop. */
void on_spin(void);

/* The first comes after all else that the tool does for the call, and the second before. */
void turns_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void turns_after_syscall(ThreadId tid, SysRes outcome);

#endif
