#include "syscalls/claims.h"

#include "options.h"
#include "stream.h"
#include "syscalls/file_names.h"
#include "syscalls/notes.h"

enum {
	F_OFD_SETLK = 37
};

static Int claims = -1;

void claims_init(void)
{
	claims = adopt_descriptor(options.claims_fd);
}

void keep_claims_across_exec(Bool keeps)
{
	if (claims >= 0)
		keep_descriptor_across_exec("--claims-fd=", claims, keeps);
}

/* cgdiff leaves the file empty until then, since many locks are slow. */
static Bool runs_overlap(void)
{
	struct vg_stat status;
	return claims >= 0 && VG_(fstat)(claims, &status) == 0 && status.size > 0;
}

void claim_path(const HChar *path, Bool is_new)
{
	struct vg_stat status;
	if (!path || !runs_overlap() || is_noise_path(path) ||
	    (!sr_isError(VG_(stat)(path, &status)) && !VKI_S_ISREG(status.mode)))
		return;
	const struct file_lock lock = { .type = WRITE_LOCK,
					.start =
						(Long)(hash_bytes(0, path, VG_(strlen)(path)) >> 2),
					.length = 1 };
	const SysRes locked = system_call(__NR_fcntl, (UWord)claims, F_OFD_SETLK, (UWord)&lock, 0);
	if (is_new || !sr_isError(locked) || sr_Err(locked) != VKI_EAGAIN)
		return;
	send_path_use(path, CG_PATH_TOUCHED);
	send_fact(CG_FACT_WOULD_MIX, VG_(basename)(path));
	stream_flush();
	system_call(__NR_kill, (UWord)VG_(getpid)(), VKI_SIGKILL, 0, 0);
}
