/* Finds out from both runs which functions and threads make up the pool. */
#include "plan/tasks/pool.h"

enum {
	MARKED = 1, /* The frame is known to be open around a job. */
	HAD_JOB = 2,
};

/* Identifies a frame in `last_jobs`. That maps each frame of a main thread that calls several jobs
 * itself to the index of the last one, since what it calls before that is between jobs. */
static uint64_t key_of(const struct cg_pool_walker *walker, const struct cg_pool_frame *frame)
{
	return frame->visit.index * walker->pool->threads.count +
	       (uint64_t)(walker->thread - walker->pool->threads.at);
}

static void find_callers_of_jobs(struct cg_pool_walker *walker, struct cg_map *last_jobs)
{
	struct cg_pool_thread *thread = walker->thread;
	const bool is_main = cg_is_main_thread(thread->lane);
	for (struct cg_pool_frame *frame; (frame = cg_pool_enter(walker));) {
		struct cg_pool_frame *caller = frame - 1;
		if (frame->part != CG_PART_JOB || caller->job_level > 0)
			continue;
		thread->has_jobs = true;
		if (is_main && (caller->flags & HAD_JOB) && caller > cg_pool_frames(walker))
			cg_map_set(last_jobs, key_of(walker, caller), frame->visit.index,
				   walker->pool->err);
		caller->flags |= HAD_JOB;
		for (; caller > cg_pool_frames(walker) && !(caller->flags & MARKED); caller--) {
			caller->flags |= MARKED;
			*cg_traits(walker->pool, caller->visit.call.name) |=
				is_main ? CG_TRAIT_MAIN_LOOP : CG_TRAIT_WORKER_LOOP;
		}
	}
	thread->is_worker = thread->has_jobs && !is_main;
}

/* Whether it is called straight from a function that workers have open around their jobs. */
static bool is_workers_call(const struct cg_pool_walker *walker, const struct cg_pool_frame *frame)
{
	return frame->part <= CG_PART_BETWEEN_JOBS && cg_call_depth(&frame->visit.call) > 1 &&
	       (*cg_traits(walker->pool, frame[-1].visit.call.name) & CG_TRAIT_WORKER_LOOP);
}

static void find_calls_between_jobs(struct cg_pool_walker *walker, const struct cg_map *last_jobs)
{
	for (struct cg_pool_frame *frame; (frame = cg_pool_enter(walker));) {
		struct cg_pool_frame *caller = frame - 1;
		if (frame->part == CG_PART_JOB && !walker->thread->is_worker &&
		    caller > cg_pool_frames(walker))
			caller->note = cg_map_get(last_jobs, key_of(walker, caller));
		else if (is_workers_call(walker, frame) ||
			 (frame->part <= CG_PART_BETWEEN_JOBS && frame->visit.index < caller->note))
			*cg_traits(walker->pool, frame->visit.call.name) |= CG_TRAIT_BETWEEN_JOBS;
	}
}

/* A worker that got no job starts as the others do. So may any thread, through a library's
 * trampoline, but then it goes on to something that no worker does. */
static bool is_idle_worker(struct cg_pool_walker *walker)
{
	const struct cg_pool_frame *frame = cg_pool_enter(walker);
	if (!frame || !(*cg_traits(walker->pool, frame->visit.call.name) & CG_TRAIT_WORKER_LOOP))
		return false;
	while ((frame = cg_pool_enter(walker)))
		if (is_workers_call(walker, frame) &&
		    !(*cg_traits(walker->pool, frame->visit.call.name) &
		      (CG_TRAIT_BETWEEN_JOBS | CG_TRAIT_SYNCHRONISES)))
			return false;
	return true;
}

static void find_lost_callees(struct cg_pool_walker *walker)
{
	for (const struct cg_pool_frame *frame; (frame = cg_pool_enter(walker));)
		if (walker->base.top > 1 &&
		    (frame->part == CG_PART_JOB ||
		     (frame->part != frame[-1].part && frame->part != CG_PART_IN_JOB)))
			*cg_traits(walker->pool, frame[-1].visit.call.name) |=
				CG_TRAIT_LOSES_CALLEES;
}

bool cg_find_workers(struct cg_pool *pool)
{
	struct cg_pool_walker walker = cg_pool_walker(pool);
	struct cg_map last_jobs = { 0 };
	while (cg_pool_next_thread(&walker))
		find_callers_of_jobs(&walker, &last_jobs);
	while (cg_pool_next_thread(&walker))
		if (walker.thread->has_jobs)
			find_calls_between_jobs(&walker, &last_jobs);
	while (cg_pool_next_thread(&walker))
		if (!walker.thread->has_jobs && !cg_is_main_thread(walker.thread->lane))
			walker.thread->is_worker = is_idle_worker(&walker);
	while (cg_pool_next_thread(&walker))
		find_lost_callees(&walker);
	free(walker.base.frames);
	free(last_jobs.slots);
	return !cg_failed(pool->err);
}
