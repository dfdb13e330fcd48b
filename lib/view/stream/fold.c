#include "view/stream/fold.h"

enum {
	LONGEST_BODY = 8,
	FEWEST_ROUNDS = 3,
	LARGEST_ROUND = 4096, /* In calls. It bounds the work for one that is in no loop. */
};

/* How often the calls from `start` to `end`, of which the first has `depth`, come in a row. */
static uint64_t count_rounds(struct cg_lane *lane, uint64_t start, uint64_t end, uint32_t depth)
{
	struct cg_call call, model;
	uint64_t at = end;
	bool more;
	/* Each call is held against the one a round before, which is still in memory. */
	while ((more = cg_lane_get(lane, at, &call)) &&
	       cg_lane_get(lane, at - (end - start), &model) && call.name == model.name &&
	       cg_call_depth(&call) == cg_call_depth(&model))
		at++;
	/* The last round is none if it goes on with further callees. */
	return (at - start - (more && cg_call_depth(&call) > depth)) / (end - start);
}

static bool find_loop(struct cg_lane *lane, uint64_t start, struct cg_fold *fold)
{
	struct cg_call call;
	for (uint64_t at = start + 1;
	     fold->body < LONGEST_BODY && at - start <= LARGEST_ROUND &&
	     cg_lane_get(lane, at, &call) && cg_call_depth(&call) >= fold->depth;
	     at++) {
		if (cg_call_depth(&call) > fold->depth)
			continue;
		fold->body++;
		fold->rounds = count_rounds(lane, start, at, fold->depth);
		fold->round_end = at;
		fold->end = start + fold->rounds * (at - start);
		if (fold->rounds >= FEWEST_ROUNDS)
			return true;
	}
	return false;
}

bool cg_fold(struct cg_folds *folds, struct cg_lane *lane, uint64_t *index, struct cgdiff_row *row)
{
	struct cg_fold fold = { .depth = row->call.depth };
	bool in_body = folds->count > 0 && folds->at[folds->count - 1].depth == fold.depth;
	if (!in_body && find_loop(lane, *index, &fold))
		in_body = CG_PUSH(*folds, fold, lane->side->err);
	if (in_body) {
		row->repeats = folds->at[folds->count - 1].rounds;
		row->body = folds->at[folds->count - 1].body;
	}
	for (++*index; folds->count > 0 && *index == folds->at[folds->count - 1].round_end;)
		*index = folds->at[--folds->count].end;
	return !cg_failed(lane->side->err);
}
