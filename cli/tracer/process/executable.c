#include "process/executable.h"

#include "image.h"

enum {
	HEAD_BYTES = 256, /* What the kernel reads of a script's first line. */
	MOST_INTERPRETERS = 4
};

/* Returns how many bytes, or -1 if Valgrind would refuse the file: it is setuid, or unreadable. */
static Int read_head(const HChar *path, HChar head[HEAD_BYTES + 1])
{
	Bool is_privileged;
	struct vg_stat status;
	if (sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode) ||
	    VG_(check_executable)(&is_privileged, path, False) != 0)
		return -1;
	const Int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
	if (fd < 0)
		return -1;
	const Int length = VG_(read)(fd, head, HEAD_BYTES);
	VG_(close)(fd);
	head[VG_MAX(length, 0)] = '\0';
	return length;
}

Bool can_trace(Int folder, const HChar *path)
{
	static HChar file[VKI_PATH_MAX + 32];
	HChar head[HEAD_BYTES + 1];
	if (!path)
		return False;
	if (folder == VKI_AT_FDCWD || path[0] == '/')
		VG_(snprintf)(file, sizeof(file), "%s", path);
	else
		VG_(snprintf)
	(file, sizeof(file), "/proc/self/fd/%d%s%s", folder, path[0] ? "/" : "", path);
	for (Int interpreters = 0; interpreters <= MOST_INTERPRETERS; interpreters++) {
		const Int length = read_head(file, head);
		if (length < 0)
			return False;
		if (VG_STREQN(4, head, "\177ELF"))
			return is_native_elf((UChar *)head, (SizeT)length);
		if (!VG_STREQN(2, head, "#!"))
			return True; /* Valgrind gives it to the shell, or fails the call. */
		HChar *interpreter = head + 2 + VG_(strspn)(head + 2, " \t");
		interpreter[VG_(strcspn)(interpreter, " \t\n")] = '\0';
		VG_(strcpy)(file, interpreter);
	}
	return False;
}
