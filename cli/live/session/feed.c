#include "live/session/feed.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cgdiff.h"
#include "live/session/listener.h"
#include "support/system.h"

enum {
	BUFFER_BYTES = 1 << 16,
	GRACE_MS = 2000,
	CATCH_UP_MS = 5000,
	PATIENCE_MS = 5000, /* With children that outlive the program, before we say so. */
};

enum watched {
	LOG,
	ERRORS,
	PROCESS,
	CANCEL,
	WATCHED
};

static size_t bytes_waiting(int fd)
{
	int count = 0;
	return fd >= 0 && ioctl(fd, FIONREAD, &count) == 0 && count > 0 ? (size_t)count : 0;
}

/* Returns how many bytes it forwarded: 0 at the end of the log. */
static size_t forward(struct feed *feed)
{
	char buffer[BUFFER_BYTES];
	pthread_mutex_lock(&feed->lock);
	const ssize_t got = read_some(feed->log, buffer, sizeof(buffer));
	const size_t length = got > 0 ? (size_t)got : 0;
	feed->bytes += length;
	if (length == 0)
		close_fd(&feed->log);
	else if (feed->state == FEED_WAITING)
		feed->state = FEED_FLOWING;
	pthread_mutex_unlock(&feed->lock);

	cgdiff_write_all(feed->to_recorder[1], buffer, length);
	return length;
}

/* No more than is there now: somebody may go on writing for ever. */
static void forward_backlog(struct feed *feed)
{
	size_t left = bytes_waiting(feed->log);
	for (size_t length; left > 0 && (length = forward(feed)) > 0;)
		left -= MIN(left, length);
}

static void keep_last_errors(struct feed *feed)
{
	char buffer[BUFFER_BYTES];
	const size_t room = sizeof(feed->last_errors) - 1, kept = strlen(feed->last_errors);
	memcpy(buffer, feed->last_errors, kept);
	const ssize_t got = read_some(feed->errors, buffer + kept, sizeof(buffer) - kept);
	if (got <= 0) {
		close_fd(&feed->errors);
		return;
	}
	const size_t total = kept + (size_t)got, length = MIN(total, room);
	memcpy(feed->last_errors, buffer + total - length, length);
	feed->last_errors[length] = '\0';
}

static void take_connection(struct feed *feed)
{
	const int fd = accept_valgrind(feed->listener, feed->cancel[0], feed->label);
	close_fd(&feed->listener);
	pthread_mutex_lock(&feed->lock);
	feed->log = fd;
	pthread_mutex_unlock(&feed->lock);
}

enum carried_to {
	CUT,
	END_OF_PROCESS,
	END_OF_LOG,
	DEADLINE
};

/* The log's end counts only if no process is watched, that is, if `channel` is -1. */
static enum carried_to carry(struct feed *feed, int channel, uint64_t deadline)
{
	while (feed->log >= 0 || channel >= 0) {
		struct pollfd fds[WATCHED] = {
			[LOG].fd = feed->log,
			[ERRORS].fd = feed->errors,
			[PROCESS].fd = channel,
			[CANCEL].fd = feed->cancel[0],
		};
		if (!await_input(fds, WATCHED, deadline))
			return DEADLINE;
		if (fds[PROCESS].revents || fds[CANCEL].revents) {
			forward_backlog(feed);
			return fds[PROCESS].revents ? END_OF_PROCESS : CUT;
		}
		if (fds[ERRORS].revents)
			keep_last_errors(feed);
		if (fds[LOG].revents && forward(feed) < BUFFER_BYTES)
			let_log_gather();
	}
	return END_OF_LOG;
}

struct command_list {
	char text[256];
	const char *last;
};

static void add_command(void *context, const struct cgdiff_whereabouts *thread)
{
	struct command_list *list = context;
	const size_t length = strlen(list->text);
	if (!thread->process || thread->process == list->last)
		return;
	char *command = format_string("%s", thread->process);
	if (command) {
		cgdiff_mask_command(command);
		snprintf(list->text + length, sizeof(list->text) - length, "%s`%.60s`",
			 length > 0 ? ", " : ": ", command);
	}
	free(command);
	list->last = thread->process;
}

static void say_what_is_awaited(struct feed *feed)
{
	struct command_list list = { 0 };
	cgdiff_recorder_visit(feed->recorder, add_command, &list, NULL);
	complain("%s has ended; waiting for what it left running%s (Ctrl-C or --timeout ends the "
		 "wait; --no-children does not wait)",
		 feed->label, list.text);
}

