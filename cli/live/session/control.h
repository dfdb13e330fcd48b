/* The Unix socket through which a session is steered. */
#ifndef CLI_CONTROL_H
#define CLI_CONTROL_H

#include "live/session/request.h"

/* Each returns a socket, or -1 after a complaint. */
int control_listen(const char *path); /* Only before any thread starts: it changes the umask. */
int control_connect(const char *path);

/* Reads a client's request. Returns what is wrong with it, or NULL. */
const char *control_receive(int client, struct request *request);
void control_answer(int client, bool ok, const char *text);

#endif
