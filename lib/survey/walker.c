#include "survey/walker.h"

bool cg_walker_grow(struct cg_walker *walker)
{
	if (!cg_grow(&walker->frames, &walker->capacity, walker->capacity + 1, walker->frame_size,
		     walker->err))
		return false;
	walker->open = cg_walker_frame(walker, walker->top);
	return true;
}

bool cg_walker_start(struct cg_walker *walker, struct cg_tape *tape, uint64_t index)
{
	if (!walker->frames && !cg_walker_grow(walker))
		return false;
	walker->open = memset(walker->frames, 0, walker->frame_size);
	walker->top = walker->floor = 0;
	walker->tape = tape;
	walker->lane = NULL;
	walker->at = index;
	walker->next = walker->end = NULL;
	return !cg_failed(walker->err);
}

void *cg_walker_start_subtree(struct cg_walker *walker, struct cg_tape *tape, uint64_t index)
{
	struct cg_visit *visit =
		cg_walker_start(walker, tape, index) ? cg_walker_enter(walker) : NULL;
	if (visit)
		walker->floor = cg_call_depth(&visit->call);
	return visit;
}

bool cg_walker_next_thread(struct cg_walker *walker, struct cg_side *side, size_t *next)
{
	for (;;) {
		if (walker->consumes && *next > 0)
			cg_lane_clear(side->lanes.at[*next - 1]);
		while (*next == side->lanes.count)
			if (!cg_side_pull(side))
				return false;
		struct cg_lane *lane = side->lanes.at[(*next)++];
		if (!cg_lane_has(lane, lane->calls.first))
			continue;
		const bool ok = cg_walker_start(walker, &lane->calls, lane->calls.first);
		walker->lane = lane;
		return ok;
	}
}

bool cg_walker_refill(struct cg_walker *walker)
{
	if (walker->lane && !cg_lane_has(walker->lane, walker->at))
		return false;
	if (walker->lane && walker->consumes)
		cg_lane_release(walker->lane, walker->at);
	size_t length;
	const struct cg_call *calls = cg_tape_span(walker->tape, walker->at, &length);
	if (!calls || cg_failed(walker->err))
		return false;
	length = CG_MIN(length, CG_WALKER_AHEAD);
	walker->next = memcpy(walker->ahead, calls, length * sizeof(*calls));
	walker->end = walker->next + length;
	return true;
}
