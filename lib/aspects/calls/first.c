#include "aspects/calls/first.h"

#include <stdlib.h>

#include "aspects/calls/hints.h"

/* Each side's next call, or else its last. */
struct fork {
	struct cg_call calls[2];
	enum cgdiff_action actions[2];
	uint64_t scope; /* Of the innermost frame that is open on both sides. */
};

static struct fork look_at_fork(const struct cg_stacks *stacks)
{
	struct fork fork = { .scope = CG_NO_SCOPE };
	uint64_t scopes[2] = { CG_NO_SCOPE, CG_NO_SCOPE };
	for (int side = 0; side < 2; side++) {
		const struct cg_stack *stack = &stacks->side[side];
		if (cg_lane_get(stack->lane, stack->at, &fork.calls[side]))
			scopes[side] = cg_parent(stack, &fork.calls[side])->scope;
		else if (stack->lane && stack->lane->excerpt &&
			 stack->lane->excerpt->has_next_call) {
			fork.calls[side] = stack->lane->excerpt->next_call;
			fork.actions[side] = CGDIFF_RETURNS;
		} else
			fork.actions[side] =
				stack->at > 0 && cg_lane_get(stack->lane, stack->at - 1,
							     &fork.calls[side])
					? CGDIFF_ENDS
					: CGDIFF_ABSENT;
		fork.scope = CG_MAX(fork.scope, scopes[side]);
	}
	const bool capped = cg_call_is(&fork.calls[0], CG_CALL_CAPPED) ||
			    cg_call_is(&fork.calls[1], CG_CALL_CAPPED);
	for (int side = 0; side < 2; side++)
		if (fork.actions[side] == CGDIFF_CALLS && scopes[side] < fork.scope && !capped)
			fork.actions[side] = CGDIFF_RETURNS;
	/* The same call under the same frame: on the side without a stub's level, it was really
	 * made from further out. */
	if (scopes[0] == scopes[1] && scopes[0] != CG_NO_SCOPE &&
	    fork.calls[0].name == fork.calls[1].name)
		fork.actions[(fork.calls[0].shape & CG_CALL_GAP) >
			     (fork.calls[1].shape & CG_CALL_GAP)] = CGDIFF_RETURNS;
	if (fork.scope == CG_NO_SCOPE)
		fork.scope = UINT64_MAX;
	return fork;
}

static void find_entry(struct cgdiff_place *place, const struct cg_lane *lane,
		       const struct cg_call *call)
{
	struct cg_tape *entries = &lane->side->entries;
	struct cg_entry entry;
	if (cg_call_symbol(call) != CG_NO_SYMBOL &&
	    cg_tape_get(entries, cg_tape_find_line(entries, place->call.line), &entry) &&
	    cg_origin_line(entry.origin) == place->call.line) {
		place->entry = entry.count;
		place->execs = entry.execs;
	}
}

static bool describe_place(struct cg_first *first, const struct cg_stacks *stacks,
			   const struct fork *fork, int side)
{
	const struct cg_stack *stack = &stacks->side[side];
	const struct cg_call *call = &fork->calls[side];
	struct cg_place *kept = &first->finding.places[side];
	struct cgdiff_place *place = &kept->lent;
	*place = (struct cgdiff_place){ .action = fork->actions[side] };
	if (stack->lane)
		place->thread = stack->lane->thread;
	if (place->action == CGDIFF_ABSENT || !stack->lane)
		return true;
	place->call =
		cg_lane_describe(stack->lane, stack->at - (place->action == CGDIFF_ENDS), call);
	find_entry(place, stack->lane, call);

	const bool inside =
		place->action == CGDIFF_CALLS && cg_parent(stack, call)->scope == fork->scope;
	place->stack_depth =
		inside ? cg_call_depth(call) - 1 : cg_depth_of_scope(stack, fork->scope);
	if (!CG_RESERVE(kept->frames, place->stack_depth, stacks->err))
		return false;
	for (size_t i = 0; i < place->stack_depth; i++) {
		const struct cg_frame *frame = &stack->frames.at[i + 1];
		kept->frames.at[i] = (struct cgdiff_frame){
			.call = cg_lane_describe(stack->lane, frame->index, &frame->call),
			.ordinal = cg_true_ordinal(stack, frame),
		};
	}
	place->stack = kept->frames.at;
	return true;
}

