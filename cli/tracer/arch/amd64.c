#include "arch.h"

#include <libvex_guest_amd64.h>

#include "pin/pin.h"
#include "wire/flow.h"

#define REGISTER(name) offsetof(VexGuestAMD64State, guest_##name)

const Int stack_pointer_register = REGISTER(RSP);
const Int rounding_mode_register = REGISTER(SSEROUND);
const Int emulation_note_register = REGISTER(EMNOTE);
const Int result_register = REGISTER(RAX);
const Int block_countdown = offsetof(VexGuestAMD64State, host_EvC_COUNTER);
const Int syscall_number_register = REGISTER(RAX);
const Int syscall_result_register = REGISTER(RAX);
const Int syscall_argument_registers[] = { REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
					   REGISTER(R10), REGISTER(R8),  REGISTER(R9) };
const Int call_argument_registers[] = { REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
					REGISTER(RCX), REGISTER(R8),  REGISTER(R9) };

/* clang-format off */
#define ARG(number) (1 << ((number) - 1))
#define PLAIN(name) [__NR_##name] = { #name, 0 }
#define WITH_PATHS(name, paths) [__NR_##name] = { #name, paths }

static const struct syscall syscalls[] = {
	PLAIN(read), PLAIN(write), PLAIN(close), PLAIN(poll), PLAIN(lseek), PLAIN(mmap),
	PLAIN(mprotect), PLAIN(munmap), PLAIN(brk), PLAIN(rt_sigaction), PLAIN(rt_sigprocmask),
	PLAIN(rt_sigreturn), PLAIN(ioctl), PLAIN(pread64), PLAIN(pwrite64), PLAIN(readv),
	PLAIN(writev), PLAIN(pipe), PLAIN(select), PLAIN(sched_yield), PLAIN(mremap), PLAIN(msync),
	PLAIN(mincore), PLAIN(madvise), PLAIN(shmget), PLAIN(shmat), PLAIN(shmctl), PLAIN(dup),
	PLAIN(dup2), PLAIN(pause), PLAIN(nanosleep), PLAIN(getitimer), PLAIN(alarm),
	PLAIN(setitimer), PLAIN(getpid), PLAIN(sendfile), PLAIN(socket), PLAIN(connect),
	PLAIN(accept), PLAIN(sendto), PLAIN(recvfrom), PLAIN(sendmsg), PLAIN(recvmsg),
	PLAIN(shutdown), PLAIN(bind), PLAIN(listen), PLAIN(getsockname), PLAIN(getpeername),
	PLAIN(socketpair), PLAIN(setsockopt), PLAIN(getsockopt), PLAIN(clone), PLAIN(fork),
	PLAIN(exit), PLAIN(wait4), PLAIN(kill), PLAIN(semget), PLAIN(semop), PLAIN(semctl),
	PLAIN(shmdt), PLAIN(msgget), PLAIN(msgsnd), PLAIN(msgrcv), PLAIN(msgctl), PLAIN(fcntl),
	PLAIN(flock), PLAIN(fsync), PLAIN(fdatasync), PLAIN(ftruncate), PLAIN(getdents),
	PLAIN(getcwd), PLAIN(fchdir), PLAIN(fchmod), PLAIN(fchown), PLAIN(umask),
	PLAIN(gettimeofday), PLAIN(getrlimit), PLAIN(getrusage), PLAIN(sysinfo), PLAIN(times),
	PLAIN(ptrace), PLAIN(getuid), PLAIN(syslog), PLAIN(getgid), PLAIN(setuid), PLAIN(setgid),
	PLAIN(geteuid), PLAIN(getegid), PLAIN(setpgid), PLAIN(getppid), PLAIN(getpgrp),
	PLAIN(setsid), PLAIN(setreuid), PLAIN(setregid), PLAIN(getgroups), PLAIN(setgroups),
	PLAIN(setresuid), PLAIN(getresuid), PLAIN(setresgid), PLAIN(getresgid), PLAIN(getpgid),
	PLAIN(setfsuid), PLAIN(setfsgid), PLAIN(getsid), PLAIN(capget), PLAIN(capset),
	PLAIN(rt_sigpending), PLAIN(rt_sigtimedwait), PLAIN(rt_sigqueueinfo), PLAIN(rt_sigsuspend),
	PLAIN(sigaltstack), PLAIN(utime), PLAIN(personality), PLAIN(fstatfs), PLAIN(getpriority),
	PLAIN(setpriority), PLAIN(sched_setparam), PLAIN(sched_getparam), PLAIN(sched_setscheduler),
	PLAIN(sched_getscheduler), PLAIN(sched_get_priority_max), PLAIN(sched_get_priority_min),
	PLAIN(sched_rr_get_interval), PLAIN(mlock), PLAIN(munlock), PLAIN(mlockall),
	PLAIN(munlockall), PLAIN(vhangup), PLAIN(pivot_root), PLAIN(prctl), PLAIN(arch_prctl),
	PLAIN(adjtimex), PLAIN(setrlimit), PLAIN(chroot), PLAIN(sync), PLAIN(settimeofday),
	PLAIN(sethostname), PLAIN(iopl), PLAIN(ioperm), PLAIN(init_module), PLAIN(delete_module),
	PLAIN(quotactl), PLAIN(gettid), PLAIN(readahead), PLAIN(setxattr), PLAIN(lsetxattr),
	PLAIN(fsetxattr), PLAIN(getxattr), PLAIN(lgetxattr), PLAIN(fgetxattr), PLAIN(listxattr),
	PLAIN(llistxattr), PLAIN(flistxattr), PLAIN(removexattr), PLAIN(lremovexattr),
	PLAIN(fremovexattr), PLAIN(tkill), PLAIN(time), PLAIN(futex), PLAIN(sched_setaffinity),
	PLAIN(sched_getaffinity), PLAIN(io_setup), PLAIN(io_destroy), PLAIN(io_getevents),
	PLAIN(io_submit), PLAIN(io_cancel), PLAIN(lookup_dcookie), PLAIN(epoll_create),
	PLAIN(getdents64), PLAIN(set_tid_address), PLAIN(semtimedop), PLAIN(fadvise64),
	PLAIN(timer_create), PLAIN(timer_settime), PLAIN(timer_gettime), PLAIN(timer_getoverrun),
	PLAIN(timer_delete), PLAIN(clock_settime), PLAIN(clock_gettime), PLAIN(clock_getres),
	PLAIN(clock_nanosleep), PLAIN(exit_group), PLAIN(epoll_wait), PLAIN(epoll_ctl),
	PLAIN(tgkill), PLAIN(mbind), PLAIN(set_mempolicy), PLAIN(get_mempolicy),
	PLAIN(mq_timedsend), PLAIN(mq_timedreceive), PLAIN(mq_notify), PLAIN(mq_getsetattr),
	PLAIN(waitid), PLAIN(keyctl), PLAIN(ioprio_set), PLAIN(ioprio_get), PLAIN(inotify_init),
	PLAIN(inotify_add_watch), PLAIN(inotify_rm_watch), PLAIN(pselect6), PLAIN(ppoll),
	PLAIN(unshare), PLAIN(set_robust_list), PLAIN(get_robust_list), PLAIN(splice), PLAIN(tee),
	PLAIN(sync_file_range), PLAIN(vmsplice), PLAIN(move_pages), PLAIN(epoll_pwait),
	PLAIN(signalfd), PLAIN(timerfd_create), PLAIN(eventfd), PLAIN(fallocate),
	PLAIN(timerfd_settime), PLAIN(timerfd_gettime), PLAIN(accept4), PLAIN(signalfd4),
	PLAIN(eventfd2), PLAIN(epoll_create1), PLAIN(dup3), PLAIN(pipe2), PLAIN(preadv),
	PLAIN(pwritev), PLAIN(rt_tgsigqueueinfo), PLAIN(perf_event_open), PLAIN(recvmmsg),
	PLAIN(fanotify_init), PLAIN(prlimit64), PLAIN(open_by_handle_at), PLAIN(clock_adjtime),
	PLAIN(syncfs), PLAIN(sendmmsg), PLAIN(setns), PLAIN(getcpu), PLAIN(process_vm_readv),
	PLAIN(process_vm_writev), PLAIN(kcmp), PLAIN(finit_module), PLAIN(sched_setattr),
	PLAIN(sched_getattr), PLAIN(getrandom), PLAIN(memfd_create), PLAIN(bpf), PLAIN(membarrier),
	PLAIN(copy_file_range), PLAIN(preadv2), PLAIN(pwritev2), PLAIN(pkey_mprotect),
	PLAIN(pkey_alloc), PLAIN(pkey_free), PLAIN(io_uring_setup), PLAIN(io_uring_enter),
	PLAIN(io_uring_register), PLAIN(close_range),

	WITH_PATHS(open, ARG(1)), WITH_PATHS(access, ARG(1)), WITH_PATHS(execve, ARG(1)),
	WITH_PATHS(truncate, ARG(1)), WITH_PATHS(chdir, ARG(1)),
	WITH_PATHS(rename, ARG(1) | ARG(2)), WITH_PATHS(mkdir, ARG(1)), WITH_PATHS(rmdir, ARG(1)),
	WITH_PATHS(creat, ARG(1)), WITH_PATHS(link, ARG(1) | ARG(2)), WITH_PATHS(unlink, ARG(1)),
	WITH_PATHS(symlink, ARG(1) | ARG(2)), WITH_PATHS(readlink, ARG(1)),
	WITH_PATHS(chmod, ARG(1)), WITH_PATHS(chown, ARG(1)), WITH_PATHS(lchown, ARG(1)),
	WITH_PATHS(mknod, ARG(1)), WITH_PATHS(statfs, ARG(1)), WITH_PATHS(acct, ARG(1)),
	WITH_PATHS(mount, ARG(1) | ARG(2) | ARG(3)), WITH_PATHS(utimes, ARG(1)),
	WITH_PATHS(mq_open, ARG(1)), WITH_PATHS(mq_unlink, ARG(1)),
	WITH_PATHS(add_key, ARG(1) | ARG(2)), WITH_PATHS(request_key, ARG(1) | ARG(2) | ARG(3)),
	WITH_PATHS(openat, ARG(2)), WITH_PATHS(mkdirat, ARG(2)), WITH_PATHS(mknodat, ARG(2)),
	WITH_PATHS(fchownat, ARG(2)), WITH_PATHS(futimesat, ARG(2)), WITH_PATHS(newfstatat, ARG(2)),
	WITH_PATHS(unlinkat, ARG(2)), WITH_PATHS(renameat, ARG(2) | ARG(4)),
	WITH_PATHS(linkat, ARG(2) | ARG(4)), WITH_PATHS(symlinkat, ARG(1) | ARG(3)),
	WITH_PATHS(readlinkat, ARG(2)), WITH_PATHS(fchmodat, ARG(2)), WITH_PATHS(faccessat, ARG(2)),
	WITH_PATHS(utimensat, ARG(2)), WITH_PATHS(fanotify_mark, ARG(5)),
	WITH_PATHS(name_to_handle_at, ARG(2)), WITH_PATHS(renameat2, ARG(2) | ARG(4)),
	WITH_PATHS(execveat, ARG(2)), WITH_PATHS(statx, ARG(2)), WITH_PATHS(faccessat2, ARG(2)),

	[__NR_stat] = { "newstat", ARG(1) }, [__NR_fstat] = { "newfstat", 0 },
	[__NR_lstat] = { "newlstat", ARG(1) }, [__NR_vfork] = { "fork", 0 },
	[__NR_uname] = { "newuname", 0 }, [__NR__sysctl] = { "sysctl", 0 },
	[__NR_umount2] = { "umount", 0 }, [__NR_inotify_init1] = { "inotify_init", 0 },
};
/* clang-format on */

