#include "syscalls/files.h"

#include "arch.h"
#include "stream.h"
#include "syscalls/descriptors.h"
#include "syscalls/file_names.h"
#include "syscalls/lookups.h"
#include "syscalls/notes.h"
#include "syscalls/transfers.h"

enum {
	O_TMPFILE = 020000000,
	RENAME_EXCHANGE = 2,
	ETIMEDOUT = 110,
	EINPROGRESS = 115,
};

enum effect {
	LOOKS,
	OPENS,
	MAKES,
	REMOVES,
	RENAMES,
	LINKS,
	TRUNCATES,
};

/* The system calls whose first argument is a path, or a folder and then a path. */
static const struct path_call {
	UInt number;
	enum effect effect;
	Bool has_folder;
} path_calls[] = {
	{ __NR_openat, OPENS, True },      { __NR_open, OPENS, False },
	{ __NR_creat, OPENS, False },      { __NR_newfstatat, LOOKS, True },
	{ __NR_statx, LOOKS, True },       { __NR_stat, LOOKS, False },
	{ __NR_lstat, LOOKS, False },      { __NR_access, LOOKS, False },
	{ __NR_faccessat, LOOKS, True },   { __NR_faccessat2, LOOKS, True },
	{ __NR_readlink, LOOKS, False },   { __NR_readlinkat, LOOKS, True },
	{ __NR_chdir, LOOKS, False },      { __NR_statfs, LOOKS, False },
	{ __NR_chmod, LOOKS, False },      { __NR_fchmodat, LOOKS, True },
	{ __NR_chown, LOOKS, False },      { __NR_fchownat, LOOKS, True },
	{ __NR_execve, LOOKS, False },     { __NR_mkdir, MAKES, False },
	{ __NR_mkdirat, MAKES, True },     { __NR_rmdir, REMOVES, False },
	{ __NR_unlink, REMOVES, False },   { __NR_unlinkat, REMOVES, True },
	{ __NR_rename, RENAMES, False },   { __NR_renameat, RENAMES, True },
	{ __NR_renameat2, RENAMES, True }, { __NR_link, LINKS, False },
	{ __NR_linkat, LINKS, True },      { __NR_truncate, TRUNCATES, False },
};

/* Other system calls whose failure is due to the machine, and not to timing or to the program
 * itself. */
static const UInt descriptor_calls[] = { __NR_read,      __NR_readv,  __NR_pread64,
					 __NR_write,     __NR_writev, __NR_pwrite64,
					 __NR_lseek,     __NR_fsync,  __NR_fdatasync,
					 __NR_ftruncate, __NR_flock,  __NR_fallocate,
					 __NR_fchown };
static const UInt plain_calls[] = { __NR_socket, __NR_connect,    __NR_bind,      __NR_listen,
				    __NR_mmap,   __NR_mlock,      __NR_mlockall,  __NR_pipe2,
				    __NR_setuid, __NR_setgid,     __NR_setrlimit, __NR_prlimit64,
				    __NR_chroot, __NR_setpriority };

static Bool is_among(UInt number, const UInt *numbers, SizeT count)
{
	while (count > 0 && numbers[count - 1] != number)
		count--;
	return count > 0;
}

/* The loader searches for libraries, and only what it finds counts. */
static Bool is_in_loader(ThreadId tid)
{
	const DebugInfo *object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), VG_(get_IP)(tid));
	const HChar *name = object ? VG_(DebugInfo_get_soname)(object) : NULL;
	return name && VG_STREQN(sizeof("ld-linux") - 1, name, "ld-linux");
}

static void send_outcome(UInt number, const HChar *subject, Long result)
{
	if (subject && !is_kernel_path(subject) && is_kept(CG_RECORD_INPUT) &&
	    result != -VKI_EINTR && result != -VKI_EAGAIN && result != -EINPROGRESS &&
	    result != -ETIMEDOUT)
		send_note(CG_RECORD_INPUT, CG_TRANSFER_OUTCOME, subject, (ULong)VG_MAX(-result, 0),
			  describe_syscall(number).name);
}

static void send_changed(const HChar *path)
{
	if (path)
		send_note(CG_RECORD_INPUT, CG_TRANSFER_CHANGED, path, 0, "");
}

