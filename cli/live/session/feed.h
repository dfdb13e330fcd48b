/*
 * One run's log on its way to a recorder. A thread carries it from Valgrind's pipe or socket, so
 * that the stream ends when the run is over and its outcome is known, and not when the last of the
 * children that are not recorded lets go of the pipe.
 */
#ifndef CLI_FEED_H
#define CLI_FEED_H

#include <pthread.h>
#include <time.h>

#include "cgdiff.h"
#include "live/launch/valgrind.h"
#include "live/session/backtrace.h"

enum feed_state {
	FEED_WAITING, /* For the log's first byte. */
	FEED_FLOWING,
	FEED_ENDED,
	FEED_CUT, /* By feed_cut, before the run was over. */
};

struct feed {
	struct cgdiff_recorder *recorder;
	char *label;
	const struct program *program; /* NULL if it was started elsewhere. */

	/* Set between feed_open and feed_start: a process and its log, or a listening socket. */
	struct process process;
	int log, listener;
	uint64_t stuck_after_ms;
	int errors; /* The process's standard error, or -1. */

	bool awaits_children; /* The run lasts until the last of its processes has ended. */
	bool level1;          /* It is callgrind's log of level 1. */
	bool owes_files;      /* The log is read past a cut, for the files that the run leaves. */

	/* Valid after feed_finish. */
	time_t started;
	int wait_status; /* -1 if not known. */
	bool left_children;
	bool stuck;                 /* It had made no call for `stuck_after_ms` when it was cut. */
	struct backtrace backtrace; /* From the signal that followed the cut. */
	char last_errors[512];

	pthread_t thread;
	bool running;
	int to_recorder[2], cancel[2];
	int done[2];          /* The writing end is closed once nothing is left of the run. */
	pthread_mutex_t lock; /* Guards the rest, and `log`. */
	enum feed_state state;
	uint64_t bytes;
	char cut_reason[96];
	uint32_t stop_flags;
};

/* Complains on failure; close it either way. `run` is NULL for one that is started elsewhere;
 * its program must outlive the feed. */
bool feed_open(struct feed *feed, const char *label, bool paused, const struct valgrind_run *run);
bool feed_start(struct feed *feed);
static inline struct cgdiff_trace *feed_trace(const struct feed *feed)
{
	return cgdiff_recorder_trace(feed->recorder);
}

/* Ends the stream at what has been logged so far. The process gets the signal, unless that is 0,
 * and a moment to end by itself. `flags` are of enum cgdiff_stop_flag; a run that is stuck is not
 * busy. */
void feed_cut(struct feed *feed, const char *reason, int signal_number, uint32_t flags);
/* Once nobody reads the recorder's trace any more: ends the run, if need be. */
void feed_abandon(struct feed *feed);
/* The same, and waits until it is over. */
void feed_finish(struct feed *feed);
void feed_close(struct feed *feed);

/* Waits, briefly, until the recorder has all that has been logged so far. */
enum feed_state feed_catch_up(struct feed *feed);
/* After feed_finish: complains if the run has left no call to work with, and says why. */
bool feed_has_calls(const struct feed *feed);
/* After feed_finish: whether a remote Valgrind hung up before its run was over. */
bool feed_broke_off(const struct feed *feed, const struct cgdiff_trace_info *info);

#endif
