/*
 * A child that cannot outlive us, nor can its descendants. A supervisor process stands between: it
 * adopts every orphan, and kills them all when its channel to us closes, as that does however we
 * end.
 */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

#include <sys/types.h>

#include "live/launch/plan_server.h"
#include "support/string_list.h"

struct launch {
	char *const *argv; /* The first is the file's path. */
	const struct string_list *environment;
	int streams[3]; /* Its standard streams; -1 passes ours on. */
	int extra[3];   /* Descriptors that it keeps under the same numbers, or -1. */
	bool detached;  /* From our terminal, and from the signals typed there. */
};

/* Zeroed is none. */
struct process {
	pid_t supervisor, pid;
	int channel; /* Yields its status, and ends when its last descendant has. */
	struct plan_server *plan_server; /* It ends with the process. May be NULL. */
};

/* Complains on failure. */
bool process_start(struct process *process, const struct launch *launch);
/* The signal goes to the process, and to the descendants whose parents have ended. */
void process_signal(const struct process *process, int number);
/* Waits for its end, and returns the status as from waitpid. -1 if that is not known, or has been
 * returned already and no descendant is left. */
int process_wait(const struct process *process);
/* Whether it, or a descendant in its session, has a file open in which another writer's bytes would
 * overwrite its own. It must have been started detached. */
bool process_is_writing_file(const struct process *process);
/* Kills what is left of it and of its descendants. Returns whether there was any. */
bool process_end(struct process *process);

#endif
