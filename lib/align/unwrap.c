#include "align/unwrap.h"

#include <stdlib.h>

enum {
	LARGEST_WRAPPER = 256, /* A larger one outweighs its neighbours, and the path finds it. */
	DEEPEST_WRAPPER = 8,
	MOST_TOKENS = 1 << 15, /* The rest of a window waits for the next plan. */
	SURE_GAIN = 16,
};

struct opening {
	struct cg_unwrapper *unwrapper;
	struct cg_lane *lane;
	int side;
	struct cgdiff_error *err;
};

static bool is_unexplained(const struct cg_leg *leg)
{
	return leg->move != CG_MOVE_SAME && leg->move != CG_MOVE_PAIR;
}

static size_t leg_end(const struct cg_leg *leg, int side)
{
	return leg->at[side] + leg->count[side];
}

/* Adds the token, or else its call and its callees if enough of those are wanted by the other
 * side. Returns how many of its calls are. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_WRAPPER. */
static uint64_t add_opened(const struct opening *opening, const struct cg_token *token, int level)
{
	struct cg_unwrapper *unwrapper = opening->unwrapper;
	const int side = opening->side;
	const size_t place = unwrapper->all[side].count;
	if (!CG_PUSH(unwrapper->all[side], *token, opening->err))
		return 0;
	if (cg_map_get(&unwrapper->lone_names[!side], token->name))
		return token->size;
	if (token->size > LARGEST_WRAPPER || level == DEEPEST_WRAPPER)
		return 0;
	struct cg_range rest = { opening->lane, token->start + 1, token->start + token->size, 0 };
	uint64_t wanted = 0;
	for (struct cg_token callee; cg_read_token(&rest, UINT64_MAX, &callee);
	     rest.start += callee.size)
		wanted += add_opened(opening, &callee, level + 1);
	if (wanted == 0 || (level == 0 && wanted * 4 < token->size)) {
		unwrapper->all[side].count = place + 1;
		return 0;
	}
	unwrapper->all[side].at[place].opened = true;
	cg_map_set(&unwrapper->opened_names, token->name, 1, opening->err);
	return wanted;
}

/* Returns whether there is a token that might be opened. */
static bool list_lone_names(struct cg_unwrapper *unwrapper, const struct cg_problem *problem,
			    const struct cg_leg *legs, size_t count, struct cgdiff_error *err)
{
	bool has_callees[2] = { false, false };
	for (int side = 0; side < 2; side++) {
		if (!cg_map_reset(&unwrapper->lone_names[side], 1, err))
			return false;
		for (const struct cg_leg *leg = legs; leg < legs + count; leg++)
			for (size_t i = 0; is_unexplained(leg) && i < leg->count[side]; i++) {
				const struct cg_token *token =
					&problem->tokens[side][leg->at[side] + i];
				has_callees[side] |= token->size > 1;
				cg_map_set(&unwrapper->lone_names[side], token->name, 1, err);
			}
	}
	return (has_callees[0] && unwrapper->lone_names[1].count > 0) ||
	       (has_callees[1] && unwrapper->lone_names[0].count > 0);
}

/* Fills in a side's two lists, from the tokens before *end. Lowers *end to where they are full.
 * Returns whether they differ. */
static bool open_side(const struct opening *opening, const struct cg_token *tokens,
		      const struct cg_leg *leg, size_t *end)
{
	struct cg_unwrapper *unwrapper = opening->unwrapper;
	const int side = opening->side;
	unwrapper->all[side].count = unwrapper->callees[side].count = 0;
	if (!cg_map_reset(&unwrapper->opened_names, 1, opening->err))
		return false;
	for (size_t i = 0; i < *end; i++) {
		while (i >= leg_end(leg, side))
			leg++;
		if (is_unexplained(leg))
			add_opened(opening, &tokens[i], 0);
		else if (!CG_PUSH(unwrapper->all[side], tokens[i], opening->err))
			return false;
		if (unwrapper->all[side].count >= MOST_TOKENS)
			*end = i + 1;
	}
	for (size_t i = 0; i < unwrapper->all[side].count; i++) {
		struct cg_token *token = &unwrapper->all[side].at[i];
		/* A wrapper is one in the rounds in which it calls nothing too. */
		token->opened |=
			token->size == 1 && cg_map_get(&unwrapper->opened_names, token->name);
		if (!token->opened && !CG_PUSH(unwrapper->callees[side], *token, opening->err))
			return false;
	}
	return unwrapper->callees[side].count < unwrapper->all[side].count;
}

/*
 * For lists that the window cuts short. The surplus of the longer must cost nothing at its end, or
 * it is as cheap to skip anywhere, and "bad step" is taken for an insertion:
 *
 *     A: step good step good |     B: step bad step good step good step good |
 */
static void leave_open(struct cg_problem *problem)
{
	problem->closed = false;
	problem->free_tail[1] = problem->count[1] > problem->count[0];
	problem->free_tail[0] = !problem->free_tail[1];
}

/* Whether an opened call comes right before this callee. */
static bool starts_wrapper(const struct cg_token *callees, size_t index)
{
	return index == 0 ||
	       callees[index].start > callees[index - 1].start + callees[index - 1].size;
}

