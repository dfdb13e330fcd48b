#include "process/sigchld.h"

enum {
	PATIENCE_MS = 200, /* The child may have closed the pipe and gone on. */
	WAITID_ANY = 0,
	WAITID_EXITED = 4,
	WAITID_LEAVE = 0x1000000
};

static Bool has_new_child;

void sigchld_after_fork(Bool in_child)
{
	has_new_child = !in_child;
}

/* False also if there is no child. */
static Bool children_all_run(void)
{
	vki_siginfo_t ended = { 0 };
	return !sr_isError(system_call(__NR_waitid, WAITID_ANY, 0, (UWord)&ended,
				       WAITID_EXITED | WAITID_LEAVE | VKI_WNOHANG)) &&
	       ended._sifields._sigchld._pid == 0;
}

static Bool is_pipe(Int fd)
{
	struct vg_stat status;
	return VG_(fstat)(fd, &status) == 0 && VKI_S_ISFIFO(status.mode);
}

void sigchld_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result)
{
	if (!has_new_child || number != __NR_read || result != 0 || !is_pipe((Int)arguments[0]) ||
	    !program_handles(VKI_SIGCHLD))
		return;
	has_new_child = False;
	for (Int waited_ms = 0; waited_ms < PATIENCE_MS && children_all_run(); waited_ms++)
		VG_(poll)(NULL, 0, 1);
	VG_(poll_signals)(tid);
}
