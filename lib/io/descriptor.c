#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

bool cg_open_pipe(int fds[2], struct cgdiff_error *err)
{
	if (pipe(fds) != 0)
		return cg_fail_errno(err, "cannot make a pipe");
	fcntl(fds[0], F_SETFD, FD_CLOEXEC);
	fcntl(fds[1], F_SETFD, FD_CLOEXEC);
	return true;
}

int cg_open_scratch(struct cgdiff_error *err)
{
	const char *folder = getenv("TMPDIR");
	if (!folder || !*folder)
		folder = "/tmp";
	struct cg_text path = { 0 };
	if (!cg_text_printf(&path, err, "%s/cgdiff-XXXXXX", folder))
		return -1;
	const int fd = mkstemp(path.at);
	if (fd < 0) {
		cg_fail_errno(err, "cannot make a scratch file in %s (TMPDIR picks the folder)",
			      folder);
	} else {
		unlink(path.at);
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	free(path.at);
	return fd;
}

enum cgdiff_status cgdiff_scratch_open(int *fd, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*fd = cg_open_scratch(&fault);
	return cg_report(&fault, err);
}

bool cgdiff_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		const ssize_t wrote = write(fd, (const char *)bytes + done, length - done);
		if (wrote < 0 && errno != EINTR)
			return false;
		done += wrote < 0 ? 0 : (size_t)wrote;
	}
	return true;
}

bool cg_copy_rest(int from, int to)
{
	char bytes[1 << 16];
	for (ssize_t got; (got = read(from, bytes, sizeof(bytes))) != 0;)
		if (got < 0 ? errno != EINTR : !cgdiff_write_all(to, bytes, (size_t)got))
			return false;
	return true;
}

int cg_copy_to_scratch(int fd, const char *label, struct cgdiff_error *err)
{
	const int copy = cg_open_scratch(err);
	if (copy < 0 || cg_copy_rest(fd, copy))
		return copy;
	cg_fail_errno(err, "cannot copy %s to a scratch file (TMPDIR picks the folder)", label);
	close(copy);
	return -1;
}
