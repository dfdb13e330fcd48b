#include "syscalls/syscalls.h"

#include "arch.h"
#include "calls/frames.h"
#include "calls/threads.h"
#include "options.h"
#include "pin/pin_random.h"
#include "pin/pin_time.h"
#include "pin/pin_waits.h"
#include "process/process.h"
#include "process/sigchld.h"
#include "syscalls/descriptors.h"
#include "syscalls/files.h"
#include "syscalls/names.h"
#include "values/readings.h"
#include "values/values.h"
#include "vary/listings.h"

/* The frequent calls that neither block nor end the process. */
static Bool returns_at_once(UInt number)
{
	switch (number) {
	case __NR_brk:
	case __NR_mmap:
	case __NR_mprotect:
	case __NR_munmap:
	case __NR_clock_gettime:
	case __NR_gettimeofday:
	case __NR_time:
	case __NR_getpid:
	case __NR_lseek:
	case __NR_rt_sigaction:
	case __NR_rt_sigprocmask:
		return True;
	default:
		return False;
	}
}

static void send_syscall(UInt number, const UWord *arguments)
{
	const struct syscall syscall = describe_syscall(number);
	send_returns();
	send_string(syscall.name ? syscall.name : "");
	for (UInt i = 0; i < SYSCALL_ARGUMENTS; i++) {
		if (!(syscall.paths >> i & 1))
			continue;
		const HChar *path = arguments[i] ? program_string(arguments[i]) : "(null)";
		send_string(path ? path : "");
	}
	send_record(CG_RECORD_SYSCALL, VG_MIN(number, CG_RECORD_MAX_VALUE));
}

static void send_result(Long result)
{
	send_number((ULong)result);
	send_record(CG_RECORD_RESULT, 0);
}

/* Valgrind's log has no result for a raise() whose signal arrives at once, so ours is held back. */
static Bool raised;

void settle_raise(Bool signal_arrives)
{
	if (raised && !signal_arrives)
		send_result(0);
	raised = False;
}

void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
	(void)count;
	switch_to_thread(tid);
	process_before_syscall(number, arguments);
	files_before_syscall(number, arguments);
	send_syscall(number, arguments);
	if (!returns_at_once(number))
		stream_flush();
}

/* isatty and its like then fail, as they do where the output goes to a file. */
static void hide_terminal(ThreadId tid, const UWord *arguments)
{
	const Long result = -VKI_ENOTTY;
	if (((UInt)arguments[1] == VKI_TCGETS || (UInt)arguments[1] == VKI_TIOCGWINSZ) &&
	    descriptor_of((Int)arguments[0])->kind == STANDARD_STREAM)
		VG_(set_shadow_regs_area)
	(tid, 0, syscall_result_register, sizeof(result), (const UChar *)&result);
}

void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes outcome)
{
	const Long result = sr_isError(outcome) ? -(Long)sr_Err(outcome) : (Long)sr_Res(outcome);
	(void)count;
	settle_raise(False);
	switch_to_thread(tid);
	raised = number == __NR_tgkill && result == 0;
	if (!raised)
		send_result(result);
	process_after_syscall(number, arguments, result);
	/* vfork pops its return address before the call, which callgrind takes for a return. */
	if (number == __NR_vfork)
		unwind_frames(VG_(get_SP)(tid));
	if (options.pin)
		pin_wait_ends(tid, number, arguments, result);
	if (options.pin && !sr_isError(outcome)) {
		pin_time_result(tid, number, arguments);
		pin_random_result(number, arguments, (UWord)result);
	}
	if (options.hides_terminal && number == __NR_ioctl)
		hide_terminal(tid, arguments);
	if (options.orders_listings && number == __NR_getdents64 && result > 0)
		order_listing(arguments[1], (SizeT)result);
	files_after_syscall(tid, number, arguments, result);
	if (options.values)
		forget_readable_pages();
	if (options.values && !sr_isError(outcome))
		send_readings(tid, number, arguments);
	if (!options.pin)
		sigchld_after_syscall(tid, number, arguments, result);
}
