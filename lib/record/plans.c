/* Answers the Valgrind tool's questions about where values are. See trace/value_plan.h. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/text.h"
#include "binary/values/planner.h"

enum {
	MOST_OPEN_OBJECTS = 64
};

/* A run of `make check` may build another program under the same path. */
struct object {
	char *path;
	struct stat status;
	struct cg_value_planner *planner;
};

struct server {
	struct object objects[MOST_OPEN_OBJECTS]; /* The one asked about last is first. */
	struct cg_question question;
	struct cg_plan plan;
};

static void close_object(struct object *object)
{
	free(object->path);
	cg_value_planner_free(object->planner);
	*object = (struct object){ 0 };
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_mtime == b->st_mtime &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct cg_value_planner *planner_for(struct object *objects, const char *path,
					    struct cgdiff_error *err)
{
	struct stat status = { 0 };
	size_t at = 0;
	stat(path, &status);
	while (at + 1 < MOST_OPEN_OBJECTS && objects[at].path &&
	       strcmp(objects[at].path, path) != 0)
		at++;
	struct object found = objects[at];
	if (!found.path || strcmp(found.path, path) != 0 || !is_same_file(&found.status, &status)) {
		close_object(&found);
		found = (struct object){ cg_copy_string(path, strlen(path), err), status,
					 cg_value_planner_new(path, err) };
	}
	memmove(objects + 1, objects, at * sizeof(*objects));
	objects[0] = found;
	return found.planner;
}

/* False once nobody is left to ask, and on failure. */
static bool answer(struct server *server, int fd, struct cgdiff_error *err)
{
	struct cg_question *question = &server->question;
	struct cg_plan *plan = &server->plan;
	const size_t head = offsetof(struct cg_question, path);
	const ssize_t length = recv(fd, question, sizeof(*question), 0);
	if (length <= 0)
		return length < 0 && errno != ECONNRESET &&
		       (errno == EINTR || cg_fail_errno(err, "cannot read the tracer's question"));
	if ((size_t)length <= head || question->path[(size_t)length - head - 1] != '\0')
		return cg_fail(err, CGDIFF_ERR_FORMAT, "the tracer's question is damaged");
	struct cg_value_planner *planner = planner_for(server->objects, question->path, err);
	if (!planner || !cg_plan_function(planner, question->address, plan, err))
		return false;
	plan->tag = question->tag;
	while (send(fd, plan, offsetof(struct cg_plan, signature) + plan->signature_bytes,
		    MSG_NOSIGNAL) < 0)
		if (errno != EINTR)
			return false;
	return true;
}

enum cgdiff_status cgdiff_serve_tracer(int fd, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct server *server = cg_allocate(sizeof(*server), &fault);
	while (server && answer(server, fd, &fault))
		continue;
	shutdown(fd, SHUT_RDWR);
	for (size_t i = 0; server && i < MOST_OPEN_OBJECTS; i++)
		close_object(&server->objects[i]);
	free(server);
	return cg_report(&fault, err);
}
