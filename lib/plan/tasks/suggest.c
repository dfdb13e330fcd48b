/* Decides whether the jobs that the finder names in two compared runs are worth a hint. */
#include "plan/tasks/pool.h"

enum {
	MOST_ODD_ONE_IN = 10, /* Of the jobs. */
	/* Of the calls outside the main threads. With less, the rule would leave most of what the
	 * threads do between jobs, where it is hardly compared. */
	LEAST_SHARE_ONE_IN = 4,
};

/* A balance starts here, since a map cannot hold 0. */
#define EVEN_BALANCE (UINT64_MAX / 2)

struct job_balances {
	struct cg_walker walker;
	CG_ARRAY(bool) is_job; /* By name id. */
	struct cg_map by_hash; /* How many more such jobs B has than A. */
	uint64_t jobs_of_a;
};

/* The walker has just entered a job, and goes on to its end. Waits are left out. */
static uint64_t hash_job(struct cg_walker *walker, const struct cg_call *job)
{
	const uint32_t depth = walker->floor = cg_call_depth(job);
	uint64_t hash = job->name;
	for (const struct cg_visit *visit; (visit = cg_walker_enter(walker));)
		if (!cg_call_is(&visit->call, CG_CALL_RUNTIME) ||
		    !cg_is_wait(cg_span_of(cg_name(walker->lane->side->names, visit->call.name))))
			hash = cg_hash_job_call(hash, cg_call_depth(&visit->call) - depth,
						visit->call.name);
	walker->floor = 0;
	return hash;
}

static void count_jobs(struct job_balances *balances, enum cgdiff_side side)
{
	for (const struct cg_visit *visit; (visit = cg_walker_enter(&balances->walker));) {
		if (!balances->is_job.at[cg_name_id(visit->call.name)])
			continue;
		const uint64_t hash = hash_job(&balances->walker, &visit->call),
			       known = cg_map_get(&balances->by_hash, hash),
			       balance = known ? known : EVEN_BALANCE;
		balances->jobs_of_a += side == CGDIFF_A;
		cg_map_set(&balances->by_hash, hash, side == CGDIFF_A ? balance - 1 : balance + 1,
			   balances->walker.err);
	}
}

/* It also replaces each name by the sides' copy, which outlives the survey. */
static bool nearly_all_cancel(struct cg_side *const sides[2], struct cg_job_names *jobs,
			      struct cgdiff_error *err)
{
	struct cg_names *names = sides[0]->names;
	struct job_balances balances = { .walker = { .err = err,
						     .frame_size = sizeof(struct cg_visit) } };
	uint64_t odd = 0;
	uint32_t key;
	bool ok = CG_RESERVE(balances.is_job, (size_t)cg_names_count(names) + 1, err);
	for (size_t i = 0; ok && i < jobs->count; i++)
		if ((ok = cg_names_add(names, cg_span_of(jobs->at[i]), &key, err))) {
			balances.is_job.at[cg_name_id(key)] = true;
			jobs->at[i] = cg_name(names, key);
		}
	for (enum cgdiff_side side = CGDIFF_A; ok && side <= CGDIFF_B; side++)
		for (size_t next = 0; cg_walker_next_thread(&balances.walker, sides[side], &next);)
			count_jobs(&balances, side);
	for (size_t i = 0; i < balances.by_hash.slot_count; i++)
		odd += CG_MAX(balances.by_hash.slots[i].value, EVEN_BALANCE) - EVEN_BALANCE;
	free(balances.walker.frames);
	free(balances.is_job.at);
	free(balances.by_hash.slots);
	return !cg_failed(err) && odd <= CG_MAX(balances.jobs_of_a / MOST_ODD_ONE_IN, 1);
}

bool cg_suggest_tasks(struct cg_side *const sides[2], struct cg_job_names *jobs,
		      struct cgdiff_error *err)
{
	struct cg_survey survey = { .err = err, .parts = CG_SURVEY_THREADS, .keeps_side = true };
	struct cg_job_finder finder = { 0 };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++)
		ok = cg_survey_side(&survey, sides[side], NULL) &&
		     cg_job_finder_add(&finder, &survey);
	if (!ok || !cg_find_jobs(&finder, &survey, jobs) || jobs->count == 0 ||
	    finder.pool_calls < finder.worker_calls / LEAST_SHARE_ONE_IN ||
	    !nearly_all_cancel(sides, jobs, err))
		jobs->count = 0;
	free(finder.functions.at);
	cg_survey_free(&survey);
	return !cg_failed(err);
}
