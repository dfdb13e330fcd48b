/* The state that the parts of the log reader share. cgdiff-log(5) describes the format. */
#ifndef CG_LOG_H
#define CG_LOG_H

#include "base/map.h"
#include "formats/crash_report.h"
#include "formats/log/decoration.h"
#include "formats/log/paths.h"
#include "formats/log/scan.h"
#include "formats/log/syscall_line.h"
#include "formats/log/unread.h"
#include "formats/reader.h"
#include "formats/valgrind_limits.h"
#include "trace/emitter.h"

#define CG_LOG_CURE "use the log as Valgrind wrote it, and keep other output out with --log-file"

#define CG_RECORD_COMMAND                                                                          \
	"valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log PROGRAM"

/* What the lines other than calls have said. A `*_at` is the count of calls at the time. */
struct cg_log_run {
	uint64_t pid;
	bool has_text, has_binary, has_valgrind, has_callgrind, gave_up;
	bool started, partial, shared, scoped, scopes_overlap, has_threads, warned_of_sharing;
	bool finished, left_scope, crashed, callgrind_died, logging_fault, spawn_fault;
	uint64_t finished_at, left_scope_at, crashed_at, exec_at, spawn_at;
	uint64_t forks, fork_returns;
	uint64_t children, fork_line; /* Forked and not seen to end; where the first of them was. */
	uint64_t first_fork_line, shared_lines;
	char signal[CG_SIGNAL_NAME_BYTES];
	struct cg_crash_report report;
	struct cg_unread unread;
	struct cg_valgrind_limits valgrind;
};

/* Lines that were altered after Valgrind wrote them. */
struct cg_log_damage {
	uint64_t broken, first_broken_line, broken_hash;
	uint64_t wrapped, head_only_line;
	uint64_t glued_dots;
	uint64_t unsure_depths;
	bool cut_mid_line;
};

/* A system call whose result is still to come. */
struct cg_waiting_syscall {
	struct cg_text text; /* Empty if there is none. */
	struct cg_text paths[CG_MOST_PATHS];
	size_t path_count;
	uint64_t flags;
};

struct cg_log_syscalls {
	CG_ARRAY(struct cg_waiting_syscall) waiting; /* By thread. */
	size_t flushed; /* At the end of the log, the threads dealt with. */
	uint64_t pid;
	uint64_t unanswered;   /* The thread that a result on a line of its own belongs to. */
	struct cg_text broken; /* The lines so far of a call with a newline in its path. */
	uint64_t broken_line;
	struct cg_path_noise noise;
};

/* What is kept between the lines of level 2. */
struct cg_log_blocks {
	bool seen;
	bool alone;    /* No level 1 call came first, so the log shows every return. */
	bool returned; /* To `return_depth`, and no event has said so yet. */
	uint32_t return_depth;
	uint32_t depth; /* Of the call that waits for its name; 0 if none. */
	uint64_t target, stack;
	struct cg_strings spaced_objects;
	struct cg_map biases; /* By hash of an object's name: how far loading moved it, plus 1. */
	uint64_t loading;     /* That hash, for the object that Valgrind announced last. */
};

struct cg_log {
	struct cg_source *source;
	const struct cg_scanner *scanner;
	struct cg_line_cache cache;
	struct cg_interner renamed;
	struct cg_decoration decoration;
	struct cg_log_run run;
	struct cg_log_damage damage;
	struct cg_log_syscalls syscalls;
	struct cg_log_blocks blocks;

	/* Of each whole line in the buffer, and of the rest after them. */
	CG_ARRAY(uint32_t) starts;
	bool at_end;
	bool rested; /* A batch has been handed over since the buffered input ran out. */
	size_t next_line;
	struct cg_span text; /* Of the line being read, */
	uint64_t line;       /* and its number. */
	uint32_t thread;     /* The thread that the line belongs to. */
	struct cg_emitter emitted;
	struct cg_batch *batch;

	bool arm64;
	uint32_t symbols_seen;
	uint64_t stacks[CG_DEPTH_CAP + 1]; /* See cg_log_note_stack. */
};

/* Each file calls only those above it here. reader.c calls them all. */

/* events.c */
/* Adds an event on the current line, in the current thread. */
void cg_log_emit(struct cg_log *log, enum cg_event_kind kind, uint32_t value, uint32_t depth);
/* Makes later events belong to a thread. */
bool cg_log_switch(struct cg_log *log, uint64_t thread, struct cgdiff_error *err);
/* Before a call's event. On arm64, the repair needs to know a tail call, which shows by having the
 * `stack` of its parent: the pointer, or the words that it points to. */
void cg_log_note_stack(struct cg_log *log, uint32_t depth, uint64_t stack);
/* Notes that the call or result on the current line is lost. */
void cg_log_note_broken(struct cg_log *log);

/* Returns are held back, since most are implied by the next call. This adds the event. */
void cg_log_settle_returns(struct cg_log *log);
/* Notes a call that changes how the log is read, such as fork. Returns whether it is one: such a
 * line is never cached. */
bool cg_log_watch_call(struct cg_log *log, struct cg_span name);

/* blocks.c */
/* Reads a line of level 2. *taken says that it can be nothing else. */
bool cg_log_read_step(struct cg_log *log, struct cg_span line, bool *taken,
		      struct cgdiff_error *err);
/* With -v, Valgrind announces each object; with -v -v, then also where its code was loaded. */
bool cg_log_note_object(struct cg_log *log, struct cg_span path, struct cgdiff_error *err);
bool cg_log_note_mapping(struct cg_log *log, uint64_t linked, uint64_t loaded,
			 struct cgdiff_error *err);
void cg_log_blocks_free(struct cg_log_blocks *blocks);

/* syscalls.c */
/* Reads what the line says of a system call, and leaves any other output glued behind it. */
bool cg_log_take_syscall(struct cg_log *log, struct cg_span *line, struct cgdiff_error *err);
/* Adds the event of a thread's waiting call, if it has one, with no result. */
bool cg_log_interrupt_syscall(struct cg_log *log, uint64_t thread, struct cgdiff_error *err);
/* The same for all threads. False if the batch filled up first, and on failure. */
bool cg_log_flush_syscalls(struct cg_log *log, struct cgdiff_error *err);
void cg_log_syscalls_free(const struct cg_log_syscalls *syscalls);

/* messages.c */
/* Reads a line that is not a call. */
bool cg_log_read_message(struct cg_log *log, struct cg_span line, struct cgdiff_error *err);

/* conclusion.c */
/* After each line that was not a known call: says what cannot wait for the end of the log, which a
 * comparison may never reach. */
bool cg_log_review(struct cg_log *log, struct cgdiff_error *err);
/* At the end of the log: records how the run ended and what to warn of, or says why there is
 * nothing to read. */
bool cg_log_conclude(struct cg_log *log, struct cgdiff_error *err);

#endif