/* The place of a hunk is A's, but the job that differs may be B's. */
static bool name_the_jobs(struct cg_first *first, const struct cg_stacks *stacks)
{
	struct cg_lane *a = stacks->side[CGDIFF_A].lane, *b = stacks->side[CGDIFF_B].lane;
	struct cg_call job;
	return !a || !b || !b->excerpt || !cg_lane_get(b, b->excerpt->index, &job) ||
	       cg_add_hint(&first->finding, stacks->err, CG_HINT_JOBS,
			   .names = { cg_side_name(b->side, &job) },
			   .numbers = { cg_lane_ordinal(b, b->excerpt->index, 1), b->thread.number,
					cg_lane_ordinal(a, a->excerpt->index, 1),
					a->thread.number });
}

static bool show_stack_of(struct cg_first *first, int side, struct cgdiff_error *err)
{
	const struct cgdiff_place *place = &first->finding.places[side].lent;
	struct cgdiff_finding *lent = &first->finding.lent;
	first->stack.count = 0;
	for (size_t i = 0; i < place->stack_depth; i++)
		if (!CG_PUSH(first->stack, place->stack[i], err))
			return false;
	const struct cgdiff_frame *last =
		place->stack_depth > 0 ? &place->stack[place->stack_depth - 1] : NULL;
	lent->stack = first->stack.at;
	lent->stack_depth = first->stack.count;
	lent->function = last ? last->call.name : NULL;
	lent->ordinal = last ? last->ordinal : 0;
	return true;
}

/* In an odd round of a loop, the ordinals that tell are those of the side that made it. */
static void count_as_in_b(struct cg_first *first)
{
	const struct cgdiff_place *b = &first->finding.places[CGDIFF_B].lent;
	const uint64_t ordinal = b->stack_depth > 0 ? b->stack[b->stack_depth - 1].ordinal : 0;
	if (b->stack_depth == first->stack.count && ordinal != first->finding.lent.ordinal)
		for (size_t i = 0; i < b->stack_depth; i++)
			first->stack.at[i].ordinal = b->stack[i].ordinal;
	first->finding.lent.ordinal = ordinal;
}

static bool keep_fork(struct cg_first *first, const struct cg_stacks *stacks,
		      const struct fork *fork)
{
	struct cg_finding *finding = &first->finding;
	first->found = first->wants_hunk = true;
	first->index = stacks->side[0].at;
	/* A copy of a round has no place of its own in the run. */
	const struct cg_stack *of_a = &stacks->side[CGDIFF_A];
	const int told = cg_lane_stands_in(of_a->lane, of_a->at) ||
			 (of_a->at > 0 && cg_lane_stands_in(of_a->lane, of_a->at - 1));
	cg_finding_start(finding, finding->when);
	finding->lent.matched =
		cg_lane_calls_before(stacks->side[told].lane, stacks->side[told].at);
	if (!describe_place(first, stacks, fork, 0) || !describe_place(first, stacks, fork, 1) ||
	    !name_the_jobs(first, stacks) || !cg_find_hints(stacks, finding) ||
	    !show_stack_of(first, CGDIFF_A, stacks->err))
		return false;
	finding->clues = cg_read_clues(stacks);
	if (told && first->stack.count > 0 &&
	    cg_lane_stands_in(of_a->lane, of_a->frames.at[first->stack.count].index))
		count_as_in_b(first);
	return true;
}

bool cg_first_offer(struct cg_first *first, const struct cg_stacks *stacks)
{
	const struct fork fork = look_at_fork(stacks);
	const uint64_t line =
		fork.actions[0] == CGDIFF_ABSENT ? UINT64_MAX : cg_call_line(&fork.calls[0]);
	if (first->lead.departure || (first->found && first->line <= line))
		return true;
	first->line = line;

	return keep_fork(first, stacks, &fork);
}

/* The view's own frames will not do: their ordinals leave out the calls that were noise. */
static bool point_at_lead(struct cg_first *first, const struct cg_departures *departures,
			  const struct cg_stacks *stacks)
{
	const struct cg_departure *departure = first->lead.departure;
	const enum cgdiff_side side = departure->side;
	struct cg_lane *lane = stacks->side[side].lane;
	const size_t depth = departure->frame_count;
	struct cg_place *kept = &first->finding.places[side];
	struct cg_call call;
	if (!cg_lane_get(lane, first->lead.index, &call) ||
	    !CG_RESERVE(kept->frames, depth, stacks->err))
		return false;
	for (size_t i = 0; i < depth; i++)
		kept->frames.at[i] = departures->frames.at[departure->first_frame + i];
	kept->lent =
		(struct cgdiff_place){ .thread = lane->thread,
				       .action = CGDIFF_CALLS,
				       .call = cg_lane_describe(lane, first->lead.index, &call),
				       .stack = kept->frames.at,
				       .stack_depth = depth };
	find_entry(&kept->lent, lane, &call);
	return show_stack_of(first, (int)side, stacks->err);
}

