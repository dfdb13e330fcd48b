#include "pin/pin_time.h"

#include "arch.h"
#include "options.h"
#include "pin/pin.h"
#include "pin/pin_files.h"

enum {
	CLOCK_REALTIME_COARSE = 5,
	CLOCK_REALTIME_ALARM = 8,
	CLOCK_TAI = 11,
	NS_PER_TICK = 10000000
};

static ULong start_of(Int clock)
{
	switch (clock) {
	case VKI_CLOCK_REALTIME:
	case CLOCK_REALTIME_COARSE:
	case CLOCK_REALTIME_ALARM:
	case CLOCK_TAI:
		return options.start_ns;
	case VKI_CLOCK_PROCESS_CPUTIME_ID:
	case VKI_CLOCK_THREAD_CPUTIME_ID:
		return 0;
	default:
		return clock < 0 ? 0
				 : BOOT_CLOCK_START_NS; /* Another task's CPU time is negative. */
	}
}

static struct vki_timeval timeval_of(ULong ns)
{
	return (struct vki_timeval){ timespec_of(ns).tv_sec, timespec_of(ns).tv_nsec / 1000 };
}

static void store(Addr address, const void *value, SizeT size)
{
	void *memory = program_memory(address, size, VKI_PROT_WRITE);
	if (memory)
		VG_(memcpy)(memory, value, size);
}

static void set_result(ThreadId tid, ULong result)
{
	VG_(set_shadow_regs_area)
	(tid, 0, syscall_result_register, sizeof(result), (UChar *)&result);
}

void pin_time_result(ThreadId tid, UInt number, const UWord *arguments)
{
	if (number == __NR_time) {
		const ULong seconds = (options.start_ns + read_pinned_clock()) / NS_PER_SECOND;
		store(arguments[0], &seconds, sizeof(seconds));
		set_result(tid, seconds);
	} else if (number == __NR_gettimeofday) {
		const struct vki_timeval now = timeval_of(options.start_ns + read_pinned_clock());
		store(arguments[0], &now, sizeof(now));
	} else if (number == __NR_clock_gettime) {
		const struct vki_timespec now =
			timespec_of(start_of((Int)arguments[0]) + read_pinned_clock());
		store(arguments[1], &now, sizeof(now));
	} else if (number == __NR_times) {
		const ULong elapsed_ns = read_pinned_clock();
		const struct vki_tms times = { .tms_utime = (Long)(elapsed_ns / NS_PER_TICK) };
		store(arguments[0], &times, sizeof(times));
		set_result(tid, (BOOT_CLOCK_START_NS + elapsed_ns) / NS_PER_TICK);
	} else if (number == __NR_getrusage || number == __NR_wait4) {
		const Addr address = arguments[number == __NR_getrusage ? 1 : 3];
		const struct vki_rusage usage = { .ru_utime = timeval_of(
							  address ? read_pinned_clock() : 0) };
		store(address, &usage, sizeof(usage));
	} else {
		UWord result;
		VG_(get_shadow_regs_area)
		(tid, (UChar *)&result, 0, syscall_result_register, sizeof(result));
		pin_file_times(number, arguments, result);
	}
}
