/* Puts calls of the threads on lanes for the walk, each with its rank in the run. */
#include "plan/tasks/pool.h"

enum {
	MOST_CALLERS = 256
};

/* A record of a member's tape, one for each call. */
struct link {
	uint64_t caller; /* Its index plus 1; 0 if there is none. */
	uint64_t ordinal;
};

static bool link_calls(struct cg_pool *pool, struct cg_member *member)
{
	if (member->links.count > 0)
		return true;
	struct cg_scan scan = { .pool = pool };
	struct cg_map counts = { 0 };
	bool ok = cg_scan_thread(&scan, member);
	for (const struct cg_scan_frame *frame; ok && (frame = cg_scan_open(&scan));) {
		const uint32_t id = cg_name_id(frame->call.name);
		const struct link link = { scan.top > 1 ? frame[-1].index + 1 : 0,
					   cg_map_get(&counts, id) + 1 };
		ok = cg_map_set(&counts, id, link.ordinal, pool->err) &&
		     cg_tape_append(&member->links, &link, 1);
	}
	free(scan.frames.at);
	free(counts.slots);
	return !cg_failed(pool->err);
}

static bool put_call(struct cg_lane *lane, struct cg_member *member, uint64_t index,
		     struct cg_call call, uint32_t depth)
{
	struct cg_rank rank;
	struct link link;
	if (!member->ranks || !cg_tape_get(member->ranks, index, &rank)) {
		if (!cg_tape_get(&member->links, index, &link))
			return false;
		rank = (struct cg_rank){ .ordinal = link.ordinal,
					 .index = index & CG_RANK_INDEX_MASK };
	}
	call.shape = depth << CG_CALL_DEPTH_SHIFT | (call.shape & (CG_CALL_FLAGS | CG_CALL_LOGGED));
	return cg_tape_append(&lane->calls, &call, 1) && cg_lane_add_ranks(lane, &rank, 1);
}

/* The way that a function takes, and what it returns, depend on the callees that were taken out. */
static bool keeps_detail(const struct cg_scan *scan, struct cg_event event)
{
	const uint32_t depth = cg_event_depth(event);
	return !cg_event_needs_frame(event) ||
	       (depth > 0 && depth <= scan->top && scan->frames.at[depth].part == CG_PART_ORDERED &&
		!(*cg_duties(scan->pool, scan->frames.at[depth].call.name) & CG_DUTY_TRIMMED));
}

struct sieve {
	struct cg_tape details;
	uint64_t at;
};

/* Puts back those before the call on `end_line` that still have a frame to belong to. */
static void sift_details(struct sieve *sieve, const struct cg_scan *scan, uint64_t end_line)
{
	struct cg_detail detail, cell;
	while (cg_tape_get(&sieve->details, sieve->at, &detail) &&
	       cg_origin_line(detail.origin) < end_line) {
		const uint64_t start = sieve->at;
		sieve->at += cg_event_size(detail.event);
		if (!keeps_detail(scan, detail.event))
			continue;
		uint32_t depth = CG_MIN(cg_event_depth(detail.event), scan->top);
		while (scan->frames.at[depth].part != CG_PART_ORDERED)
			depth--;
		detail.event = cg_event(cg_event_kind(detail.event), detail.event.value, depth);
		bool ok = cg_tape_append(scan->member->lane->details, &detail, 1);
		for (uint64_t at = start + 1; ok && at < sieve->at; at++)
			ok = cg_tape_get(&sieve->details, at, &cell) &&
			     cg_tape_append(scan->member->lane->details, &cell, 1);
		cg_tape_release(&sieve->details, start);
	}
}

