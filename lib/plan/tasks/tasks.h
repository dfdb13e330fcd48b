/*
 * The rule `task`. It splits what the threads did in three:
 *
 *	main(start(pthread_create) wait_for_all)    calls in order, which stay on their lanes
 *	worker(take job(...) take job(...) take)    jobs, and the calls between them
 *
 * Jobs with equal calls, values and branches cancel each other. Between jobs, only the lack of a
 * call counts. What is left over is given to the comparison as excerpts, a pair of lanes at a time.
 */
#ifndef CG_TASKS_H
#define CG_TASKS_H

#include "plan/tasks/finder.h"
#include "survey/sync.h"

struct cg_tasks;

bool cg_has_tasks(const struct cg_view_setup *setup);
/* Reads both sides to the end, and leaves on their lanes only the calls that have an order. Any
 * failure, now or later, is left in `err`. */
struct cg_tasks *cg_tasks_new(struct cg_side *const sides[2], const struct cg_view_setup *setup,
			      struct cgdiff_error *err);
/* Call it before the sides are freed. */
void cg_tasks_free(struct cg_tasks *tasks);
/* Lends the next two excerpts until the next call; one may be NULL. False after the last. */
bool cg_tasks_next(struct cg_tasks *tasks, struct cg_lane *lanes[2]);
/* Puts the counts of threads right: the comparison has counted excerpts, and no workers. */
void cg_tasks_correct_summary(const struct cg_tasks *tasks, struct cgdiff_summary *summary);

/* suggest.c: for sides that have been read to the end without the rule, gives the jobs that noise
 * would learn from these two runs, if nearly all of them cancel; else none. `jobs` is empty at
 * first. The names last as long as the sides. */
bool cg_suggest_tasks(struct cg_side *const sides[2], struct cg_job_names *jobs,
		      struct cgdiff_error *err);

#endif
