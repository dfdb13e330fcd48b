/*
 * One or two feeds, and a thread that watches over them while the caller reads their traces: it
 * serves the control socket, and cuts the runs short on a timeout, a signal or a request.
 */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "live/session/feed.h"
#include "support/settings.h"

struct session_settings {
	const char *control;
	bool paused;
	uint64_t timeout_ms; /* For each run; 0 for none. */
};

extern const struct cli_option session_options[];
/* The field is a uint64_t of milliseconds. */
bool set_timeout(void *target, const struct cli_option *option, const char *value);

enum stop_cause {
	NOT_STOPPED,
	STOPPED_BY_REQUEST,
	STOPPED_BY_TIMEOUT,
	STOPPED_BY_SIGNAL,
};

/* How B's run is started, where it waits for A's to end. */
struct turn {
	/* NULL once B no longer waits. */
	bool (*start)(struct feed *feed, const void *context, bool overlaps);
	const void *context;
	bool is_impatient; /* If A goes on for long, B starts beside it. */
	bool was_announced;
};

struct session {
	struct session_settings settings;
	struct feed feeds[2];
	int feed_count;
	bool shares_terminal;           /* With its program. */
	bool is_silent;                 /* It does not say that it has stored the run. */
	const struct cgdiff_view *view; /* Prunes snapshots; may be NULL. */

	/* The watcher's own until session_finish. */
	struct turn turn;
	bool paused;
	enum stop_cause cause;
	int signal_number;
	char reason[64]; /* Follows "when". */

	pthread_t watcher;
	bool watching;
	int interrupts, listener, stop_client, finish[2];
};

/* NULL after a complaint. */
struct session *session_new(const struct session_settings *settings);
/* NULL after a complaint. It stores how the program is run, unless `run` is NULL. */
struct feed *session_add_feed(struct session *session, const char *label,
			      const struct valgrind_run *run);
/* Notes in both traces that the runs overlap. If the user chose that, what they do to each other is
 * no hole. */
bool session_note_overlap(struct session *session, bool chosen);
bool session_start(struct session *session);
/* Once the traces have been read as far as they will be: ends the runs, and waits for that. */
void session_finish(struct session *session);
/* Answers a client that asked for the stop. If a signal stopped the session, this dies of it. */
enum exit_status session_end(struct session *session, enum exit_status status);

#endif
