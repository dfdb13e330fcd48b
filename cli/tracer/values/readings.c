#include "values/readings.h"

#include "arch.h"
#include "calls/frames.h"
#include "pin/pin_time.h"
#include "wire/value_plan.h"

enum {
	LONGEST_VARIABLE = 1 << 14
};

void send_reading(ULong kind, const void *data, SizeT length)
{
	send_returns();
	send_number(kind);
	send_data(data, length);
	send_record(CG_RECORD_READING, 0);
}

static void send_clock(ULong ns)
{
	send_reading(CG_READING_CLOCK, &ns, sizeof(ns));
}

/* A timespec or a timeval. */
static void send_time_at(Addr address, ULong ns_per_part)
{
	const ULong *time = program_memory(address, 2 * sizeof(*time), VKI_PROT_READ);
	if (time)
		send_clock(time[0] * NS_PER_SECOND + time[1] * ns_per_part);
}

void send_cut_text(void)
{
	static Bool is_sent;
	if (!is_sent)
		send_reading(CG_READING_CUT_TEXT, "", 0);
	is_sent = True;
}

void send_environment(void)
{
	struct vg_stat log;
	/* cgdiff stores none of it, but a file would. */
	if (VG_(fstat)(VG_(log_output_sink).fd, &log) != 0 || VKI_S_ISREG(log.mode))
		return;
	for (HChar **variable = VG_(client_envp); *variable; variable++) {
		send_number(CG_READING_VARIABLE);
		send_data(*variable, VG_(strnlen)(*variable, LONGEST_VARIABLE));
		send_record(CG_RECORD_READING, 0);
	}
}

void send_readings(ThreadId tid, UInt number, const UWord *arguments)
{
	ULong result;
	VG_(get_shadow_regs_area)
	(tid, (UChar *)&result, 0, syscall_result_register, sizeof(result));
	switch (number) {
	case __NR_time:
		send_clock(result * NS_PER_SECOND);
		break;
	case __NR_clock_gettime:
		send_time_at(arguments[1], 1);
		break;
	case __NR_gettimeofday:
		send_time_at(arguments[0], 1000);
		break;
	case __NR_getrusage:
		send_time_at(arguments[1] + offsetof(struct vki_rusage, ru_stime), 1000);
		send_time_at(arguments[1] + offsetof(struct vki_rusage, ru_utime), 1000);
		break;
	default:
		break;
	}
}
