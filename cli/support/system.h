/* Descriptors and time. No descriptor that we open survives an exec. */
#ifndef CLI_SYSTEM_H
#define CLI_SYSTEM_H

#include <poll.h>

#include "support/console.h"

enum {
	SECOND_MS = 1000
};

#define NO_DEADLINE UINT64_MAX

/* Both complain on failure, and then leave -1. */
bool open_pipe(int fds[2]);
bool open_socket_pair(int fds[2]);
/* The same file with a position and locks of its own, unlike a duplicate. Complains on failure. */
int reopen(int fd, int mode);
/* The next connection, or -1. */
int accept_connection(int listener);
/* Closes *fd unless it is -1, which it then becomes. */
void close_fd(int *fd);
/* As read(2), but undisturbed by signals. */
ssize_t read_some(int fd, void *bytes, size_t length);

/* Waits for one of the descriptors to be readable. False if the deadline comes first. */
bool await_input(struct pollfd *fds, size_t count, uint64_t deadline_ms);
/* Sleeps a moment: Valgrind writes line by line, and is much faster if each does not wake us. */
void let_log_gather(void);

#endif
