/*
 * Each side judges skipped PLT levels by its own evidence (repair/stubs.c), so the same logged
 * calls may have been given different parents. Two rules undo that:
 *
 * - Calls logged at the same relative depth always match, even where one side has hidden its own.
 * - A shift by one level is forgiven only if the whole of each trace shows that they were linked
 *   differently. Otherwise it is a call that moved into, or out of, its earlier sibling.
 */
#include "align/match.h"

#include "symbols/normalise.h"

enum {
	HIDDEN_SEARCH_CALLS = 4096,
	MOST_DRIFT = 3 /* Frames that wrong guesses can have cost a view. */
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
	const struct cg_frame *previous = cg_parent(deep_stack, deep);
	if (cg_call_depth(deep) < 2 || by_stub(deep) || by_stub(&previous->call) ||
	    previous[-1].scope != cg_parent(shallow_stack, shallow)->scope)
		return false;
	if (by_stub(shallow))
		return !cg_call_is(deep, CG_CALL_EXACT) ||
		       (cg_call_is(deep, CG_CALL_CAPPED) && !cg_call_is(shallow, CG_CALL_EXACT));
	const struct cg_symbols *symbols = &deep_stack->lane->side->trace->source.symbols;
	if (cg_call_is(deep, CG_CALL_CERTAIN | CG_CALL_CAPPED) ||
	    cg_call_symbol(&previous->call) == CG_NO_SYMBOL ||
	    cg_symbol(symbols, cg_call_symbol(deep))->object_id ==
		    cg_symbol(symbols, cg_call_symbol(&previous->call))->object_id)
		return false;
	return !is_direct(deep_stack, deep) &&
	       cg_side_linkage(shallow_stack->lane->side,
			       &cg_parent(shallow_stack, shallow)->call) == CG_LINKAGE_UNKNOWN;
}

/* Whether hidden frames, of any number, may lie between the call and the `more` frames under its
 * parent that it has just left. */
static bool borders_runtime(const struct cg_stack *stack, const struct cg_call *call, uint32_t more)
{
	const uint32_t parent = cg_call_depth(call) - 1;
	for (uint32_t depth = parent; depth <= CG_MIN(parent + more, stack->top); depth++)
		if (depth == 0 || (cg_call_is(&stack->frames.at[depth].call, CG_CALL_RUNTIME) &&
				   (depth == parent || depth < stack->top)))
			return true;
	return false;
}

static bool is_proven_unlike(const struct cg_call *call, const struct cg_call *other)
{
	return cg_call_is(call, CG_CALL_EXACT) &&
	       (cg_call_is(other, CG_CALL_EXACT) ||
		(cg_call_is(other, CG_CALL_CERTAIN) && by_stub(call) != by_stub(other)));
}

/* One wrong guess misplaces the calls after it too, so here the views' parents do not count. */
static bool match_in_logs(const struct cg_stacks *stacks, const struct cg_call calls[2])
{
	const struct cg_stack *sides = stacks->side;
	if (!stacks->logged_alike || !cg_logged_alike(&calls[0], &calls[1]))
		return false;
	/* Only part of the logged depth is known, so the two must be near each other. */
	const uint32_t drift =
		(uint32_t)cg_distance((uint64_t)sides[0].top + cg_call_depth(&calls[1]),
				      (uint64_t)sides[1].top + cg_call_depth(&calls[0]));
	for (int side = 0; side < 2; side++)
		if (drift > MOST_DRIFT || cg_call_is(&calls[side], CG_CALL_CAPPED) ||
		    borders_runtime(&sides[side], &calls[side], drift) ||
		    is_proven_unlike(&calls[side], &calls[!side]))
			return false;
	return true;
}

/* Without the C library's debug symbols, its variants of memcpy and the like have no names. */
static bool are_one_runtime_function(const struct cg_stack sides[2], const struct cg_call calls[2])
{
	const struct cg_symbol *symbols[2];
	for (int side = 0; side < 2; side++) {
		if (!cg_call_is(&calls[side], CG_CALL_RUNTIME) ||
		    cg_call_symbol(&calls[side]) == CG_NO_SYMBOL)
			return false;
		symbols[side] = cg_symbol(&sides[side].lane->side->trace->source.symbols,
					  cg_call_symbol(&calls[side]));
	}
	return symbols[0]->offset == symbols[1]->offset &&
	       strcmp(symbols[0]->object, symbols[1]->object) == 0 &&
	       cg_is_unnamed(cg_span_of(symbols[0]->name)) !=
		       cg_is_unnamed(cg_span_of(symbols[1]->name));
}