bool cg_refill_lane(struct cg_pool *pool, struct cg_member *member)
{
	struct cg_lane *lane = member->lane;
	struct cg_scan scan = { .pool = pool };
	struct sieve sieve = { .details = *lane->details };
	*lane->details = (struct cg_tape){ .store = lane->side->store };
	bool more = !member->is_worker && link_calls(pool, member) && cg_scan_thread(&scan, member);
	while (more) {
		struct cg_call next;
		sift_details(&sieve, &scan,
			     cg_tape_get(&member->calls, scan.at, &next) ? cg_call_line(&next)
									 : UINT64_MAX);
		const struct cg_scan_frame *frame = cg_scan_open(&scan);
		more = frame && (frame->part != CG_PART_ORDERED ||
				 put_call(lane, member, frame->index, frame->call, scan.top));
	}
	cg_tape_free(&sieve.details);
	free(scan.frames.at);
	return !cg_failed(pool->err);
}

/* A call and its callers, the innermost first. */
struct chain {
	uint64_t indexes[MOST_CALLERS + 1];
	struct cg_call calls[MOST_CALLERS + 1];
	uint32_t length;
};

static void follow_links(struct chain *chain, const struct cg_spot *spot)
{
	struct link link = { .caller = spot->index + 1 };
	for (chain->length = 0; link.caller > 0 && chain->length < CG_COUNT(chain->calls);
	     chain->length++) {
		const uint64_t index = chain->indexes[chain->length] = link.caller - 1;
		if (!cg_tape_get(&spot->member->calls, index, &chain->calls[chain->length]) ||
		    !cg_tape_get(&spot->member->links, index, &link))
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

static bool cut_excerpt(struct cg_pool *pool, const struct cg_spot *spot, const struct chain *chain,
			struct cg_lane *lane, struct cg_excerpt *excerpt)
{
	struct cg_member *member = spot->member;
	const uint32_t callers = (uint32_t)excerpt->index;
	lane->thread = member->lane->thread;
	lane->process = member->lane->process;
	lane->excerpt = excerpt;
	excerpt->caller = chain->length > 1 ? cg_side_name(lane->side, &chain->calls[1]) : NULL;
	bool ok = true;
	/* How the two came by their calls, through a stub or not, is no part of the job. */
	for (uint32_t up = callers + 1; ok && up-- > 0;) {
		struct cg_call call = chain->calls[up];
		call.shape = (call.shape & ~(uint32_t)CG_CALL_GAP) | CG_CALL_CERTAIN;
		ok = put_call(lane, member, chain->indexes[up], call, callers + 1 - up);
	}
	struct cg_scan scan = { .pool = pool };
	ok = ok && cg_scan_call(&scan, member, spot->index);
	for (const struct cg_scan_frame *frame; ok && (frame = cg_scan_own(&scan));)
		ok = put_call(lane, member, frame->index, frame->call,
			      callers + 1 + scan.top - scan.floor);
	free(scan.frames.at);
	excerpt->has_next_call = cg_tape_get(&member->calls, scan.at, &excerpt->next_call);
	return ok && copy_syscalls(lane, &member->lane->syscalls, spot->line,
				   excerpt->has_next_call ? cg_call_line(&excerpt->next_call)
							  : UINT64_MAX);
}

bool cg_cut_excerpts(struct cg_pool *pool, const struct cg_oddity *oddity, struct cg_lane lanes[2],
		     struct cg_excerpt excerpts[2])
{
	struct chain chains[2] = { { .length = 0 }, { .length = 0 } };
	for (int side = 0; side < 2; side++)
		if (oddity->spots[side].member && link_calls(pool, oddity->spots[side].member))
			follow_links(&chains[side], &oddity->spots[side]);
	/* The callers give the report its stack, as far out as they agree. */
	uint32_t callers = 0;
	while (callers + 1 < CG_MIN(chains[0].length, chains[1].length) &&
	       chains[0].calls[callers + 1].name == chains[1].calls[callers + 1].name)
		callers++;
	for (int side = 0; side < 2 && !cg_failed(pool->err); side++) {
		excerpts[side] = (struct cg_excerpt){ .is_job = oddity->is_job, .index = callers };
		if (oddity->spots[side].member)
			cut_excerpt(pool, &oddity->spots[side], &chains[side], &lanes[side],
				    &excerpts[side]);
	}
	return !cg_failed(pool->err);
}