static bool is_at(const struct cg_first *first, const struct cg_departure *departure)
{
	const struct cgdiff_place *place = &first->finding.places[departure->side].lent;
	return place->action == CGDIFF_CALLS && place->call.line == departure->line;
}

bool cg_first_lead(struct cg_first *first, const struct cg_departing_call *departing,
		   const struct cg_departures *departures, const struct cg_stacks *stacks)
{
	const struct cg_departure *departure = departing->departure;

	first->lead = *departing;
	if (first->wants_hunk && is_at(first, departure))
		return true;
	const struct fork fork = look_at_fork(stacks);
	if (!keep_fork(first, stacks, &fork))
		return false;
	first->finding.lent.promoted = true;
	if (is_at(first, departure))
		return true;
	first->finding.hints.count = 0;
	first->finding.clues = (struct cg_clues){ 0 };
	first->finding.places[!departure->side].lent =
		(struct cgdiff_place){ .action = CGDIFF_ABSENT };
	return point_at_lead(first, departures, stacks);
}

/* What a side does there that the other does not. */
static const char *own_part(const struct cg_draft *draft, int side)
{
	const struct cgdiff_hunk_side *own = &draft->hunk.side[side];
	if (draft->hunk.kind != CGDIFF_ENDED)
		return own->name && (own->calls > 0 || draft->hunk.kind == CGDIFF_REORDERED)
			       ? own->name
			       : "";
	if (side != draft->stopped && draft->hunk.side[side].calls > 0)
		return "";
	const struct cg_process end = cg_lane_ending(draft->side[side].lane, NULL);
	return end.signal ? end.signal : cgdiff_ending_name(end.ending);
}

/* Tests reach one change by different ways, after different numbers of calls, and go on to
 * different things. So only the innermost function and the unmatched calls count. */
static bool sign(struct cg_first *first, const struct cg_draft *draft, struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk = &draft->hunk;
	struct cg_text *signature = &first->finding.signature;
	const struct cg_departure *lead =
		cg_departs_within(draft) ? draft->departing.departure : NULL;
	return lead ? cg_text_printf(signature, err,
				     lead->side == CGDIFF_A ? "%s\n%s\n" : "%s\n\n%s", lead->caller,
				     lead->callee)
		    : cg_text_printf(signature, err, "%s\n%s\n%s",
				     hunk->stack_depth > 0 ? hunk->stack[hunk->stack_depth - 1]
							   : "",
				     own_part(draft, CGDIFF_A), own_part(draft, CGDIFF_B));
}

bool cg_first_take_hunk(struct cg_first *first, const struct cg_draft *draft,
			struct cgdiff_error *err)
{
	struct cg_finding *finding = &first->finding;
	const struct cg_departure *lead = first->lead.departure;
	first->wants_hunk = false;
	first->hunk = draft->hunk;
	first->hunk_stack.count = 0;
	for (size_t i = 0; i < draft->stack.count; i++)
		if (!CG_PUSH(first->hunk_stack, draft->stack.at[i], err))
			return false;
	first->hunk.stack = first->hunk_stack.at;
	if (lead && !cg_departs_within(draft) &&
	    !cg_add_hint(finding, err, CG_HINT_DEPARTURE, .names = { lead->caller, lead->callee },
			 .numbers = { lead->side, first->lead.good_runs }))
		return false;
	/* The hunk takes in whole calls that start alike, so it may precede the divergence. */
	if (!cg_departs_within(draft) && draft->side[CGDIFF_A].start < first->index &&
	    first->stack.count > 0 && !cg_add_hint(finding, err, CG_HINT_FIRST_SIGN))
		return false;
	finding->lent.hunk = &first->hunk;
	finding->lent.kind = cgdiff_kind_name(first->hunk.kind);
	for (int side = 0; side < 2; side++)
		finding->places[side].lent.process = first->hunk.process[side];
	if (!sign(first, draft, err))
		return false;
	cg_finding_publish(finding, CGDIFF_ASPECT_CALLS);
	return true;
}

void cg_first_free(struct cg_first *first)
{
	cg_finding_free(&first->finding);
	free(first->stack.at);
	free(first->hunk_stack.at);
}
