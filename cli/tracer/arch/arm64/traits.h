/* The constants of arm64. */
#ifndef TRACER_TRAITS_H
#define TRACER_TRAITS_H

enum {
	ELF_MACHINE = 183,
	O_NOFOLLOW = 0100000,
	HAS_PAIRED_RESULTS = 1, /* ldp loads two registers, and an access may step its base too. */
	UNPUSHED_BYTES = 8,
	CALL_ARGUMENTS = 8, /* In registers. */
	SAVED_REGISTER_BYTES =
		512 /* A small frame is made by the store that saves the first two. */
};

/* Other machines have these system calls too. Here they get numbers that no call has. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
enum {
	__NR_open = 1024,
	__NR__sysctl,
	__NR_access,
	__NR_alarm,
	__NR_arch_prctl,
	__NR_chmod,
	__NR_chown,
	__NR_creat,
	__NR_dup2,
	__NR_epoll_create,
	__NR_epoll_wait,
	__NR_eventfd,
	__NR_fork,
	__NR_futimesat,
	__NR_getdents,
	__NR_getpgrp,
	__NR_inotify_init,
	__NR_ioperm,
	__NR_iopl,
	__NR_lchown,
	__NR_link,
	__NR_lstat,
	__NR_mkdir,
	__NR_mknod,
	__NR_pause,
	__NR_pipe,
	__NR_poll,
	__NR_readlink,
	__NR_rename,
	__NR_rmdir,
	__NR_select,
	__NR_signalfd,
	__NR_stat,
	__NR_symlink,
	__NR_time,
	__NR_unlink,
	__NR_utime,
	__NR_utimes,
	__NR_vfork
};
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
