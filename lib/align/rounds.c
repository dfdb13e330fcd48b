#include "align/rounds.h"

#include "align/siblings.h"

enum {
	MOST_COPIED = 1 << 19,
	LONGEST_ROUND = CG_RANK_BODY_MASK
};

/* The calls of a round, and which of them would come next. */
struct round {
	struct cg_lane *lane;
	uint32_t depth;
	struct cg_token body[LONGEST_ROUND];
	size_t length, next;
};

static size_t following(const struct round *round, size_t place)
{
	return place + 1 < round->length ? place + 1 : 0;
}

/* Moves *index back to the start of the sibling before it, if that is within reach. */
static bool step_back(const struct round *round, uint64_t *index)
{
	struct cg_call call;
	for (uint64_t at = *index;
	     at > 0 && *index - at < MOST_COPIED && cg_lane_get(round->lane, at - 1, &call); at--)
		if (cg_call_depth(&call) <= round->depth) {
			*index = at - 1;
			return cg_call_depth(&call) == round->depth;
		}
	return false;
}

/* Reads the round that the call at `index` belongs to, or with `alone` is by itself. */
static bool read_round(struct round *round, uint64_t index, bool alone)
{
	struct cg_rank rank;
	if (!cg_lane_has(round->lane, index) || !cg_tape_get(round->lane->ranks, index, &rank) ||
	    (alone ? !rank.repeated : rank.body == 0))
		return false;
	round->length = alone ? 1 : rank.body;
	round->next = alone ? 0 : rank.place;
	for (size_t i = 0; i < round->next; i++)
		if (!step_back(round, &index))
			return false;
	struct cg_range rest = { round->lane, index, UINT64_MAX, round->depth - 1 };
	for (size_t i = 0; i < round->length; rest.start += round->body[i++].size)
		/* Sorting, or another loop's marks, may have broken the round up. */
		if (!cg_read_token(&rest, MOST_COPIED, &round->body[i]) || round->body[i].partial ||
		    !cg_tape_get(round->lane->ranks, rest.start, &rank) ||
		    (!alone && (rank.body != round->length || rank.place != i)))
			return false;
	return true;
}

/* Reads the round that the calls before `index` were making. It need not have ended there, as in
 * `more take more`, where the loop's last test is all that there is of its last round. */
static bool read_round_before(struct round *round, uint64_t index, bool alone)
{
	uint32_t names[LONGEST_ROUND];
	size_t later = 0;
	struct cg_call call;
	for (;; names[later++] = call.name) {
		if (later == (alone ? 1 : CG_COUNT(names)) || !step_back(round, &index) ||
		    !cg_lane_get(round->lane, index, &call))
			return false;
		if (read_round(round, index, alone))
			break;
	}
	for (round->next = following(round, round->next); later > 0;
	     round->next = following(round, round->next))
		if (names[--later] != round->body[round->next].name)
			return false;
	return true;
}

/* Plans copies at `index` for the side's part of the edit, if most of that is whole rounds by its
 * names, and the other side's part is not. */
static bool pair_with_copies(const struct round *round, const struct cg_stacks *stacks,
			     const struct cg_edit *edit, uint64_t index,
			     struct cg_restoration *restoration)
{
	const int side = round->lane == stacks->side[0].lane;
	struct cg_range replaced = { round->lane, edit->at[!side], cg_edit_end(edit, !side),
				     round->depth - 1 };
	for (struct cg_token token; cg_read_token(&replaced, UINT64_MAX, &token);
	     replaced.start += token.size)
		for (size_t i = 0; i < round->length; i++)
			if (token.name == round->body[i].name)
				return false;
	struct cg_range extra = { stacks->side[side].lane, edit->at[side], cg_edit_end(edit, side),
				  round->depth - 1 };
	struct cg_edit pair = { .kind = CG_EDIT_ENTER };
	uint64_t *added = &restoration->added[!side], siblings = 0;
	size_t place = round->next;
	restoration->edits.count = restoration->added[0] = restoration->added[1] = 0;
	for (struct cg_token token;
	     *added < MOST_COPIED && cg_read_token(&extra, UINT64_MAX, &token);
	     extra.start += token.size, siblings++) {
		const struct cg_token *own = &round->body[place];
		if (token.name != own->name)
			continue;
		place = following(round, place);
		pair.at[side] = token.start;
		pair.at[!side] = index + *added;
		*added += own->size;
		if (!CG_PUSH(restoration->edits, pair, stacks->err))
			return false;
	}
	const size_t paired = restoration->edits.count;
	pair.kind = CG_EDIT_FENCE;
	pair.at[side] = extra.limit;
	pair.at[!side] = replaced.limit + *added;
	return extra.start == extra.limit && replaced.start == replaced.limit &&
	       place == round->next && paired * 2 >= siblings &&
	       CG_PUSH(restoration->edits, pair, stacks->err);
}

