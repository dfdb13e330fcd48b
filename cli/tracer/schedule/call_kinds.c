#include "schedule/call_kinds.h"

#include "pin/pin_waits.h"

static Bool is_private_file(Int fd)
{
	const ULong dev_null = 1 << 8 | 3;
	struct vg_stat status;
	return VG_(fstat)(fd, &status) != 0 || VKI_S_ISREG(status.mode) ||
	       (VKI_S_ISCHR(status.mode) && status.rdev == dev_null) || is_outside_stream(&status);
}

static Bool is_fifo(UWord folder, UWord path)
{
	struct vki_stat status;
	return !sr_isError(system_call(__NR_newfstatat, folder, path, (UWord)&status, 0)) &&
	       VKI_S_ISFIFO(status.st_mode);
}

/* Only the frequent ones are listed. Any other merely costs a look at the other tasks. */
Bool is_private_call(UInt number, const UWord *arguments)
{
	switch (number) {
	case __NR_read:
	case __NR_write:
	case __NR_readv:
	case __NR_writev:
		return is_private_file((Int)arguments[0]);
	case __NR_openat:
		return !is_fifo(arguments[0], arguments[1]);
	case __NR_brk:
	case __NR_mmap:
	case __NR_mprotect:
	case __NR_munmap:
	case __NR_mremap:
	case __NR_madvise:
	case __NR_clock_gettime:
	case __NR_gettimeofday:
	case __NR_getrandom:
	case __NR_getpid:
	case __NR_gettid:
	case __NR_rt_sigaction:
	case __NR_rt_sigprocmask:
	case __NR_lseek:
	case __NR_pread64:
	case __NR_pwrite64:
	case __NR_fstat:
	case __NR_newfstatat:
	case __NR_statx:
	case __NR_getdents64:
		return True;
	default:
		return False;
	}
}

static struct call classify_futex(const UWord *arguments)
{
	switch (arguments[1] & FUTEX_COMMAND) {
	case VKI_FUTEX_WAIT:
	case VKI_FUTEX_WAIT_BITSET:
		return (struct call){ .reach = WAKES_NOBODY, .futex = arguments[0] };
	case VKI_FUTEX_WAKE:
	case VKI_FUTEX_WAKE_BITSET:
		return (struct call){ .reach = WAKES_FUTEX, .futex = arguments[0] };
	default:
		return (struct call){ .reach = WAKES_ANYBODY };
	}
}

struct call classify_call(UInt number, const UWord *arguments)
{
	switch (number) {
	case __NR_futex:
		return classify_futex(arguments);
	case __NR_sched_yield:
	case __NR_nanosleep:
	case __NR_clock_nanosleep:
		return (struct call){ .reach = WAKES_NOBODY };
	case __NR_clone:
		return (struct call){ .reach = WAKES_NOBODY,
				      .is_vfork = (arguments[0] & VKI_CLONE_VFORK) != 0 };
	case __NR_kill:
	case __NR_tkill:
	case __NR_tgkill:
	case __NR_rt_sigqueueinfo:
	case __NR_rt_tgsigqueueinfo:
	case __NR_execve:
	case __NR_execveat:
		return (struct call){ .reach = WAKES_ANYBODY };
	default:
		return (struct call){ .reach = WAKES_NON_FUTEX };
	}
}

Bool makes_task(UInt number)
{
	return number == __NR_clone || number == __NR_fork || number == __NR_vfork;
}
