#include "align/walk.h"

#include <stdlib.h>

#include "align/match.h"

enum {
	LOOKBACK_CALLS = 1 << 15,
	LOOKBACK_FRAMES = 32,
	/* Planning may cost this much for each call passed, on top of an advance. That keeps the
	 * whole comparison linear; past it, plans look only a short way ahead. */
	WORK_PER_CALL = 48,
	WORK_ADVANCE = 200000000,
};

void cg_walk_init(struct cg_walk *walk, size_t window, bool as_logged, struct cgdiff_error *err)
{
	*walk = (struct cg_walk){ .stacks.err = err,
				  .planner = { .window = window, .err = err },
				  .as_logged = as_logged };
}

void cg_walk_free(const struct cg_walk *walk)
{
	cg_stacks_free(&walk->stacks);
	cg_planner_free(&walk->planner);
	free(walk->planned.at);
	free(walk->restoration.edits.at);
}

bool cg_walk_start(struct cg_walk *walk, struct cg_lane *a, struct cg_lane *b)
{
	for (int side = 0; side < 2; side++) {
		walk->earlier_calls += walk->stacks.side[side].at;
		walk->settled[side] = walk->used_hidden_line[side] = 0;
		walk->stays[side].scope = CG_NO_SCOPE;
	}
	walk->parted = walk->sought_rounds = false;
	walk->parted_at[0] = walk->parted_at[1] = 0;
	walk->planned.count = 0;
	walk->paired_before = 0;
	walk->current = (struct cg_edit){ .kind = CG_EDIT_SETTLED };
	cg_planner_restart(&walk->planner);
	return cg_stacks_start(&walk->stacks, a, b);
}

static uint64_t limit_of(const struct cg_walk *walk, int side)
{
	return walk->planned.count ? walk->planned.at[walk->planned.count - 1].at[side]
				   : UINT64_MAX;
}

static void settle(struct cg_walk *walk)
{
	walk->settled[0] = walk->stacks.side[0].at;
	walk->settled[1] = walk->stacks.side[1].at;
}

static const struct cg_edit *yield(struct cg_walk *walk, enum cg_edit_kind kind)
{
	walk->current =
		(struct cg_edit){ .kind = kind,
				  .at = { walk->stacks.side[0].at, walk->stacks.side[1].at } };
	return &walk->current;
}

/* Fills in each side's next call before the next planned edit. */
static void peek(struct cg_walk *walk, struct cg_call calls[2], bool has[2])
{
	for (int side = 0; side < 2; side++) {
		const struct cg_stack *stack = &walk->stacks.side[side];
		has[side] = stack->at < limit_of(walk, side) &&
			    cg_lane_get(stack->lane, stack->at, &calls[side]);
	}
}

static bool pass_partners(struct cg_stacks *stacks, uint64_t count)
{
	struct cg_call calls[2];
	for (; count > 0; count -= 1 + cg_pass_equal(stacks, count - 1))
		if (!cg_lane_get(stacks->side[0].lane, stacks->side[0].at, &calls[0]) ||
		    !cg_lane_get(stacks->side[1].lane, stacks->side[1].at, &calls[1]) ||
		    !cg_pass_pair(stacks, calls))
			return false;
	return true;
}

static bool apply(struct cg_walk *walk, const struct cg_edit *edit)
{
	struct cg_stacks *stacks = &walk->stacks;
	if (edit->kind > CG_EDIT_SKIP)
		return true;
	const bool logged_alike = stacks->logged_alike;
	const int lone = edit->calls[1] > 0;
	const bool ok = edit->kind == CG_EDIT_RENAME ? pass_partners(stacks, 1)
			: edit->kind == CG_EDIT_RESUME
				? cg_pass_resuming(stacks, lone, edit->calls[lone])
				: cg_pass_alone(stacks, 0, edit->calls[0]) &&
					  cg_pass_alone(stacks, 1, edit->calls[1]) &&
					  pass_partners(stacks, edit->kept) &&
					  cg_pass_alone(stacks, 0, edit->last_calls[0]) &&
					  cg_pass_alone(stacks, 1, edit->last_calls[1]);
	/* A call that is skipped is in both logs. */
	stacks->logged_alike |= logged_alike && edit->kind == CG_EDIT_SKIP;
	settle(walk);
	return ok;
}

