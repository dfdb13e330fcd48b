#include "pin/pin_files.h"

#include "options.h"
#include "pin/pin.h"
#include "pin/pin_time.h"
#include "pin/stamps.h"
#include "syscalls/names.h"

enum {
	UTIME_NOW = (1 << 30) - 1,
	UTIME_OMIT = (1 << 30) - 2,
	SQUEEZE = 128
};

#define YEAR_NS (365ULL * 86400 * NS_PER_SECOND)

struct file {
	ULong device, inode;
	Long modified_ns;
};

static Long ns_of(Long seconds, ULong fraction_ns)
{
	const Long most = (1LL << 33) - 1; /* More would overflow. */
	return VG_MAX(-most, VG_MIN(seconds, most)) * (Long)NS_PER_SECOND + (Long)fraction_ns;
}

static struct file file_of(const struct vki_stat *status)
{
	return (struct file){ status->st_dev, status->st_ino,
			      ns_of((Long)status->st_mtime, status->st_mtime_nsec) };
}

/* The clock does not move, as the number of writes depends on where the output goes. Counting them
 * keeps the files in order between two readings. */
static ULong time_of_change(void)
{
	static ULong clock_ns, changes;
	if (clock_ns != peek_pinned_clock())
		changes = 0;
	clock_ns = peek_pinned_clock();
	return options.start_ns + clock_ns + ++changes;
}

static void stamp_file(struct file file, ULong pinned_ns)
{
	struct stamp *stamp = stamp_of_file(file.device, file.inode);
	stamp->real_ns = (ULong)file.modified_ns;
	stamp->pinned_ns = pinned_ns;
}

static void after_write(UWord fd)
{
	struct vki_stat status;
	if (!sr_isError(system_call(__NR_fstat, fd, (RegWord)&status, 0, 0)) &&
	    VKI_S_ISREG(status.st_mode))
		stamp_file(file_of(&status), time_of_change());
}

/* A time that the program has chosen is on its own clock already. */
static void after_setting_time(UWord folder, Addr path, UWord flags, Bool to_now)
{
	struct vki_stat status;
	if (sr_isError(path ? system_call(__NR_newfstatat, folder, path, (RegWord)&status, flags)
			    : system_call(__NR_fstat, folder, (RegWord)&status, 0, 0)))
		return;
	const struct file file = file_of(&status);
	stamp_file(file, to_now ? time_of_change() : (ULong)file.modified_ns);
}

static void after_utimensat(const UWord *arguments)
{
	const struct vki_timespec *times =
		program_memory(arguments[2], 2 * sizeof(*times), VKI_PROT_READ);
	if (!times || times[1].tv_nsec != UTIME_OMIT)
		after_setting_time(arguments[0], arguments[1], arguments[3],
				   !times || times[1].tv_nsec == UTIME_NOW);
}

static Bool is_make(void)
{
	const HChar *name = VG_(basename)(VG_(args_the_exename));
	return VG_STREQ(name, "make") || VG_STREQ(name, "gmake");
}

/*
 * Nothing that happened before now may lie in the pinned future. With the real time as the start,
 * that is only what an earlier run has left. With the fixed date it is nearly every file, and they
 * keep their times, since Python and git would take their caches for stale and rewrite them. But
 * make warns of files from the future, and needs only their order: it sees them squeezed into the
 * year before the start.
 */
static Long shown_time(Long real_ns)
{
	const Long start_ns = (Long)options.start_ns, year_before_ns = start_ns - (Long)YEAR_NS;
	const Bool is_fixed = options.start_ns == FIXED_START_NS;
	if (real_ns <= year_before_ns || real_ns > (Long)real_clock(VKI_CLOCK_REALTIME))
		return real_ns;
	if (!is_fixed || real_ns >= (Long)real_start_ns())
		return VG_MIN(real_ns, start_ns);
	return is_make() ? year_before_ns + (real_ns - year_before_ns) / SQUEEZE : real_ns;
}

static Long shown_modification(struct file file)
{
	if (file.modified_ns < (Long)VG_MIN(options.start_ns, real_start_ns()))
		return shown_time(file.modified_ns);
	const Bool is_recent = file.modified_ns >= (Long)real_start_ns() &&
			       file.modified_ns <= (Long)real_clock(VKI_CLOCK_REALTIME);
	const struct stamp *stamp = stamp_of_file(file.device, file.inode);
	if (stamp->pinned_ns == 0 || stamp->real_ns != (ULong)file.modified_ns) {
		if (!is_recent)
			return shown_time(file.modified_ns);
		/* It is a folder, or was changed through a mapping or from outside the run. */
		stamp_file(file, time_of_change());
	}
	/* The writer may be a process whose clock is ahead. */
	if (stamp->pinned_ns != stamp->real_ns)
		catch_up_pinned_clock(stamp->pinned_ns - options.start_ns);
	return (Long)stamp->pinned_ns;
}

