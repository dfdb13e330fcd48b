/* Says of each call of a thread which part of the work it is. */
#include "plan/tasks/pool.h"

static uint8_t find_traits(const struct cg_pool *pool, uint32_t key)
{
	uint8_t *traits = cg_traits(pool, key);
	if (!(*traits & CG_TRAIT_KNOWN)) {
		const uint8_t sync = cg_sync_of(cg_span_of(cg_name(pool->sides[0]->names, key)));
		*traits |= CG_TRAIT_KNOWN | (sync & CG_SYNC_WAITS ? CG_TRAIT_WAITS : 0) |
			   (sync ? CG_TRAIT_SYNCHRONISES : 0);
	}
	return *traits;
}

static bool is_job(const struct cg_pool_walker *walker, const struct cg_call *call,
		   const struct cg_call *caller)
{
	uint32_t actions = 0;
	for (size_t i = 0; i < CG_COUNT(walker->pool->matchers[0]); i++) {
		struct cg_matcher *matcher = walker->pool->matchers[walker->thread->side][i];
		if (matcher)
			actions |= cg_matcher_judge(matcher, call);
		if (matcher && (actions & CG_DEPENDS_ON_CALLER) && cg_call_depth(call) > 1)
			actions |= cg_matcher_judge_caller(matcher, caller->name, call->name);
	}
	return actions & CG_TASK;
}

static enum cg_pool_part part_of(const struct cg_pool_walker *walker, const struct cg_call *call,
				 const struct cg_pool_frame *parent)
{
	if (is_job(walker, call, &parent->visit.call))
		return CG_PART_JOB;
	const uint8_t traits = find_traits(walker->pool, call->name);
	if (parent->part == CG_PART_WAIT || (traits & CG_TRAIT_WAITS))
		return CG_PART_WAIT;
	if (parent->part != CG_PART_ORDERED)
		return parent->job_level > 0 ? CG_PART_IN_JOB : CG_PART_BETWEEN_JOBS;
	/* A main thread may join in for a while: main(read_input worker(take job) write_output). */
	const bool joins_in =
		cg_is_main_thread(walker->thread->lane) && cg_call_depth(call) > 1 &&
		((traits & CG_TRAIT_WORKER_LOOP) ||
		 ((traits & CG_TRAIT_BETWEEN_JOBS) &&
		  (*cg_traits(walker->pool, parent->visit.call.name) & CG_TRAIT_MAIN_LOOP)));
	return joins_in || walker->thread->is_worker ? CG_PART_BETWEEN_JOBS : CG_PART_ORDERED;
}

bool cg_pool_start_thread(struct cg_pool_walker *walker, struct cg_pool_thread *thread)
{
	walker->thread = thread;
	cg_seek_details(&walker->details, &thread->details, 0);
	return cg_walker_start(&walker->base, &thread->calls, 0);
}

bool cg_pool_next_thread(struct cg_pool_walker *walker)
{
	const size_t next =
		walker->thread ? (size_t)(walker->thread - walker->pool->threads.at) + 1 : 0;
	walker->thread = NULL;
	return next < walker->pool->threads.count &&
	       cg_pool_start_thread(walker, &walker->pool->threads.at[next]);
}

struct cg_pool_frame *cg_pool_enter(struct cg_pool_walker *walker)
{
	struct cg_pool_frame *frame = cg_walker_enter(&walker->base);
	if (!frame)
		return NULL;
	frame->part = part_of(walker, &frame->visit.call, frame - 1);
	frame->job_level = frame->part == CG_PART_JOB ? walker->base.top : frame[-1].job_level;
	frame->note = frame->flags = 0;
	frame->digest = (struct cg_job_digest){ 0 };
	return frame;
}

struct cg_pool_frame *cg_pool_start_job(struct cg_pool_walker *walker,
					struct cg_pool_thread *thread, uint64_t index)
{
	struct cg_pool_frame *frame = cg_walker_start_subtree(&walker->base, &thread->calls, index);
	walker->thread = thread;
	if (!frame)
		return NULL;
	*frame = (struct cg_pool_frame){ .visit = frame->visit,
					 .part = CG_PART_JOB,
					 .job_level = 1 };
	cg_seek_details(&walker->details, &thread->details, cg_call_line(&frame->visit.call));
	return frame;
}

bool cg_pool_next_detail(struct cg_pool_walker *walker, struct cg_pool_detail *detail)
{
	struct cg_walker *base = &walker->base;
	if (walker->thread->details.count == 0)
		return false;
	const bool has_call = base->next != base->end || cg_walker_refill(base);
	const struct cg_detail *head =
		cg_peek_detail(&walker->details, has_call ? cg_call_line(base->next) : UINT64_MAX);
	if (!head)
		return false;
	detail->head = *head;
	detail->payload = cg_take_detail(&walker->details, &detail->bytes);
	const uint32_t depth = cg_event_depth(detail->head.event),
		       above = CG_MAX(base->floor, 1) - 1;
	const enum cg_event_kind kind = cg_event_kind(detail->head.event);
	detail->level = depth > above && depth - above <= base->top ? depth - above : 0;
	detail->is_unsteady =
		(kind == CG_EVENT_PATH || kind == CG_EVENT_RESULT) &&
		(*cg_traits(walker->pool, cg_pool_frames(walker)[detail->level].visit.call.name) &
		 CG_TRAIT_LOSES_CALLEES);
	return true;
}
