#include "schedule/turns.h"

#include "arch.h"
#include "options.h"
#include "pin/pin_waits.h"
#include "schedule/call_kinds.h"
#include "schedule/deadlock.h"
#include "vary/switches.h"

/* The time that work takes on the table's clock. It is about what it takes under the tool. */
enum {
	BLOCK_NS = 10,
	SYSCALL_NS = 20000,
	SPINS_PER_YIELD = 64,
	THREAD_YIELDING = 4 /* The core's VgTs_Yielding. */
};

extern void VG_(release_BigLock)(ThreadId tid, Int state, const HChar *who);
extern void VG_(acquire_BigLock)(ThreadId tid, const HChar *who);

/*
 * Valgrind has chosen a translation when it says that code starts, and acts on how that ended after
 * it says that code stops. Another thread could discard either in between. So a thread waits only
 * after a run of no blocks at all. That also ends its time slice, so that it then takes its
 * signals.
 */
static struct thread_turns {
	struct task *task;
	struct task *child; /* That its current system call makes, */
	Bool makes_process; /* by forking. */
	Bool pauses;        /* At its next stop. */
	Bool runs_no_block, has_news;
} * threads;

static ULong blocks_at_start;
static struct task *last_to_leave; /* It writes the end of the process's records. */

void turns_init(void)
{
	if (tasks_init())
		threads = allocate(VG_N_THREADS * sizeof(*threads));
}

Bool is_scheduled(void)
{
	return threads != NULL;
}

struct task *task_of(ThreadId tid)
{
	return threads ? threads[tid].task : NULL;
}

void turns_await_cgdiff(Bool waits)
{
	struct task *task = task_of(VG_(get_running_tid)());
	if (!task && last_to_leave && last_to_leave->lwp == VG_(gettid)())
		task = last_to_leave;
	if (task)
		task->waits_for_cgdiff = waits;
}

static void take_turn(ThreadId tid)
{
	struct thread_turns *thread = &threads[tid];
	const Bool chose_to_switch = thread->task->preference != 0;
	VG_(release_BigLock)(tid, THREAD_YIELDING, CG_TRACER_NAME);
	const Bool others_ran = await_turn(thread->task, tid);
	VG_(acquire_BigLock)(tid, CG_TRACER_NAME);
	thread->pauses = False;
	thread->has_news |= others_ran;
	if (options.varies_threads && others_ran)
		switches_thread_resumes(tid, chose_to_switch, thread->task->is_out_of_turn);
	thread->task->is_out_of_turn = False;
}

static void set_ids(struct task *task, Int pid, Int lwp)
{
	task->pid = pid;
	task->lwp = lwp;
}

void turns_thread_is_created(ThreadId child)
{
	const ThreadId parent = VG_(get_running_tid)();
	if (task_of(parent))
		threads[child] =
			(struct thread_turns){ .task = threads[parent].child = add_task() };
}

void turns_thread_starts(ThreadId tid)
{
	static Bool has_started;
	if (threads && !has_started && (threads[tid].task = claim_task()))
		describe_call(threads[tid].task, &(struct call){ .reach = WAKES_ANYBODY });
	has_started = True;
	if (!task_of(tid))
		return;
	set_ids(task_of(tid), VG_(getpid)(), VG_(gettid)());
	take_turn(tid);
}

void turns_thread_exits(ThreadId tid)
{
	struct task *task = task_of(tid);
	if (!task)
		return;
	threads[tid].task = NULL;
	if (tid != VG_(get_running_tid)())
		return; /* The kernel refused to make it. */
	if (options.ends_deadlock && has_turn(task))
		check_for_deadlock_at_exit(task);
	describe_call(task, &(struct call){ .reach = WAKES_ANYBODY });
	leave_schedule(task);
	last_to_leave = task;
	for (ThreadId other = 1; other < VG_N_THREADS; other++)
		if (task_of(other) && task_of(other)->state == TASK_READY && VG_(is_exiting)(other))
			rouse(task_of(other));
}