struct syscall describe_syscall(UInt number)
{
	return number < COUNT(syscalls) ? syscalls[number] : (struct syscall){ 0 };
}

ULong register_of(const void *registers, UInt number)
{
	enum {
		XMM0 = 17,
		XMM15 = 32
	};
	static const UShort offsets[] = { REGISTER(RAX), REGISTER(RDX), REGISTER(RCX),
					  REGISTER(RBX), REGISTER(RSI), REGISTER(RDI),
					  REGISTER(RBP), REGISTER(RSP), REGISTER(R8),
					  REGISTER(R9) };
	const VexGuestAMD64State *state = registers;
	if (number < COUNT(offsets))
		return *(const ULong *)((const UChar *)state + offsets[number]);
	if (number >= XMM0 && number <= XMM15)
		return *(const ULong *)((const UChar *)state + REGISTER(YMM0) +
					(number - XMM0) * sizeof(U256));
	return state->guest_FPREG[state->guest_FTOP % COUNT(state->guest_FPREG)];
}

Addr stack_pointer_of(const void *registers)
{
	return ((const VexGuestAMD64State *)registers)->guest_RSP;
}

Addr return_address_at(Addr sp)
{
	const Addr *top = program_memory(sp, sizeof(*top), VKI_PROT_READ);
	return top ? *top : 0;
}

