#include "align/plan.h"

#include <stdlib.h>

#include "align/labels.h"
#include "align/rejoin.h"

enum {
	FIRST_WINDOW = 96,
	GROWTH = 8,
	CALLS_PER_TOKEN = 512,
	FURTHEST_CALLS = 1 << 20,
	CALLS_PER_TURN = 1 << 14,
	TOKEN_CALLS = 1 << 16,
	SHORT_RANGE_TOKEN_CALLS = 256,
	MAX_CELLS = 1 << 19,
	/* A run of equal tokens settles the path before it if it is unlikely to be chance. */
	LONG_RUN = 32,
	RUN_WITH_UNIQUE = 8,
	CALLS_WITH_UNIQUE = 64,
	FAR_SEARCH_CALLS = 1 << 23,
	FAR_SEARCH_BACKOFF = 4,
};

/* Whether a run is at least two rounds of a loop, by its longest border (Knuth, Morris, Pratt). */
static bool is_periodic(struct cg_planner *planner, const struct cg_token *run, size_t count)
{
	if (!CG_RESERVE(planner->borders, count, planner->err))
		return true;
	uint32_t *borders = planner->borders.at, length = 0;
	borders[0] = 0;
	for (size_t i = 1; i < count; i++) {
		while (length > 0 && run[i].hash != run[length].hash)
			length = borders[length - 1];
		length += run[i].hash == run[length].hash;
		borders[i] = length;
	}
	return (size_t)length * 2 >= count;
}

static bool count_tokens(struct cg_planner *planner, const struct cg_problem *problem)
{
	if (!cg_map_reset(&planner->counts, FIRST_WINDOW, planner->err))
		return false;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < problem->count[side]; i++) {
			const uint64_t hash = problem->tokens[side][i].hash;
			if (!cg_map_set(&planner->counts, hash,
					cg_map_get(&planner->counts, hash) + 1, planner->err))
				return false;
		}
	}
	return true;
}

static bool is_anchor(struct cg_planner *planner, const struct cg_token *run, size_t count)
{
	if (count >= LONG_RUN)
		return !is_periodic(planner, run, count);
	bool has_unique = false;
	for (size_t i = 0; i < count; i++)
		has_unique |= cg_map_get(&planner->counts, run[i].hash) == 2;
	const uint64_t calls = run[count - 1].start + run[count - 1].size - run[0].start;
	return has_unique && (count >= RUN_WITH_UNIQUE || calls >= CALLS_WITH_UNIQUE);
}

/* How many legs lead up to and include the last anchor. What lies beyond is bent by the window's
 * edge, and will be planned again. */
static size_t count_sure_legs(struct cg_planner *planner, const struct cg_problem *problem)
{
	size_t legs = count_tokens(planner, problem) ? planner->path.legs.count : 0;
	for (; legs > 0; legs--) {
		const struct cg_leg *leg = &planner->path.legs.at[legs - 1];
		if (leg->move == CG_MOVE_SAME &&
		    is_anchor(planner, problem->tokens[0] + leg->at[0], leg->count[0]))
			break;
	}
	return legs;
}

static bool ends_with_trace(const struct cg_siblings *list)
{
	return list->closed && list->rest.start < list->rest.limit &&
	       !cg_lane_has(list->rest.lane, list->rest.start);
}

static struct cg_problem pose_problem(struct cg_planner *planner, bool short_range)
{
	struct cg_problem problem = { .closed = true, .max_cells = short_range ? 0 : MAX_CELLS };
	bool exits[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_siblings *list = &planner->lists[side];
		const bool last = ends_with_trace(list);
		problem.tokens[side] = list->tokens.at;
		problem.count[side] = list->tokens.count - (cg_siblings_partial(list) != NULL);
		problem.closed &= list->closed;
		problem.is_cut[side] = last && cg_lane_was_cut(list->rest.lane);
		problem.free_tail[!side] = problem.is_cut[side];
		exits[side] = last && cg_lane_exits(list->rest.lane, list->rest.start);
	}
	if (problem.free_tail[0] && problem.free_tail[1])
		problem.free_tail[0] = problem.free_tail[1] = problem.closed = false;
	else if (exits[0] != exits[1] && !problem.free_tail[0] && !problem.free_tail[1])
		problem.free_tail[exits[0]] = true;
	const struct cg_yield *yield = &planner->yield;
	const struct cg_siblings *yielder = &planner->lists[yield->side];
	if (yielder->closed && yielder->rest.start == yield->at &&
	    yielder->rest.floor == yield->depth) {
		problem.free_tail[yield->side] = false;
		problem.free_tail[!yield->side] = true;
	}
	return problem;
}

