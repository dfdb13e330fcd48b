/* Shares the pairs among threads. Each outcome has its own slot, so their order is the suite's. */
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "batch/batch.h"

enum {
	RESERVED_DESCRIPTORS = 16,
	DESCRIPTORS_PER_JOB = 12, /* Two traces, their scratch files, and those of the report. */
	SILENT_SECONDS = 2
};

struct pool {
	struct batch *batch;
	pthread_mutex_t lock;
	size_t taken, workers;
	bool shows_progress;
	time_t shown_at;
};

/* More jobs than there are descriptors for would turn good pairs into errors. */
static size_t affordable_jobs(size_t wanted)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return wanted;
	const rlim_t spare = MAX(limit.rlim_cur, RESERVED_DESCRIPTORS) - RESERVED_DESCRIPTORS;
	return (size_t)MIN(wanted, spare / DESCRIPTORS_PER_JOB);
}

static size_t take_pair(struct pool *pool)
{
	const size_t count = pool->batch->suite.count;
	pthread_mutex_lock(&pool->lock);
	const size_t index = pool->taken++;
	if (pool->shows_progress && index < count && time(NULL) > pool->shown_at) {
		pool->shown_at = time(NULL);
		fprintf(stderr, "\rcgdiff: pair %s of %s", cgdiff_cardinal(index + 1).text,
			cgdiff_cardinal(count).text);
	}
	pthread_mutex_unlock(&pool->lock);
	return index;
}

static void *work(void *context)
{
	struct pool *pool = context;
	struct batch *batch = pool->batch;
	pthread_mutex_lock(&pool->lock);
	const struct sink *spool = &batch->spools[pool->workers++];
	pthread_mutex_unlock(&pool->lock);
	for (size_t index; (index = take_pair(pool)) < batch->suite.count;) {
		compare_pair_at(batch, index, spool);
		if (batch->update)
			update_baseline(batch, index);
	}
	return NULL;
}

static bool make_room(struct batch *batch, size_t jobs, const struct sink *model)
{
	const size_t rules = cgdiff_rules_count(batch->settings.view.rules);
	if (!(batch->outcomes =
		      checked(calloc(batch->suite.count + 1, sizeof(*batch->outcomes)))) ||
	    !(batch->idle_rules = checked(calloc(rules + 1, sizeof(*batch->idle_rules)))) ||
	    !(batch->spools = checked(calloc(jobs, sizeof(*batch->spools)))))
		return false;
	for (; !batch->settings.quiet && batch->spool_count < jobs; batch->spool_count++)
		if (!spool_open(&batch->spools[batch->spool_count], model))
			return false;
	return true;
}

bool compare_pairs(struct batch *batch, size_t jobs, const struct sink *model)
{
	jobs = jobs ? jobs : cgdiff_processors();
	jobs = affordable_jobs(MIN(jobs, batch->suite.count));
	jobs = MAX(jobs, 1);
	pthread_t *threads =
		make_room(batch, jobs, model) ? checked(calloc(jobs, sizeof(*threads))) : NULL;
	if (!threads)
		return false;
	const time_t silent_until = time(NULL) + SILENT_SECONDS - 1;
	struct pool pool = { .batch = batch,
			     .lock = PTHREAD_MUTEX_INITIALIZER,
			     .shows_progress = batch->format && isatty(STDERR_FILENO),
			     .shown_at = silent_until };
	/* This thread works too, so the work gets done even if no other starts. */
	size_t started = 0;
	while (started + 1 < jobs && pthread_create(&threads[started], NULL, work, &pool) == 0)
		started++;
	work(&pool);
	while (started > 0)
		pthread_join(threads[--started], NULL);
	if (pool.shown_at > silent_until)
		fputs("\r\033[K", stderr);
	pthread_mutex_destroy(&pool.lock);
	free(threads);
	return !batch->would_replace_binary;
}
