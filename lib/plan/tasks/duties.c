/* Finds out from both runs which functions and threads make up the pool. */
#include "plan/tasks/pool.h"

enum {
	MARKED = 1, /* As open around a job. */
	HAD_JOB = 2,
};

/* A main thread's frame that calls several jobs itself, as a key to the index of the last. */
static uint64_t key_of(const struct cg_scan *scan, const struct cg_scan_frame *frame)
{
	return frame->index * scan->pool->members.count +
	       (uint64_t)(scan->member - scan->pool->members.at);
}

static void find_callers_of_jobs(struct cg_scan *scan, struct cg_map *last_jobs)
{
	struct cg_member *member = scan->member;
	const bool is_main = member->lane->thread.number == 1;
	for (struct cg_scan_frame *frame; (frame = cg_scan_open(scan));) {
		struct cg_scan_frame *caller = frame - 1;
		if (frame->part != CG_PART_JOB || caller->job_depth > 0)
			continue;
		member->has_jobs = true;
		if (is_main && (caller->flags & HAD_JOB) && caller > scan->frames.at)
			cg_map_set(last_jobs, key_of(scan, caller), frame->index, scan->pool->err);
		caller->flags |= HAD_JOB;
		for (; caller > scan->frames.at && !(caller->flags & MARKED); caller--) {
			caller->flags |= MARKED;
			*cg_duties(scan->pool, caller->call.name) |=
				is_main ? CG_DUTY_HOSTS : CG_DUTY_WORKS;
		}
	}
	member->is_worker = member->has_jobs && !is_main;
}

/* Whether it is called straight from a function that workers have open around their jobs. */
static bool is_workers_call(const struct cg_scan *scan, const struct cg_scan_frame *frame)
{
	return frame->part <= CG_PART_CHORE && cg_call_depth(&frame->call) > 1 &&
	       (*cg_duties(scan->pool, frame[-1].call.name) & CG_DUTY_WORKS);
}

static void find_chores(struct cg_scan *scan, const struct cg_map *last_jobs)
{
	for (struct cg_scan_frame *frame; (frame = cg_scan_open(scan));) {
		struct cg_scan_frame *caller = frame - 1;
		if (frame->part == CG_PART_JOB && !scan->member->is_worker &&
		    caller > scan->frames.at)
			caller->note = cg_map_get(last_jobs, key_of(scan, caller));
		else if (is_workers_call(scan, frame) ||
			 (frame->part <= CG_PART_CHORE && frame->index < caller->note))
			*cg_duties(scan->pool, frame->call.name) |= CG_DUTY_CHORE;
	}
}

/* A worker that got no job starts as the others do. So may any thread, through a library's
 * trampoline, but then it goes on to something that no worker does. */
static bool is_idle_worker(struct cg_scan *scan)
{
	const struct cg_scan_frame *frame = cg_scan_open(scan);
	if (!frame || !(*cg_duties(scan->pool, frame->call.name) & CG_DUTY_WORKS))
		return false;
	while ((frame = cg_scan_open(scan)))
		if (is_workers_call(scan, frame) && !(*cg_duties(scan->pool, frame->call.name) &
						      (CG_DUTY_CHORE | CG_DUTY_SYNCHRONISES)))
			return false;
	return true;
}

static void find_trimmed(struct cg_scan *scan)
{
	for (const struct cg_scan_frame *frame; (frame = cg_scan_open(scan));) {
		if (frame->part == CG_PART_ORDERED || frame[-1].part != CG_PART_ORDERED)
			continue;
		if (cg_call_depth(&frame->call) > 1)
			*cg_duties(scan->pool, frame[-1].call.name) |= CG_DUTY_TRIMMED;
	}
}

bool cg_find_duties(struct cg_pool *pool)
{
	struct cg_scan scan = { .pool = pool };
	struct cg_map last_jobs = { 0 };
	struct cg_member *members = pool->members.at;
	for (size_t i = 0; i < pool->members.count && cg_scan_thread(&scan, &members[i]); i++)
		find_callers_of_jobs(&scan, &last_jobs);
	for (size_t i = 0; i < pool->members.count && cg_scan_thread(&scan, &members[i]); i++)
		if (members[i].has_jobs)
			find_chores(&scan, &last_jobs);
	for (size_t i = 0; i < pool->members.count && cg_scan_thread(&scan, &members[i]); i++)
		if (!members[i].has_jobs && members[i].lane->thread.number != 1)
			members[i].is_worker = is_idle_worker(&scan);
	for (size_t i = 0; i < pool->members.count && cg_scan_thread(&scan, &members[i]); i++)
		if (!members[i].is_worker)
			find_trimmed(&scan);
	free(scan.frames.at);
	free(last_jobs.slots);
	return !cg_failed(pool->err);
}
