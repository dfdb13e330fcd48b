#include "live/session/control.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/system.h"

enum {
	CLIENT_TIMEOUT_SECONDS = 2, /* With a client that neither writes nor reads. */
	BACKLOG = 16
};

/* -1 and errno on failure. */
static int open_socket(const char *path, bool listens)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	errno = *path ? ENAMETOOLONG : ENOENT;
	if (!*path || strlen(path) >= sizeof(address.sun_path))
		return -1;
	memcpy(address.sun_path, path, strlen(path));
	const struct sockaddr *name = (const struct sockaddr *)&address;
	const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || (listens ? bind(fd, name, sizeof(address)) == 0 && listen(fd, BACKLOG) == 0
			       : connect(fd, name, sizeof(address)) == 0))
		return fd;
	const int cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

/* A cgdiff that is killed leaves its socket's name behind. */
static void remove_if_abandoned(const char *path)
{
	struct stat status;
	if (lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
		return;
	int fd = open_socket(path, false);
	if (fd < 0 && errno == ECONNREFUSED)
		unlink(path);
	close_fd(&fd);
}

int control_listen(const char *path)
{
	remove_if_abandoned(path);
	const mode_t mask = umask(0177);
	const int fd = open_socket(path, true);
	umask(mask);
	if (fd < 0)
		complain("cannot make the socket %s: %s", path,
			 errno == EADDRINUSE ? "that name is in use" : strerror(errno));
	return fd;
}

int control_connect(const char *path)
{
	const int fd = open_socket(path, false);
	if (fd < 0)
		complain("cannot reach %s: %s; is a cgdiff running with that --control socket?",
			 path, strerror(errno));
	return fd;
}

const char *control_receive(int client, struct request *request)
{
	const uint64_t deadline = cgdiff_now_ms() + (uint64_t)CLIENT_TIMEOUT_SECONDS * SECOND_MS;
	char bytes[LONGEST_REQUEST];
	size_t length = 0;
	for (ssize_t got = 1; got > 0 && length < sizeof(bytes);) {
		if (!await_input(&(struct pollfd){ .fd = client }, 1, deadline))
			return "the request did not end in time";
		got = read_some(client, bytes + length, sizeof(bytes) - length);
		length += got > 0 ? (size_t)got : 0;
	}
	return parse_request(request, bytes, length);
}

void control_answer(int client, bool ok, const char *text)
{
	const struct timeval timeout = { .tv_sec = CLIENT_TIMEOUT_SECONDS };
	const char *verdict = ok ? ANSWER_OK : ANSWER_ERROR;
	setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (cgdiff_write_all(client, verdict, strlen(verdict)))
		cgdiff_write_all(client, text, strlen(text));
}
