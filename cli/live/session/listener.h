/* Picks Valgrind's connection from all that come to a port. */
#ifndef CLI_LISTENER_H
#define CLI_LISTENER_H

/* The first connection that sends a log, with all of it unread; or -1 once `cancel` is readable.
 * Warnings call the port `label`. */
int accept_valgrind(int listener, int cancel, const char *label);

#endif
