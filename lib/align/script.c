/* Reads a path the way a person would: as replacements, swaps, renamed frames and extra frames. */
#include "align/plan.h"

enum {
	FURTHEST_MOVE = 16, /* In siblings. Beyond that it is a removal and an insertion. */
	WRAP_SEARCH_CALLS = 4096,
	SURE_WRAP_CALLS = 16,
	WRAP_MISSES = 2,
	FEWEST_PART_CALLS = 16,
	PART_SEARCH_CALLS = 256,
};

static const struct cg_token *token_at(const struct cg_planner *planner, int side, size_t index)
{
	return &planner->lists[side].tokens.at[index];
}

static uint64_t position(const struct cg_planner *planner, int side, size_t index)
{
	const struct cg_siblings *list = &planner->lists[side];
	return index < list->tokens.count ? list->tokens.at[index].start : list->rest.start;
}

static uint64_t calls_of(const struct cg_planner *planner, const struct cg_leg *leg, int side)
{
	return leg ? position(planner, side, leg->at[side] + leg->count[side]) -
			       position(planner, side, leg->at[side])
		   : 0;
}

/* A Bloom filter proposed it; see whether the name is really there. */
static bool really_wraps(const struct cg_planner *planner, int side, const struct cg_token *wrapper,
			 uint32_t name)
{
	struct cg_lane *lane = planner->lists[side].rest.lane;
	struct cg_call head, call;
	if (!cg_lane_get(lane, wrapper->start, &head))
		return false;
	for (uint64_t i = 1; i < wrapper->size && cg_lane_get(lane, wrapper->start + i, &call); i++)
		if (i == WRAP_SEARCH_CALLS ||
		    (call.name == name &&
		     cg_call_depth(&call) - cg_call_depth(&head) <= CG_NEAR_LEVELS))
			return true;
	return false;
}

/* Such a gap must stay whole, or an opened call would be lost while its callees found partners. */
static bool has_opened(const struct cg_planner *planner, const struct cg_leg *gap, int side)
{
	for (size_t i = 0; i < gap->count[side]; i++)
		if (token_at(planner, side, gap->at[side] + i)->opened)
			return true;
	return false;
}

/* How many of a gap's tokens, from its start or its end, seem to be under the wrapper too. */
static size_t count_wrapped(const struct cg_planner *planner, const struct cg_leg *gap, int side,
			    bool from_end, uint64_t near)
{
	if (!gap || has_opened(planner, gap, side))
		return 0;
	size_t wrapped = 0;
	for (size_t i = 0; i < gap->count[side] && i - wrapped <= WRAP_MISSES; i++)
		if (near &
		    cg_near_bit(token_at(planner, side,
					 gap->at[side] + (from_end ? gap->count[side] - 1 - i : i))
					->name))
			wrapped = i + 1;
	return wrapped;
}

/* The path pairs a wrapper with one of its callees. Take in the others from the gaps beside it, or
 * make it a gap if the overlap looks like chance. */
static void widen_wrap(struct cg_planner *planner, size_t index, size_t legs)
{
	struct cg_leg *leg = &planner->path.legs.at[index];
	struct cg_leg *before = index > 0 && leg[-1].move == CG_MOVE_GAP ? leg - 1 : NULL;
	struct cg_leg *after = index + 1 < legs && leg[1].move == CG_MOVE_GAP ? leg + 1 : NULL;
	const int outer = leg->move == CG_MOVE_WRAP_B, inner = !outer;
	const struct cg_token *wrapper = token_at(planner, outer, leg->at[outer]);
	if (wrapper->partial)
		return;
	const size_t earlier = count_wrapped(planner, before, inner, true, wrapper->near);
	const size_t later = count_wrapped(planner, after, inner, false, wrapper->near);
	struct cg_leg wide = *leg;
	wide.at[inner] -= earlier;
	wide.count[inner] += earlier + later;

	const uint64_t wrapped = calls_of(planner, &wide, inner);
	const uint64_t around = calls_of(planner, before, inner) + calls_of(planner, leg, inner) +
				calls_of(planner, after, inner);
	const bool telling = CG_MIN(wrapped, wrapper->size) >= SURE_WRAP_CALLS ||
			     (wrapped * 3 >= wrapper->size && wrapped * 2 > around);
	if (!telling || !really_wraps(planner, outer, wrapper,
				      token_at(planner, inner, leg->at[inner])->name)) {
		leg->move = CG_MOVE_GAP;
		return;
	}
	*leg = wide;
	if (before)
		before->count[inner] -= earlier;
	if (after) {
		after->at[inner] += later;
		after->count[inner] -= later;
	}
}

