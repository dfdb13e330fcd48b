/* The log of one process, event by event, in the symbols of the whole run. */
#ifndef CG_PROCESS_LOG_H
#define CG_PROCESS_LOG_H

#include "formats/reader.h"

/* Calls, outermost first. A signal's event stands below the calls of its handler. */
struct cg_open_calls {
	struct cg_event *at;
	size_t count, capacity;
};

/* Whether a call makes a child. Since glibc 2.34, fork leaves that to _Fork. */
enum cg_fork_kind {
	CG_NO_FORK,
	CG_FORK,
	CG_OLD_FORK,
	CG_NEW_FORK,
	CG_FORK_KINDS
};

struct cg_known_symbol {
	uint32_t id; /* Among the run's symbols. */
	enum cg_fork_kind fork;
};

struct cg_process_log {
	struct cg_source source; /* Its own, with the facts about this process. */
	struct cg_symbols *symbols;
	void *reader;
	struct cgdiff_error fault;
	bool ended;
	struct cg_batch batch;
	size_t next;
	CG_ARRAY(struct cg_known_symbol) known; /* By its own symbol. */
	uint32_t thread;
	CG_ARRAY(struct cg_open_calls) stacks; /* By thread. */
};

struct cg_process_log *cg_process_log_open(const char *path, struct cg_symbols *symbols,
					   struct cgdiff_error *err);
void cg_process_log_close(struct cg_process_log *log);
/* False at the end, and on a failure, which is left in `fault`. */
bool cg_process_log_next(struct cg_process_log *log, struct cg_event *event,
			 enum cg_fork_kind *fork);
/* Keeps the current thread's stack up to date with an event. */
bool cg_process_log_track(struct cg_process_log *log, struct cg_event event,
			  struct cgdiff_error *err);

#endif
