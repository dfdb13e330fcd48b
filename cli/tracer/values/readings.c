#include "values/readings.h"

#include "arch.h"
#include "calls/frames.h"
#include "pin/pin_time.h"
#include "wire/value_plan.h"

enum {
	LONGEST_NAME = 1024,
	LONGEST_VARIABLE = 1 << 14
};

static void send_reading(enum cg_reading_kind kind, const void *data, SizeT length)
{
	send_returns();
	send_number(kind);
	send_data(data, VG_MIN(length, LONGEST_NAME));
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

static void send_invented_name(Addr address)
{
	const HChar *path = is_inventing_file_name() ? program_string(address) : NULL;
	const HChar *name = path ? VG_(basename)(path) : NULL;
	if (name)
		send_reading(CG_READING_INVENTED_NAME, name, VG_(strlen)(name));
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

void send_program_name(void)
{
	send_reading(CG_READING_PROGRAM, VG_(args_the_exename), VG_(strlen)(VG_(args_the_exename)));
}

void send_readings(ThreadId tid, UInt number, const UWord *arguments)
{
	ULong result;
	VG_(get_shadow_regs_area)
	(tid, (UChar *)&result, 0, syscall_result_register, sizeof(result));
	switch (number) {
	case __NR_getpid:
	case __NR_getppid:
	case __NR_gettid:
	case __NR_getpgrp:
	case __NR_getpgid:
	case __NR_getsid:
	case __NR_setsid:
	case __NR_set_tid_address:
	case __NR_clone:
	case __NR_fork:
	case __NR_vfork:
		if (result > 0)
			send_reading(CG_READING_PID, &result, sizeof(result));
		break;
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
	case __NR_open:
	case __NR_mkdir:
		send_invented_name(arguments[0]);
		break;
	case __NR_openat:
		send_invented_name(arguments[1]);
		break;
	default:
		break;
	}
}