/* Puts the planner's edits, less the first `dropped`, ahead of those already planned. */
static bool adopt_plan(struct cg_walk *walk, size_t dropped)
{
	for (size_t i = walk->planner.edits.count; i-- > dropped;)
		if (!CG_PUSH(walk->planned, walk->planner.edits.at[i], walk->stacks.err))
			return false;
	return true;
}

/* The plan's edit at the very start of the ranges, if it has one. */
static struct cg_edit *opening_edit(const struct cg_walk *walk, const struct cg_range ranges[2])
{
	struct cg_edit *first = walk->planner.edits.count ? walk->planner.edits.at : NULL;
	return first && first->at[0] == ranges[0].start && first->at[1] == ranges[1].start ? first
											   : NULL;
}

static bool is_over_budget(const struct cg_walk *walk)
{
	const uint64_t passed =
		walk->earlier_calls + walk->stacks.side[0].at + walk->stacks.side[1].at;
	return walk->planner.work > WORK_ADVANCE + passed * WORK_PER_CALL;
}

/* The current edit is a resumption. What was planned beyond the frame that holds it still stands,
 * and may have taken a whole window to plan. */
static void drop_overtaken_edits(struct cg_walk *walk)
{
	const int side = walk->current.calls[1] > 0;
	struct cg_range holder = { walk->stacks.side[side].lane, walk->current.at[side], 0,
				   UINT32_MAX };
	for (struct cg_call call; holder.start < cg_edit_end(&walk->current, side) &&
				  cg_lane_get(holder.lane, holder.start, &call);
	     holder.start++)
		holder.floor = CG_MIN(holder.floor, cg_call_depth(&call) - 1);
	holder.limit = walk->planned.count > 0 ? walk->planned.at[0].at[side] : 0;
	const uint64_t end = cg_range_end(&holder);
	walk->planner.work += end - holder.start;
	while (walk->planned.count > 0 && limit_of(walk, side) <= end)
		walk->planned.count--;
}

/* Makes the current edit a resumption, if there is one. No plan has foreseen it. */
static bool resume(struct cg_walk *walk, const uint64_t planned[2])
{
	if (is_over_budget(walk) ||
	    !cg_find_resumption(&walk->stacks, walk->stays, &walk->planner.work, planned,
				&walk->current))
		return false;
	drop_overtaken_edits(walk);
	return true;
}

/*
 * The mismatch may lie in a call that is better left without a partner, such as an inserted round
 * of a loop that starts like the next one. So plan among the siblings of each recent frame, the
 * outermost first. Returns whether that took the walk back.
 */
static bool reconsider_frames(struct cg_walk *walk, uint64_t scope)
{
	const struct cg_stack *a = &walk->stacks.side[0], *b = &walk->stacks.side[1];
	if (!walk->stacks.in_step)
		return false;
	const uint64_t earliest = CG_MAX(walk->settled[0], walk->paired_before);
	uint32_t outermost = a->top + 1;
	while (outermost - 1 > a->frames.at[a->top].in_step_from &&
	       a->frames.at[outermost - 1].index >= earliest &&
	       a->top - outermost + 1 < LOOKBACK_FRAMES)
		outermost--;
	for (uint32_t depth = outermost;
	     depth <= a->top && a->frames.at[depth].scope <= scope && !is_over_budget(walk);
	     depth++) {
		const struct cg_frame *frames[2] = { &a->frames.at[depth],
						     &b->frames.at[depth + b->top - a->top] };
		const struct cg_range ranges[2] = {
			{ a->lane, frames[0]->index, limit_of(walk, 0), frames[0][-1].floor },
			{ b->lane, frames[1]->index, limit_of(walk, 1), frames[1][-1].floor },
		};
		if (!cg_plan(&walk->planner, ranges, false))
			return false;
		const struct cg_edit *opening = opening_edit(walk, ranges);
		if (opening && opening->kind != CG_EDIT_ENTER)
			return cg_rewind(&walk->stacks, depth) && adopt_plan(walk, 0);
		walk->paired_before = ranges[0].start + 1;
		/* The later edits lie beyond this frame, unless its subtrees only looked equal. */
		if (opening && !adopt_plan(walk, 1))
			return false;
	}
	return false;
}

