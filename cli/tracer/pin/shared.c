#include "pin/shared.h"

#include "options.h"

enum {
	SHARED_BYTES = 26 << 20, /* Only the pages in use take memory. */
	RLIMIT_FSIZE = 1
};

extern SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int fd,
						      Off64T offset);

static Int shared_fd = -1;
static UChar *memory;
static SizeT taken;

static Int make_file(void)
{
	const SysRes made = system_call(__NR_memfd_create, (UWord)CG_TRACER_NAME, 0, 0, 0);
	if (sr_isError(made))
		return -1;
	const Int fd = VG_(safe_fd)((Int)sr_Res(made));
	struct vki_rlimit most;
	/* Beyond the limit on the size of files, the call would raise a signal. */
	if (VG_(getrlimit)(RLIMIT_FSIZE, &most) == 0 && most.rlim_cur >= SHARED_BYTES &&
	    !sr_isError(system_call(__NR_ftruncate, (UWord)fd, SHARED_BYTES, 0, 0)))
		return fd;
	VG_(close)(fd);
	return -1;
}

void shared_init(void)
{
	shared_fd = options.shared_fd ? VG_(safe_fd)((Int)options.shared_fd) : make_file();
	const SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
		SHARED_BYTES, VKI_PROT_READ | VKI_PROT_WRITE, shared_fd, 0);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	memory = sr_isError(mapped) ? NULL : (UChar *)sr_Res(mapped);
}

void keep_shared_across_exec(Bool keeps)
{
	if (shared_fd >= 0)
		keep_descriptor_across_exec("--pin-shared-fd=", shared_fd, keeps);
}

void *take_shared(SizeT size)
{
	const SizeT start = taken;
	taken += VG_PGROUNDUP(size);
	tl_assert(taken <= SHARED_BYTES);
	return memory ? memory + start : NULL;
}
