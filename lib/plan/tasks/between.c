/* Finds the calls between jobs that one side lacks. Most others come as often as the threads
 * happen to ask for work, so their numbers say nothing. */
#include "plan/tasks/pool.h"

/* The calls from one function to another. */
struct between_edge {
	uint64_t calls[2];
	bool repeats[2]; /* It comes twice with no job between. */
	bool matters;    /* It does more than wait or synchronise. */
	uint64_t gap;    /* That of its latest call. */
	size_t parent;   /* The edge that it was first called from, plus 1; 0 if none. */
	struct cg_pool_call first[2], last[2];
};

struct between_edges {
	CG_ARRAY(struct between_edge) list;
	struct cg_map numbers; /* From a caller and a callee to an index in the list, plus 1. */
	uint64_t gap;          /* Goes up with each job and each thread. */
	uint64_t jobs[2];
	size_t threads[2];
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
		const struct between_edge edge = { .parent = (size_t)parent->note };
		if (!CG_PUSH(edges->list, edge, walker->pool->err) ||
		    !cg_map_set(&edges->numbers, key, frame->note = edges->list.count,
				walker->pool->err))
			return false;
	}
	struct between_edge *edge = &edges->list.at[frame->note - 1];
	const int side = walker->thread->side;
	edge->last[side] = (struct cg_pool_call){ walker->thread, frame->visit.index,
						  cg_call_line(&frame->visit.call) };
	if (edge->calls[side]++ == 0)
		edge->first[side] = edge->last[side];
	edge->repeats[side] |= edge->gap == edges->gap;
	edge->gap = edges->gap;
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

/* Whether the side with fewer calls has skipped some: it makes none; or a single thread leaves
 * nothing to chance; or the other side makes one for each job, as of a commit. */
static bool is_lacking(const struct between_edges *edges, const struct between_edge *edge)
{
	const int more = edge->calls[CGDIFF_B] > edge->calls[CGDIFF_A];
	if (edge->calls[CGDIFF_A] == edge->calls[CGDIFF_B] || edge->calls[!more] == 0)
		return edge->calls[!more] < edge->calls[more];
	/* Each further worker may account for one more. */
	return edge->calls[more] - edge->calls[!more] + edges->threads[!more] >
		       edges->threads[more] &&
	       edges->jobs[CGDIFF_A] == edges->jobs[CGDIFF_B] &&
	       ((edges->threads[CGDIFF_A] == 1 && edges->threads[CGDIFF_B] == 1) ||
		(edge->calls[more] == edges->jobs[more] && !edge->repeats[more]));
}

static void note_thread(struct between_edges *edges, struct cg_pool_walker *walker)
{
	edges->threads[walker->thread->side]++;
	edges->gap++;
	for (;;) {
		struct cg_pool_frame *frame;
		while ((frame = cg_walker_leave(&walker->base)))
			close_frame(edges, walker, frame);
		frame = cg_pool_enter(walker);
		if (!frame ||
		    (frame->part == CG_PART_BETWEEN_JOBS && !note_edge(edges, walker, frame)))
			return;
		if (frame->part == CG_PART_JOB && frame[-1].job_level == 0) {
			edges->jobs[walker->thread->side]++;
			edges->gap++;
		}
	}
}

bool cg_find_unmatched_between_jobs(struct cg_pool *pool, struct cg_unmatched_list *unmatched)
{
	struct between_edges edges = { 0 };
	struct cg_pool_walker walker = cg_pool_walker(pool);
	while (cg_pool_next_thread(&walker))
		note_thread(&edges, &walker);
	for (size_t i = 0; i < edges.list.count && !cg_failed(pool->err); i++) {
		const struct between_edge *edge = &edges.list.at[i];
		const int more = edge->calls[CGDIFF_B] > edge->calls[CGDIFF_A];
		struct cg_unmatched entry = { .counts = { edge->calls[CGDIFF_A],
							  edge->calls[CGDIFF_B] } };
		entry.calls[more] = edge->calls[!more] > 0 ? edge->last[more] : edge->first[more];
		const struct between_edge *parent =
			edge->parent ? &edges.list.at[edge->parent - 1] : NULL;
		if (edge->matters && is_lacking(&edges, edge) &&
		    !(parent && parent->matters && is_lacking(&edges, parent)))
			CG_PUSH(*unmatched, entry, pool->err);
	}
	for (int side = 0; side < 2; side++)
		pool->sides[side]->pipeline->has_jobs = edges.jobs[side] > 0;
	free(walker.base.frames);
	free(edges.list.at);
	free(edges.numbers.slots);
	return !cg_failed(pool->err);
}