static bool plan_here(struct cg_walk *walk, const struct cg_range ranges[2], const bool has[2])
{
	struct cg_edit edit = { .kind = CG_EDIT_REPLACE,
				.at = { ranges[0].start, ranges[1].start } };
	if (!has[0] || !has[1]) {
		edit.calls[has[1]] = cg_range_end(&ranges[has[1]]) - ranges[has[1]].start;
		return CG_PUSH(walk->planned, edit, walk->stacks.err);
	}
	if (!cg_plan(&walk->planner, ranges, is_over_budget(walk)))
		return false;
	const struct cg_edit *opening = opening_edit(walk, ranges);
	if (opening && opening->kind != CG_EDIT_ENTER)
		return adopt_plan(walk, 0);
	/* The planner sees no levels of stubs, so it took these two for partners. */
	edit.kind = CG_EDIT_RENAME;
	edit.calls[0] = edit.calls[1] = 1;
	return adopt_plan(walk, opening != NULL) && CG_PUSH(walk->planned, edit, walk->stacks.err);
}

/* The difference lies among the children of the deeper of the two parents. */
static bool plan_mismatch(struct cg_walk *walk, const struct cg_call calls[2], const bool has[2])
{
	const struct cg_stack *sides = walk->stacks.side;
	uint64_t scopes[2];
	for (int side = 0; side < 2; side++)
		scopes[side] =
			has[side] ? cg_parent(&sides[side], &calls[side])->scope : CG_NO_SCOPE;
	const uint64_t scope = CG_MAX(scopes[0], scopes[1]);
	if (has[0] && has[1] && reconsider_frames(walk, scope))
		return true;
	struct cg_range ranges[2];
	bool inside[2];
	for (int side = 0; side < 2; side++) {
		inside[side] = scopes[side] == scope;
		ranges[side] = (struct cg_range){
			sides[side].lane, sides[side].at, limit_of(walk, side),
			inside[side] ? cg_parent(&sides[side], &calls[side])->floor : 0
		};
	}
	return !cg_failed(walk->stacks.err) && plan_here(walk, ranges, inside);
}

static bool pass_match(struct cg_walk *walk, const struct cg_call calls[2])
{
	struct cg_stacks *stacks = &walk->stacks;
	const bool plain = cg_parent(&stacks->side[0], &calls[0])->scope ==
			   cg_parent(&stacks->side[1], &calls[1])->scope;
	if (!cg_pass_pair(stacks, calls))
		return false;
	if (!plain)
		walk->paired_before = stacks->side[0].at;
	return true;
}

/* Returns whether dropped rounds were put back, and planned for in the place of the edit. */
static bool restore_rounds(struct cg_walk *walk, const struct cg_edit *edit)
{
	const struct cg_restoration *restoration = &walk->restoration;
	if (edit->at[0] < walk->parted_at[0] || edit->at[1] < walk->parted_at[1] ||
	    !cg_restore_rounds(&walk->stacks, edit, &walk->restoration))
		return false;
	walk->stays[0].scope = walk->stays[1].scope = CG_NO_SCOPE;
	for (size_t i = 0; i < walk->planned.count; i++)
		for (int side = 0; side < 2; side++)
			walk->planned.at[i].at[side] += restoration->added[side];
	walk->paired_before = edit->at[0];
	for (size_t i = restoration->edits.count; i-- > 0;)
		if (!CG_PUSH(walk->planned, restoration->edits.at[i], walk->stacks.err))
			break;
	return true;
}

