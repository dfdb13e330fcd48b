#include "pin/pin_waits.h"

#include "arch.h"
#include "options.h"
#include "pin/pin.h"
#include "pin/pin_time.h"

enum {
	ETIMEDOUT = 110,
	TIMER_ABSTIME = 1,
	BRIEF_MS = 1,
	FUTEX_LOCK_PI2 = 13,
	MOST_TIMERS = 64
};

/* Such a wait never ends, and its nanoseconds could overflow. */
#define FOR_EVER_SECONDS (1LL << 33)

enum form {
	NO_TIMEOUT,
	MILLISECONDS,
	TIMEVAL,
	TIMESPEC,
	DEADLINE,       /* A timespec on one of the clocks. */
	TIMER,          /* An itimerspec. */
	TIMER_DEADLINE, /* One that starts at a deadline. */
	TIMER_TIMEVAL,
	TIMER_SECONDS,
};

struct timeout {
	enum form form;
	UInt argument;
	Long result; /* What the call returns when the time has run out. */
};

/* A thread's current system call. */
static struct wait {
	struct timeout timeout;
	ULong end_ns; /* On the pinned clock; 0 if there is none. */
	ULong duration_ns;
	vki_clockid_t clock; /* Of a deadline. */
	ULong interval_ns;
	ULong real_lead_ns; /* How far the real clock was ahead when a timer was set. */
	UWord replaced;     /* The argument that points to `translated` for now, or 0. */
	struct vki_itimerspec translated;
} * waits;

static struct timer {
	UInt syscall;
	UWord id;
	ULong end_ns, real_end_ns, interval_ns; /* Free if `end_ns` is 0. */
} timers[MOST_TIMERS];

void pin_waits_init(void)
{
	waits = allocate(VG_N_THREADS * sizeof(*waits));
}

static enum form futex_form(UWord operation)
{
	switch (operation & FUTEX_COMMAND) {
	case VKI_FUTEX_WAIT:
		return TIMESPEC;
	case VKI_FUTEX_WAIT_BITSET:
	case VKI_FUTEX_WAIT_REQUEUE_PI:
	case VKI_FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return DEADLINE;
	default:
		return NO_TIMEOUT;
	}
}

static struct timeout find_timeout(UWord number, const UWord *arguments)
{
	const Bool absolute = arguments[1] & TIMER_ABSTIME;
	switch (number) {
	case __NR_nanosleep:
		return (struct timeout){ TIMESPEC, 0, 0 };
	case __NR_clock_nanosleep:
		return (struct timeout){ absolute ? DEADLINE : TIMESPEC, 2, 0 };
	case __NR_poll:
		return (struct timeout){ MILLISECONDS, 2, 0 };
	case __NR_epoll_wait:
	case __NR_epoll_pwait:
		return (struct timeout){ MILLISECONDS, 3, 0 };
	case SYSCALL_EPOLL_PWAIT2:
		return (struct timeout){ TIMESPEC, 3, 0 };
	case __NR_ppoll:
		return (struct timeout){ TIMESPEC, 2, 0 };
	case __NR_select:
		return (struct timeout){ TIMEVAL, 4, 0 };
	case __NR_pselect6:
		return (struct timeout){ TIMESPEC, 4, 0 };
	case __NR_rt_sigtimedwait:
		return (struct timeout){ TIMESPEC, 2, -VKI_EAGAIN };
	case __NR_semtimedop:
		return (struct timeout){ TIMESPEC, 3, -VKI_EAGAIN };
	case __NR_futex:
		return (struct timeout){ futex_form(arguments[1]), 3, -ETIMEDOUT };
	case __NR_mq_timedsend:
	case __NR_mq_timedreceive:
		return (struct timeout){ DEADLINE, 4, -ETIMEDOUT };
	case __NR_timerfd_settime:
	case __NR_timer_settime:
		return (struct timeout){ absolute ? TIMER_DEADLINE : TIMER, 2, 0 };
	case __NR_setitimer:
		return (struct timeout){ arguments[0] == 0 ? TIMER_TIMEVAL : NO_TIMEOUT, 1, 0 };
	case __NR_alarm:
		return (struct timeout){ TIMER_SECONDS, 0, 0 };
	default:
		return (struct timeout){ NO_TIMEOUT, 0, 0 };
	}
}