static bool insert_copies(const struct round *round, uint64_t index, size_t count,
			  struct cgdiff_error *err)
{
	struct cg_lane *lane = round->lane;
	struct cg_call *calls = cg_allocate(count * sizeof(*calls), err);
	struct cg_rank *ranks = cg_allocate(count * sizeof(*ranks), err);
	bool ok = calls && ranks;
	for (size_t made = 0, place = round->next; ok && made < count;
	     place = following(round, place)) {
		const struct cg_token *token = &round->body[place];
		for (uint64_t at = token->start; ok && at < token->start + token->size;
		     at++, made++) {
			ok = cg_tape_get(&lane->calls, at, &calls[made]) &&
			     cg_tape_get(lane->ranks, at, &ranks[made]);
			ranks[made].stands_in = true;
		}
	}
	ok = ok && cg_tape_insert(&lane->calls, index, calls, count) &&
	     cg_tape_insert(lane->ranks, index, ranks, count);
	lane->insertions++;
	free(calls);
	free(ranks);
	return ok;
}

/* Tries the rounds just before the other side's part of the edit, and just after it. */
static bool restore_for(const struct cg_stacks *stacks, const struct cg_edit *edit, int side,
			struct cg_restoration *restoration)
{
	const struct cg_stack *own = &stacks->side[side], *other = &stacks->side[!side];
	struct cg_call first, next;
	if (edit->calls[side] == 0 || !other->lane || !other->lane->ranks ||
	    !cg_lane_get(own->lane, edit->at[side], &first))
		return false;
	struct round round = { .lane = other->lane, .depth = cg_call_depth(&first) };
	const uint64_t start = edit->at[!side], end = cg_edit_end(edit, !side);
	/* A run that was cut short has not merely made fewer rounds. */
	const bool goes_on = cg_lane_get(other->lane, end, &next);
	if (other->top + 1 < round.depth ||
	    cg_parent(other, &first)->scope != cg_parent(own, &first)->scope ||
	    (goes_on ? cg_call_depth(&next) > round.depth : cg_lane_was_cut(other->lane)))
		return false;
	const bool has_after = goes_on && cg_call_depth(&next) == round.depth;
	for (int alone = 1; alone >= 0; alone--) {
		if (read_round_before(&round, start, alone) &&
		    pair_with_copies(&round, stacks, edit, start, restoration))
			return insert_copies(&round, start, (size_t)restoration->added[!side],
					     stacks->err);
		if (has_after && read_round(&round, end, alone) &&
		    pair_with_copies(&round, stacks, edit, end, restoration))
			return insert_copies(&round, end, (size_t)restoration->added[!side],
					     stacks->err);
	}
	return false;
}

bool cg_restore_rounds(const struct cg_stacks *stacks, const struct cg_edit *edit,
		       struct cg_restoration *restoration)
{
	return edit->kind == CG_EDIT_REPLACE && (restore_for(stacks, edit, CGDIFF_B, restoration) ||
						 restore_for(stacks, edit, CGDIFF_A, restoration));
}