/* The runs may part inside a round that has yet to be put back, so this plans ahead of time. If
 * that shows no such round, the walk comes to the same mismatch again. */
static void seek_rounds(struct cg_walk *walk, const struct cg_call calls[2], const bool has[2])
{
	const size_t earlier = walk->planned.count;
	const uint64_t paired_before = walk->paired_before;
	walk->sought_rounds = true;
	if (!plan_mismatch(walk, calls, has) || walk->planned.count == earlier)
		return;
	const struct cg_edit opening = walk->planned.at[walk->planned.count - 1];
	walk->planned.count = earlier;
	walk->paired_before = paired_before;
	walk->sought_rounds = !restore_rounds(walk, &opening);
}

static bool has_ranks(const struct cg_stack *stack)
{
	return stack->lane && stack->lane->ranks;
}

/* Takes the planned edit that the walk has reached. Returns whether it is one to yield. */
static bool take_planned(struct cg_walk *walk)
{
	walk->current = walk->planned.at[--walk->planned.count];
	if (walk->current.kind == CG_EDIT_ENTER)
		walk->paired_before = walk->current.at[0] + 1;
	else if (walk->current.kind == CG_EDIT_FENCE)
		walk->paired_before = walk->current.at[0];
	if (walk->current.kind >= CG_EDIT_ENTER || restore_rounds(walk, &walk->current))
		return false;
	if (walk->current.kind != CG_EDIT_REPLACE || resume(walk, walk->current.calls) ||
	    is_over_budget(walk) ||
	    !cg_foresee_resumption(&walk->stacks, walk->stays, &walk->planner.work, &walk->current,
				   &walk->planner.yield))
		return true;
	walk->planned.count = 0;
	return false;
}

static const struct cg_edit *skip_call(struct cg_walk *walk, int side)
{
	yield(walk, CG_EDIT_SKIP);
	walk->current.calls[side] = 1;
	walk->skipped[side]++;
	return &walk->current;
}

const struct cg_edit *cg_walk_next(struct cg_walk *walk)
{
	const struct cg_stack *a = &walk->stacks.side[0], *b = &walk->stacks.side[1];
	if (!apply(walk, &walk->current))
		return NULL;
	while (!cg_failed(walk->stacks.err)) {
		if (a->at - walk->settled[0] >= 2 * (uint64_t)LOOKBACK_CALLS) {
			yield(walk, CG_EDIT_SETTLED);
			for (int side = 0; side < 2; side++)
				walk->settled[side] = walk->current.at[side] -= LOOKBACK_CALLS;
			return &walk->current;
		}
		if (a->at == limit_of(walk, 0) && b->at == limit_of(walk, 1)) {
			if (take_planned(walk))
				return &walk->current;
			continue;
		}
		if (cg_pass_equal(&walk->stacks,
				  CG_MIN(limit_of(walk, 0) - a->at, limit_of(walk, 1) - b->at)) > 0)
			continue;
		struct cg_call calls[2] = { 0 };
		bool has[2];
		peek(walk, calls, has);
		const enum cg_likeness likeness = cg_liken(&walk->stacks, calls, has,
							   walk->as_logged, walk->used_hidden_line);
		if (likeness == CG_ALIKE) {
			pass_match(walk, calls);
			continue;
		}
		if (cg_failed(walk->stacks.err))
			break;
		if (!has[0] && !has[1])
			return yield(walk, CG_EDIT_END);
		if (likeness != CG_UNLIKE)
			return skip_call(walk, likeness == CG_HIDDEN_IN_A);
		if (!walk->parted && !walk->sought_rounds && has_ranks(a) && has_ranks(b)) {
			seek_rounds(walk, calls, has);
			continue;
		}
		if (!walk->parted) {
			walk->parted = true;
			walk->parted_at[0] = a->at;
			walk->parted_at[1] = b->at;
			return yield(walk, CG_EDIT_PARTING);
		}
		if (resume(walk, (const uint64_t[]){ 0, 0 }))
			return &walk->current;
		plan_mismatch(walk, calls, has);
	}
	return NULL;
}