static bool has_name(const struct cg_planner *planner, const struct cg_leg *leg, uint32_t name)
{
	for (size_t i = 0; i < leg->count[0]; i++)
		if (token_at(planner, 0, leg->at[0] + i)->name == name)
			return true;
	return false;
}

/* Whether the gaps at `first` and `last`, which may be one, lose and gain the same calls. Names
 * suffice, unless the calls between have them too: then it is a loop whose rounds differ. */
static bool is_permutation(const struct cg_planner *planner, const struct cg_leg *first,
			   const struct cg_leg *last)
{
	uint64_t hashes[2] = { 0, 0 }, names[2] = { 0, 0 };
	bool by_name = first != last;
	for (const struct cg_leg *gap = first; gap <= last; gap += 2) {
		for (int side = 0; side < 2; side++) {
			for (size_t i = 0; i < gap->count[side]; i++) {
				const struct cg_token *token =
					token_at(planner, side, gap->at[side] + i);
				hashes[side] += token->hash;
				names[side] += cg_mix(1, token->name);
				by_name = by_name && !has_name(planner, first + 1, token->name);
			}
		}
	}
	return hashes[0] == hashes[1] || (by_name && names[0] == names[1]);
}

/* Returns how many legs the edit covers. */
static size_t read_gap(const struct cg_planner *planner, const struct cg_leg *leg, size_t legs_left,
		       struct cg_edit *edit)
{
	const bool moved = legs_left >= 3 && leg[1].move == CG_MOVE_SAME &&
			   leg[1].count[0] <= FURTHEST_MOVE && leg[2].move == CG_MOVE_GAP &&
			   is_permutation(planner, leg, leg + 2);
	edit->kind = moved || is_permutation(planner, leg, leg) ? CG_EDIT_MOVE : CG_EDIT_REPLACE;
	edit->kept = moved ? calls_of(planner, leg + 1, 0) : 0;
	for (int side = 0; side < 2; side++) {
		edit->calls[side] = calls_of(planner, leg, side);
		edit->last_calls[side] = moved ? calls_of(planner, leg + 2, side) : 0;
	}
	return moved ? 3 : 1;
}

static bool write_wrap(struct cg_planner *planner, const struct cg_leg *leg, struct cg_edit edit)
{
	const int outer = leg->move == CG_MOVE_WRAP_B;
	const struct cg_edit fence = {
		.kind = CG_EDIT_FENCE,
		.at = { edit.at[0] + calls_of(planner, leg, 0),
			edit.at[1] + calls_of(planner, leg, 1) },
	};
	edit.kind = CG_EDIT_SPLICE;
	edit.calls[outer] = 1;
	return CG_PUSH(planner->edits, edit, planner->err) &&
	       (token_at(planner, outer, leg->at[outer])->partial ||
		CG_PUSH(planner->edits, fence, planner->err));
}

/*
 * The path pairs a call with the likest of several that it may be the sum of:
 *
 *     A: next(a b c d e)     B: next(a b) print next(c d e)
 *
 * If the leg at `index` is such a pair, makes the first of them the partner, for the walk to go on
 * from (see resume.h), and returns true. The later legs are then void.
 */