void turns_before_fork(ThreadId tid)
{
	struct task *task = task_of(tid);
	if (!task)
		return;
	threads[tid].child = add_task();
	threads[tid].makes_process = True;
	/* The parent cannot go on, and keeps Valgrind's lock from its other threads. */
	if (task->call.is_vfork && threads[tid].child) {
		lend_turn(threads[tid].child);
		enter_call(task);
	}
}

void turns_after_fork_in_child(ThreadId tid)
{
	if (!task_of(tid))
		return;
	struct task *task = threads[tid].child;
	VG_(memset)(threads, 0, VG_N_THREADS * sizeof(*threads));
	threads[tid].task = task;
	if (task)
		set_ids(task, VG_(getpid)(), VG_(gettid)());
}

static void run_no_block(ThreadId tid)
{
	const UInt none = 0;
	VG_(set_shadow_regs_area)(tid, 0, block_countdown, sizeof(none), (const UChar *)&none);
}

Bool turns_code_starts(ThreadId tid, ULong blocks)
{
	if (!task_of(tid))
		return True;
	struct thread_turns *thread = &threads[tid];
	thread->pauses |= !has_turn(thread->task);
	thread->runs_no_block = thread->pauses || thread->has_news;
	thread->has_news = False;
	blocks_at_start = blocks;
	if (thread->runs_no_block)
		run_no_block(tid);
	else if (options.varies_threads)
		switches_code_starts(tid);
	return !thread->runs_no_block;
}

void turns_code_stops(ThreadId tid, ULong blocks)
{
	if (!task_of(tid))
		return;
	struct thread_turns *thread = &threads[tid];
	if (thread->runs_no_block) {
		if (thread->pauses)
			take_turn(tid);
		return;
	}
	if (spend_turn((blocks - blocks_at_start) * BLOCK_NS) && !is_only_task())
		thread->pauses = True;
	if (options.varies_threads && switches_code_stops(tid, thread->task))
		thread->pauses = True;
}

void on_spin(void)
{
	static UInt spins;
	const ThreadId tid = VG_(get_running_tid)();
	if (!task_of(tid) || is_only_task() || ++spins % SPINS_PER_YIELD != 0)
		return;
	spend_turn(SYSCALL_NS);
	threads[tid].pauses = task_of(tid)->gives_way = True;
}

void turns_before_syscall(ThreadId tid, UInt number, const UWord *arguments)
{
	struct task *task = task_of(tid);
	if (!task)
		return;
	struct thread_turns *thread = &threads[tid];
	const Bool is_alone = is_only_task() && !makes_task(number);
	thread->pauses |= spend_turn(SYSCALL_NS) && !is_alone;
	struct call call = classify_call(number, arguments);
	call.timeout_ns = pin_wait_duration(tid);
	if (options.ends_deadlock)
		check_for_deadlock(tid, arguments, &call);
	task->is_in_private_call = is_alone || is_private_call(number, arguments);
	if (task->is_in_private_call)
		return;
	describe_call(task, &call);
	task->gives_way |= number == __NR_sched_yield;
	if (options.varies_threads)
		switches_before_syscall(tid, task);
	/* A program that runs natively is watched as though it were in one long call. */
	if ((number == __NR_execve || number == __NR_execveat) && !VG_(clo_trace_children))
		enter_call(task);
}

void turns_after_syscall(ThreadId tid, SysRes outcome)
{
	struct task *task = task_of(tid);
	if (!task)
		return;
	struct thread_turns *thread = &threads[tid];
	const Int made = sr_isError(outcome) ? 0 : (Int)sr_Res(outcome);
	if (thread->child && !made)
		remove_task(thread->child);
	else if (thread->child && thread->child->lwp == task->lwp)
		set_ids(thread->child, thread->makes_process ? made : task->pid, made);
	thread->child = NULL;
	thread->makes_process = False;
	/* A thread that ends does so in its turn. */
	const Bool goes_on = (task->is_in_private_call || VG_(is_exiting)(tid)) && has_turn(task);
	task->is_in_private_call = False;
	if (!goes_on)
		take_turn(tid);
}
