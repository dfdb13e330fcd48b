#include "live/session/session.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/session/answers.h"
#include "live/session/control.h"
#include "live/session/interrupts.h"
#include "support/system.h"

static bool set_timeout(void *target, const struct cli_option *option, const char *value)
{
	char *end;
	const double seconds = strtod(value, &end);
	if (*end || strspn(value, "0123456789.") != strlen(value) || seconds < 0.001 ||
	    seconds > 1e9) {
		complain("--%s takes a number of seconds such as 30 or 2.5, not '%s'", option->name,
			 value);
		return false;
	}
	((struct session_settings *)target)->timeout_ms = (uint64_t)(seconds * SECOND_MS + 0.5);
	return true;
}

const struct cli_option session_options[] = {
	{ 0, "timeout", "SECONDS", "stop after this long, and say where each thread is",
	  set_timeout, 0 },
	{ 0, "control", "SOCKET", "make a socket for `cgdiff ctl`", set_string,
	  offsetof(struct session_settings, control) },
	{ 0, "paused", NULL, "keep no calls until `cgdiff ctl SOCKET resume`", set_flag,
	  offsetof(struct session_settings, paused) },
	{ 0 },
};

static void stop(struct session *session, enum stop_cause cause, int signal_to_send)
{
	if (session->cause != NOT_STOPPED)
		return;
	session->cause = cause;
	if (cause == STOPPED_BY_TIMEOUT)
		snprintf(session->reason, sizeof(session->reason), "the timeout of %.10g s ran out",
			 (double)session->settings.timeout_ms / SECOND_MS);
	else
		snprintf(session->reason, sizeof(session->reason), "cgdiff was %s",
			 cause == STOPPED_BY_SIGNAL ? "interrupted" : "told to stop");
	for (int i = 0; i < session->feed_count; i++)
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

static void *watch(void *argument)
{
	struct session *session = argument;
	const uint64_t timeout = session->settings.timeout_ms;
	uint64_t deadline = timeout ? now_ms() + timeout : NO_DEADLINE;
	struct pollfd fds[] = { { .fd = session->finish[0] },
				{ .fd = session->interrupts },
				{ .fd = session->listener } };
	while (!fds[0].revents) {
		if (!await_input(fds, COUNT(fds), deadline)) {
			stop(session, STOPPED_BY_TIMEOUT, SIGTERM);
			deadline = NO_DEADLINE;
		}
		if (fds[1].revents)
			take_interrupt(session);
		if (fds[2].revents)
			serve_client(session);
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
	struct cgdiff_error err;
	for (size_t i = 0; i < count; i++)
		if (!succeeded(cgdiff_recorder_add_fact(feed->recorder, key, values[i], &err),
			       &err))
			return false;
	return true;
}

struct feed *session_add_feed(struct session *session, const char *label,
			      const struct valgrind_run *run)
{
	const struct program *program = run ? run->program : NULL;
	struct feed *feed = &session->feeds[session->feed_count++];
	char here[PATH_MAX];
	bool ok = feed_open(feed, label, session->paused, run);
	if (ok && program)
		ok = add_facts(feed, "argument", program->words.at, program->words.count) &&
		     add_facts(feed, "environment", program->environment.at,
			       program->environment.count) &&
		     (!getcwd(here, sizeof(here)) ||
		      add_facts(feed, "folder", &(char *){ here }, 1));
	struct cgdiff_error err;
	if (ok && run && run->pin_seed)
		ok = succeeded(cgdiff_recorder_add_fact(feed->recorder, "pin", run->pin_seed, &err),
			       &err);
	return ok ? feed : NULL;
}

bool session_start(struct session *session)
{
	const uint64_t timeout = session->settings.timeout_ms;
	for (int i = 0; i < session->feed_count; i++) {
		session->feeds[i].stuck_after_ms =
			timeout ? MIN(timeout / 2, SECOND_MS) : SECOND_MS;
		if (!feed_start(&session->feeds[i]))
			return false;
	}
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