/*
 * Moves a gap of one side among the equal tokens around it, to the last place where it starts with
 * a wrapper. It then takes whole rounds, and not "b play(a" from this:
 *
 *     A: play(a b) play(a b) play(a b)     B: a b a b
 */
static void slide_gap(const struct cg_problem *problem, struct cg_leg *gap)
{
	struct cg_leg *before = gap - 1, *after = gap + 1;
	const int side = gap->count[1] > 0;
	if (gap->move != CG_MOVE_GAP || gap->count[!side] > 0 || before->move != CG_MOVE_SAME ||
	    after->move != CG_MOVE_SAME)
		return;
	const struct cg_token *tokens = problem->tokens[side];
	const size_t length = gap->count[side], both = before->count[0] + after->count[0];
	size_t at = gap->at[side];
	while (at + length < leg_end(after, side) && tokens[at].hash == tokens[at + length].hash)
		at++;
	for (; !starts_wrapper(tokens, at); at--)
		if (at == before->at[side] || tokens[at - 1].hash != tokens[at - 1 + length].hash)
			return;
	for (int own = 0; own < 2; own++) {
		before->count[own] = at - before->at[side];
		after->count[own] = both - before->count[own];
		gap->at[own] = leg_end(before, own);
		after->at[own] = leg_end(gap, own);
	}
}

/* In calls of both sides, but for the cost. */
struct score {
	uint64_t cost, paired, lone;
};

static struct score score_legs(const struct cg_problem *problem, const struct cg_leg *legs,
			       size_t count)
{
	struct score score = { 0 };
	for (const struct cg_leg *leg = legs; leg < legs + count; leg++) {
		uint64_t calls = 0, cost = 0;
		for (int side = 0; side < 2; side++)
			for (size_t i = 0; i < leg->count[side]; i++)
				calls += problem->tokens[side][leg->at[side] + i].size;
		if (leg->move == CG_MOVE_GAP)
			cost = calls * CG_CALL_COST + CG_HUNK_COST;
		else if (leg->move != CG_MOVE_SAME) /* A slid gap may have left that empty. */
			cg_relate(&problem->tokens[0][leg->at[0]], &problem->tokens[1][leg->at[1]],
				  &cost);
		const uint64_t lone = CG_MIN(calls, cost / CG_CALL_COST);
		score.cost += cost;
		score.lone += lone;
		score.paired += calls - lone;
	}
	return score;
}

/* Of a side's opened calls. One that lies wholly in a gap is no hunk of its own, and wrappers of
 * wrappers count as one. */
static uint64_t cost_of_opening(const struct cg_token *token, int side, const struct cg_leg *legs,
				size_t count)
{
	uint64_t cost = 0, open_until = 0;
	for (const struct cg_leg *leg = legs; leg < legs + count; leg++) {
		for (size_t left = leg->count[side]; left > 0; left--, token++) {
			for (; token->opened; token++) {
				cost += CG_CALL_COST;
				open_until = CG_MAX(open_until, token->start + token->size);
			}
			if (leg->move != CG_MOVE_GAP && token->start < open_until) {
				cost += CG_HUNK_COST;
				open_until = 0;
			}
		}
	}
	return cost;
}

static size_t without_last_gap(const struct cg_leg *legs, size_t count)
{
	return count - (count > 0 && legs[count - 1].move == CG_MOVE_GAP);
}

/* Paths that end apart are judged by what each paired call costs. A small gain amid much that
 * still differs is chance. */
static bool is_better(struct score opened, struct score plain, bool end_together)
{
	if (opened.paired <= plain.paired || (opened.paired - plain.paired < SURE_GAIN &&
					      opened.paired - plain.paired < opened.lone))
		return false;
	if (end_together)
		return opened.cost < plain.cost;
	return plain.paired == 0 ? opened.paired > opened.lone
				 : opened.cost * plain.paired < plain.cost * opened.paired;
}

/* Writes legs over all tokens from legs over the callees. */
struct merger {
	const struct cg_unwrapper *unwrapper;
	struct cg_path *path;
	size_t at[2];
	struct cgdiff_error *err;
};

static void take(struct merger *merger, enum cg_move move, size_t a, size_t b)
{
	cg_add_leg(merger->path, move, a, b, merger->err);
	merger->at[0] += a;
	merger->at[1] += b;
}

/* Whether the token at `index` is an opened call that lasts beyond the call at `end`. */
static bool stays_open(const struct merger *merger, int side, size_t index, uint64_t end)
{
	const struct cg_token *token = &merger->unwrapper->all[side].at[index];
	return index < merger->unwrapper->all[side].count && token->opened &&
	       token->start + token->size > end;
}

static void take_opened(struct merger *merger, int side, uint64_t end)
{
	while (stays_open(merger, side, merger->at[side], end))
		take(merger, side ? CG_MOVE_OPEN_B : CG_MOVE_OPEN_A, side == 0, side == 1);
}