static bool pair_with_first_part(struct cg_planner *planner, size_t index, int side)
{
	struct cg_leg *pair = &planner->path.legs.at[index];
	if (index == 0 || pair->move != CG_MOVE_PAIR || pair[-1].move != CG_MOVE_GAP ||
	    has_opened(planner, pair - 1, side))
		return false;
	struct cg_leg *gap = pair - 1;
	const struct cg_token *whole = token_at(planner, !side, pair->at[!side]),
			      *paired = token_at(planner, side, pair->at[side]), *first = paired;
	/* The other side may yield too, only later. */
	uint64_t parts = 0, room = whole->size;
	if (index + 1 < planner->path.legs.count && pair[1].move == CG_MOVE_GAP)
		for (size_t i = 1; i <= pair[1].count[!side]; i++)
			room += whole[i].name == whole->name ? whole[i].size : 0;
	for (const struct cg_token *token = paired; token-- > paired - gap->count[side];) {
		if (token->name != whole->name)
			continue;
		if (paired->size + parts + token->size * 3 / 4 > room + parts / 4)
			break;
		parts += token->size;
		first = token;
	}
	struct cg_lane *own = planner->lists[side].rest.lane,
		       *other = planner->lists[!side].rest.lane;
	if (parts < FEWEST_PART_CALLS ||
	    cg_count_alike(own, first->start, other, whole->start,
			   CG_MIN(first->size, PART_SEARCH_CALLS)) <
		    cg_count_alike(own, paired->start, other, whole->start,
				   CG_MIN(first->size, PART_SEARCH_CALLS)))
		return false;
	gap->count[side] -= (size_t)(paired - first);
	pair->at[side] -= (size_t)(paired - first);
	return true;
}

/*
 * A call that both sides make was not inlined, though its callee may have moved out of it:
 *
 *     A: log(emit)     B: log emit
 *
 * If the leg at `index` takes it for a wrapper, pairs the two calls instead, and returns true. The
 * later legs are then void.
 */
static bool pair_wrapper_with_namesake(struct cg_planner *planner, size_t index)
{
	struct cg_leg *leg = &planner->path.legs.at[index];
	const int outer = leg->move == CG_MOVE_WRAP_B, inner = !outer;
	if (index == 0 || leg->move < CG_MOVE_WRAP_A || leg[-1].move != CG_MOVE_GAP ||
	    leg[-1].count[inner] == 0 || has_opened(planner, leg - 1, inner) ||
	    token_at(planner, inner, leg->at[inner] - 1)->name !=
		    token_at(planner, outer, leg->at[outer])->name)
		return false;
	leg[-1].count[inner]--;
	leg->at[inner]--;
	leg->move = CG_MOVE_PAIR;
	return true;
}

bool cg_write_script(struct cg_planner *planner, size_t legs, bool approximate)
{
	for (size_t i = 0; i < legs; i++)
		if (pair_with_first_part(planner, i, 0) || pair_with_first_part(planner, i, 1) ||
		    pair_wrapper_with_namesake(planner, i))
			legs = i + 1;
	for (size_t i = 0; i < legs; i++)
		if (planner->path.legs.at[i].move >= CG_MOVE_WRAP_A)
			widen_wrap(planner, i, legs);
	bool ok = true;
	for (size_t i = 0; ok && i < legs; i++) {
		const struct cg_leg *leg = &planner->path.legs.at[i];
		struct cg_edit edit = {
			.kind = CG_EDIT_ENTER,
			.approximate = approximate,
			.at = { position(planner, 0, leg->at[0]),
				position(planner, 1, leg->at[1]) },
		};
		if (leg->move == CG_MOVE_SAME || leg->count[0] + leg->count[1] == 0)
			continue;
		if (leg->move == CG_MOVE_GAP) {
			i += read_gap(planner, leg, legs - i, &edit) - 1;
		} else if (leg->move == CG_MOVE_RENAME) {
			edit.kind = CG_EDIT_RENAME;
			edit.calls[0] = edit.calls[1] = 1;
		} else if (leg->move == CG_MOVE_OPEN_A || leg->move == CG_MOVE_OPEN_B) {
			edit.kind = CG_EDIT_SPLICE;
			edit.calls[leg->move == CG_MOVE_OPEN_B] = 1;
		}
		ok = leg->move >= CG_MOVE_WRAP_A ? write_wrap(planner, leg, edit)
						 : CG_PUSH(planner->edits, edit, planner->err);
	}
	return ok;
}
