#include "live/session/listener.h"

#include <string.h>
#include <sys/socket.h>

#include "support/system.h"

enum {
	MOST_WAITING = 64, /* Beyond that, the one that has been silent longest is dropped. */
	HEAD_BYTES = 16
};

static void wake_after(int fd, int bytes)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

/* With -q, a log has no banner. One that is sent from a file may be compressed. */
static bool starts_log(const char *head)
{
	static const char *const starts[] = { ">> thread ", " Using default ", "SYSCALL[",
					      "\x1f\x8b", "\x28\xb5\x2f\xfd" };
	for (size_t i = 0; i < COUNT(starts); i++)
		if (strncmp(head, starts[i], strlen(starts[i])) == 0)
			return true;
	const size_t indent = strspn(head, " .");
	return (indent > 0 && strncmp(head + indent, "> ", 2) == 0) ||
	       ((strncmp(head, "==", 2) == 0 || strncmp(head, "--", 2) == 0) && head[2] >= '0' &&
		head[2] <= '9');
}

int accept_valgrind(int listener, int cancel, const char *label)
{
	struct pollfd fds[2 + MOST_WAITING] = { { .fd = cancel }, { .fd = listener } };
	struct pollfd *const waiting = fds + 2; /* Oldest first. */
	size_t count = 0;
	int chosen = -1;
	bool warned = false;
	while (chosen < 0 && await_input(fds, 2 + count, NO_DEADLINE) && !fds[0].revents) {
		size_t kept = 0;
		for (size_t i = 0; i < count; i++) {
			char head[HEAD_BYTES + 1] = "";
			if (!waiting[i].revents || chosen >= 0) {
				waiting[kept++] = waiting[i];
			} else if (recv(waiting[i].fd, head, HEAD_BYTES, MSG_PEEK | MSG_DONTWAIT) >
					   0 &&
				   starts_log(head)) {
				chosen = waiting[i].fd;
			} else {
				if (*head && !warned)
					warn_user("%s: ignoring connections that send no Valgrind "
						  "log",
						  label);
				warned |= *head != '\0';
				close_fd(&waiting[i].fd);
			}
		}
		count = kept;
		const int fd = chosen < 0 && fds[1].revents ? accept_connection(listener) : -1;
		if (fd < 0)
			continue;
		if (count == MOST_WAITING) {
			close_fd(&waiting[0].fd);
			memmove(waiting, waiting + 1, --count * sizeof(*waiting));
		}
		wake_after(fd, HEAD_BYTES);
		waiting[count++].fd = fd;
	}
	while (count > 0)
		close_fd(&waiting[--count].fd);
	if (chosen >= 0)
		wake_after(chosen, 1);
	return chosen;
}