static void after_open(Int fd, const HChar *given, UWord flags)
{
	const Bool writes = (flags & VKI_O_ACCMODE) != VKI_O_RDONLY && !(flags & O_TMPFILE);
	const Bool is_empty =
		(flags & VKI_O_TRUNC) || ((flags & VKI_O_CREAT) && (flags & VKI_O_EXCL));
	descriptor_was_opened(fd, given, writes);
	if (!writes || descriptor_of(fd)->kind != REGULAR_FILE)
		return;
	/* A database is opened with O_RDWR | O_CREAT, and is input until it is written. */
	if (is_empty || (flags & VKI_O_ACCMODE) == VKI_O_WRONLY) {
		send_changed(given);
		send_changed(descriptor_of(fd)->name);
	}
	if (is_empty)
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_SIZE, descriptor_of(fd)->name, 0, "",
			      0);
}

static void after_move(const struct path_call *call, const HChar *from, const UWord *rest)
{
	struct path path;
	struct vg_stat status;
	const Int folder = call->has_folder ? (Int)*rest++ : VKI_AT_FDCWD;
	send_changed(path_as_given(folder, rest[0], &path));
	const HChar *to = path_as_found(folder, rest[0], &path);
	if (!to)
		return;
	send_changed(to);
	if (!from || is_kernel_path(from)) {
		send_whole_file(to); /* It was opened with O_TMPFILE. */
	} else if (call->number == __NR_renameat2 && (rest[1] & RENAME_EXCHANGE)) {
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_UNSEEN, from, CG_UNSEEN_IN_KERNEL, "",
			      0);
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_UNSEEN, to, CG_UNSEEN_IN_KERNEL, "", 0);
	} else if (!VG_STREQ(from, to)) {
		const Bool is_folder =
			!sr_isError(VG_(stat)(to, &status)) && VKI_S_ISDIR(status.mode);
		descriptors_follow_rename(from, to);
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_MOVED, from, is_folder, to,
			      VG_(strlen)(to));
	}
}

static void after_path_call(const struct path_call *call, const UWord *arguments, Long result,
			    Bool by_loader)
{
	struct path path;
	const Int folder = call->has_folder ? (Int)*arguments++ : VKI_AT_FDCWD;
	const HChar *given = path_as_given(folder, arguments[0], &path);
	if (!by_loader)
		send_outcome(call->number, given, result);
	/* A second run in the same folder may have removed the file first. */
	if (call->effect == LOOKS ||
	    (result < 0 && !(call->effect == REMOVES && result == -VKI_ENOENT)))
		return;
	if (call->effect == OPENS) {
		after_open((Int)result, given,
			   call->number == __NR_creat ? VKI_O_WRONLY | VKI_O_TRUNC : arguments[1]);
		return;
	}
	send_changed(given);
	const HChar *found = path_as_found(folder, arguments[0], &path);
	if (call->effect == RENAMES || call->effect == LINKS) {
		after_move(call, found, arguments + 1);
	} else if (found && call->effect == TRUNCATES) {
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_SIZE, found, arguments[1], "", 0);
	} else if (found && call->effect == REMOVES) {
		descriptors_follow_rename(found, NULL);
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_REMOVED, found, 0, "", 0);
	}
}

void files_at_exit(void)
{
	note_exit();
}

void files_init(void)
{
	lookups_init();
	descriptors_init();
	send_string(VG_(get_startup_wd)() ? VG_(get_startup_wd)() : "");
	send_record(CG_RECORD_FOLDER, 0);
}

void files_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result)
{
	if (!stream_is_open())
		return;
	const Bool by_loader = is_in_loader(tid);
	for (SizeT i = 0; i < COUNT(path_calls); i++)
		if (path_calls[i].number == number)
			after_path_call(&path_calls[i], arguments, result, by_loader);
	if (!by_loader && (is_among(number, descriptor_calls, COUNT(descriptor_calls)) ||
			   (number == __NR_ioctl && (UInt)arguments[1] == VKI_TCGETS)))
		send_outcome(number, descriptor_of((Int)arguments[0])->name, result);
	else if (!by_loader && is_among(number, plain_calls, COUNT(plain_calls)))
		send_outcome(number, "", result);
	if (result >= 0)
		transfers_after_syscall(number, arguments, (UWord)result, by_loader);
	if (result >= 0 || number == __NR_close)
		descriptors_after_syscall(number, arguments, (Int)result);
}
