/*
 * Each side judges skipped PLT levels by its own evidence (view/linkage.c), so the same logged
 * calls may have been given different parents. Two rules undo that:
 *
 * - Calls logged at the same relative depth always match.
 * - A shift by one level is forgiven only if the whole of each trace shows that they were linked
 *   differently. Otherwise it is a call that moved into, or out of, its elder sibling.
 */
#include "align/match.h"

enum {
	HIDDEN_SEARCH_CALLS = 4096
};

static bool by_stub(const struct cg_call *call)
{
	return cg_call_is(call, CG_CALL_GAP);
}

/* Whether a call that is logged right under its parent was made by that parent. */
static bool is_direct(const struct cg_stack *stack, const struct cg_call *call)
{
	return cg_call_is(call, CG_CALL_CERTAIN) ||
	       cg_side_linkage(stack->lane->side, &cg_parent(stack, call)->call) !=
		       CG_LINKAGE_HIDDEN;
}

/* `deep` is logged right under a frame whose own parent is that of `shallow`. */
static bool match_across_levels(const struct cg_stack *deep_stack, const struct cg_call *deep,
				const struct cg_stack *shallow_stack, const struct cg_call *shallow)
{
	const struct cg_frame *elder = cg_parent(deep_stack, deep);
	if (cg_call_depth(deep) < 2 || by_stub(deep) || by_stub(&elder->call) ||
	    elder[-1].anchor != cg_parent(shallow_stack, shallow)->anchor)
		return false;
	if (by_stub(shallow))
		return !cg_call_is(deep, CG_CALL_EXACT) ||
		       (cg_call_is(deep, CG_CALL_CAPPED) && !cg_call_is(shallow, CG_CALL_EXACT));
	const struct cg_symbols *symbols = &deep_stack->lane->side->trace->source.symbols;
	if (cg_call_is(deep, CG_CALL_CERTAIN | CG_CALL_CAPPED) ||
	    cg_call_symbol(&elder->call) == CG_NO_SYMBOL ||
	    cg_symbol(symbols, cg_call_symbol(deep))->object_id ==
		    cg_symbol(symbols, cg_call_symbol(&elder->call))->object_id)
		return false;
	return !is_direct(deep_stack, deep) &&
	       cg_side_linkage(shallow_stack->lane->side,
			       &cg_parent(shallow_stack, shallow)->call) == CG_LINKAGE_UNKNOWN;
}

bool cg_calls_match(struct cg_stacks *stacks, const struct cg_call calls[2], bool as_logged)
{
	const struct cg_stack *sides = stacks->side;
	const uint64_t anchors[2] = { cg_parent(&sides[0], &calls[0])->anchor,
				      cg_parent(&sides[1], &calls[1])->anchor };
	if (calls[0].name != calls[1].name)
		return false;
	if (anchors[0] != anchors[1]) {
		const int deep = anchors[1] > anchors[0];
		return !as_logged && match_across_levels(&sides[deep], &calls[deep], &sides[!deep],
							 &calls[!deep]);
	}
	/* Under a frame that only one side has, or at the cap, levels say nothing. */
	for (int side = 0; side < 2; side++)
		if (cg_parent(&sides[side], &calls[side])->floor !=
			    cg_call_depth(&calls[side]) - 1 ||
		    cg_call_is(&calls[side], CG_CALL_CAPPED))
			return true;
	if (((calls[0].shape ^ calls[1].shape) & CG_CALL_GAP) == 0)
		return true;
	const int direct = by_stub(&calls[0]);
	return !as_logged && is_direct(&sides[direct], &calls[direct]);
}

bool cg_other_side_hides(struct cg_stacks *stacks, int side, const struct cg_call *call,
			 uint64_t *used_line)
{
	const struct cg_stack *other = &stacks->side[!side];
	const struct cg_call *last = &other->frames.at[other->top].call;
	if (!other->lane || !cg_call_is(call, CG_CALL_RUNTIME) ||
	    !(cg_call_is(call, CG_CALL_DOUBTFUL) || cg_call_is(last, CG_CALL_CAPPED)))
		return false;
	struct cg_call next, note;
	const uint64_t end_line =
		cg_lane_get(other->lane, other->at, &next) ? cg_call_line(&next) : UINT64_MAX;
	struct cg_tape *notes = &other->lane->notes;
	const uint64_t first = cg_tape_find_line(notes, CG_MAX(cg_call_line(last), *used_line) + 1);
	for (uint64_t at = first; at < first + HIDDEN_SEARCH_CALLS &&
				  cg_tape_get(notes, at, &note) && cg_call_line(&note) < end_line;
	     at++) {
		if (note.name == call->name && !cg_call_is(&note, CG_NOTE_SYSCALL)) {
			*used_line = cg_call_line(&note);
			return true;
		}
	}
	return false;
}
