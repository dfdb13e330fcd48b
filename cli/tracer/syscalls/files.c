#include "syscalls/files.h"

#include "arch.h"
#include "stream.h"
#include "syscalls/changes.h"
#include "syscalls/circumstances.h"
#include "syscalls/claims.h"
#include "syscalls/descriptors.h"
#include "syscalls/lookups.h"
#include "syscalls/names.h"
#include "syscalls/notes.h"
#include "syscalls/surroundings.h"
#include "syscalls/transfers.h"

enum {
	O_TMPFILE = 020000000,
	EADDRINUSE = 98,
	ETIMEDOUT = 110,
	EINPROGRESS = 115,
};

enum effect {
	LOOKS,
	OPENS,
	MAKES,
	SETS_MODE,
	TRUNCATES,
	REPLACES, /* Or removes. */
};

#define NO_FOLDER (-1)

/* The paths among the arguments of system calls. The outcome of a call is that of its first row. */
static const struct path_argument {
	UInt number;
	enum effect effect;
	Int folder, name;    /* The indexes of the two arguments. */
	Bool is_overwritten; /* The call works whether or not something is there. */
} path_arguments[] = {
	{ __NR_openat, OPENS, 0, 1, False },
	{ SYSCALL_OPENAT2, OPENS, 0, 1, False },
	{ __NR_open, OPENS, NO_FOLDER, 0, False },
	{ __NR_creat, OPENS, NO_FOLDER, 0, False },
	{ __NR_newfstatat, LOOKS, 0, 1, False },
	{ __NR_statx, LOOKS, 0, 1, False },
	{ __NR_stat, LOOKS, NO_FOLDER, 0, False },
	{ __NR_lstat, LOOKS, NO_FOLDER, 0, False },
	{ __NR_access, LOOKS, NO_FOLDER, 0, False },
	{ __NR_faccessat, LOOKS, 0, 1, False },
	{ __NR_faccessat2, LOOKS, 0, 1, False },
	{ __NR_readlink, LOOKS, NO_FOLDER, 0, False },
	{ __NR_readlinkat, LOOKS, 0, 1, False },
	{ __NR_chdir, LOOKS, NO_FOLDER, 0, False },
	{ __NR_statfs, LOOKS, NO_FOLDER, 0, False },
	{ __NR_chown, LOOKS, NO_FOLDER, 0, False },
	{ __NR_fchownat, LOOKS, 0, 1, False },
	{ __NR_execve, LOOKS, NO_FOLDER, 0, False },
	{ __NR_chmod, SETS_MODE, NO_FOLDER, 0, False },
	{ __NR_fchmodat, SETS_MODE, 0, 1, False },
	{ __NR_truncate, TRUNCATES, NO_FOLDER, 0, False },
	{ __NR_mkdir, MAKES, NO_FOLDER, 0, False },
	{ __NR_mkdirat, MAKES, 0, 1, False },
	{ __NR_mknod, MAKES, NO_FOLDER, 0, False },
	{ __NR_mknodat, MAKES, 0, 1, False },
	{ __NR_symlink, REPLACES, NO_FOLDER, 1, False },
	{ __NR_symlinkat, REPLACES, 1, 2, False },
	{ __NR_rmdir, REPLACES, NO_FOLDER, 0, False },
	{ __NR_unlink, REPLACES, NO_FOLDER, 0, False },
	{ __NR_unlinkat, REPLACES, 0, 1, False },
	{ __NR_link, LOOKS, NO_FOLDER, 0, False },
	{ __NR_link, REPLACES, NO_FOLDER, 1, False },
	{ __NR_linkat, LOOKS, 0, 1, False },
	{ __NR_linkat, REPLACES, 2, 3, False },
	{ __NR_rename, REPLACES, NO_FOLDER, 0, False },
	{ __NR_rename, REPLACES, NO_FOLDER, 1, True },
	{ __NR_renameat, REPLACES, 0, 1, False },
	{ __NR_renameat, REPLACES, 2, 3, True },
	{ __NR_renameat2, REPLACES, 0, 1, False },
	{ __NR_renameat2, REPLACES, 2, 3, True },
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
	if (subject && !is_noise_path(subject) && is_kept(CG_RECORD_INPUT) &&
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

/* A path that a call names, with links followed as the call does. */
struct target_path {
	struct path path;
	const HChar *text; /* NULL if it is not known. */
	Int descriptor;    /* That it stands for, or -1. */
	UWord flags;       /* Of an open. */
	Bool may_change;
};

static Int folder_of(const struct path_argument *argument, const UWord *arguments)
{
	return argument->folder == NO_FOLDER ? VKI_AT_FDCWD : (Int)arguments[argument->folder];
}

static void resolve(const struct path_argument *argument, const UWord *arguments,
		    struct target_path *target)
{
	const enum effect effect = argument->effect;
	target->text = path_as_found(folder_of(argument, arguments), arguments[argument->name],
				     &target->path);
	target->descriptor =
		target->text && (effect == OPENS || effect == SETS_MODE || effect == TRUNCATES)
			? follow_links(&target->path)
			: -1;
	target->flags = effect == OPENS ? open_flags(argument->number, arguments) : 0;
	target->may_change =
		effect != OPENS ? effect != LOOKS
				: (target->flags & (VKI_O_ACCMODE | VKI_O_CREAT | VKI_O_TRUNC)) &&
					  !(target->flags & O_TMPFILE);
}

static Bool overwrites(enum effect effect, const struct target_path *target)
{
	return target->may_change && target->descriptor < 0 &&
	       (effect == TRUNCATES || (target->flags & VKI_O_TRUNC) ||
		((target->flags & VKI_O_ACCMODE) && !(target->flags & VKI_O_APPEND)));
}

static void before_path_call(const struct path_argument *argument, const UWord *arguments)
{
	struct target_path target;
	resolve(argument, arguments, &target);
	const UWord flags = target.flags;
	const Bool opens_blindly = (flags & (VKI_O_CREAT | VKI_O_EXCL)) == VKI_O_CREAT &&
				   (flags & (VKI_O_TRUNC | VKI_O_WRONLY));
	const Bool reads =
		argument->effect == OPENS && !(flags & (VKI_O_WRONLY | VKI_O_TRUNC | VKI_O_EXCL));
	if (!argument->is_overwritten && !opens_blindly)
		send_path_use(target.text, CG_PATH_SEEN | (reads ? CG_PATH_READ : 0));
	/* That open will fail. The file may be another program's, which goes on to remove it. */
	struct vg_stat status;
	const Bool is_taken = (flags & VKI_O_CREAT) && (flags & VKI_O_EXCL) && target.text &&
			      !sr_isError(VG_(stat)(target.text, &status));
	if (overwrites(argument->effect, &target))
		claim_path(target.text, (flags & VKI_O_EXCL) != 0);
	if (target.may_change && !is_taken)
		note_touch(target.text);
}

static void after_path_call(const struct path_argument *argument, const UWord *arguments,
			    const HChar *given, Long result)
{
	const enum effect effect = argument->effect;
	struct target_path target;
	resolve(argument, arguments, &target);
	const UWord flags = target.flags;
	if (effect == OPENS)
		descriptor_was_opened((Int)result, target.descriptor, target.may_change);
	if (!target.may_change ||
	    (effect == OPENS && descriptor_of((Int)result)->kind != REGULAR_FILE))
		return;
	/* A database is opened with O_RDWR | O_CREAT, and is input until it is written. */
	if (effect == OPENS ? flags & (VKI_O_WRONLY | VKI_O_TRUNC | VKI_O_EXCL)
			    : effect != SETS_MODE) {
		send_changed(given);
		send_changed(target.text);
	}
	if (result < 0)
		return;
	if (effect == REPLACES || effect == TRUNCATES || (flags & VKI_O_TRUNC))
		note_change(target.text, effect == TRUNCATES ? arguments[1] : 0, END_OF_FILE);
	send_writing(target.text, 0, 0, 0, False);
}

static void after_path_calls(UInt number, const UWord *arguments, Long result, Bool by_loader)
{
	for (SizeT i = 0; i < COUNT(path_arguments); i++) {
		const struct path_argument *argument = &path_arguments[i];
		struct path path;
		if (argument->number != number)
			continue;
		const HChar *given = path_as_given(folder_of(argument, arguments),
						   arguments[argument->name], &path);
		if (!by_loader && (i == 0 || argument[-1].number != number))
			send_outcome(number, given, result);
		/* An earlier run in the same folder may have removed the file already. */
		if (argument->effect != LOOKS &&
		    (result >= 0 || (argument->effect == REPLACES && result == -VKI_ENOENT)))
			after_path_call(argument, arguments, given, result);
	}
}

/* A Unix socket is made like any other file. */
static void before_addressing(UInt number, const UWord *arguments)
{
	const struct vki_sockaddr_un *local =
		program_memory(arguments[1], arguments[2], VKI_PROT_READ);
	struct path path;
	if (!local || arguments[2] <= sizeof(local->sun_family) || local->sun_family != VKI_AF_UNIX)
		return;
	const HChar *name = path_as_found(VKI_AT_FDCWD, (Addr)local->sun_path, &path);
	send_path_use(name, CG_PATH_SEEN);
	if (number == __NR_bind)
		note_touch(name);
}

/* A port is used like a path, and may stay taken for a while after the run. */
static void after_bind(const UWord *arguments, Long result)
{
	const struct vki_sockaddr_un *local =
		program_memory(arguments[1], arguments[2], VKI_PROT_READ);
	const UChar *port = (const UChar *)local + sizeof(local->sun_family);
	HChar name[sizeof("port 65535")];
	if (!local || arguments[2] < sizeof(local->sun_family) + sizeof(UShort) ||
	    (local->sun_family != VKI_AF_INET && local->sun_family != VKI_AF_INET6) ||
	    !(port[0] || port[1]))
		return;
	VG_(sprintf)(name, "port %d", port[0] << 8 | port[1]);
	if (result == -EADDRINUSE)
		send_path_use(name, CG_PATH_SEEN);
	else if (result == 0)
		send_path_use(name, CG_PATH_TOUCHED | CG_PATH_LEFT_CHANGED |
					    CG_PATH_LEFT_MADE_OR_REMOVED);
}

void files_init(void)
{
	descriptors_init();
	claims_init();
	lookups_init();
	send_string(VG_(get_startup_wd)() ? VG_(get_startup_wd)() : "");
	send_record(CG_RECORD_FOLDER, 0);
	send_starting_circumstances();
}

void files_at_exit(void)
{
	note_exit();
	send_final_states();
}

void files_before_syscall(UInt number, const UWord *arguments)
{
	if (!stream_is_open())
		return;
	for (SizeT i = 0; i < COUNT(path_arguments); i++)
		if (path_arguments[i].number == number)
			before_path_call(&path_arguments[i], arguments);
	if (number == __NR_bind || number == __NR_connect)
		before_addressing(number, arguments);
	transfers_before_syscall(number, arguments);
}

void files_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result)
{
	if (!stream_is_open())
		return;
	const Bool by_loader = is_in_loader(tid);
	after_path_calls(number, arguments, result, by_loader);
	if (!by_loader && (is_among(number, descriptor_calls, COUNT(descriptor_calls)) ||
			   (number == __NR_ioctl && (UInt)arguments[1] == VKI_TCGETS)))
		send_outcome(number, descriptor_of((Int)arguments[0])->name, result);
	else if (!by_loader && is_among(number, plain_calls, COUNT(plain_calls)))
		send_outcome(number, "", result);
	if (number == __NR_bind)
		after_bind(arguments, result);
	if (number == __NR_execve || number == __NR_execveat)
		keep_changes_across_exec(False);
	if (result >= 0) {
		circumstances_after_syscall(number, arguments, (ULong)result);
		transfers_after_syscall(number, arguments, (UWord)result, by_loader);
	}
	if (result >= 0 && !by_loader)
		surroundings_after_syscall(tid, number, arguments, (UWord)result);
	if (result >= 0 || number == __NR_close)
		descriptors_after_syscall(number, arguments, (Int)result);
}
