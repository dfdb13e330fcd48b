/* Puts calls of the threads on lanes for the comparison, each with its rank in the run. */
#include "plan/tasks/pool.h"

enum {
	MOST_CALLERS = 256
};

/* A record of a thread's tape, one for each call. */
struct caller_link {
	uint64_t caller; /* Its index plus 1; 0 if there is none. */
	uint64_t ordinal;
};

static bool link_calls(struct cg_pool *pool, struct cg_pool_thread *thread)
{
	if (thread->links.count > 0)
		return true;
	struct cg_pool_walker walker = cg_pool_walker(pool);
	struct cg_map counts = { 0 };
	bool ok = cg_pool_start_thread(&walker, thread);
	for (const struct cg_pool_frame *frame; ok && (frame = cg_pool_enter(&walker));) {
		const uint32_t id = cg_name_id(frame->visit.call.name);
		const struct caller_link link = { walker.base.top > 1 ? frame[-1].visit.index + 1
								      : 0,
						  cg_map_get(&counts, id) + 1 };
		ok = cg_map_set(&counts, id, link.ordinal, pool->err) &&
		     cg_tape_append(&thread->links, &link, 1);
	}
	free(walker.base.frames);
	free(counts.slots);
	return !cg_failed(pool->err);
}

static bool put_call(struct cg_lane *lane, struct cg_pool_thread *thread, uint64_t index,
		     struct cg_call call, uint32_t depth)
{
	struct cg_rank rank;
	struct caller_link link;
	if (!thread->ranks || !cg_tape_get(thread->ranks, index, &rank)) {
		if (!cg_tape_get(&thread->links, index, &link))
			return false;
		rank = (struct cg_rank){ .ordinal = link.ordinal,
					 .index = index & CG_RANK_INDEX_MASK };
	}
	call.shape = depth << CG_CALL_DEPTH_SHIFT | (call.shape & (CG_CALL_FLAGS | CG_CALL_LOGGED));
	return cg_tape_append(&lane->calls, &call, 1) && cg_lane_add_ranks(lane, &rank, 1);
}

static bool put_detail(struct cg_lane *lane, const struct cg_pool_detail *detail, uint32_t depth)
{
	const struct cg_event event = detail->head.event;
	struct cg_detail cell = { cg_event(cg_event_kind(event), event.value, depth),
				  detail->head.origin };
	bool ok = cg_tape_append(lane->details, &cell, 1);
	cell.origin = cg_origin(cg_origin_line(cell.origin), 0);
	for (size_t at = 0; ok && at < detail->payload.length; at += sizeof(event)) {
		memcpy(&cell.event, detail->payload.at + at, sizeof(event));
		ok = cg_tape_append(lane->details, &cell, 1);
	}
	return ok;
}

/* Input and output move out to the nearest frame that stays. Other details go with their frame. */
static bool put_ordered_details(struct cg_pool_walker *walker)
{
	const struct cg_pool_frame *frames = cg_pool_frames(walker);
	bool ok = true;
	for (struct cg_pool_detail detail; ok && cg_pool_next_detail(walker, &detail);) {
		uint32_t depth = CG_MIN(cg_event_depth(detail.head.event), walker->base.top);
		while (frames[depth].part != CG_PART_ORDERED)
			depth--;
		if (!cg_event_needs_frame(detail.head.event) ||
		    (depth > 0 && depth == detail.level && !detail.is_unsteady))
			ok = put_detail(walker->thread->lane, &detail, depth);
	}
	return ok;
}

bool cg_refill_lane(struct cg_pool *pool, struct cg_pool_thread *thread)
{
	struct cg_pool_walker walker = cg_pool_walker(pool);
	bool more = !thread->is_worker && link_calls(pool, thread) &&
		    cg_pool_start_thread(&walker, thread);
	while (more && put_ordered_details(&walker)) {
		const struct cg_pool_frame *frame = cg_pool_enter(&walker);
		more = frame && (frame->part != CG_PART_ORDERED ||
				 put_call(thread->lane, thread, frame->visit.index,
					  frame->visit.call, walker.base.top));
	}
	free(walker.base.frames);
	return !cg_failed(pool->err);
}

/* Clock readings go along, since they excuse the times among the values. */
static bool put_job_details(struct cg_lane *lane, struct cg_pool_walker *walker, uint32_t callers)
{
	bool ok = true;
	for (struct cg_pool_detail detail; ok && cg_pool_next_detail(walker, &detail);)
		if (cg_event_kind(detail.head.event) == CG_EVENT_READING ||
		    (cg_event_needs_frame(detail.head.event) && !detail.is_unsteady &&
		     cg_is_in_walked_job(&cg_pool_frames(walker)[detail.level])))
			ok = put_detail(lane, &detail, callers + detail.level);
	return ok;
}

