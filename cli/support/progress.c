#include "support/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "support/console.h"

enum {
	TICK_NS = 250000000,
	TICKS_PER_SECOND = 4,
	MEGABYTE = 1000000
};

static void show(const struct progress *progress, uint64_t ticks)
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
		if (!progress->stopping && ++ticks >= TICKS_PER_SECOND)
			show(progress, ticks);
	}
	pthread_mutex_unlock(&progress->lock);
	if (ticks >= TICKS_PER_SECOND)
		fputs("\r\033[K", stderr);
	return NULL;
}

void progress_start(struct progress *progress, const struct cgdiff_trace *a,
		    const struct cgdiff_trace *b)
{
	*progress = (struct progress){ .traces = { a, b },
				       .lock = PTHREAD_MUTEX_INITIALIZER,
				       .stop = PTHREAD_COND_INITIALIZER };
	progress->running = isatty(STDERR_FILENO) &&
			    pthread_create(&progress->thread, NULL, tick, progress) == 0;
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
		cgdiff_cursor_next(reader->cursor, &reader->call, &reader->thread, &err);
	if (status == CGDIFF_OK)
		return true;
	progress_stop(&reader->progress);
	reader->failed = status != CGDIFF_END && !succeeded(status, &err);
	return false;
}
