#include "syscalls/file_names.h"

enum {
	O_PATH = 010000000
};

const HChar *path_of_descriptor(Int fd, struct path *path)
{
	HChar link[32] = "/proc/self/cwd";
	if (fd != VKI_AT_FDCWD)
		VG_(sprintf)(link, "/proc/self/fd/%d", fd);
	const SSizeT length = VG_(readlink)(link, path->text, sizeof(path->text) - 1);
	if (length <= 0 || path->text[0] != '/')
		return NULL;
	path->text[length] = '\0';
	return path->text;
}

const HChar *path_as_given(Int folder, Addr name, struct path *path)
{
	const HChar *rest = program_string(name);
	path->text[0] = '\0';
	if (!rest || !*rest || (*rest != '/' && !path_of_descriptor(folder, path)))
		return NULL;
	SizeT length = VG_STREQ(path->text, "/") ? 0 : VG_(strlen)(path->text);
	while (*rest) {
		const SizeT part = VG_(strcspn)(rest, "/");
		if (length + part + 2 > sizeof(path->text))
			return NULL;
		if (part > 1 || (part == 1 && *rest != '.')) {
			path->text[length++] = '/';
			VG_(memcpy)(path->text + length, rest, part);
			length += part;
		}
		rest += part + (rest[part] == '/');
	}
	VG_(strcpy)(path->text + length, length > 0 ? "" : "/");
	return path->text;
}

/* The path is absolute. The core's strrchr never looks at the first byte. */
static HChar *last_slash(struct path *path)
{
	HChar *slash = VG_(strrchr)(path->text, '/');
	return slash ? slash : path->text;
}

/* False if the result does not fit. */
static Bool follow_folders(struct path *path)
{
	struct path folder;
	HChar *slash = last_slash(path);
	*slash = '\0';
	const Int parent = VG_(fd_open)(path->text, O_PATH, 0);
	*slash = '/';
	if (parent < 0)
		return True;
	const Bool fits = path_of_descriptor(parent, &folder) &&
			  VG_(strlen)(folder.text) + VG_(strlen)(slash) < sizeof(folder.text);
	VG_(close)(parent);
	if (fits)
		VG_(strcpy)
	(path->text, VG_(strcat)(folder.text, slash + VG_STREQ(folder.text, "/")));
	return fits;
}

const HChar *path_as_found(Int folder, Addr name, struct path *path)
{
	return path_as_given(folder, name, path) && follow_folders(path) ? path->text : NULL;
}

Bool follow_link(struct path *path)
{
	struct path target;
	const SSizeT length = VG_(readlink)(path->text, target.text, sizeof(target.text) - 1);
	if (length <= 0)
		return False;
	target.text[length] = '\0';
	HChar *place = target.text[0] == '/' ? path->text : last_slash(path) + 1;
	if (place + length >= path->text + sizeof(path->text))
		return False;
	VG_(strcpy)(place, target.text);
	return follow_folders(path);
}

const HChar *path_within(const HChar *path, const HChar *folder)
{
	const SizeT length = VG_(strlen)(folder);
	return VG_STREQN(length, path, folder) && (path[length] == '/' || !path[length])
		       ? path + length
		       : NULL;
}

static Bool ends_with(const HChar *text, const HChar *end)
{
	const SizeT length = VG_(strlen)(text), end_length = VG_(strlen)(end);
	return length >= end_length && VG_STREQ(text + length - end_length, end);
}

Bool is_noise_path(const HChar *path)
{
	return path_within(path, "/proc") || path_within(path, "/sys") ||
	       (path_within(path, "/dev") && !path_within(path, "/dev/shm") &&
		!VG_STREQ(path, "/dev/tty")) ||
	       ends_with(path, ".gcda") || ends_with(path, ".profraw") ||
	       ends_with(path, "/gmon.out");
}

const HChar *take_entry_name(const HChar **at, const HChar *end)
{
	while (*at < end) {
		const struct vki_dirent64 *entry = (const struct vki_dirent64 *)*at;
		*at = entry->d_reclen > 0 ? *at + entry->d_reclen : end;
		if (!VG_STREQ(entry->d_name, ".") && !VG_STREQ(entry->d_name, ".."))
			return entry->d_name;
	}
	return NULL;
}
