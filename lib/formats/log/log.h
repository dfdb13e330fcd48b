/* The state that the parts of the log reader share. cgdiff-log(5) describes the format. */
#ifndef CG_LOG_H
#define CG_LOG_H

#include "formats/log/decoration.h"
#include "formats/log/scan.h"
#include "formats/reader.h"

#define CG_RECORD_COMMAND                                                                          \
	"valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log PROGRAM"

/* What the lines other than calls have said. A `*_at` is the count of calls at the time. */
struct cg_log_story {
	uint64_t pid;
	bool has_text, has_binary, has_valgrind, has_callgrind, gave_up;
	bool started, shared, scoped, scopes_overlap, has_threads;
	bool finished, left_scope, crashed, in_report, callgrind_died, logging_fault, spawn_fault;
	uint64_t finished_at, left_scope_at, crashed_at, exec_at;
	uint64_t forks, fork_returns;
	char signal[32];
	struct cg_text report;
};

/* Lines that were harmed after Valgrind wrote them. */
struct cg_log_damage {
	uint64_t broken, first_broken_line;
	uint64_t wrapped, head_only_line;
	uint64_t glued_dots;
	uint64_t unsure_depths;
	bool cut_mid_line;
};

struct cg_log {
	struct cg_source *source;
	const struct cg_scanner *scanner;
	struct cg_line_cache cache;
	struct cg_decoration decoration;
	struct cg_log_story story;
	struct cg_log_damage damage;

	CG_ARRAY(uint32_t)
	starts; /* Of each whole line in the buffer, and of the rest after them. */
	size_t next_line;
	uint64_t line;       /* The number of the line being read. */
	uint64_t event_line; /* The line that the events so far have led to. */
	uint32_t thread;     /* The thread that they belong to. */
	struct cg_batch *batch;
};

/* Adds an event on the current line. */
void cg_log_emit(struct cg_log *log, enum cg_event_kind kind, uint32_t value, uint32_t depth);
/* Makes later events belong to a thread. */
bool cg_log_switch(struct cg_log *log, uint64_t thread, struct cgdiff_error *err);

/* Takes in a line that is no call. */
bool cg_log_read_message(struct cg_log *log, struct cg_span line, struct cgdiff_error *err);
/* Notes a call that bears on the story. Returns whether it does: such a line is never cached. */
bool cg_log_watch_call(struct cg_log *log, struct cg_span name);
/* At the end of the log: records how the run ended and what to warn of, or says why there is
 * nothing to read. */
bool cg_log_conclude(struct cg_log *log, struct cgdiff_error *err);

#endif
