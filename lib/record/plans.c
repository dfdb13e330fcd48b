/* Answers the Valgrind tool's questions about where values are. See wire/value_plan.h. */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "binary/values/planner.h"
#include "symbols/normalise.h"
#include "trace/signature.h"

enum {
	MOST_OPEN_OBJECTS = 64
};

struct open_object {
	struct stat status;
	struct cg_elf elf; /* Stays closed for the C library and the like. */
	const char *name;  /* The last part of the path. */
	char path[];
};

struct plan_server {
	struct open_object *objects[MOST_OPEN_OBJECTS]; /* The one asked about last is first. */
	struct cg_plan_request question;
	struct cg_plan plan;
};

static struct open_object *open_object(const char *path, const struct stat *status,
				       struct cgdiff_error *err)
{
	struct open_object *object = cg_allocate(sizeof(*object) + strlen(path) + 1, err);
	if (!object)
		return NULL;
	object->name = cg_base_name(memcpy(object->path, path, strlen(path) + 1));
	object->status = *status;
	if (cg_role_of(cg_span_of("main"), cg_span_of(object->name)) == CG_ROLE_PROGRAM)
		cg_elf_open(&object->elf, path, true, err);
	return object;
}

static void close_object(struct open_object *object)
{
	if (object)
		cg_elf_close(&object->elf);
	free(object);
}

/* A run of `make check` may build another program under the same path. */
static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_mtime == b->st_mtime &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct open_object *find_object(struct open_object *objects[], const char *path,
				       struct cgdiff_error *err)
{
	struct stat status = { 0 };
	size_t at = 0;
	stat(path, &status);
	while (at + 1 < MOST_OPEN_OBJECTS && objects[at] && strcmp(objects[at]->path, path) != 0)
		at++;
	struct open_object *found = objects[at];
	if (!found || strcmp(found->path, path) != 0 || !is_same_file(&found->status, &status)) {
		close_object(found);
		found = open_object(path, &status, err);
	}
	for (; at > 0; at--)
		objects[at] = objects[at - 1];
	return objects[0] = found;
}

static bool make_plan(struct open_object *object, uint64_t address, struct cg_plan *plan,
		      struct cgdiff_error *err)
{
	struct cg_elf *elf = &object->elf;
	*plan = (struct cg_plan){ .kind = CG_PLAN_NONE };
	if (elf->session && !cg_plan_function(elf, address, plan, err))
		return false;
	if (!elf->session || elf->problem)
		plan->kind = CG_PLAN_NONE_IN_OBJECT;
	if (elf->problem)
		plan->signature_bytes =
			1 + (unsigned)snprintf(plan->signature, sizeof(plan->signature),
					       "%c%.255s%c%s", CG_SIGNATURE_OF_OBJECT, object->name,
					       '\0', elf->problem);
	return !cg_failed(err);
}

/* False once nobody is left to ask, and on failure. */
static bool answer(struct plan_server *server, int fd, struct cgdiff_error *err)
{
	struct cg_plan_request *question = &server->question;
	struct cg_plan *plan = &server->plan;
	const size_t head = offsetof(struct cg_plan_request, path);
	const ssize_t length = recv(fd, question, sizeof(*question), 0);
	if (length <= 0)
		return length < 0 && errno != ECONNRESET &&
		       (errno == EINTR || cg_fail_errno(err, "cannot read the tracer's question"));
	if ((size_t)length <= head || question->path[(size_t)length - head - 1] != '\0')
		return cg_fail(err, CGDIFF_ERR_FORMAT, "the tracer's question is damaged");
	struct open_object *object = find_object(server->objects, question->path, err);
	if (!object || !make_plan(object, question->address, plan, err))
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
	struct plan_server *server = cg_allocate(sizeof(*server), &fault);
	while (server && answer(server, fd, &fault))
		continue;
	shutdown(fd, SHUT_RDWR);
	for (size_t i = 0; server && i < MOST_OPEN_OBJECTS; i++)
		close_object(server->objects[i]);
	free(server);
	return cg_report(&fault, err);
}
