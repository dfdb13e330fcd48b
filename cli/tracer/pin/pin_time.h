/* With --pin: replaces the times that the kernel reports. */
#ifndef TRACER_PIN_TIME_H
#define TRACER_PIN_TIME_H

#include "core.h"

#define NS_PER_SECOND 1000000000ULL
/* The monotonic clocks start a day after booting. */
#define BOOT_CLOCK_START_NS (86400 * NS_PER_SECOND)

static inline struct vki_timespec timespec_of(ULong ns)
{
	return (struct vki_timespec){ (Long)(ns / NS_PER_SECOND), (Long)(ns % NS_PER_SECOND) };
}

static inline ULong real_clock(vki_clockid_t clock)
{
	struct vki_timespec now;
	VG_(clock_gettime)(&now, clock);
	return (ULong)now.tv_sec * NS_PER_SECOND + (ULong)now.tv_nsec;
}

/* After a system call that succeeded. */
void pin_time_result(ThreadId tid, UInt number, const UWord *arguments);

#endif