/* Two huge subtrees that start alike are partners: reading them whole would cost the whole run. */
static enum cg_move relate_partial_tokens(const struct cg_planner *planner)
{
	const struct cg_token *a = cg_siblings_partial(&planner->lists[0]),
			      *b = cg_siblings_partial(&planner->lists[1]);
	uint64_t cost;
	return a && b ? cg_relate(a, b, &cost) : CG_MOVE_GAP;
}

static bool plan_up_to_partial_tokens(struct cg_planner *planner, struct cg_problem *problem,
				      enum cg_move move)
{
	const struct cg_leg last = { move, { problem->count[0], problem->count[1] }, { 1, 1 } };
	problem->closed = true;
	return cg_find_path(&planner->path, problem, planner->err) &&
	       CG_PUSH(planner->path.legs, last, planner->err) &&
	       cg_write_script(planner, planner->path.legs.count, false);
}

static bool plan_skip(struct cg_planner *planner, const struct cg_range ranges[2],
		      const struct cg_rejoining *rejoining)
{
	const struct cg_edit edit = {
		.kind = CG_EDIT_REPLACE,
		.approximate = rejoining->skipped[0] > 0 && rejoining->skipped[1] > 0,
		.at = { ranges[0].start, ranges[1].start },
		.calls = { rejoining->skipped[0], rejoining->skipped[1] },
	};
	return CG_PUSH(planner->edits, edit, planner->err);
}

/* The widest window has no anchor: look beyond it, or else trust the path's first part. */
static bool plan_without_anchor(struct cg_planner *planner, const struct cg_range ranges[2],
				const struct cg_problem *problem)
{
	const struct cg_leg *legs = planner->path.legs.at;
	const size_t shorter = CG_MIN(problem->count[0], problem->count[1]);
	const size_t edge = (problem->count[0] + problem->count[1]) * 3 / 4;
	const size_t paired = cg_count_paired(&planner->path);
	size_t trusted = 0;
	for (size_t i = 0; i < planner->path.legs.count; i++)
		if (legs[i].move != CG_MOVE_GAP &&
		    (trusted == 0 || legs[i].at[0] + legs[i].at[1] <= edge))
			trusted = i + 1;
	const bool lost = paired == 0 || paired * 8 < shorter;
	const bool ragged = planner->path.legs.count * 32 > shorter;
	const uint64_t position = ranges[0].start + ranges[1].start;
	struct cg_rejoining rejoining = { 0 };
	if (lost) {
		cg_rejoin(ranges, CG_REJOIN_ANYWHERE, UINT64_MAX, &rejoining, planner->err);
	} else if (ragged && position >= planner->next_far_search) {
		cg_rejoin(ranges, CG_REJOIN_AFTER_INSERTION, FAR_SEARCH_CALLS, &rejoining,
			  planner->err);
		planner->next_far_search =
			position + (rejoining.found ? 0 : rejoining.scanned * FAR_SEARCH_BACKOFF);
	}
	if (cg_failed(planner->err))
		return false;
	if (rejoining.found)
		return plan_skip(planner, ranges, &rejoining);
	return cg_write_script(planner, CG_MAX(trusted, 1), ragged);
}

static bool is_open(const struct cg_siblings *list)
{
	return !list->closed && !cg_siblings_partial(list);
}

/* Whether the first legs give up more calls of one side than the other's window holds. Their
 * partners may then lie just beyond it. */
static bool outweighs_window(const struct cg_planner *planner, size_t legs)
{
	for (int side = 0; side < 2; side++) {
		const struct cg_siblings *own = &planner->lists[side],
					 *other = &planner->lists[!side];
		uint64_t lost = 0;
		for (const struct cg_leg *leg = planner->path.legs.at;
		     leg < planner->path.legs.at + legs; leg++)
			for (size_t i = 0; leg->move == CG_MOVE_GAP && i < leg->count[side]; i++)
				lost += own->tokens.at[leg->at[side] + i].size;
		if (is_open(other) && other->calls < FURTHEST_CALLS && lost > other->calls * 2)
			return true;
	}
	return false;
}

/* Where all of a wide window pairs up, stopping at an anchor near its start would only have the
 * rest planned again and again. */
