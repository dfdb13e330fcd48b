/*
 * Finds the jobs of a thread pool: functions that every run calls equally often, but not from the
 * same threads.
 *
 *	worker(take job take job take) worker(take)        in one run
 *	worker(take job take) worker(take job take)        in another
 */
#ifndef CG_JOB_FINDER_H
#define CG_JOB_FINDER_H

#include "survey/survey.h"

struct cg_job_candidate;

/* Zeroed is empty; free `functions.at` to release it. */
struct cg_job_finder {
	CG_ARRAY(struct cg_job_candidate) functions; /* By the survey's numbers. */
	uint64_t worker_calls;                       /* Of all runs, outside their main threads. */
	/* After cg_find_jobs: the inclusive calls of the jobs, and of the functions beside them
	 * that hand them out. */
	uint64_t pool_calls;
};

/* Zeroed is empty; free `at` to release it. */
struct cg_job_names {
	const char **at;
	size_t count, capacity;
};

/* Adds the run that the survey has just read, with CG_SURVEY_THREADS. One survey reads all runs. */
bool cg_job_finder_add(struct cg_job_finder *finder, const struct cg_survey *survey);
/* Call it once, after the last run. The names are the survey's, in the order of first calls. */
bool cg_find_jobs(struct cg_job_finder *finder, const struct cg_survey *survey,
		  struct cg_job_names *jobs);

#endif
