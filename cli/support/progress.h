/* A line on stderr, if that is a terminal, once reading has taken a second. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <pthread.h>

#include "cgdiff.h"

struct progress {
	const struct cgdiff_trace *traces[2];
	struct cgdiff_recorder *recorder; /* In place of those. */
	uint64_t calls_shown;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t stop;
	bool running, stopping;
};

/* `b` may be NULL. */
void progress_start(struct progress *progress, const struct cgdiff_trace *a,
		    const struct cgdiff_trace *b);
/* The recorded program may be writing to the same terminal, so this keeps to the right margin. */
void progress_start_recording(struct progress *progress, struct cgdiff_recorder *recorder);
/* Erases the line. A zeroed or stopped progress is left alone. */
void progress_stop(struct progress *progress);

/* The calls of one trace, read with a progress line. */
struct call_reader {
	struct cgdiff_trace *trace;
	const struct cgdiff_view *view;
	struct cgdiff_cursor *cursor;
	struct progress progress;
	bool folds; /* Then each call comes in a row too. */
	struct cgdiff_row row;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	bool failed;
};

/* False at the end or after a complaint, with the progress line erased. */
bool next_call(struct call_reader *reader);

#endif