/* A timespec or a timeval in nanoseconds. 0 if it is absent, endless or for the kernel to refuse.
 */
static ULong read_time(Addr address, ULong fraction_ns)
{
	const ULong *time = program_memory(address, 2 * sizeof(*time), VKI_PROT_READ);
	return time && time[0] < FOR_EVER_SECONDS && time[1] < NS_PER_SECOND / fraction_ns
		       ? time[0] * NS_PER_SECOND + time[1] * fraction_ns
		       : 0;
}

static ULong after(ULong duration_ns)
{
	return duration_ns ? peek_pinned_clock() + duration_ns : 0;
}

static void set_argument(ThreadId tid, UWord value)
{
	const Int offset = syscall_argument_registers[waits[tid].timeout.argument];
	VG_(set_shadow_regs_area)(tid, 0, offset, sizeof(value), (UChar *)&value);
}

/* The clocks start so far apart that a deadline shows which it is on. Returns the real one. */
static ULong translate_deadline(struct wait *wait, ULong deadline_ns)
{
	const Bool on_wall_clock = deadline_ns > FIXED_START_NS / 2;
	const ULong start_ns = on_wall_clock ? options.start_ns : BOOT_CLOCK_START_NS;
	const ULong now_ns = peek_pinned_clock();
	wait->end_ns = deadline_ns > start_ns + now_ns ? deadline_ns - start_ns : now_ns;
	wait->clock = on_wall_clock ? VKI_CLOCK_REALTIME : VKI_CLOCK_MONOTONIC;
	return real_clock(wait->clock) + (wait->end_ns - now_ns);
}

/* The program's own copy may be read-only, or shared with other threads. */
static void replace_deadline(ThreadId tid, UWord argument, ULong deadline_ns, Bool is_timer)
{
	struct wait *wait = &waits[tid];
	if (deadline_ns == 0)
		return;
	wait->translated.it_interval = timespec_of(wait->interval_ns);
	wait->translated.it_value = timespec_of(translate_deadline(wait, deadline_ns));
	wait->replaced = argument;
	set_argument(tid, is_timer ? (UWord)&wait->translated : (UWord)&wait->translated.it_value);
}

static UWord read_register(ThreadId tid, Int offset)
{
	UWord value;
	VG_(get_shadow_regs_area)(tid, (UChar *)&value, 0, offset, sizeof(value));
	return value;
}

/* An argument's register may hold the result by now. */
static void restore_argument(ThreadId tid)
{
	if (waits[tid].replaced &&
	    syscall_argument_registers[waits[tid].timeout.argument] != syscall_result_register)
		set_argument(tid, waits[tid].replaced);
	waits[tid].replaced = 0;
}

void pin_wait_starts(void)
{
	const ThreadId tid = VG_(get_running_tid)();
	struct wait *wait = &waits[tid];
	UWord arguments[SYSCALL_ARGUMENTS];
	restore_argument(tid);
	for (SizeT i = 0; i < SYSCALL_ARGUMENTS; i++)
		arguments[i] = read_register(tid, syscall_argument_registers[i]);
	*wait = (struct wait){ .timeout = find_timeout(read_register(tid, syscall_number_register),
						       arguments) };
	const enum form form = wait->timeout.form;
	const UWord argument = arguments[wait->timeout.argument];
	const ULong fraction_ns = form == TIMEVAL || form == TIMER_TIMEVAL ? 1000 : 1;
	const Addr timer_value = argument + offsetof(struct vki_itimerspec, it_value);
	if (form >= TIMER)
		wait->real_lead_ns = real_clock(VKI_CLOCK_MONOTONIC) - peek_pinned_clock();
	switch (form) {
	case NO_TIMEOUT:
		break;
	case MILLISECONDS:
		wait->end_ns = after((Int)argument > 0 ? (UInt)argument * 1000000ULL : 0);
		break;
	case TIMER_SECONDS:
		wait->end_ns = after((UInt)argument * NS_PER_SECOND);
		break;
	case TIMEVAL:
	case TIMESPEC:
		wait->end_ns = after(read_time(argument, fraction_ns));
		break;
	case DEADLINE:
		replace_deadline(tid, argument, read_time(argument, 1), False);
		break;
	case TIMER:
	case TIMER_TIMEVAL:
		wait->interval_ns = read_time(argument, fraction_ns);
		wait->end_ns = after(read_time(timer_value, fraction_ns));
		break;
	case TIMER_DEADLINE:
		wait->interval_ns = read_time(argument, 1);
		replace_deadline(tid, argument, read_time(timer_value, 1), True);
		break;
	}
	if (form < TIMER && wait->end_ns)
		wait->duration_ns = wait->end_ns - peek_pinned_clock();
}