/* Returns whether the run ended by itself. */
static bool carry_run(struct feed *feed)
{
	if (feed->listener >= 0)
		take_connection(feed);
	if (feed->process.supervisor == 0)
		return feed->log >= 0 && carry(feed, -1, NO_DEADLINE) != CUT;
	const int channel = feed->process.channel;
	if (carry(feed, channel, NO_DEADLINE) == CUT)
		return false;
	feed->wait_status = process_wait(&feed->process);
	if (!feed->awaits_children)
		return true;
	const enum carried_to reached = carry(feed, channel, cgdiff_now_ms() + PATIENCE_MS);
	if (reached != DEADLINE)
		return reached != CUT;
	say_what_is_awaited(feed);
	return carry(feed, channel, NO_DEADLINE) != CUT;
}

static void record_outcome(struct feed *feed)
{
	char text[64];
	const int status = feed->wait_status;
	if (status != -1 && WIFEXITED(status)) {
		snprintf(text, sizeof(text), "%d", WEXITSTATUS(status));
		cgdiff_recorder_add_fact(feed->recorder, "exit-status", text, NULL);
	} else if (status != -1 && WTERMSIG(status) == SIGKILL) {
		cgdiff_recorder_cut_off(feed->recorder, "the run was killed by SIGKILL");
	}
}

/* Reads what is logged after the cut. Returns how many bytes that was. The recorder takes from it
 * only the states of the files, which our tracer sends as the run ends. */
static size_t read_after_cut(struct feed *feed)
{
	char buffer[BUFFER_BYTES];
	const ssize_t got = read_some(feed->log, buffer, sizeof(buffer));
	const size_t length = got > 0 ? (size_t)got : 0;
	backtrace_scan(&feed->backtrace, buffer, length);
	if (feed->owes_files)
		cgdiff_write_all(feed->to_recorder[1], buffer, length);
	return length;
}

/* Valgrind heeds no signal while its pipe is full, so the log must be read to the last. */
static void let_process_end(struct feed *feed, int signal_number)
{
	char discarded[BUFFER_BYTES];
	struct pollfd fds[] = { { .fd = feed->process.channel },
				{ .fd = feed->log },
				{ .fd = feed->errors } };
	const uint64_t deadline = cgdiff_now_ms() + GRACE_MS;
	process_signal(&feed->process, signal_number);
	while (await_input(fds, COUNT(fds), deadline)) {
		if (fds[0].revents && !fds[1].revents && process_wait(&feed->process) == -1)
			break;
		if (fds[1].revents && read_after_cut(feed) == 0)
			fds[1].fd = -1;
		if (fds[2].revents && read_some(fds[2].fd, discarded, sizeof(discarded)) <= 0)
			fds[2].fd = -1;
	}
}

static void *run_feed(void *argument)
{
	struct feed *feed = argument;
	const bool ended = carry_run(feed), has_process = feed->process.supervisor != 0;
	unsigned char signal_number = 0;
	if (!ended) {
		read_some(feed->cancel[0], &signal_number, 1);
		cgdiff_recorder_catch_up(feed->recorder, feed->bytes, SECOND_MS / 4);
		feed->stuck = cgdiff_recorder_figure(feed->recorder, CGDIFF_QUIET_MILLISECONDS) >=
			      feed->stuck_after_ms;
	} else if (has_process) {
		record_outcome(feed);
	}
	pthread_mutex_lock(&feed->lock);
	feed->state = ended ? FEED_ENDED : FEED_CUT;
	if (!ended) {
		cgdiff_recorder_cut_off(feed->recorder, feed->cut_reason);
		cgdiff_recorder_stop(feed->recorder,
				     feed->stop_flags &
					     (feed->stuck ? CGDIFF_STOP_EARLY : UINT32_MAX));
	}
	pthread_mutex_unlock(&feed->lock);
	feed->owes_files &= feed->bytes > 0;
	if (!feed->owes_files)
		shutdown(feed->to_recorder[1], SHUT_WR);
	if (!ended && has_process)
		let_process_end(feed, signal_number);
	shutdown(feed->to_recorder[1], SHUT_WR);
	if (bytes_waiting(feed->errors) > 0)
		keep_last_errors(feed);
	feed->left_children = process_end(&feed->process) && ended;
	close_fd(&feed->done[1]);
	return NULL;
}

