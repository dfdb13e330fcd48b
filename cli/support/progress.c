#include "support/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "support/console.h"

enum {
	TICK_NS = 250000000,
	TICKS_PER_SECOND = 4,
	MEGABYTE = 1000000,
	MARGIN_COLUMNS = 32,
	DEFAULT_COLUMNS = 80
};

/* Leaves the cursor where it is. A job in the background leaves the terminal alone. */
static void put_in_margin(const char *text)
{
	struct winsize size = { 0 };
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	const int columns = size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
	if (columns >= 2 * MARGIN_COLUMNS && tcgetpgrp(STDERR_FILENO) == getpgrp())
		fprintf(stderr, "\0337\033[%dG%*s\0338", columns - MARGIN_COLUMNS, MARGIN_COLUMNS,
			text);
}

/* A program that waits for its user makes no calls, and is not disturbed. */
static void show_calls(struct progress *progress)
{
	const uint64_t calls = cgdiff_recorder_figure(progress->recorder, CGDIFF_CALLS_READ);
	char text[sizeof(struct phrase) + sizeof("[cgdiff: ]")];
	if (calls == progress->calls_shown)
		return;
	progress->calls_shown = calls;
	snprintf(text, sizeof(text), "[cgdiff: %s]", counted(calls, "call").text);
	put_in_margin(text);
}

static void show_bytes(const struct progress *progress, uint64_t ticks)
{
	uint64_t done = 0, total = 0;
	bool total_known = true;
	for (int side = 0; side < 2 && progress->traces[side]; side++) {
		uint64_t own_done, own_total;
		cgdiff_trace_progress(progress->traces[side], &own_done, &own_total);
		done += own_done;
		total += own_total;
		total_known &= own_total > 0;
	}
	const double rate = (double)done * TICKS_PER_SECOND / (double)ticks;
	fprintf(stderr, "\r\033[K%.1f MB", (double)done / MEGABYTE);
	if (total_known)
		fprintf(stderr, " of %.1f MB", (double)total / MEGABYTE);
	fprintf(stderr, ", %.1f MB/s", rate / MEGABYTE);
	if (total_known && done > 0 && done < total)
		fprintf(stderr, ", %.0f s left", (double)(total - done) / rate);
	fflush(stderr);
}

static void *tick(void *argument)
{
	struct progress *progress = argument;
	struct timespec next;
	uint64_t ticks = 0;
	clock_gettime(CLOCK_REALTIME, &next);
	pthread_mutex_lock(&progress->lock);
	while (!progress->stopping) {
		next.tv_nsec += TICK_NS;
		next.tv_sec += next.tv_nsec / ((long)TICK_NS * TICKS_PER_SECOND);
		next.tv_nsec %= (long)TICK_NS * TICKS_PER_SECOND;
		while (!progress->stopping &&
		       pthread_cond_timedwait(&progress->stop, &progress->lock, &next) == 0)
			continue;
		if (progress->stopping || ++ticks < TICKS_PER_SECOND)
			continue;
		if (progress->recorder)
			show_calls(progress);
		else
			show_bytes(progress, ticks);
	}
	pthread_mutex_unlock(&progress->lock);
	if (progress->calls_shown > 0)
		put_in_margin("");
	else if (!progress->recorder && ticks >= TICKS_PER_SECOND)
		fputs("\r\033[K", stderr);
	return NULL;
}

static void start(struct progress *progress)
{
	progress->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	progress->stop = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	progress->running = isatty(STDERR_FILENO) &&
			    pthread_create(&progress->thread, NULL, tick, progress) == 0;
}

void progress_start(struct progress *progress, const struct cgdiff_trace *a,
		    const struct cgdiff_trace *b)
{
	*progress = (struct progress){ .traces = { a, b } };
	start(progress);
}

void progress_start_recording(struct progress *progress, struct cgdiff_recorder *recorder)
{
	*progress = (struct progress){ .recorder = recorder };
	start(progress);
}

void progress_stop(struct progress *progress)
{
	if (!progress->running)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->stopping = true;
	pthread_cond_signal(&progress->stop);
	pthread_mutex_unlock(&progress->lock);
	pthread_join(progress->thread, NULL);
	progress->running = false;
}

bool next_call(struct call_reader *reader)
{
	struct cgdiff_error err;
	const enum cgdiff_status status =
		reader->folds
			? cgdiff_cursor_next_row(reader->cursor, &reader->row, &reader->thread,
						 &err)
			: cgdiff_cursor_next(reader->cursor, &reader->call, &reader->thread, &err);
	if (reader->folds)
		reader->call = reader->row.call;
	if (status == CGDIFF_OK)
		return true;
	progress_stop(&reader->progress);
	reader->failed = status != CGDIFF_END && !succeeded(status, &err);
	return false;
}
