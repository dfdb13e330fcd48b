#include "schedule/kernel_state.h"

enum {
	STAT_BYTES = 640, /* Enough for the fields up to the wait channel. */
	STATE_FIELD = 3,
	WAIT_CHANNEL_FIELD = 35,
};

/* Returns 0, or the error of opening it. */
static UWord read_task_file(Int pid, Int lwp, const HChar *name, HChar *text, Int size)
{
	HChar path[64];
	VG_(sprintf)(path, "/proc/%d/task/%d/%s", pid, lwp, name);
	const SysRes opened = VG_(open)(path, VKI_O_RDONLY, 0);
	if (sr_isError(opened))
		return sr_Err(opened);
	const Int length = VG_(read)((Int)sr_Res(opened), text, size - 1);
	VG_(close)((Int)sr_Res(opened));
	text[VG_MAX(length, 0)] = '\0';
	return 0;
}

/* In "4711 (any name) S 4700 ...", counted from 1. It is 0 if the field is missing. */
static HChar first_of_field(const HChar *stat, Int field)
{
	const HChar *at = VG_(strrchr)(stat, ')');
	for (Int i = STATE_FIELD; at && i <= field; i++)
		at = VG_(strchr)(at + 1, ' ');
	return *(at ? at + 1 : "");
}

/*
 * A system call marks its thread as asleep before it looks whether it has to sleep. wait4 even
 * reaps a child under that mark, and on a busy machine can be preempted there for long. A thread
 * that really sleeps has left the run queue, and only then does wchan name a place instead of "0".
 * The field in stat tells whether this kernel would name one to us.
 */
static Bool is_on_run_queue(Int pid, Int lwp, const HChar *stat)
{
	HChar place[2];
	return first_of_field(stat, WAIT_CHANNEL_FIELD) == '1' &&
	       read_task_file(pid, lwp, "wchan", place, sizeof(place)) == 0 && place[0] == '0';
}

enum kernel_state kernel_state_of(Int pid, Int lwp)
{
	HChar stat[STAT_BYTES];
	const UWord error = read_task_file(pid, lwp, "stat", stat, sizeof(stat));
	if (error)
		return error == VKI_ENOENT || error == VKI_ESRCH ? KERNEL_GONE : KERNEL_RUNS;
	switch (first_of_field(stat, STATE_FIELD)) {
	case 'S':
	case 'I':
		return is_on_run_queue(pid, lwp, stat) ? KERNEL_RUNS : KERNEL_SLEEPS;
	case 'D':
		return KERNEL_BLOCKS;
	case 'T':
	case 't':
		return KERNEL_STOPPED;
	case 'Z':
	case 'X':
		return KERNEL_GONE;
	default:
		return KERNEL_RUNS;
	}
}
