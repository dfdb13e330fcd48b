#include "syscalls/surroundings.h"

#include "arch.h"
#include "calls/frames.h"
#include "syscalls/descriptors.h"
#include "syscalls/file_names.h"
#include "syscalls/names.h"
#include "syscalls/notes.h"

enum {
	MOST_READINGS = 4, /* Of the clock in different seconds, and of random bytes. */
	CLOCK_REALTIME_COARSE = 5,
	GRND_NONBLOCK = 1,
	KEPT_BITS = 0xffff, /* Of a hash of random bytes, which may become a key. */
};

static Bool skips_fstat;

void skip_next_fstat(void)
{
	skips_fstat = True;
}

static void after_listing(Int fd, Addr address, SizeT length)
{
	struct descriptor *descriptor = descriptor_of(fd);
	const HChar *at = program_memory(address, length, VKI_PROT_READ);
	struct path folder;
	HChar names[CG_TRANSFER_MAX_BYTES];
	if (!path_of_descriptor(fd, &folder) || is_noise_path(folder.text))
		return;
	send_path_use(folder.text, CG_PATH_LISTED);
	if (length == 0)
		send_transfer(CG_RECORD_INPUT, CG_TRANSFER_LISTING, folder.text, descriptor->listed,
			      "", 0);
	for (const HChar *end = at ? at + length : NULL; at < end;) {
		SizeT used = 0;
		for (const HChar *name;
		     used + sizeof(((struct vki_dirent64 *)0)->d_name) < sizeof(names) &&
		     (name = take_entry_name(&at, end));)
			used += VG_(snprintf)(names + used, (Int)(sizeof(names) - used), "%s\n",
					      name);
		if (used > 0)
			send_transfer(CG_RECORD_INPUT, CG_TRANSFER_LISTING, folder.text,
				      descriptor->listed, names, used);
		descriptor->listed += used;
	}
}

static void send_status(Int folder, Addr name, UInt mode, ULong size, ULong time_ns)
{
	struct path path;
	const HChar *given = program_string(name);
	const Bool is_fstat = !given || !*given, is_skipped = is_fstat && skips_fstat;
	skips_fstat &= !is_fstat;
	if (is_skipped || !VKI_S_ISREG(mode) || !is_kept(CG_RECORD_INPUT) ||
	    (is_fstat && descriptor_of(folder)->kind != REGULAR_FILE))
		return;
	const HChar *file =
		is_fstat ? descriptor_of(folder)->name : path_as_given(folder, name, &path);
	if (!file || is_noise_path(file))
		return;
	send_note(CG_RECORD_INPUT, CG_TRANSFER_FILE_TIME, file, time_ns, "");
	send_note(CG_RECORD_INPUT, CG_TRANSFER_FILE_SIZE, file, size, "");
}

static void after_stat(Int folder, Addr name, Addr address)
{
	const struct vki_stat *got = program_memory(address, sizeof(*got), VKI_PROT_READ);
	if (got)
		send_status(folder, name, got->st_mode, (ULong)got->st_size,
			    (ULong)got->st_mtime * 1000000000ULL + got->st_mtime_nsec);
}

static void after_statx(Int folder, Addr name, Addr address)
{
	const struct vki_statx *got = program_memory(address, sizeof(*got), VKI_PROT_READ);
	if (got)
		send_status(folder, name, got->stx_mode, got->stx_size,
			    (ULong)got->stx_mtime.tv_sec * 1000000000ULL + got->stx_mtime.tv_nsec);
}

static void after_clock(UInt number, const ULong *seconds)
{
	static UInt count;
	const HChar *name = describe_syscall(number).name;
	if (seconds && count < MOST_READINGS && !is_inventing_file_name())
		count += send_note(CG_RECORD_INPUT, CG_TRANSFER_CLOCK, name, *seconds, "");
}

static void after_random(const HChar *source, Addr address, SizeT length)
{
	static UInt count;
	const void *bytes = program_memory(address, length, VKI_PROT_READ);
	if (bytes && length > 0 && count < MOST_READINGS && !is_inventing_file_name())
		count += send_note(CG_RECORD_INPUT, CG_TRANSFER_RANDOM, source,
				   hash_bytes(0, bytes, length) & KEPT_BITS, "");
}

void surroundings_after_syscall(ThreadId tid, UInt number, const UWord *arguments, UWord result)
{
	const Int first = (Int)arguments[0];
	ULong now;
	switch (number) {
	case __NR_getdents64:
		after_listing(first, arguments[1], result);
		break;
	case __NR_lseek:
		descriptor_of(first)->listed = 0;
		break;
	case __NR_stat:
	case __NR_lstat:
		after_stat(VKI_AT_FDCWD, arguments[0], arguments[1]);
		break;
	case __NR_fstat:
		after_stat(first, 0, arguments[1]);
		break;
	case __NR_newfstatat:
		after_stat(first, arguments[1], arguments[2]);
		break;
	case __NR_statx:
		after_statx(first, arguments[1], arguments[4]);
		break;
	case __NR_time:
		VG_(get_shadow_regs_area)
		(tid, (UChar *)&now, 0, syscall_result_register, sizeof(now));
		after_clock(number, &now);
		break;
	case __NR_gettimeofday:
		after_clock(number, program_memory(arguments[0], sizeof(now), VKI_PROT_READ));
		break;
	case __NR_clock_gettime:
		if (first == VKI_CLOCK_REALTIME || first == CLOCK_REALTIME_COARSE)
			after_clock(number,
				    program_memory(arguments[1], sizeof(now), VKI_PROT_READ));
		break;
	case __NR_getrandom: /* Every program's malloc draws one word, and only to guard its lists.
			      */
		if (arguments[1] != sizeof(UWord) || arguments[2] != GRND_NONBLOCK)
			after_random("getrandom", arguments[0], result);
		break;
	case __NR_read:
		if (is_kept(CG_RECORD_INPUT) && descriptor_of(first)->is_random)
			after_random("/dev/urandom", arguments[1], result);
		break;
	default:
		break;
	}
}
