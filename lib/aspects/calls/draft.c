#include "aspects/calls/draft.h"

#include "aspects/calls/loops.h"
#include "view/rules/rules.h"

enum {
	DEEPEST_STACK = 256
};

static const char *frame_name(const struct cg_stack *stack, uint32_t depth)
{
	return depth > 0 ? cg_side_name(stack->lane->side, &stack->frames.at[depth].call) : NULL;
}

static bool copy_stack(struct cg_draft *draft, const struct cg_stacks *stacks, int lead)
{
	const struct cg_stack *stack = &stacks->side[lead];
	const uint32_t depth = draft->side[lead].frame_depth;
	const struct cg_frame *frame = &stack->frames.at[depth];
	draft->hunk.stack_omitted = depth - CG_MIN(depth, DEEPEST_STACK);
	draft->stack.count = 0;
	for (uint32_t at = (uint32_t)draft->hunk.stack_omitted + 1; at <= depth; at++)
		if (!CG_PUSH(draft->stack, frame_name(stack, at), stacks->err))
			return false;
	draft->hunk.stack = draft->stack.at;
	draft->hunk.stack_depth = draft->stack.count;
	draft->place = frame->call.name;
	const struct cg_frame *in_a = &stacks->side[0].frames.at[draft->side[0].frame_depth];
	const struct cg_frame *in_b = &stacks->side[1].frames.at[draft->side[1].frame_depth];
	const bool of_a = in_a->call.name == frame->call.name &&
			  !(in_b->call.name == frame->call.name &&
			    cg_lane_stands_in(stacks->side[0].lane, in_a->index));
	draft->hunk.ordinal = cg_true_ordinal(&stacks->side[!of_a], of_a ? in_a : in_b);

	const uint32_t id = cg_name_id(draft->side[lead].first.name);
	const struct cg_tally tally =
		id < stacks->tallies.capacity ? stacks->tallies.at[id] : (struct cg_tally){ 0 };
	draft->name_is_local = tally.first > in_a->index;
	for (int side = 0; side < 2; side++)
		draft->side[side].earlier = cg_calls_so_far(stacks, side, id);
	return true;
}

/* A frame that one side lacks, or has under another name, is no place for that side's calls. */
static void find_common_frame(struct cg_draft *draft, const struct cg_stacks *stacks, int lead)
{
	const struct cg_stack *own = &stacks->side[lead], *other = &stacks->side[!lead];
	uint32_t depth = draft->side[lead].frame_depth,
		 other_depth = draft->side[!lead].frame_depth;
	for (; depth > draft->hunk.stack_omitted && other->lane; depth--) {
		const struct cg_frame *frame = &own->frames.at[depth];
		while (other->frames.at[other_depth].scope > frame->scope)
			other_depth--;
		const struct cg_frame *nearest = &other->frames.at[other_depth],
				      *partner = &other->frames.at[nearest->floor];
		if (cg_call_is(&frame->call, CG_CALL_CAPPED) ||
		    cg_name_id(nearest->call.name) == cg_name_id(frame->call.name) ||
		    cg_name_id(partner->call.name) == cg_name_id(frame->call.name))
			break;
	}
	draft->common = own->frames.at[depth];
	draft->common.ordinal = cg_true_ordinal(own, &draft->common);
	draft->common_depth = depth - draft->hunk.stack_omitted;
}

