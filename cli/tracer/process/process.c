#include "process/process.h"

#include "branches/paths.h"
#include "calls/frames.h"
#include "calls/threads.h"
#include "flow/flow.h"
#include "options.h"
#include "pin/pin.h"
#include "pin/pin_waits.h"
#include "pin/shared.h"
#include "process/executable.h"
#include "process/sigchld.h"
#include "schedule/turns.h"
#include "syscalls/claims.h"
#include "syscalls/descriptors.h"
#include "values/plans.h"
#include "values/readings.h"
#include "values/values.h"
#include "vary/conflicts.h"
#include "vary/switches.h"

enum {
	LONGEST_COMMAND = CG_RECORD_MAX_DATA / 2,
	WNOWAIT = 0x1000000,
	SIGNAL_BITS = 0x7f /* Of a wait status. All are set if the child has only stopped. */
};

#define LARGEST_STACK_BYTES (4UL << 30)

/* Valgrind keeps the program's limit to itself, so the next image must be told. */
extern struct vki_rlimit VG_(client_rlimit_stack);

static Int exit_status = -1; /* Until the process asks to end. */
static UInt thread_count = 1;
static UInt parent_pid;
/* The child closes this pipe once it has announced itself. So the reader learns of children in the
 * order of the forks, and while it still knows their parent. */
static Int announcement[2] = { -1, -1 };

static void send_command(void)
{
	SizeT length = 0;
	send_string(VG_(args_the_exename));
	for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++) {
		const HChar *word = *(HChar **)VG_(indexXA)(VG_(args_for_client), i);
		length += VG_(strlen)(word) + 1;
		if (length <= LONGEST_COMMAND)
			send_string(word);
	}
	send_record(CG_RECORD_COMMAND, 0);
}

static void before_fork(ThreadId tid)
{
	switch_to_thread(tid);
	flow_flush();
	stream_flush();
	parent_pid = (UInt)VG_(getpid)();
	if (options.children && VG_(pipe)(announcement) != 0)
		announcement[0] = -1;
	turns_before_fork(tid);
}

static void finish_announcement(Bool waits)
{
	HChar byte;
	if (announcement[0] < 0)
		return;
	VG_(close)(announcement[1]);
	if (waits)
		VG_(read)(announcement[0], &byte, 1);
	VG_(close)(announcement[0]);
	announcement[0] = -1;
}

static void after_fork_in_parent(ThreadId tid)
{
	(void)tid;
	if (options.pin)
		pin_after_fork(False);
	sigchld_after_fork(False);
	if (!options.children)
		send_record(CG_RECORD_UNRECORDED_CHILD, 0);
}

static void after_fork_in_child(ThreadId tid)
{
	if (options.pin)
		pin_after_fork(True);
	sigchld_after_fork(True);
	turns_after_fork_in_child(tid);
	pin_forget_timers();
	keep_only_thread(tid);
	thread_count = 1;
	if (!options.children) {
		stream_close();
		flow_forked(parent_pid);
		stop_asking_for_plans();
		return;
	}
	stream_start(CG_RECORD_FORK, parent_pid);
	flow_forked(parent_pid);
	stream_flush();
	finish_announcement(False);
	forget_announcements();
	forget_paths();
	resend_frames();
	send_fact(CG_FACT_INHERITED, "");
	send_inherited_arguments();
}

static void thread_is_created(ThreadId parent, ThreadId child)
{
	if (parent == VG_INVALID_THREADID)
		return;
	thread_count++;
	flow_thread_runs(parent);
	flow_thread_is_created(child);
	if (options.pin)
		pin_thread_is_created(parent, child);
	turns_thread_is_created(child);
	if (options.varies_threads || options.finds_conflicts)
		switches_thread_is_created(child);
	if (options.finds_conflicts)
		conflicts_thread_is_created(child);
}

static void thread_exits(ThreadId tid)
{
	thread_count--;
	end_thread(tid);
	turns_thread_exits(tid);
}