/* A call and its callers, the innermost first. */
struct caller_chain {
	uint64_t indexes[MOST_CALLERS + 1];
	struct cg_call calls[MOST_CALLERS + 1];
	uint32_t length;
};

static void follow_links(struct caller_chain *chain, const struct cg_pool_call *where)
{
	struct caller_link link = { .caller = where->index + 1 };
	for (chain->length = 0; link.caller > 0 && chain->length < CG_COUNT(chain->calls);
	     chain->length++) {
		const uint64_t index = chain->indexes[chain->length] = link.caller - 1;
		if (!cg_tape_get(&where->thread->calls, index, &chain->calls[chain->length]) ||
		    !cg_tape_get(&where->thread->links, index, &link))
			return;
	}
}

/* Hints look at the system calls that came just before. */
static bool copy_syscalls(struct cg_lane *lane, struct cg_tape *from, uint64_t line,
			  uint64_t end_line)
{
	struct cg_syscall syscall;
	for (uint64_t at = cg_tape_find_line(from, line);
	     cg_tape_get(from, at, &syscall) && cg_origin_line(syscall.origin) < end_line; at++)
		if (!cg_tape_append(&lane->syscalls, &syscall, 1))
			return false;
	return true;
}

static bool cut_excerpt(struct cg_pool *pool, const struct cg_pool_call *where,
			const struct caller_chain *chain, struct cg_lane *lane,
			struct cg_excerpt *excerpt)
{
	struct cg_pool_thread *thread = where->thread;
	const uint32_t callers = (uint32_t)excerpt->index;
	lane->thread = thread->lane->thread;
	lane->process = thread->lane->process;
	lane->excerpt = excerpt;
	excerpt->caller = chain->length > 1 ? cg_side_name(lane->side, &chain->calls[1]) : NULL;
	bool ok = true;
	/* Whether the job was reached through a stub is no part of the job. */
	for (uint32_t up = callers + 1; ok && up-- > 0;) {
		struct cg_call call = chain->calls[up];
		call.shape = (call.shape & ~(uint32_t)CG_CALL_GAP) | CG_CALL_CERTAIN;
		ok = put_call(lane, thread, chain->indexes[up], call, callers + 1 - up);
	}
	struct cg_pool_walker walker = cg_pool_walker(pool);
	ok = ok && cg_pool_start_job(&walker, thread, where->index);
	for (const struct cg_pool_frame *frame;
	     ok && put_job_details(lane, &walker, callers) && (frame = cg_pool_enter(&walker));)
		ok = !cg_is_in_walked_job(frame) ||
		     put_call(lane, thread, frame->visit.index, frame->visit.call,
			      callers + walker.base.top);
	free(walker.base.frames);
	excerpt->has_next_call = cg_tape_get(&thread->calls, walker.base.at, &excerpt->next_call);
	return ok && copy_syscalls(lane, &thread->lane->syscalls, where->line,
				   excerpt->has_next_call ? cg_call_line(&excerpt->next_call)
							  : UINT64_MAX);
}

bool cg_cut_excerpts(struct cg_pool *pool, const struct cg_unmatched *entry,
		     struct cg_lane lanes[2], struct cg_excerpt excerpts[2])
{
	struct caller_chain chains[2] = { { .length = 0 }, { .length = 0 } };
	for (int side = 0; side < 2; side++)
		if (entry->calls[side].thread && link_calls(pool, entry->calls[side].thread))
			follow_links(&chains[side], &entry->calls[side]);
	/* The callers give the report its stack, as far out as they agree. */
	uint32_t callers = 0;
	while (callers + 1 < CG_MIN(chains[0].length, chains[1].length) &&
	       chains[0].calls[callers + 1].name == chains[1].calls[callers + 1].name)
		callers++;
	for (int side = 0; side < 2 && !cg_failed(pool->err); side++) {
		excerpts[side] = (struct cg_excerpt){ .is_job = entry->is_job,
						      .index = callers,
						      .calls = { entry->counts[CGDIFF_A],
								 entry->counts[CGDIFF_B] } };
		if (entry->calls[side].thread)
			cut_excerpt(pool, &entry->calls[side], &chains[side], &lanes[side],
				    &excerpts[side]);
	}
	return !cg_failed(pool->err);
}
