#include "live/session/session.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/session/answers.h"
#include "live/session/control.h"
#include "live/session/interrupts.h"
#include "support/system.h"

enum {
	PATIENCE_MS = 10 * SECOND_MS /* With an A that does not end, while B waits. */
};

bool set_timeout(void *target, const struct cli_option *option, const char *value)
{
	char *end;
	const double seconds = strtod(value, &end);
	if (*end || strspn(value, "0123456789.") != strlen(value) || seconds < 0.001 ||
	    seconds > 1e9) {
		complain("--%s takes a number of seconds such as 30 or 2.5, not '%s'", option->name,
			 value);
		return false;
	}
	*(uint64_t *)((char *)target + option->offset) = (uint64_t)(seconds * SECOND_MS + 0.5);
	return true;
}

const struct cli_option session_options[] = {
	{ 0, "timeout", "SECONDS", "stop a run after this long, and say where each thread is",
	  set_timeout, offsetof(struct session_settings, timeout_ms) },
	{ 0, "control", "SOCKET", "make a socket for `cgdiff ctl`", set_string,
	  offsetof(struct session_settings, control) },
	{ 0, "paused", NULL, "keep no calls until `cgdiff ctl SOCKET resume`", set_flag,
	  offsetof(struct session_settings, paused) },
	{ 0 },
};

static bool add_fact(const struct feed *feed, const char *key, const char *value)
{
	struct cgdiff_error err;
	return succeeded(cgdiff_recorder_add_fact(feed->recorder, key, value, &err), &err);
}

/* The feeds that do not wait for their turn. */
static int started_feeds(const struct session *session)
{
	return session->turn.start ? 1 : session->feed_count;
}

/* A timeout spares a run that has not started, as it gets the same time. */
static void stop(struct session *session, enum stop_cause cause, int signal_to_send)
{
	if (session->cause != NOT_STOPPED && session->cause != STOPPED_BY_TIMEOUT)
		return;
	session->cause = cause;
	if (cause == STOPPED_BY_TIMEOUT)
		snprintf(session->reason, sizeof(session->reason), "the timeout of %.10g s ran out",
			 (double)session->settings.timeout_ms / SECOND_MS);
	else
		snprintf(session->reason, sizeof(session->reason), "cgdiff was %s",
			 cause == STOPPED_BY_SIGNAL ? "interrupted" : "told to stop");
	const int count =
		cause == STOPPED_BY_TIMEOUT ? started_feeds(session) : session->feed_count;
	for (int i = 0; i < count; i++)
		feed_cut(&session->feeds[i], session->reason, signal_to_send,
			 (cause == STOPPED_BY_REQUEST ? 0U : CGDIFF_STOP_EARLY) |
				 (session->paused ? 0U : CGDIFF_STOP_BUSY));
}

static void take_interrupt(struct session *session)
{
	struct interrupt interrupt;
	if (read_some(session->interrupts, &interrupt, sizeof(interrupt)) != sizeof(interrupt))
		return;
	session->signal_number = interrupt.number;
	if (session->shares_terminal)
		stop(session, STOPPED_BY_SIGNAL, interrupt.typed ? 0 : interrupt.number);
	else
		stop(session, STOPPED_BY_SIGNAL, SIGTERM);
}

static void serve_client(struct session *session)
{
	int client = accept_connection(session->listener);
	struct request request;
	if (client < 0)
		return;
	const char *problem = control_receive(client, &request);
	if (problem) {
		control_answer(client, false, problem);
	} else if (request.verb != VERB_STOP) {
		answer_request(session, &request, client);
	} else if (session->stop_client >= 0) {
		control_answer(client, true, "");
	} else {
		stop(session, STOPPED_BY_REQUEST, SIGTERM);
		session->stop_client = client;
		return;
	}
	close_fd(&client);
}

bool session_note_overlap(struct session *session, bool chosen)
{
	for (int side = 0; side < 2; side++)
		if (!add_fact(&session->feeds[side], "alongside", "") ||
		    (chosen && !add_fact(&session->feeds[side], "chosen",
					 cgdiff_doubt_name(CGDIFF_DOUBT_DISTURBED))))
			return false;
	return true;
}

/* Even if its program does not start, the feed must run, to end its trace. */
static void start_b(struct session *session, bool overlaps)
{
	struct feed *b = &session->feeds[CGDIFF_B];
	const struct turn turn = session->turn;
	session->turn.start = NULL;
	if (!b->cut_reason[0] && !turn.start(b, turn.context, overlaps))
		feed_cut(b, "cgdiff failed", 0, CGDIFF_STOP_EARLY | CGDIFF_STOP_BUSY);
	if (!feed_start(b))
		feed_abandon(b);
}

/* A has run for long, and may never end. Returns whether B is to start beside it. */
static bool stops_waiting(struct session *session)
{
	struct turn *turn = &session->turn;
	if (turn->is_impatient && !process_is_writing_file(&session->feeds[CGDIFF_A].process))
		return session_note_overlap(session, false);
	if (!turn->was_announced)
		complain("A is still %s, and B starts when it has ended; if it never ends, use "
			 "--timeout or --at-once",
			 turn->is_impatient ? "writing a file" : "running");
	turn->was_announced = true;
	return false;
}

