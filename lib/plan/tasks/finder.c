#include "plan/tasks/finder.h"

enum {
	STEPS_IN_A_JOB = 100,
	/* A function that seems to fetch the jobs is one itself if it outweighs them so many times.
	 */
	FETCHER_FACTOR = 4,
};

/* How well a function serves as the job, from worst to best. */
enum job_fitness {
	NO_JOB,
	/* It is called many times for each call of a caller whose count varies, so an equal count
	 * is chance: a compressor makes nearly as many steps however its input is cut into pieces.
	 */
	STEP_OF_A_JOB,
	EVENLY_SHARED, /* It is chosen only in place of such a step. */
	POLLED_FOR,    /* The count of a caller varies. */
	FIRM,
};

struct cg_job_candidate {
	struct cg_spread first; /* In the first run. */
	struct cg_worker_call in_worker;
	uint64_t weight; /* Its inclusive calls, in all runs. */
	bool is_runtime, takes_locks;
	bool count_varies, work_varies;
	bool is_shared; /* The runs spread it over their threads differently. */
	enum job_fitness fitness;
	uint64_t fetched_weight; /* Of the candidates that it fetches for; 0 if there are none. */

	/* For the function of a thread's first frame. */
	bool has_shared; /* Some candidate under it is shared. */
	uint32_t best;   /* The best candidate under it, or 0. */
	/* For a caller, about its shared candidates that neither fetch nor take locks. */
	uint64_t lock_free_weight;
	bool has_steady_job; /* One of them does the same work in every run. */
};

bool cg_job_finder_add(struct cg_job_finder *finder, const struct cg_survey *survey)
{
	const bool is_first = finder->functions.count == 0;
	if (!CG_RESERVE(finder->functions, survey->functions.count, survey->err))
		return false;
	finder->functions.count = survey->functions.count;
	finder->worker_calls += survey->worker_calls;
	for (size_t i = 0; i < survey->functions.count; i++) {
		const struct cg_surveyed_function *surveyed = &survey->functions.at[i];
		struct cg_job_candidate *function = &finder->functions.at[i];
		const struct cg_spread *first = &function->first, *now = &surveyed->spread;
		if (is_first)
			function->first = *now;
		if (function->in_worker.depth == 0)
			function->in_worker = surveyed->in_worker;
		function->weight += surveyed->inclusive_calls;
		function->is_runtime |=
			surveyed->is_runtime || surveyed->is_event || surveyed->sync;
		function->takes_locks |= surveyed->takes_locks;
		function->count_varies |= now->calls != first->calls;
		function->work_varies |= now->subtrees != first->subtrees;
		function->is_shared |= now->calls_by_thread != first->calls_by_thread ||
				       (now->subtrees == first->subtrees &&
					now->subtrees_by_thread != first->subtrees_by_thread);
	}
	return true;
}

static enum job_fitness fitness_of(const struct cg_job_candidate *all,
				   const struct cg_job_candidate *function)
{
	if (function->in_worker.depth == 0 || function->count_varies || function->is_runtime)
		return NO_JOB;
	/* The outermost caller whose count varies. Depths must fall, or recursion would loop. */
	const struct cg_job_candidate *varying = NULL;
	for (const struct cg_job_candidate *up = function;
	     up->in_worker.depth > all[up->in_worker.caller].in_worker.depth;) {
		up = &all[up->in_worker.caller];
		varying = up->count_varies ? up : varying;
	}
	if (!function->is_shared)
		return !varying && !function->work_varies && !function->takes_locks &&
				       function->first.calls >
					       all[function->in_worker.caller].first.calls
			       ? EVENLY_SHARED
			       : NO_JOB;
	if (!varying)
		return FIRM;
	return function->first.calls > STEPS_IN_A_JOB * varying->first.calls ? STEP_OF_A_JOB
									     : POLLED_FOR;
}

static uint64_t loop_key(const struct cg_job_candidate *function, uint64_t calls_by_thread)
{
	return cg_mix(calls_by_thread,
		      (uint64_t)function->in_worker.caller << 32 | function->fitness);
}

/* In `while (take(&job)) run(job);` each thread calls take once more than run. */
static bool find_fetchers(struct cg_job_candidate *all, size_t count, struct cgdiff_error *err)
{
	struct cg_map weights = { 0 };
	for (size_t id = 0; id < count; id++) {
		const uint64_t key = loop_key(&all[id], all[id].first.calls_by_thread);
		if (all[id].fitness != NO_JOB)
			cg_map_set(&weights, key, cg_map_get(&weights, key) + all[id].weight, err);
	}
	for (size_t id = 0; id < count; id++)
		all[id].fetched_weight =
			cg_map_get(&weights, loop_key(&all[id], all[id].first.one_less_by_thread));
	free(weights.slots);
	return !cg_failed(err);
}

static void rank_candidate(struct cg_job_candidate *all, uint32_t id)
{
	struct cg_job_candidate *function = &all[id], *caller = &all[function->in_worker.caller],
				*start = &all[function->in_worker.thread_start];
	if (function->fitness == NO_JOB)
		return;
	const struct cg_job_candidate *best = &all[start->best];
	if (function->fitness > best->fitness ||
	    (function->fitness == best->fitness && function->weight > best->weight))
		start->best = id;
	start->has_shared |= function->is_shared;
	if (function->is_shared && !function->takes_locks && function->fetched_weight == 0) {
		caller->has_steady_job |= !function->work_varies;
		caller->lock_free_weight += function->weight;
	}
}

/* The best candidate of a thread is the outermost. Its siblings may be other kinds of job. */
static bool is_beside_best(const struct cg_job_candidate *all,
			   const struct cg_job_candidate *function)
{
	const struct cg_job_candidate *start = &all[function->in_worker.thread_start],
				      *best = &all[start->best];
	return function->fitness != NO_JOB && start->has_shared &&
	       function->in_worker.caller == best->in_worker.caller &&
	       function->fitness == best->fitness;
}

/* A function that takes a lock more likely fetches the jobs, unless most of the work is in it. One
 * whose work varies may be cut into more pieces next time, so it is a job only if no other is. */
static bool looks_like_job(const struct cg_job_candidate *function,
			   const struct cg_job_candidate *caller)
{
	return function->weight > FETCHER_FACTOR * function->fetched_weight &&
	       !(function->work_varies && caller->has_steady_job) &&
	       (!function->takes_locks ||
		function->weight > FETCHER_FACTOR * caller->lock_free_weight);
}

bool cg_find_jobs(struct cg_job_finder *finder, const struct cg_survey *survey,
		  struct cg_job_names *jobs)
{
	struct cg_job_candidate *all = finder->functions.at;
	for (uint32_t id = 0; id < finder->functions.count; id++)
		all[id].fitness = fitness_of(all, &all[id]);
	if (!find_fetchers(all, finder->functions.count, survey->err))
		return false;
	for (uint32_t id = 0; id < finder->functions.count; id++)
		rank_candidate(all, id);
	for (uint32_t id = 0; id < finder->functions.count; id++) {
		if (!is_beside_best(all, &all[id]))
			continue;
		finder->pool_calls += all[id].weight;
		if (looks_like_job(&all[id], &all[all[id].in_worker.caller]) &&
		    !CG_PUSH(*jobs, cg_function_name(survey, id), survey->err))
			return false;
	}
	return true;
}
