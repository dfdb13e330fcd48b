/* A file of its own, since O_TMPFILE needs a macro that changes other functions' signatures. */
#define _GNU_SOURCE
#include "io/unnamed_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int cg_open_unnamed_file(const char *folder)
{
#ifdef O_TMPFILE
	if (access("/proc/self/fd", X_OK) == 0)
		return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
	(void)folder;
	return -1;
}

bool cg_name_file(int fd, const char *path)
{
	char link[32];
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}
