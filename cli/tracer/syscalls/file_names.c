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

const HChar *path_as_found(Int folder, Addr name, struct path *path)
{
	struct path given;
	if (!path_as_given(folder, name, &given))
		return NULL;
	VG_(strcpy)(path->text, given.text);
	HChar *slash = VG_(strrchr)(given.text, '/');
	*slash = '\0';
	const Int parent = VG_(fd_open)(given.text, O_PATH, 0);
	*slash = '/';
	if (parent < 0)
		return path->text;
	const Bool fits = path_of_descriptor(parent, path) &&
			  VG_(strlen)(path->text) + VG_(strlen)(slash) < sizeof(path->text);
	VG_(close)(parent);
	return fits ? VG_(strcat)(path->text, slash + VG_STREQ(path->text, "/")) : NULL;
}

const HChar *path_within(const HChar *path, const HChar *folder)
{
	const SizeT length = VG_(strlen)(folder);
	return VG_STREQN(length, path, folder) && (path[length] == '/' || !path[length])
		       ? path + length
		       : NULL;
}

Bool is_kernel_path(const HChar *path)
{
	return path_within(path, "/proc") || path_within(path, "/sys") ||
	       (path_within(path, "/dev") && !path_within(path, "/dev/shm") &&
		!VG_STREQ(path, "/dev/tty"));
}