ULong pin_wait_duration(ThreadId tid)
{
	return waits[tid].duration_ns;
}

Bool pin_wait_has_timed_out(ThreadId tid, Long result)
{
	return waits[tid].duration_ns && result == waits[tid].timeout.result;
}

void pin_wait_briefly(ThreadId tid)
{
	struct wait *wait = &waits[tid];
	const enum form form = wait->timeout.form;
	wait->translated.it_value =
		timespec_of((form == DEADLINE ? real_clock(wait->clock) : 0) +
			    BRIEF_MS * (form == TIMEVAL ? 1000ULL : 1000000ULL));
	if (!wait->replaced)
		wait->replaced =
			read_register(tid, syscall_argument_registers[wait->timeout.argument]);
	set_argument(tid, form == MILLISECONDS ? BRIEF_MS : (UWord)&wait->translated.it_value);
}

static void set_timer(UInt syscall, UWord id, const struct wait *wait)
{
	struct timer *slot = NULL;
	for (struct timer *timer = timers; timer < timers + MOST_TIMERS; timer++) {
		if (timer->syscall == syscall && timer->id == id)
			timer->end_ns = 0;
		if (timer->end_ns == 0)
			slot = timer;
	}
	if (slot && wait->end_ns)
		*slot = (struct timer){ syscall, id, wait->end_ns,
					wait->end_ns + wait->real_lead_ns, wait->interval_ns };
}

/* A timer's end shows only in some later call, or as a signal. */
static void catch_up_with_timers(void)
{
	for (struct timer *timer = timers; timer < timers + MOST_TIMERS; timer++) {
		if (timer->end_ns == 0 || real_clock(VKI_CLOCK_MONOTONIC) < timer->real_end_ns)
			continue;
		advance_pinned_clock(timer->end_ns);
		timer->end_ns = timer->interval_ns ? timer->end_ns + timer->interval_ns : 0;
		timer->real_end_ns += timer->interval_ns;
	}
}

void pin_wait_ends(ThreadId tid, UInt number, const UWord *arguments, Long result)
{
	const struct wait *wait = &waits[tid];
	restore_argument(tid);
	if (wait->timeout.form >= TIMER) {
		/* alarm sets the same timer as setitimer. */
		if (result >= 0 && number == __NR_alarm)
			set_timer(__NR_setitimer, 0, wait);
		else if (result >= 0)
			set_timer(number, arguments[0], wait);
	} else if (wait->end_ns && result == wait->timeout.result) {
		advance_pinned_clock(wait->end_ns);
	} else if (number == __NR_read || (wait->timeout.form != NO_TIMEOUT && result > 0)) {
		catch_up_with_timers();
	}
}

void pin_wait_is_interrupted(ThreadId tid)
{
	restore_argument(tid);
	catch_up_with_timers();
}

Bool has_running_timer(void)
{
	for (const struct timer *timer = timers; timer < timers + MOST_TIMERS; timer++)
		if (timer->end_ns)
			return True;
	return False;
}

void pin_forget_timers(void)
{
	VG_(memset)(timers, 0, sizeof(timers));
}
