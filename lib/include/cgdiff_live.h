/* Recording a running program, and what a trace says about its run. Conventions as in cgdiff.h. */
#ifndef CGDIFF_LIVE_H
#define CGDIFF_LIVE_H

#include "cgdiff.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What a trace has shown so far. Not while a comparison or cursor is still reading. ---- */

/* Each value of one of the facts of cgdiff-dump(5) in turn, then NULL. *position starts at 0. */
CGDIFF_API const char *cgdiff_trace_fact(const struct cgdiff_trace *trace, const char *key,
					 size_t *position);
/* Fills in the name, object and offset of one of the trace's distinct symbols, as they were logged.
 * False once `index` is past the last. */
CGDIFF_API bool cgdiff_trace_symbol(const struct cgdiff_trace *trace, size_t index,
				    struct cgdiff_call *symbol);

/* ---- Recorders ---- */

/*
 * Reads the log of a running Valgrind, and keeps it, compressed, in a scratch file. While one
 * thread reads its trace, others may call any function here but _run and _free.
 */
struct cgdiff_recorder;

#define CGDIFF_IDENTITY_BYTES 160

struct cgdiff_recorder_options {
	size_t size;
	bool paused;
	/* Called on the reading thread as each object is loaded. Writes a word that tells this
	 * build of the file from any other, or returns false. May be NULL. */
	bool (*identify)(const char *path, char identity[CGDIFF_IDENTITY_BYTES]);
};

/* The descriptor stays the caller's. Messages call it `label`. */
CGDIFF_API enum cgdiff_status cgdiff_recorder_new(struct cgdiff_recorder **out, int fd,
						  const char *label,
						  const struct cgdiff_recorder_options *options,
						  struct cgdiff_error *err);
CGDIFF_API void cgdiff_recorder_free(struct cgdiff_recorder *recorder);
/* A live trace of what is kept, for a comparison or a cursor. Reading it drives the recorder. */
CGDIFF_API struct cgdiff_trace *cgdiff_recorder_trace(struct cgdiff_recorder *recorder);
/* In place of that: reads the log to its end. */
CGDIFF_API enum cgdiff_status cgdiff_recorder_run(struct cgdiff_recorder *recorder,
						  struct cgdiff_error *err);

/* Waits until the first `bytes` of the log have been taken in. False if time runs out first. */
CGDIFF_API bool cgdiff_recorder_catch_up(struct cgdiff_recorder *recorder, uint64_t bytes,
					 uint32_t milliseconds);
/* Calls made in a pause are dropped, except as the callers of a call that is kept. */
CGDIFF_API void cgdiff_recorder_set_paused(struct cgdiff_recorder *recorder, bool paused);
/* Adds one of the facts of cgdiff-dump(5). */
CGDIFF_API enum cgdiff_status cgdiff_recorder_add_fact(struct cgdiff_recorder *recorder,
						       const char *key, const char *value,
						       struct cgdiff_error *err);
/* Marks the run as cut off, however its log ends. `reason` continues "is cut off: ". */
CGDIFF_API void cgdiff_recorder_cut_off(struct cgdiff_recorder *recorder, const char *reason);
/* Writes what has been kept so far as a whole dump. The recording goes on. */
CGDIFF_API enum cgdiff_status cgdiff_recorder_write(struct cgdiff_recorder *recorder, int fd,
						    struct cgdiff_error *err);

enum cgdiff_recorder_figure {
	CGDIFF_CALLS_READ,
	CGDIFF_CALLS_KEPT,
	CGDIFF_QUIET_MILLISECONDS, /* Since the last call was read. */
};

CGDIFF_API uint64_t cgdiff_recorder_figure(struct cgdiff_recorder *recorder,
					   enum cgdiff_recorder_figure figure);

/* Where a thread is, as far as the log shows: a level 1 log has no returns. */
struct cgdiff_whereabouts {
	uint32_t thread;
	uint64_t calls;
	const char *const *stack; /* The program's frames at its last call, outermost first. */
	size_t stack_depth;
};

/* Calls `visit` for each thread. It must not use the recorder, nor keep what it is lent. */
CGDIFF_API enum cgdiff_status
cgdiff_recorder_visit(struct cgdiff_recorder *recorder,
		      void (*visit)(void *context, const struct cgdiff_whereabouts *thread),
		      void *context, struct cgdiff_error *err);

#ifdef __cplusplus
}
#endif
#endif