static void *watch(void *argument)
{
	enum {
		FINISH,
		INTERRUPT,
		CLIENT,
		END_OF_A,
		WATCHED
	};
	struct session *session = argument;
	const uint64_t timeout = session->settings.timeout_ms;
	const bool minds_waiting = session->turn.is_impatient || isatty(STDERR_FILENO);
	const uint64_t wait_ms = timeout ? timeout : PATIENCE_MS;
	uint64_t deadline = timeout || (session->turn.start && minds_waiting)
				    ? cgdiff_now_ms() + wait_ms
				    : NO_DEADLINE;
	struct pollfd fds[WATCHED] = { [FINISH].fd = session->finish[0],
				       [INTERRUPT].fd = session->interrupts,
				       [CLIENT].fd = session->listener };
	while (!fds[FINISH].revents) {
		fds[END_OF_A].fd = session->turn.start ? session->feeds[CGDIFF_A].done[0] : -1;
		const bool is_late = !await_input(fds, WATCHED, deadline);
		if (is_late)
			deadline = timeout ? NO_DEADLINE : cgdiff_now_ms() + wait_ms;
		if (is_late && timeout)
			stop(session, STOPPED_BY_TIMEOUT, SIGTERM);
		if (fds[INTERRUPT].revents)
			take_interrupt(session);
		if (fds[CLIENT].revents)
			serve_client(session);
		if (!session->turn.start || fds[FINISH].revents)
			continue;
		if (fds[END_OF_A].revents || (is_late && !timeout && stops_waiting(session))) {
			start_b(session, !fds[END_OF_A].revents);
			deadline = timeout ? cgdiff_now_ms() + timeout : NO_DEADLINE;
		}
	}
	return NULL;
}

struct session *session_new(const struct session_settings *settings)
{
	if (settings->paused && !settings->control) {
		complain("--paused needs --control, or nothing could resume it");
		return NULL;
	}
	struct session *session = checked(calloc(1, sizeof(*session)));
	if (!session)
		return NULL;
	session->settings = *settings;
	session->paused = settings->paused;
	session->interrupts = session->listener = session->stop_client = -1;
	if (open_pipe(session->finish) && (session->interrupts = catch_interrupts()) >= 0 &&
	    (!settings->control || (session->listener = control_listen(settings->control)) >= 0))
		return session;
	session_end(session, EXIT_TROUBLE);
	return NULL;
}

static bool add_facts(struct feed *feed, const char *key, char *const *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!add_fact(feed, key, values[i]))
			return false;
	return true;
}

static bool describe_run(struct feed *feed, const struct valgrind_run *run)
{
	const struct program *program = run->program;
	char here[PATH_MAX], seed[sizeof("18446744073709551615")];
	snprintf(seed, sizeof(seed), "%" PRIu64, run->pin.seed);
	char varied[sizeof(struct phrase) + sizeof(seed)];
	snprintf(varied, sizeof(varied), "%s %" PRIu64,
		 list_sources(run->variation.is.sources).text, run->variation.is.seed);
	return add_facts(feed, "argument", program->words.at, program->words.count) &&
	       add_facts(feed, "environment", program->environment.at,
			 program->environment.count) &&
	       (!getcwd(here, sizeof(here)) || add_fact(feed, "folder", here)) &&
	       (!run->pin.is_on ||
		(add_fact(feed, "pin", seed) && add_fact(feed, "schedule", ""))) &&
	       (!run->variation.is_on || add_fact(feed, "vary", varied)) &&
	       (!run->is_test || add_fact(feed, "test", "")) &&
	       (!run->no_children ||
		add_fact(feed, "chosen", cgdiff_doubt_name(CGDIFF_DOUBT_CHILDREN)));
}

struct feed *session_add_feed(struct session *session, const char *label,
			      const struct valgrind_run *run)
{
	struct feed *feed = &session->feeds[session->feed_count++];
	const uint64_t timeout = session->settings.timeout_ms;
	if (!feed_open(feed, label, session->paused, run) || (run && !describe_run(feed, run)))
		return NULL;
	feed->stuck_after_ms = timeout ? MIN(timeout / 2, SECOND_MS) : SECOND_MS;
	return feed;
}

bool session_start(struct session *session)
{
	for (int i = 0; i < started_feeds(session); i++)
		if (!feed_start(&session->feeds[i]))
			return false;
	const int failure = pthread_create(&session->watcher, NULL, watch, session);
	if (failure)
		complain("cannot start a thread: %s", strerror(failure));
	session->watching = !failure;
	return session->watching;
}

void session_finish(struct session *session)
{
	if (session->watching) {
		close_fd(&session->finish[1]);
		pthread_join(session->watcher, NULL);
		session->watching = false;
		/* The program may have died of Ctrl-C before the watcher saw it. */
		take_interrupt(session);
	}
	if (session->listener >= 0)
		unlink(session->settings.control);
	close_fd(&session->listener);
	for (int i = 0; i < session->feed_count; i++)
		feed_abandon(&session->feeds[i]);
	for (int i = 0; i < session->feed_count; i++)
		feed_finish(&session->feeds[i]);
}

enum exit_status session_end(struct session *session, enum exit_status status)
{
	if (!session)
		return status;
	session_finish(session);
	const int signal_number = session->signal_number;
	if (session->stop_client >= 0)
		control_answer(session->stop_client, status != EXIT_TROUBLE,
			       status != EXIT_TROUBLE
				       ? ""
				       : "it stopped without a result; its own messages say why");
	for (int i = 0; i < session->feed_count; i++)
		feed_close(&session->feeds[i]);
	close_fd(&session->stop_client);
	close_fd(&session->finish[0]);
	close_fd(&session->finish[1]);
	free(session);
	release_interrupts();
	/* So that a shell's loop around us ends too. */
	if (signal_number) {
		signal(signal_number, SIG_DFL);
		raise(signal_number);
	}
	return status;
}
