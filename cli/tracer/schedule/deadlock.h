/* Ends a process whose threads all wait for each other, and says what each waits for. */
#ifndef TRACER_DEADLOCK_H
#define TRACER_DEADLOCK_H

#include "schedule/tasks.h"

/* `end_process` does all that the tool does when the process ends. */
void deadlock_init(void (*end_process)(void));
/* The thread has the turn, and is about to make the call. */
void check_for_deadlock(ThreadId tid, const UWord *arguments, const struct call *call);
/* The task has the turn, and no longer counts among the threads. */
void check_for_deadlock_at_exit(const struct task *task);

#endif