bool cg_draft_begin(struct cg_draft *draft, const struct cg_stacks *stacks,
		    const struct cg_edit *edit, const uint64_t matched_from[2])
{
	draft->open = true;
	draft->edit = *edit;
	draft->hunk = (struct cgdiff_hunk){ 0 };
	draft->departing = (struct cg_departing_call){ 0 };
	for (int side = 0; side < 2; side++) {
		struct cg_draft_side *own = &draft->side[side];
		*own = (struct cg_draft_side){
			.lane = stacks->side[side].lane,
			.start = edit->at[side],
			.end = cg_edit_end(edit, side),
			.matched_from = matched_from[side],
		};
		own->has_first = cg_lane_get(own->lane, own->start, &own->first);
	}
	const int lead = edit->calls[0] == 0;
	const struct cg_stack *leader = &stacks->side[lead];
	/* Only a run that died after its last call gives a hunk with no calls at all. */
	const uint32_t depth = draft->side[lead].has_first
				       ? cg_call_depth(&draft->side[lead].first) - 1
				       : leader->top;
	const uint64_t scope = leader->frames.at[depth].scope;
	for (int side = 0; side < 2; side++) {
		const struct cg_stack *stack = &stacks->side[side];
		struct cg_draft_side *own = &draft->side[side];
		own->goes_on = own->has_first && cg_parent(stack, &own->first)->scope == scope;
		own->frame_depth = own->goes_on ? cg_call_depth(&own->first) - 1
						: cg_depth_of_scope(stack, scope);
		own->caller =
			own->has_first ? frame_name(stack, cg_call_depth(&own->first) - 1) : NULL;
	}
	if (!copy_stack(draft, stacks, lead))
		return false;
	find_common_frame(draft, stacks, lead);
	return true;
}

/* Whether reading stopped at the hunk's end, before the thread did. */
static bool reaches_horizon(const struct cg_draft_side *own)
{
	return own->lane && !cg_lane_has(own->lane, own->end) && !own->lane->ended &&
	       !own->lane->side->ended;
}

bool cg_draft_extend(struct cg_draft *draft, const struct cg_edit *edit)
{
	if (draft->edit.kind != CG_EDIT_REPLACE || edit->kind != CG_EDIT_REPLACE)
		return false;
	for (int side = 0; side < 2; side++)
		if (edit->at[side] != draft->side[side].end || reaches_horizon(&draft->side[side]))
			return false;
	for (int side = 0; side < 2; side++) {
		draft->side[side].end += edit->calls[side];
		draft->edit.calls[side] += edit->calls[side];
	}
	draft->edit.approximate |= edit->approximate;
	return true;
}

/* How strongly a side's end accounts for the hunk: 0 if not at all. */
static int reason_to_stop(const struct cg_draft *draft, int side)
{
	const struct cg_draft_side *own = &draft->side[side];
	if (cg_lane_has(own->lane, own->end) || !own->lane->side->ended ||
	    (own->lane->excerpt && own->lane->excerpt->has_next_call))
		return 0;
	if (cg_lane_was_cut(own->lane))
		return 2 + (cg_lane_ending(own->lane, NULL).ending == CGDIFF_ENDING_SIGNAL);
	return draft->edit.calls[!side] > 0 && cg_lane_exits(own->lane, own->end);
}

static bool find_stopped_side(struct cg_draft *draft)
{
	const int reasons[2] = { reason_to_stop(draft, 0), reason_to_stop(draft, 1) };
	const uint64_t *calls = draft->edit.calls;
	draft->stopped = reasons[0] != reasons[1] ? reasons[1] > reasons[0] : calls[1] <= calls[0];
	/* Two runs that both end by calling exit have merely done something else before it. */
	return reasons[draft->stopped] > 1 ||
	       (reasons[draft->stopped] == 1 && (reasons[0] != reasons[1] || calls[0] != calls[1]));
}

/* What a rule leaves of a loop is no count of its rounds. */
static bool lost_its_repeats(const struct cg_draft *draft, const struct cg_draft_side *own)
{
	const struct cg_side *side = own->lane->side;
	for (size_t i = 0; i < CG_COUNT(draft->rules); i++)
		if (cg_rules_ignore_repeats(draft->rules[i], own->caller ? own->caller : "",
					    cg_side_name(side, &own->first), side->err))
			return true;
	return false;
}

