/*
 * The rule `task`. It splits what the threads did in three:
 *
 *	main(start(pthread_create) wait_for_all)    calls in order, which stay on their lanes
 *	worker(take job(...) take job(...) take)    jobs, and chores between them
 *
 * Equal jobs cancel each other. Of chores, it only counts whether a side ever makes them. What is
 * left over is given to the walk as excerpts, a pair of lanes at a time.
 */
#ifndef CG_TASKS_H
#define CG_TASKS_H

#include "view/stream/side.h"

struct cg_tasks;

/* How often such a function is called depends on the scheduler alone, in whichever thread. */
bool cg_is_wait(struct cg_span name);
bool cg_has_tasks(const struct cg_view_setup *setup);
/* Reads both sides to the end, and leaves on their lanes only the calls that have an order. Any
 * failure, now or later, is left in `err`. */
struct cg_tasks *cg_tasks_new(struct cg_side *const sides[2], const struct cg_view_setup *setup,
			      struct cgdiff_error *err);
/* Before the sides are. */
void cg_tasks_free(struct cg_tasks *tasks);
/* Lends the next two excerpts until the next call; one may be NULL. False after the last. */
bool cg_tasks_next(struct cg_tasks *tasks, struct cg_lane *lanes[2]);
/* The walk has taken excerpts for threads, and has not seen the workers. */
void cg_tasks_correct_summary(const struct cg_tasks *tasks, struct cgdiff_summary *summary);

/* suggest.c: for sides that have been read to the end without the rule, finds a function whose
 * calls are nearly the same in both, but are shared out differently. *name is NULL if there is
 * none. */
bool cg_suggest_task(struct cg_side *const sides[2], const char **name, struct cgdiff_error *err);

#endif
