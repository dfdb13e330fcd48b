#include "aspects/calls/departure.h"

bool cg_outranks(const struct cg_departing_call *departing, const struct cg_departing_call *other)
{
	if (!departing->departure || !other->departure)
		return departing->departure != NULL;
	if (departing->has_stack != other->has_stack)
		return departing->has_stack;
	if (departing->departure->side != other->departure->side)
		return departing->departure->side == CGDIFF_B;
	return departing->departure->line < other->departure->line;
}

static void search_side(struct cg_departure_finder *finder, const struct cg_stack *stack, int side,
			uint64_t end, struct cg_departing_call *best)
{
	CG_ARRAY(struct cg_call) entered = { 0 }; /* By depth, beyond `shared`. */
	uint32_t shared = stack->top;
	struct cg_call call;
	for (uint64_t at = stack->at; at < end && cg_lane_get(stack->lane, at, &call); at++) {
		const uint32_t depth = cg_call_depth(&call);
		if (!CG_RESERVE(entered, (size_t)depth + 1, finder->err))
			break;
		entered.at[depth] = call;
		shared = CG_MIN(shared, depth - 1);
		const struct cg_call *caller = depth == 1 ? NULL
					       : depth - 1 == shared
						       ? &stack->frames.at[shared].call
						       : &entered.at[depth - 1];
		const struct cg_departure *departure = cg_departure_of(finder, caller, &call);
		if (!departure || departure->doubtful || (int)departure->side != side)
			continue;
		const struct cg_departing_call departing = { departure,
							     finder->departures->good_runs, at,
							     departure->line ==
								     cg_call_line(&call) };
		if (cg_outranks(&departing, best))
			*best = departing;
	}
	free(entered.at);
}

struct cg_departing_call cg_find_departing_call(struct cg_departure_finder *finder,
						const struct cg_stacks *stacks,
						const struct cg_edit *edit)
{
	struct cg_departing_call best = { 0 };
	for (int side = 0; finder->departures && side < 2; side++)
		search_side(finder, &stacks->side[side], side, cg_edit_end(edit, side), &best);
	return best;
}
