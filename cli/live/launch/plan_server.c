#include "live/launch/plan_server.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "cgdiff.h"
#include "support/system.h"

struct plan_server {
	pthread_t thread;
	int fd;
	struct cgdiff_error err;
};

static void *serve(void *argument)
{
	struct plan_server *server = argument;
	cgdiff_serve_tracer(server->fd, &server->err);
	return NULL;
}

struct plan_server *plan_server_start(int *tool_end)
{
	struct plan_server *server = checked(calloc(1, sizeof(*server)));
	int ends[2] = { -1, -1 };
	if (!server)
		return NULL;
	int failure = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
	server->fd = ends[0];
	if (!failure && (failure = pthread_create(&server->thread, NULL, serve, server)) == 0) {
		*tool_end = ends[1];
		return server;
	}
	complain("cannot start reading debug information: %s", strerror(failure));
	close_fd(&ends[0]);
	close_fd(&ends[1]);
	free(server);
	return NULL;
}

void plan_server_stop(struct plan_server *server)
{
	if (!server)
		return;
	shutdown(server->fd, SHUT_RDWR);
	pthread_join(server->thread, NULL);
	if (server->err.status != CGDIFF_OK)
		warn_user("some values were not recorded: %s", server->err.message);
	close_fd(&server->fd);
	free(server);
}