/* The times of birth and of a change of status follow that of modification. */
static struct vki_timespec shown(struct vki_timespec time, struct file file, Long shown_modified_ns)
{
	const Long real_ns = ns_of(time.tv_sec, (ULong)time.tv_nsec);
	const Bool follows =
		real_ns == file.modified_ns ||
		(file.modified_ns >= (Long)real_start_ns() && real_ns >= (Long)real_start_ns());
	const Long shown_ns = follows ? shown_modified_ns : shown_time(real_ns);
	return shown_ns == real_ns ? time : timespec_of((ULong)shown_ns);
}

struct times {
	struct vki_timespec access, modification, change;
};

static struct times shown_times(struct times real, struct file file, Long modified_ns)
{
	/* An earlier run moves the time of access just by reading. So that is shown only where this
	 * run may have set it. */
	const Bool is_untouched =
		ns_of(real.change.tv_sec, (ULong)real.change.tv_nsec) < (Long)real_start_ns();
	return (struct times){
		shown(is_untouched ? real.modification : real.access, file, modified_ns),
		shown(real.modification, file, modified_ns), shown(real.change, file, modified_ns)
	};
}

static void after_stat(Addr address)
{
	struct vki_stat *status = program_memory(address, sizeof(*status), VKI_PROT_WRITE);
	if (!status)
		return;
	const struct file file = file_of(status);
	struct times *times = (struct times *)&status->st_atime;
	*times = shown_times(*times, file, shown_modification(file));
}

static struct vki_timespec from_statx(struct vki_statx_timestamp time)
{
	return (struct vki_timespec){ time.tv_sec, time.tv_nsec };
}

static struct vki_statx_timestamp to_statx(struct vki_timespec time)
{
	return (struct vki_statx_timestamp){ .tv_sec = time.tv_sec, .tv_nsec = (UInt)time.tv_nsec };
}

/* As in struct stat. */
static ULong device_number(ULong major, ULong minor)
{
	return (minor & 0xff) | major << 8 | (minor & ~0xffULL) << 12;
}

static void after_statx(Addr address)
{
	struct vki_statx *status = program_memory(address, sizeof(*status), VKI_PROT_WRITE);
	if (!status)
		return;
	const struct file file = { device_number(status->stx_dev_major, status->stx_dev_minor),
				   status->stx_ino,
				   ns_of(status->stx_mtime.tv_sec, status->stx_mtime.tv_nsec) };
	const Long modified_ns = shown_modification(file);
	const struct times times = shown_times((struct times){ from_statx(status->stx_atime),
							       from_statx(status->stx_mtime),
							       from_statx(status->stx_ctime) },
					       file, modified_ns);
	status->stx_atime = to_statx(times.access);
	status->stx_mtime = to_statx(times.modification);
	status->stx_ctime = to_statx(times.change);
	status->stx_btime = to_statx(shown(from_statx(status->stx_btime), file, modified_ns));
}

void pin_file_times(UInt number, const UWord *arguments, UWord result)
{
	switch (number) {
	case __NR_write:
	case __NR_writev:
	case __NR_pwrite64:
	case __NR_pwritev:
	case __NR_pwritev2:
	case __NR_sendfile:
	case __NR_ftruncate:
	case __NR_fallocate:
		after_write(arguments[0]);
		break;
	case __NR_copy_file_range:
	case __NR_splice:
		after_write(arguments[2]);
		break;
	case __NR_creat:
	case __NR_open:
	case __NR_openat:
	case SYSCALL_OPENAT2:
		if (open_flags(number, arguments) & (VKI_O_TRUNC | VKI_O_EXCL))
			after_write(result);
		break;
	case __NR_utimensat:
		after_utimensat(arguments);
		break;
	case __NR_utime:
	case __NR_utimes:
		after_setting_time((UWord)VKI_AT_FDCWD, arguments[0], 0, !arguments[1]);
		break;
	case __NR_stat:
	case __NR_lstat:
	case __NR_fstat:
		after_stat(arguments[1]);
		break;
	case __NR_newfstatat:
		after_stat(arguments[2]);
		break;
	case __NR_statx:
		after_statx(arguments[4]);
		break;
	default:
		break;
	}
}
