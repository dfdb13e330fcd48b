#include "schedule/deadlock.h"

#include "pin/pin_waits.h"
#include "schedule/turns.h"
#include "vary/incidents.h"

enum {
	FUTEX_OWNER_BITS = 0x3fffffff,
	MUTEX_OWNER_OFFSET = 8, /* In glibc's pthread_mutex_t. */
	FIRST_LIBC_SIGNAL = 32,
	LAST_LIBC_SIGNAL = 34
};

extern void VG_(kill_self)(Int signal); /* Whatever the program has made of that signal. */

/* Each thread's latest system call, if that waits at a futex without a timeout. */
static struct endless_wait {
	Addr futex;
	UInt expected;
	Bool is_private;
} * waits;

static void (*end_process)(void);

void deadlock_init(void (*end)(void))
{
	waits = allocate(VG_N_THREADS * sizeof(*waits));
	end_process = end;
}

static ThreadId thread_with_lwp(UInt lwp)
{
	for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
		if (task_of(tid) && (UInt)task_of(tid)->lwp == lwp)
			return tid;
	return VG_INVALID_THREADID;
}

static UInt word_at(Addr address)
{
	const UInt *word = program_memory(address, sizeof(*word), VKI_PROT_READ);
	return word ? *word : 0;
}

/* A futex that is not private may be woken by another process, unless it stands for a thread. */
static Bool is_stuck(ThreadId tid, ThreadId running, Int ending_lwp)
{
	const struct endless_wait *wait = &waits[tid];
	return wait->futex && (tid == running || task_of(tid)->state == TASK_IN_CALL) &&
	       (tid != running || word_at(wait->futex) == wait->expected) &&
	       (!ending_lwp || (Int)(wait->expected & FUTEX_OWNER_BITS) != ending_lwp) &&
	       (wait->is_private || thread_with_lwp(wait->expected));
}

static Bool has_handler(void)
{
	for (Int signal = 1; signal < _VKI_NSIG; signal++)
		if ((signal < FIRST_LIBC_SIGNAL || signal > LAST_LIBC_SIGNAL) &&
		    signal != VKI_SIGSEGV && signal != VKI_SIGBUS && program_handles(signal))
			return True;
	return False;
}

static void report_wait(ThreadId tid)
{
	const struct endless_wait *wait = &waits[tid];
	const ThreadId joined = thread_with_lwp(wait->expected),
		       owner = thread_with_lwp(word_at(wait->futex + MUTEX_OWNER_OFFSET));
	report_incident(&(struct incident){ .kind = joined  ? CG_INCIDENT_JOINS
						    : owner ? CG_INCIDENT_LOCKS
							    : CG_INCIDENT_WAITS,
					    .thread = tid,
					    .other = joined ? joined : owner,
					    .variable = joined ? 0 : wait->futex });
}

static void check(ThreadId running, Int ending_lwp)
{
	UInt count = 0;
	for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
		if (task_of(tid) && (VG_(is_exiting)(tid) || !is_stuck(tid, running, ending_lwp)))
			return;
		count += task_of(tid) != NULL;
	}
	if (count == 0 || ((has_other_process() || has_running_timer()) && has_handler()))
		return;
	for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
		if (task_of(tid))
			report_wait(tid);
	stream_flush();
	VG_(umsg)("Process terminating with default action of signal 15 (" CG_DEADLOCK ")\n");
	end_process();
	VG_(kill_self)(VKI_SIGTERM);
}

void check_for_deadlock(ThreadId tid, const UWord *arguments, const struct call *call)
{
	const Bool is_endless = call->futex && call->reach == WAKES_NOBODY && !arguments[3];
	waits[tid] = is_endless
			     ? (struct endless_wait){ arguments[0], (UInt)arguments[2],
						      (arguments[1] & VKI_FUTEX_PRIVATE_FLAG) != 0 }
			     : (struct endless_wait){ 0 };
	if (is_endless)
		check(tid, 0);
}

void check_for_deadlock_at_exit(const struct task *task)
{
	check(VG_INVALID_THREADID, task->lwp);
}