static bool calls_match(struct cg_stacks *stacks, const struct cg_call calls[2], bool as_logged)
{
	const struct cg_stack *sides = stacks->side;
	const uint64_t scopes[2] = { cg_parent(&sides[0], &calls[0])->scope,
				     cg_parent(&sides[1], &calls[1])->scope };
	if (calls[0].name != calls[1].name && !are_one_runtime_function(sides, calls))
		return false;
	if (!as_logged && match_in_logs(stacks, calls))
		return true;
	if (scopes[0] != scopes[1]) {
		const int deep = scopes[1] > scopes[0];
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

/* A search among the calls that a side has hidden since its last call in the view. */
struct hidden_call_search {
	struct cg_tape *hidden;
	uint64_t line, end_line; /* It goes on after the one, and stops before the other. */
	uint32_t steps;
};

/* Moves on to the next hidden call of this name and, unless `anywhere`, of this logged depth. */
static bool find_hidden(struct hidden_call_search *search, const struct cg_call *call,
			bool anywhere)
{
	struct cg_hidden_call found;
	for (uint64_t at = cg_tape_find_line(search->hidden, search->line + 1);
	     search->steps++ < HIDDEN_SEARCH_CALLS && cg_tape_get(search->hidden, at, &found) &&
	     cg_origin_line(found.origin) < search->end_line;
	     at++) {
		if (found.name == call->name &&
		    (anywhere || cg_logged_mark(found.depth) == (call->shape & CG_CALL_LOGGED))) {
			search->line = cg_origin_line(found.origin);
			return true;
		}
	}
	return false;
}

static struct hidden_call_search search_after_last(const struct cg_stack *stack, uint64_t used_line)
{
	struct cg_call next;
	return (struct hidden_call_search){
		.hidden = &stack->lane->hidden,
		.line = CG_MAX(cg_call_line(&stack->frames.at[stack->top].call), used_line),
		.end_line = cg_lane_get(stack->lane, stack->at, &next) ? cg_call_line(&next)
								       : UINT64_MAX,
	};
}

static bool other_side_hides(struct cg_stacks *stacks, int side, const struct cg_call *call,
			     uint64_t *used_line)
{
	const struct cg_stack *other = &stacks->side[!side];
	const struct cg_call *last = &other->frames.at[other->top].call;
	const bool at_cap = cg_call_is(last, CG_CALL_CAPPED) || cg_call_is(call, CG_CALL_CAPPED);
	const bool doubtful = at_cap || cg_call_is(call, CG_CALL_DOUBTFUL);
	/* Without its stubs, a log can make a call pass for an internal of the one before it. */
	const bool misread = stacks->logged_alike && cg_call_is(call, CG_CALL_LOGGED) &&
			     cg_call_is(last, CG_CALL_RUNTIME) && !cg_call_is(last, CG_CALL_EXACT);
	if (!other->lane || !cg_call_is(call, CG_CALL_RUNTIME) || !(doubtful || misread))
		return false;
	struct hidden_call_search own = search_after_last(&stacks->side[side], 0),
				  theirs = search_after_last(other, *used_line);
	/* Those that this side hides as well are true internals. */
	while (!at_cap && find_hidden(&own, call, doubtful))
		if (!find_hidden(&theirs, call, doubtful))
			return false;
	if (!find_hidden(&theirs, call, doubtful))
		return false;
	*used_line = theirs.line;
	return true;
}

enum cg_likeness cg_liken(struct cg_stacks *stacks, const struct cg_call calls[2],
			  const bool has[2], bool as_logged, uint64_t used_line[2])
{
	if (has[0] && has[1] && calls_match(stacks, calls, as_logged))
		return CG_ALIKE;
	for (int side = 0; side < 2 && !cg_failed(stacks->err); side++)
		if (has[side] && other_side_hides(stacks, side, &calls[side], &used_line[!side]))
			return side == CGDIFF_A ? CG_HIDDEN_IN_B : CG_HIDDEN_IN_A;
	return CG_UNLIKE;
}