/* A wrapper that lies wholly in the gap stays in it. */
static void take_gap(struct merger *merger, const struct cg_leg *leg)
{
	size_t stops[2];
	uint64_t ends[2] = { UINT64_MAX, UINT64_MAX };
	for (int side = 0; side < 2; side++) {
		const struct cg_token *all = merger->unwrapper->all[side].at;
		stops[side] = merger->at[side];
		for (size_t left = leg->count[side]; left > 0; stops[side]++) {
			left -= !all[stops[side]].opened;
			ends[side] = all[stops[side]].start + all[stops[side]].size;
		}
	}
	while (merger->at[0] < stops[0] || merger->at[1] < stops[1]) {
		size_t counts[2] = { 0, 0 };
		for (int side = 0; side < 2; side++) {
			take_opened(merger, side, ends[side]);
			while (merger->at[side] + counts[side] < stops[side] &&
			       !stays_open(merger, side, merger->at[side] + counts[side],
					   ends[side]))
				counts[side]++;
		}
		take(merger, CG_MOVE_GAP, counts[0], counts[1]);
	}
}

static bool adopt(const struct cg_unwrapper *unwrapper, size_t legs, struct cg_siblings lists[2],
		  struct cg_path *path, struct cgdiff_error *err)
{
	struct merger merger = { .unwrapper = unwrapper, .path = path, .err = err };
	path->legs.count = 0;
	for (const struct cg_leg *leg = unwrapper->path.legs.at; legs-- > 0; leg++) {
		if (leg->move == CG_MOVE_GAP)
			take_gap(&merger, leg);
		for (size_t i = 0; leg->move != CG_MOVE_GAP && i < leg->count[0]; i++) {
			take_opened(&merger, 0, 0);
			take_opened(&merger, 1, 0);
			take(&merger, leg->move, 1, 1);
		}
	}
	for (int side = 0; side < 2; side++) {
		const size_t count = unwrapper->all[side].count;
		if (count > 0) {
			const struct cg_token *last = &unwrapper->all[side].at[count - 1];
			lists[side].rest.start = last->start + last->size;
		} else {
			lists[side].rest.start = lists[side].tokens.at[0].start;
		}
		if (!CG_RESERVE(lists[side].tokens, count + 1, err))
			return false;
		for (size_t i = 0; i < count; i++)
			lists[side].tokens.at[i] = unwrapper->all[side].at[i];
		lists[side].tokens.count = count;
	}
	return !cg_failed(err);
}

bool cg_unwrap(struct cg_unwrapper *unwrapper, struct cg_siblings lists[2], struct cg_path *path,
	       const struct cg_problem *problem, size_t *legs, bool open_ended,
	       struct cgdiff_error *err)
{
	if (!list_lone_names(unwrapper, problem, path->legs.at, *legs, err))
		return false;
	struct cg_problem opened = *problem;
	if (!open_ended && *legs < path->legs.count)
		opened = (struct cg_problem){ .closed = true, .max_cells = problem->max_cells };
	bool any = false;
	size_t plain_count = *legs;
	for (int side = 0; side < 2; side++) {
		const struct opening opening = { unwrapper, lists[side].rest.lane, side, err };
		const size_t whole = leg_end(&path->legs.at[*legs - 1], side);
		size_t end = whole;
		any |= open_side(&opening, problem->tokens[side], path->legs.at, &end);
		open_ended |= end < whole;
		while (end < whole && path->legs.at[plain_count - 1].at[side] >= end)
			plain_count--;
		opened.tokens[side] = unwrapper->callees[side].at;
		opened.count[side] = unwrapper->callees[side].count;
	}
	if (open_ended)
		leave_open(&opened);
	unwrapper->path.cells = 0;
	if (!any || cg_failed(err) || !cg_find_path(&unwrapper->path, &opened, err))
		return false;
	path->cells += unwrapper->path.cells;

	const bool end_together = !open_ended && !opened.free_tail[0] && !opened.free_tail[1];
	const struct cg_leg *found = unwrapper->path.legs.at;
	size_t found_count = unwrapper->path.legs.count;
	if (!end_together) {
		found_count = without_last_gap(found, found_count);
		plain_count = without_last_gap(path->legs.at, plain_count);
	}
	if (found_count == 0)
		return false;
	for (size_t i = 1; i + 1 < found_count; i++)
		slide_gap(&opened, &unwrapper->path.legs.at[i]);
	struct score score = score_legs(&opened, found, found_count);
	for (int side = 0; side < 2; side++)
		score.cost += cost_of_opening(unwrapper->all[side].at, side, found, found_count);
	if (!is_better(score, score_legs(problem, path->legs.at, plain_count), end_together) ||
	    !adopt(unwrapper, found_count, lists, path, err))
		return false;
	*legs = path->legs.count;
	return true;
}

void cg_unwrapper_free(const struct cg_unwrapper *unwrapper)
{
	for (int side = 0; side < 2; side++) {
		free(unwrapper->all[side].at);
		free(unwrapper->callees[side].at);
		free(unwrapper->lone_names[side].slots);
	}
	free(unwrapper->opened_names.slots);
	cg_path_free(&unwrapper->path);
}
