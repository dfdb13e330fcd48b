#include "syscalls/names.h"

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

	[SYSCALL_OPENAT2] = { "openat2", ARG(2) }, [SYSCALL_EPOLL_PWAIT2] = { "epoll_pwait2", 0 },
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

UWord open_flags(UInt number, const UWord *arguments)
{
	if (number == __NR_creat)
		return VKI_O_WRONLY | VKI_O_CREAT | VKI_O_TRUNC;
	if (number != SYSCALL_OPENAT2)
		return arguments[number == __NR_open ? 1 : 2];
	const UWord *how = program_memory(arguments[2], sizeof(*how), VKI_PROT_READ);
	return how ? *how : 0;
}
