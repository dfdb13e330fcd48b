/*
 * The threads of all processes of a pinned run, in a table that they share. One of them has the
 * turn, and only that one runs the program's code.
 *
 * There is no thread that schedules. Whichever task waits for the turn looks whether all others are
 * at rest: waiting likewise, asleep in the kernel, or gone. Only then does it choose the next. So
 * the choice depends on what the program did, and not on how fast the machine was.
 *
 * Timeouts end on a clock of the table's own, which counts work.
 */
#ifndef TRACER_TASKS_H
#define TRACER_TASKS_H

#include "core.h"

enum task_state {
	TASK_FREE,
	TASK_READY, /* It waits for the turn. */
	TASK_RUNNING,
	TASK_IN_CALL, /* In a system call that may sleep, or in a program that runs natively. */
	TASK_LEAVING,
};

/* Which sleepers a system call may wake. */
enum reach {
	WAKES_NOBODY,
	WAKES_FUTEX,     /* Those at the call's futex. */
	WAKES_NON_FUTEX, /* Those at a pipe, a socket, a child or the like. */
	WAKES_ANYBODY,
};

struct call {
	enum reach reach;
	Addr futex;       /* The one that it waits at or wakes; else 0. */
	ULong timeout_ns; /* 0 for none. */
	Bool is_vfork;    /* The kernel does not show this wait as a sleep. */
};

struct task {
	UInt wakeups; /* A futex. */
	enum task_state state;
	Int pid, lwp;
	UInt number; /* In the order in which the run made them. */

	/* The task sets these while it has the turn, for the next choice. */
	Bool gives_way;
	ULong preference; /* Picks the next task; 0 for the fixed order. */

	Bool is_out_of_turn; /* It was picked by the preference of a task that could not go on. */
	Bool is_in_private_call; /* One that no other task can end, so that it keeps the turn. */
	Bool waits_for_cgdiff;   /* However long that takes, it is no sleep of the program's. */

	/* The rest belongs to tasks.c. */
	struct call call;
	ULong handovers; /* How many the run had seen when it last had the turn. */
	ULong deadline_ns;
	Bool has_timed_out; /* In real time. */
	Bool may_be_awake;
	Bool has_woken_others;
	Bool is_undisturbed; /* Nothing may have woken it since it last entered the kernel. */
	ULong busy_since_ns;
};

/* False if there is no shared memory, and so no schedule. */
Bool tasks_init(void);
/* Whether the descriptor is what the run's first process had as a standard stream. */
Bool is_outside_stream(const struct vg_stat *status);
Bool is_only_task(void);
Bool has_other_process(void);

/* The task of the calling thread, which exec has kept, or a new one. NULL if the table is full. */
struct task *claim_task(void);
/* For a thread or a child that the caller is about to make. Likewise. */
struct task *add_task(void);
void remove_task(struct task *task);

Bool has_turn(const struct task *task);
/* Gives the turn away at once. */
void lend_turn(struct task *task);
/* The task with the turn has worked this long. Returns whether its turn is over. */
Bool spend_turn(ULong ns);
/* Without Valgrind's lock. It also returns when the thread has to exit. Returns whether another
 * task has run since the caller last did. */
Bool await_turn(struct task *task, ThreadId tid);

/* Before each system call that can bear on another task. */
void describe_call(struct task *task, const struct call *call);
/* The task enters the kernel, and others may run if it falls asleep. */
void enter_call(struct task *task);
/* Its timeout has run out in real time. Returns whether it has on the table's clock too. If not,
 * the caller is to make the call again, briefly. */
Bool times_out(struct task *task);
Bool has_timed_waiter(Addr futex);

void leave_schedule(struct task *task);
/* Makes a task that waits for the turn look again. */
void rouse(struct task *task);

#endif