bool feed_open(struct feed *feed, const char *label, bool paused, const struct valgrind_run *run)
{
	const struct cgdiff_recorder_options options = {
		.size = sizeof(options),
		.paused = paused,
		.identify = run ? cgdiff_identify_build : NULL,
		.tracer = run && run->own_tool,
		.stores_flow = run && run->stores_flow,
		.runs_first = run && run->runs_first,
		.ignore_sigchld =
			run && run->own_tool && (!run->no_children || is_script(run->program))
	};
	struct cgdiff_error err;
	*feed = (struct feed){ .label = format_string("%s", label),
			       .program = run ? run->program : NULL,
			       .awaits_children = run && !run->no_children,
			       .level1 = !run || !(run->own_tool || run->exact),
			       .owes_files = run && run->own_tool,
			       .log = -1,
			       .listener = -1,
			       .errors = -1,
			       .started = time(NULL),
			       .wait_status = -1,
			       .to_recorder = { -1, -1 },
			       .cancel = { -1, -1 },
			       .done = { -1, -1 },
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	return feed->label && open_socket_pair(feed->to_recorder) && open_pipe(feed->cancel) &&
	       open_pipe(feed->done) &&
	       succeeded(cgdiff_recorder_new(&feed->recorder, feed->to_recorder[0], label, &options,
					     &err),
			 &err);
}

bool feed_start(struct feed *feed)
{
	const int failure = pthread_create(&feed->thread, NULL, run_feed, feed);
	if (failure)
		complain("cannot start a thread: %s", strerror(failure));
	feed->running = !failure;
	return feed->running;
}

void feed_cut(struct feed *feed, const char *reason, int signal_number, uint32_t flags)
{
	pthread_mutex_lock(&feed->lock);
	if (!feed->cut_reason[0]) {
		snprintf(feed->cut_reason, sizeof(feed->cut_reason), "%s", reason);
		feed->stop_flags = flags;
		cgdiff_write_all(feed->cancel[1], &(unsigned char){ (unsigned char)signal_number },
				 1);
	}
	pthread_mutex_unlock(&feed->lock);
}

void feed_abandon(struct feed *feed)
{
	feed_cut(feed, "no more of it was needed", SIGTERM, 0);
	shutdown(feed->to_recorder[1], SHUT_WR); /* The thread may be waiting for room there. */
}

void feed_finish(struct feed *feed)
{
	if (!feed->running)
		return;
	feed_abandon(feed);
	pthread_join(feed->thread, NULL);
	feed->running = false;
}

/* Valgrind can skip __spawni_child only by its name, and the child's own report is silenced. */
static void warn_of_spawning(const struct feed *feed)
{
	struct cgdiff_call symbol;
	bool spawns = false, has_symbols = false;
	for (size_t i = 0; cgdiff_trace_symbol(cgdiff_recorder_trace(feed->recorder), i, &symbol);
	     i++) {
		const size_t length = strcspn(symbol.name, "@");
		spawns |= strcmp(symbol.object, "libc.so.6") == 0 &&
			  length >= strlen("posix_spawn") &&
			  strncmp(symbol.name, "posix_spawnp", length) == 0;
		has_symbols |= strncmp(symbol.name, "__spawni", strlen("__spawni")) == 0;
	}
	if (spawns && !has_symbols)
		warn_user("%s: system(), popen() or posix_spawn() may have failed in this run, "
			  "because the logging crashes their child unless Valgrind has the C "
			  "library's symbols; install them (libc6-dbg on Debian), or use %s",
			  feed->label, feed->program ? "--exact" : "-v -v --ct-verbose=2");
}

void feed_close(struct feed *feed)
{
	feed_finish(feed);
	if (feed->recorder && feed->level1)
		warn_of_spawning(feed);
	process_end(&feed->process);
	cgdiff_recorder_free(feed->recorder);
	int *const fds[] = { &feed->log,
			     &feed->listener,
			     &feed->errors,
			     &feed->to_recorder[0],
			     &feed->to_recorder[1],
			     &feed->cancel[0],
			     &feed->cancel[1],
			     &feed->done[0],
			     &feed->done[1] };
	for (size_t i = 0; i < COUNT(fds); i++)
		close_fd(fds[i]);
	free(feed->label);
}

enum feed_state feed_catch_up(struct feed *feed)
{
	pthread_mutex_lock(&feed->lock);
	const enum feed_state state = feed->state;
	const uint64_t bytes = feed->bytes + (state <= FEED_FLOWING ? bytes_waiting(feed->log) : 0);
	pthread_mutex_unlock(&feed->lock);
	cgdiff_recorder_catch_up(feed->recorder, bytes, CATCH_UP_MS);
	return state;
}

bool feed_has_calls(const struct feed *feed)
{
	if (cgdiff_recorder_figure(feed->recorder, CGDIFF_CALLS_KEPT) > 0)
		return true;
	if (cgdiff_recorder_figure(feed->recorder, CGDIFF_CALLS_READ) > 0)
		complain("%s: no call was kept, as recording was paused throughout; `cgdiff ctl "
			 "SOCKET resume` starts it",
			 feed->label);
	else if (feed->program && feed->process.pid == 0)
		complain("%s had not been started when %s", feed->label, feed->cut_reason);
	else if (feed->state == FEED_CUT)
		complain("%s: no call had been logged when %s", feed->label, feed->cut_reason);
	else if (feed->bytes == 0 && feed->wait_status != -1)
		complain("%s: Valgrind ended before it started the program", feed->label);
	else
		return true; /* The log tells why. */
	return false;
}

bool feed_broke_off(const struct feed *feed, const struct cgdiff_trace_info *info)
{
	return feed->process.pid == 0 && feed->state == FEED_ENDED &&
	       info->ending == CGDIFF_ENDING_CUT_OFF;
}