Addr returned_address(const void *registers)
{
	return ((const VexGuestAMD64State *)registers)->guest_RAX;
}

ULong narrow_long_double(const void *bytes)
{
	long double wide;
	ULong bits;
	__builtin_memcpy(&wide, bytes, sizeof(wide));
	__builtin_memcpy(&bits, &(double){ (double)wide }, sizeof(bits));
	return bits;
}

Bool ends_retpoline(Addr address)
{
	const UChar *code = program_memory(address, 6, VKI_PROT_READ);
	if (!code)
		return False;
	/* mov %REGISTER, (%rsp); ret. The masks leave out which register it is. */
	const Bool replaces = (code[0] & 0xfb) == 0x48 && code[1] == 0x89 &&
			      (code[2] & 0xc7) == 0x04 && code[3] == 0x24 && code[4] == 0xc3;
	/* lea 8(%rsp), %rsp; ret */
	return replaces || VG_(memcmp)(code, "\x48\x8d\x64\x24\x08\xc3", 6) == 0;
}

Bool starts_retpoline(Addr address)
{
	enum {
		CALL = 0xe8,
		CALL_BYTES = 5
	};
	const UChar *code = program_memory(address, CALL_BYTES, VKI_PROT_READ);
	Int distance;
	if (!code || code[0] != CALL)
		return False;
	VG_(memcpy)(&distance, code + 1, sizeof(distance));
	return ends_retpoline(address + CALL_BYTES + (Addr)(Long)distance);
}