static bool is_early_anchor(const struct cg_planner *planner, const struct cg_problem *problem,
			    size_t legs)
{
	return legs > 0 && legs < planner->path.legs.count / 2 &&
	       cg_pairs_nearly_all(&planner->path, problem);
}

/* The sides take turns, so that each one's reader fills its queue during the other's turn. */
static bool gather(struct cg_planner *planner, size_t tokens, uint64_t calls, uint64_t token_calls)
{
	struct cg_siblings *lists = planner->lists;
	for (uint64_t goal = 0; goal < calls && (is_open(&lists[0]) || is_open(&lists[1]));) {
		goal = CG_MIN(goal + CALLS_PER_TURN, calls);
		for (int side = 0; side < 2; side++)
			if (!cg_siblings_gather(&lists[side], tokens, goal, token_calls,
						planner->err))
				return false;
	}
	return true;
}

static bool plan(struct cg_planner *planner, const struct cg_range ranges[2], bool short_range)
{
	struct cg_siblings *lists = planner->lists;
	const size_t widest = short_range ? CG_MIN(planner->window, FIRST_WINDOW) : planner->window;
	for (size_t tokens = CG_MIN(FIRST_WINDOW, widest);;) {
		const uint64_t calls = tokens == widest && !short_range
					       ? FURTHEST_CALLS
					       : CG_MIN(tokens * CALLS_PER_TOKEN, FURTHEST_CALLS);
		if (!gather(planner, tokens, calls,
			    short_range ? SHORT_RANGE_TOKEN_CALLS : TOKEN_CALLS))
			return false;
		if (!short_range && !cg_label_tokens(lists, &planner->counts, planner->err))
			return false;
		struct cg_problem problem = pose_problem(planner, short_range);
		const enum cg_move last = relate_partial_tokens(planner);
		if (last != CG_MOVE_GAP)
			return plan_up_to_partial_tokens(planner, &problem, last);
		if (!cg_find_path(&planner->path, &problem, planner->err))
			return false;
		size_t sure = lists[0].closed && lists[1].closed
				      ? planner->path.legs.count
				      : count_sure_legs(planner, &problem);
		if (tokens == widest && !short_range && is_early_anchor(planner, &problem, sure))
			sure = 0;
		if (sure > 0 && (tokens == widest || !outweighs_window(planner, sure))) {
			cg_unwrap(&planner->unwrapper, lists, &planner->path, &problem, &sure,
				  false, planner->err);
			return !cg_failed(planner->err) && cg_write_script(planner, sure, false);
		}

		const bool can_widen = (is_open(&lists[0]) && lists[0].calls < FURTHEST_CALLS) ||
				       (is_open(&lists[1]) && lists[1].calls < FURTHEST_CALLS);
		if (tokens < widest && can_widen) {
			tokens = CG_MIN(tokens * GROWTH, widest);
		} else if (cg_siblings_partial(&lists[0]) || cg_siblings_partial(&lists[1])) {
			cg_siblings_complete(&lists[0]);
			cg_siblings_complete(&lists[1]);
		} else {
			size_t legs = planner->path.legs.count;
			if (cg_unwrap(&planner->unwrapper, lists, &planner->path, &problem, &legs,
				      true, planner->err))
				return cg_write_script(planner, legs, false);
			return !cg_failed(planner->err) &&
			       plan_without_anchor(planner, ranges, &problem);
		}
	}
}

bool cg_plan(struct cg_planner *planner, const struct cg_range ranges[2], bool short_range)
{
	planner->edits.count = 0;
	planner->path.cells = 0;
	cg_siblings_start(&planner->lists[0], ranges[0]);
	cg_siblings_start(&planner->lists[1], ranges[1]);
	const bool ok = plan(planner, ranges, short_range);
	planner->work += planner->path.cells * 4;
	for (int side = 0; side < 2; side++)
		planner->work += planner->lists[side].rest.start - ranges[side].start;
	return ok && !cg_failed(planner->err);
}

void cg_planner_restart(struct cg_planner *planner)
{
	planner->next_far_search = 0;
	planner->yield = (struct cg_yield){ 0 };
}

void cg_planner_free(const struct cg_planner *planner)
{
	free(planner->edits.at);
	free(planner->lists[0].tokens.at);
	free(planner->lists[1].tokens.at);
	cg_path_free(&planner->path);
	cg_unwrapper_free(&planner->unwrapper);
	free(planner->counts.slots);
	free(planner->borders.at);
}
