#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
	MILLISECOND_NS = 1000000
};

static bool adopt_pair(int result, int fds[2])
{
	if (result != 0) {
		complain("cannot make a pipe: %s", strerror(errno));
		fds[0] = fds[1] = -1;
		return false;
	}
	fcntl(fds[0], F_SETFD, FD_CLOEXEC);
	fcntl(fds[1], F_SETFD, FD_CLOEXEC);
	return true;
}

bool open_pipe(int fds[2])
{
	return adopt_pair(pipe(fds), fds);
}

bool open_socket_pair(int fds[2])
{
	return adopt_pair(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), fds);
}

int reopen(int fd, int mode)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	const int fresh = open(path, mode | O_CLOEXEC);
	if (fresh < 0)
		complain("cannot open %s: %s", path, strerror(errno));
	return fresh;
}

int accept_connection(int listener)
{
	const int fd = accept(listener, NULL, NULL);
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

ssize_t read_some(int fd, void *bytes, size_t length)
{
	ssize_t got;
	while ((got = read(fd, bytes, length)) < 0 && errno == EINTR)
		continue;
	return got;
}

bool await_input(struct pollfd *fds, size_t count, uint64_t deadline_ms)
{
	for (size_t i = 0; i < count; i++)
		fds[i] = (struct pollfd){ .fd = fds[i].fd, .events = POLLIN };
	for (uint64_t now; (now = cgdiff_now_ms()) < deadline_ms;)
		if (poll(fds, count, (int)MIN(deadline_ms - now, INT_MAX)) > 0)
			return true;
	return false;
}

void let_log_gather(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND_NS }, NULL);
}