Bool is_native_elf(const UChar *head, SizeT length)
{
	enum {
		CLASS_AT = 4,
		CLASS_64 = 2,
		MACHINE_AT = 18,
		MACHINE_X86_64 = 62
	};
	return length > MACHINE_AT + 1 && head[CLASS_AT] == CLASS_64 &&
	       head[MACHINE_AT] == MACHINE_X86_64 && head[MACHINE_AT + 1] == 0;
}

/* The counter runs at 1 GHz. */
static ULong pinned_rdtsc(void)
{
	return read_pinned_clock();
}

static void pinned_rdtscp(VexGuestAMD64State *state)
{
	const ULong cycles = pinned_rdtsc();
	state->guest_RAX = (UInt)cycles;
	state->guest_RDX = cycles >> 32;
	state->guest_RCX = 0;
}

/* VEX expects 32 bits, and above them the carry flag that means success. */
static ULong pinned_rdrand(void)
{
	return (UInt)draw_pinned_number() | 1ULL << 32;
}

void pin_instruction(IRDirty *call)
{
	static const struct {
		const HChar *name;
		void *replacement;
	} helpers[] = {
		{ "amd64g_dirtyhelper_RDTSC", pinned_rdtsc },
		{ "amd64g_dirtyhelper_RDTSCP", pinned_rdtscp },
		{ "amd64g_dirtyhelper_RDRAND", pinned_rdrand },
		{ "amd64g_dirtyhelper_RDSEED", pinned_rdrand },
	};
	for (SizeT i = 0; i < COUNT(helpers); i++)
		if (VG_STREQ(call->cee->name, helpers[i].name))
			call->cee = mkIRCallee(0, helpers[i].name, helpers[i].replacement);
}

UShort dwarf_number_of(Int offset)
{
	static const UShort numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	const SizeT general = ((SizeT)offset - REGISTER(RAX)) / sizeof(ULong),
		    vector = ((SizeT)offset - REGISTER(YMM0)) / sizeof(U256);
	return general < COUNT(numbers)         ? numbers[general]
	       : vector < 16                    ? (UShort)(17 + vector)
	       : offset == (Int)REGISTER(FPREG) ? 33
						: CG_NO_DWARF_REGISTER;
}

Bool holds_flags(Int offset)
{
	return offset == (Int)REGISTER(CC_DEP1) || offset == (Int)REGISTER(CC_DEP2);
}
