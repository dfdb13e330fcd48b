/* Finds the calls between jobs that only one side ever makes. */
#include "plan/tasks/pool.h"

/* The calls from one function to another. */
struct between_edge {
	bool seen[2];
	bool matters;  /* It does more than wait or synchronise. */
	size_t parent; /* The edge that `first` was called from, plus 1; 0 if none. */
	struct cg_pool_call first;
};

struct between_edges {
	CG_ARRAY(struct between_edge) list;
	struct cg_map numbers; /* From a caller and a callee to an index in the list, plus 1. */
};

/* A frame's flags. A call is idle if it only waits or synchronises. A frame's note is its edge's
 * index plus 1. */
enum {
	HAS_IDLE_CALLEE = 1,
	HAS_BUSY_CALLEE = 2,
};

static bool note_edge(struct between_edges *edges, const struct cg_pool_walker *walker,
		      struct cg_pool_frame *frame)
{
	const struct cg_pool_frame *parent = frame - 1;
	/* It does not matter whether the main thread's loop makes the call, or a worker's. */
	const bool from_loop = parent == cg_pool_frames(walker) ||
			       (*cg_traits(walker->pool, parent->visit.call.name) &
				(CG_TRAIT_WORKER_LOOP | CG_TRAIT_MAIN_LOOP));
	const uint64_t key = (uint64_t)(from_loop ? UINT32_MAX : parent->visit.call.name) << 32 |
			     frame->visit.call.name;
	frame->note = cg_map_get(&edges->numbers, key);
	if (frame->note == 0 || frame->note > edges->list.count) {
		const struct between_edge edge = { .parent = (size_t)parent->note,
						   .first = { walker->thread, frame->visit.index,
							      cg_call_line(&frame->visit.call) } };
		if (!CG_PUSH(edges->list, edge, walker->pool->err) ||
		    !cg_map_set(&edges->numbers, key, frame->note = edges->list.count,
				walker->pool->err))
			return false;
	}
	edges->list.at[frame->note - 1].seen[walker->thread->side] = true;
	return true;
}

static void close_frame(struct between_edges *edges, const struct cg_pool_walker *walker,
			struct cg_pool_frame *frame)
{
	const bool idles =
		frame->part == CG_PART_WAIT || frame->flags == HAS_IDLE_CALLEE ||
		(*cg_traits(walker->pool, frame->visit.call.name) & CG_TRAIT_SYNCHRONISES);
	frame[-1].flags |= idles ? HAS_IDLE_CALLEE : HAS_BUSY_CALLEE;
	if (frame->note > 0 && frame->note <= edges->list.count)
		edges->list.at[frame->note - 1].matters |= !idles;
}

static bool is_one_sided(const struct between_edge *edge)
{
	return edge->seen[CGDIFF_A] != edge->seen[CGDIFF_B];
}

bool cg_find_unmatched_between_jobs(struct cg_pool *pool, struct cg_unmatched_list *unmatched)
{
	struct between_edges edges = { 0 };
	struct cg_pool_walker walker = cg_pool_walker(pool);
	while (cg_pool_next_thread(&walker)) {
		struct cg_pool_frame *frame;
		do {
			while ((frame = cg_walker_leave(&walker.base)))
				close_frame(&edges, &walker, frame);
			frame = cg_pool_enter(&walker);
		} while (frame && (frame->part != CG_PART_BETWEEN_JOBS ||
				   note_edge(&edges, &walker, frame)));
	}
	for (size_t i = 0; i < edges.list.count; i++) {
		const struct between_edge *edge = &edges.list.at[i];
		struct cg_unmatched entry = { 0 };
		entry.calls[edge->first.thread->side] = edge->first;
		if (edge->matters && is_one_sided(edge) &&
		    (edge->parent == 0 || !is_one_sided(&edges.list.at[edge->parent - 1])) &&
		    !CG_PUSH(*unmatched, entry, pool->err))
			break;
	}
	free(walker.base.frames);
	free(edges.list.at);
	free(edges.numbers.slots);
	return !cg_failed(pool->err);
}
