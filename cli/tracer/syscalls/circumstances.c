#include "syscalls/circumstances.h"

#include "calls/frames.h"
#include "options.h"
#include "syscalls/file_names.h"
#include "syscalls/notes.h"
#include "values/readings.h"
#include "wire/circumstances.h"

enum {
	LONGEST_PATH = 1024,
	OTHERS_PERMISSIONS = 077,
};

static Bool are_wanted(void)
{
	return options.input || options.values || options.output;
}

static void send_circumstance(ULong kind, const void *data, SizeT length)
{
	if (!are_wanted() || !stream_is_open() || length > LONGEST_PATH ||
	    !is_news(hash_bytes(kind, data, length)))
		return;
	send_reading(kind, data, length);
}

static void send_text(ULong kind, const HChar *text)
{
	if (text)
		send_circumstance(kind, text, VG_(strlen)(text));
}

void send_starting_circumstances(void)
{
	struct path path;
	const Int program = VG_(fd_open)(VG_(args_the_exename), VKI_O_RDONLY, 0);
	send_text(CG_READING_FOLDER, VG_(get_startup_wd)());
	send_text(CG_READING_PROGRAM, VG_(args_the_exename));
	if (program < 0)
		return;
	send_text(CG_READING_PROGRAM_FILE, path_of_descriptor(program, &path));
	VG_(close)(program);
}

void send_source_file(Addr function)
{
	const HChar *file, *folder;
	struct path path;
	UInt line;
	if (!are_wanted() ||
	    !VG_(get_filename_linenum)(VG_(current_DiEpoch)(), function, &file, &folder, &line))
		return;
	VG_(snprintf)
	(path.text, sizeof(path.text), "%s%s%s", *file == '/' ? "" : folder,
	 *file == '/' ? "" : "/", file);
	if (path.text[0] == '/' && (*folder || *file == '/'))
		send_text(CG_READING_SOURCE_FILE, path.text);
}

/* Python, Perl, Rust and Go have their own mkstemp. Each makes a new, private file right there. */
static Bool is_in_temporary_folder(const HChar *path)
{
	const HChar *given = VG_(getenv)("TMPDIR");
	const HChar *rest = path_within(path, given && *given ? given : "/tmp");
	return rest && *rest && !VG_(strchr)(rest + 1, '/');
}

static void after_making(Addr address, Bool is_exclusive, UWord mode)
{
	const HChar *path = is_exclusive ? program_string(address) : NULL;
	if (path && (is_inventing_file_name() ||
		     (!(mode & OTHERS_PERMISSIONS) && is_in_temporary_folder(path))))
		send_text(CG_READING_INVENTED_NAME, VG_(basename)(path));
}

void circumstances_after_syscall(UInt number, const UWord *arguments, ULong result)
{
	switch (number) {
	case __NR_getpid:
	case __NR_getppid:
	case __NR_gettid:
	case __NR_getpgrp:
	case __NR_getpgid:
	case __NR_getsid:
	case __NR_setsid:
	case __NR_clone:
	case __NR_fork:
	case __NR_vfork:
		if (result > 0)
			send_circumstance(CG_READING_PID, &result, sizeof(result));
		break;
	case __NR_open:
		after_making(arguments[0], (arguments[1] & VKI_O_EXCL) != 0, arguments[2]);
		break;
	case __NR_openat:
		after_making(arguments[1], (arguments[2] & VKI_O_EXCL) != 0, arguments[3]);
		break;
	case __NR_mkdir:
		after_making(arguments[0], True, arguments[1]);
		break;
	case __NR_mkdirat:
		after_making(arguments[1], True, arguments[2]);
		break;
	default:
		break;
	}
}
