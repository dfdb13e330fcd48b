#include "schedule/kernel_state.h"

enum kernel_state kernel_state_of(Int pid, Int lwp)
{
	HChar text[64]; /* "4711 (name) S ...", and a name has at most 15 bytes. */
	VG_(sprintf)(text, "/proc/%d/task/%d/stat", pid, lwp);
	const SysRes opened = VG_(open)(text, VKI_O_RDONLY, 0);
	if (sr_isError(opened))
		return sr_Err(opened) == VKI_ENOENT || sr_Err(opened) == VKI_ESRCH ? KERNEL_GONE
										   : KERNEL_RUNS;
	const Int length = VG_(read)((Int)sr_Res(opened), text, sizeof(text) - 1);
	VG_(close)((Int)sr_Res(opened));
	text[VG_MAX(length, 0)] = '\0';
	const HChar *name_end = VG_(strrchr)(text, ')');
	switch (name_end && name_end[1] ? name_end[2] : 'R') {
	case 'S':
	case 'I':
		return KERNEL_SLEEPS;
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