static enum cgdiff_kind find_kind(struct cg_draft *draft)
{
	const uint64_t *calls = draft->edit.calls;
	const struct cg_lane *a = draft->side[0].lane, *b = draft->side[1].lane;
	if (!a || !b)
		return a && a->excerpt       ? CGDIFF_REMOVED
		       : b && b->excerpt     ? CGDIFF_INSERTED
		       : draft->lone_process ? CGDIFF_PROCESS
					     : CGDIFF_THREAD;
	if (draft->edit.kind == CG_EDIT_RESUME)
		return calls[1] > 0 ? CGDIFF_INSERTED : CGDIFF_REMOVED;
	if (draft->edit.kind != CG_EDIT_REPLACE)
		return draft->edit.kind == CG_EDIT_MOVE     ? CGDIFF_REORDERED
		       : draft->edit.kind == CG_EDIT_SPLICE ? CGDIFF_WRAPPED
							    : CGDIFF_REPLACED;
	if (find_stopped_side(draft))
		return CGDIFF_ENDED;
	if (calls[0] > 0 && calls[1] > 0)
		return CGDIFF_REPLACED;
	const struct cg_draft_side *extra = &draft->side[calls[1] > 0];
	if (cg_find_loop(extra, &draft->loop) && !lost_its_repeats(draft, extra))
		return CGDIFF_LOOP;
	return calls[1] > 0 ? CGDIFF_INSERTED : CGDIFF_REMOVED;
}

static bool starts_at_cap(const struct cg_draft_side *own)
{
	return own->end > own->start && cg_call_is(&own->first, CG_CALL_CAPPED);
}

static struct cgdiff_hunk_side describe_side(const struct cg_draft_side *own, uint64_t kept)
{
	struct cgdiff_hunk_side out = { .index = own->start,
					.span = own->end - own->start,
					.calls = own->end - own->start - kept };
	struct cg_call last = own->first;
	if (!own->lane)
		return out;
	out.thread = own->lane->thread;
	if (own->has_first || (own->start > 0 && cg_lane_get(own->lane, own->start - 1, &last)))
		out.line = cg_call_line(&last);
	if (out.span > 0)
		out.name = cg_side_describe(own->lane->side, &own->first).name;
	return out;
}

void cg_draft_close(struct cg_draft *draft)
{
	struct cgdiff_hunk *hunk = &draft->hunk;
	const bool horizon[2] = { reaches_horizon(&draft->side[0]),
				  reaches_horizon(&draft->side[1]) };
	draft->open = false;
	/* One side is still at it where reading stopped: most likely it will come back. */
	if (horizon[0] != horizon[1] && draft->edit.kind == CG_EDIT_REPLACE &&
	    draft->edit.calls[horizon[1]] > 0) {
		draft->side[horizon[0]].end = draft->side[horizon[0]].start;
		draft->edit.calls[horizon[0]] = 0;
	}
	hunk->kind = find_kind(draft);
	const bool tells_of_both = hunk->kind != CGDIFF_INSERTED && hunk->kind != CGDIFF_REMOVED &&
				   hunk->kind < CGDIFF_ENDED;
	draft->lifted = draft->common_depth < hunk->stack_depth;
	if (draft->lifted && tells_of_both) {
		hunk->stack_depth = draft->stack.count = draft->common_depth;
		hunk->ordinal = draft->common.ordinal;
		draft->place = draft->common.call.name;
	}
	if (draft->edit.approximate || horizon[0] || horizon[1])
		hunk->precision = CGDIFF_APPROXIMATE;
	else if (starts_at_cap(&draft->side[0]) || starts_at_cap(&draft->side[1]))
		hunk->precision = CGDIFF_DEPTH_CAPPED;
	for (int side = 0; side < 2; side++) {
		hunk->side[side] = describe_side(&draft->side[side], draft->edit.kept);
		hunk->process[side] = cg_lane_process(draft->side[side].lane);
	}
}

const char *cgdiff_kind_name(enum cgdiff_kind kind)
{
	static const char *const names[] = {
		[CGDIFF_INSERTED] = "inserted",   [CGDIFF_REMOVED] = "removed",
		[CGDIFF_REPLACED] = "replaced",   [CGDIFF_LOOP] = "loop",
		[CGDIFF_REORDERED] = "reordered", [CGDIFF_WRAPPED] = "wrapped",
		[CGDIFF_ENDED] = "ended",         [CGDIFF_THREAD] = "thread",
		[CGDIFF_PROCESS] = "process",
	};
	return (size_t)kind < CG_COUNT(names) ? names[kind] : "unknown";
}

const char *cgdiff_precision_name(enum cgdiff_precision precision)
{
	return precision == CGDIFF_EXACT         ? "exact"
	       : precision == CGDIFF_APPROXIMATE ? "approximate"
						 : "depth-capped";
}