void process_starts(void)
{
	/* Valgrind writes to a copy, and leaves the descriptor that it was given to the program. */
	const HChar *given = given_option("--log-fd=");
	const Int fd = given ? (Int)VG_(strtoll10)(given, NULL) : -1;
	if (fd > 2 && fd != VG_(log_output_sink).fd)
		VG_(close)(fd);
	VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
	VG_(track_pre_thread_ll_create)(thread_is_created);
	VG_(track_pre_thread_ll_exit)(thread_exits);
	stream_start(CG_RECORD_START, CG_PROTOCOL_VERSION);
	send_record(CG_RECORD_KEEPS, (options.input ? CG_KEPT_INPUT : 0U) |
					     (options.values ? CG_KEPT_VALUES : 0U) |
					     (options.branches ? CG_KEPT_BRANCHES : 0U) |
					     (options.output ? CG_KEPT_OUTPUT : 0U));
	send_environment();
	send_command();
}

static void keep_stream_across_exec(Bool keeps)
{
	keep_plans_across_exec(keeps);
	keep_shared_across_exec(keeps);
	keep_claims_across_exec(keeps);
	if (stream_is_open())
		VG_(fcntl)(VG_(log_output_sink).fd, VKI_F_SETFD, keeps ? 0 : VKI_FD_CLOEXEC);
}

static void before_exec(Int folder, Addr path)
{
	send_all_counts();
	send_conflicts();
	VG_(clo_trace_children) = stream_is_open() && can_trace(folder, program_string(path));
	if (!VG_(clo_trace_children))
		return;
	flow_before_exec();
	keep_stream_across_exec(True);
	pass_option("--log-fd=", (ULong)VG_(log_output_sink).fd);
	pass_option("--main-stacksize=",
		    VG_MIN(VG_(client_rlimit_stack).rlim_cur, LARGEST_STACK_BYTES));
	descriptors_before_exec();
	if (options.pin)
		pin_before_exec();
}

void process_before_syscall(UInt number, const UWord *arguments)
{
	if (number == __NR_execve)
		before_exec(VKI_AT_FDCWD, arguments[0]);
	else if (number == __NR_execveat)
		before_exec((Int)arguments[0], arguments[1]);
	else if (number == __NR_exit_group || (number == __NR_exit && thread_count == 1))
		exit_status = (UChar)arguments[0];
}

/* A child that SIGKILL ended, or that runs natively, cannot say itself that it is over. */
static void send_reaped(Int pid, Int signal)
{
	if (options.pin && pid > 0)
		pin_child_is_reaped(pid);
	if (!options.children || pid <= 0)
		return;
	send_number((ULong)signal);
	send_record(CG_RECORD_REAPED, (UInt)pid);
}

static void after_wait4(const UWord *arguments, Int pid)
{
	const Int *status = program_memory(arguments[1], sizeof(*status), VKI_PROT_READ);
	if (status ? (*status & SIGNAL_BITS) != SIGNAL_BITS : !(arguments[2] & ~(UWord)VKI_WNOHANG))
		send_reaped(pid, status ? *status & SIGNAL_BITS : 0);
}

static void after_waitid(const UWord *arguments)
{
	const vki_siginfo_t *child = program_memory(arguments[2], sizeof(*child), VKI_PROT_READ);
	if (child && !(arguments[3] & WNOWAIT) && child->si_code <= VKI_CLD_DUMPED)
		send_reaped(child->_sifields._sigchld._pid,
			    child->si_code == VKI_CLD_EXITED ? 0
							     : child->_sifields._sigchld._status);
}

void process_after_syscall(UInt number, const UWord *arguments, Long result)
{
	finish_announcement(True);
	if (number == __NR_execve || number == __NR_execveat)
		keep_stream_across_exec(False);
	else if (number == __NR_wait4 && result > 0)
		after_wait4(arguments, (Int)result);
	else if (number == __NR_waitid && result == 0)
		after_waitid(arguments);
}

void process_ends(void)
{
	if (options.pin)
		pin_before_exit();
	flow_finish(exit_status < 0);
	send_path();
	send_all_counts();
	send_conflicts();
	if (exit_status >= 0)
		send_record(CG_RECORD_EXIT, (UInt)exit_status);
	else
		send_record(CG_RECORD_KILLED, 0);
	stream_flush();
}
