#include "pin/stamps.h"

#include "options.h"
#include "pin/pin_time.h"

enum {
	SLOT_BITS = 20, /* Only the pages in use take memory. */
	MOST_PROBES = 32,
	RLIMIT_FSIZE = 1
};

extern SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int fd,
						      Off64T offset);

static struct table {
	ULong real_start_ns;
	struct stamp slots[1 << SLOT_BITS];
} * table;

static Int table_fd = -1;

static Int make_table_file(void)
{
	const SysRes made =
		VG_(do_syscall)(__NR_memfd_create, (RegWord)CG_TRACER_NAME, 0, 0, 0, 0, 0, 0, 0);
	if (sr_isError(made))
		return -1;
	const Int fd = VG_(safe_fd)((Int)sr_Res(made));
	struct vki_rlimit most;
	/* Beyond the limit on the size of files, the call would raise a signal. */
	if (VG_(getrlimit)(RLIMIT_FSIZE, &most) == 0 && most.rlim_cur >= sizeof(*table) &&
	    !sr_isError(
		    VG_(do_syscall)(__NR_ftruncate, (RegWord)fd, sizeof(*table), 0, 0, 0, 0, 0, 0)))
		return fd;
	VG_(close)(fd);
	return -1;
}

void stamps_init(void)
{
	table_fd = options.stamps_fd ? VG_(safe_fd)((Int)options.stamps_fd) : make_table_file();
	const SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
		sizeof(*table), VKI_PROT_READ | VKI_PROT_WRITE, table_fd, 0);
	/* Failing that, this process keeps its own times in order at least. */
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	table = sr_isError(mapped) ? allocate(sizeof(*table)) : (struct table *)sr_Res(mapped);
	if (table->real_start_ns == 0)
		table->real_start_ns = real_clock(VKI_CLOCK_REALTIME);
}

void keep_stamps_across_exec(Bool keeps)
{
	if (table_fd < 0)
		return;
	VG_(fcntl)(table_fd, VKI_F_SETFD, keeps ? 0 : VKI_FD_CLOEXEC);
	pass_option("--pin-stamps-fd=", (ULong)table_fd);
}

ULong real_start_ns(void)
{
	return table->real_start_ns;
}

/* Other processes may be adding keys at the same time. */
static struct stamp *find_stamp(ULong device, ULong inode)
{
	const ULong golden_ratio = 0x9e3779b97f4a7c15;
	const ULong key = ((device * golden_ratio) ^ inode) * golden_ratio;
	const ULong first = key >> (64 - SLOT_BITS);
	for (ULong i = first; i < first + MOST_PROBES; i++) {
		struct stamp *slot = &table->slots[i % COUNT(table->slots)];
		const ULong owner = __sync_val_compare_and_swap(&slot->key, 0, key);
		if (owner == 0 || owner == key)
			return slot;
	}
	table->slots[first] = (struct stamp){ .key = key };
	return &table->slots[first];
}

struct stamp *stamp_of_file(ULong device, ULong inode)
{
	return find_stamp(device, inode);
}

struct stamp *stamp_of_process(Int pid)
{
	return find_stamp(~0ULL, (ULong)pid);
}
