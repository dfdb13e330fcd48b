/*
 * A weighted edit distance with a cost for opening a gap (Gotoh 1982), over a chosen set of
 * diagonals. A token weighs as many calls as it stands for. With all diagonals this is the usual
 * table; with few, it is linear in the window.
 */
#include "align/path.h"

#include "align/labels.h"

#include <stdlib.h>

enum {
	FEWEST_DIAGONALS = 32,
	FEW_CELLS = 1 << 16,
};
#define NO_WAY (UINT64_MAX / 64)

/* In the order of preference. */
enum choice {
	TAKE_PAIR,
	TAKE_BOTH,
	TAKE_B,
	TAKE_A,
	TAKE_REST,
	CHOICE_BITS = 4,
	CHOICE_MASK = 15
};

/* An estimate of the unmatched calls, in cost units. The sketches give a lower bound, which is
 * tight where one subtree has only gained calls and loose where calls were exchanged. */
static uint64_t estimate(const struct cg_token *a, const struct cg_token *b)
{
	uint32_t distance = 0;
	for (size_t i = 0; i < CG_SKETCH_BUCKETS; i++)
		distance += (uint16_t)abs((int16_t)(a->sketch[i] - b->sketch[i]));
	const uint64_t growth = cg_distance(a->size, b->size);
	const uint64_t exchanged = distance > growth ? distance - growth : growth == 0 ? 2 : 0;
	return growth * CG_CALL_COST + exchanged * CG_CALL_COST * 3 / 2;
}

static bool share_most_names(uint64_t a, uint64_t b)
{
	return __builtin_popcountll(a & b) * 2 > __builtin_popcountll(a | b);
}

static inline enum cg_move relate(const struct cg_token *a, const struct cg_token *b,
				  uint64_t *cost)
{
	*cost = 0;
	if (a->hash == b->hash && !a->partial)
		return CG_MOVE_SAME;
	/* The small surcharges break ties towards the plainer explanation. */
	if (a->name == b->name) {
		const uint64_t all_but_heads = (a->size + b->size - 2) * CG_CALL_COST;
		/* With no child in common, the sketches may well overlap by chance. */
		const uint64_t doubt = a->children & b->children ? 0 : CG_MIN(a->size, b->size) - 1;
		const uint64_t guess = estimate(a, b) + doubt * CG_CALL_COST;
		*cost = CG_MIN(guess, all_but_heads) + CG_HUNK_COST + 1;
		return CG_MOVE_PAIR;
	}
	if (a->size > 1 && a->size == b->size && a->body_hash == b->body_hash) {
		*cost = 2 * CG_CALL_COST + CG_HUNK_COST;
		return CG_MOVE_RENAME;
	}
	const bool a_wraps = a->near & cg_near_bit(b->name),
		   b_wraps = b->near & cg_near_bit(a->name);
	if (!a_wraps && !b_wraps && !(a->near & b->near))
		return CG_MOVE_GAP;
	const uint64_t guess = estimate(a, b);
	*cost = guess + CG_HUNK_COST + 3;
	/* The same callees show a new name, even if the old one recurs among or under them. If it
	 * is the only one, a wrapper looks alike. A: old(x old(y))     B: new(x old(y z)) */
	const bool same_children = a->children == b->children &&
				   (a->children & ~(cg_near_bit(a->name) | cg_near_bit(b->name)));
	if (!same_children && b_wraps && b->size >= a->size)
		return CG_MOVE_WRAP_B;
	if (!same_children && a_wraps && a->size >= b->size)
		return CG_MOVE_WRAP_A;
	*cost += 2 * CG_CALL_COST + CG_HUNK_COST;
	if (guess * 2 < (a->size + b->size) * CG_CALL_COST && share_most_names(a->near, b->near))
		return CG_MOVE_RENAME;
	return b_wraps ? CG_MOVE_WRAP_B : a_wraps ? CG_MOVE_WRAP_A : CG_MOVE_GAP;
}

/* As one function with this name, it would no longer be inlined into the loop over cells. */
enum cg_move cg_relate(const struct cg_token *a, const struct cg_token *b, uint64_t *cost)
{
	return relate(a, b, cost);
}

/* Two neighbours that changed places are no two renamings, however alike their callees. */
static inline bool changed_places(const struct cg_problem *problem, size_t i, size_t j)
{
	const struct cg_token *a = problem->tokens[0] + i, *b = problem->tokens[1] + j;
	return (i + 1 < problem->count[0] && j + 1 < problem->count[1] && a[0].name == b[1].name &&
		a[1].name == b[0].name) ||
	       (i > 0 && j > 0 && a[0].name == b[-1].name && a[-1].name == b[0].name);
}

static bool are_equal(const struct cg_token *a, const struct cg_token *b)
{
	return a->hash == b->hash && !cg_labels_conflict(a, b);
}

/* The same holds for two calls of one function. The estimate of what pairing them costs may be too
 * low by about half, whereas the cost of the swap is certain. */
static inline bool is_cheaper_swapped(const struct cg_problem *problem, size_t i, size_t j,
				      uint64_t cost)
{
	const struct cg_token *a = problem->tokens[0] + i, *b = problem->tokens[1] + j;
	return CG_MIN(a->size, b->size) * CG_CALL_COST <= 2 * (cost - CG_HUNK_COST) &&
	       ((i + 1 < problem->count[0] && j + 1 < problem->count[1] && are_equal(a, b + 1) &&
		 are_equal(a + 1, b)) ||
		(i > 0 && j > 0 && are_equal(a, b - 1) && are_equal(a - 1, b)));
}

/* What a call does after its partner has died is no more an edit than what follows that call. */
static uint64_t calls_past_cut(const struct cg_problem *problem, size_t i, size_t j)
{
	const uint64_t a = problem->tokens[0][i].size, b = problem->tokens[1][j].size;
	if (a < b)
		return problem->is_cut[0] && i + 1 == problem->count[0] ? b - a : 0;
	return problem->is_cut[1] && j + 1 == problem->count[1] ? a - b : 0;
}

static inline enum cg_move relate_at(const struct cg_problem *problem, size_t i, size_t j,
				     uint64_t *cost)
{
	const struct cg_token *a = &problem->tokens[0][i], *b = &problem->tokens[1][j];
	const enum cg_move move = relate(a, b, cost);
	/* Still cheaper than a gap, so that equal calls in one place never make a hunk. */
	if (move <= CG_MOVE_PAIR && cg_labels_conflict(a, b))
		*cost += (a->size + b->size) * CG_CALL_COST * 3 / 4;
	if (move == CG_MOVE_PAIR && (i + 1 == problem->count[0] || j + 1 == problem->count[1]))
		*cost -= calls_past_cut(problem, i, j) * CG_CALL_COST;
	if (move == CG_MOVE_PAIR && is_cheaper_swapped(problem, i, j, *cost))
		return CG_MOVE_GAP;
	return move >= CG_MOVE_RENAME && changed_places(problem, i, j) ? CG_MOVE_GAP : move;
}

/* A cost above a choice, so that the least of several is the best, without a branch. */
static uint64_t option(uint64_t cost, enum choice choice)
{
	return cost << CHOICE_BITS | choice;
}

/* Costs run from a cell to the end, so that ties go to the earliest match. */
static void fill_cell(const struct cg_path *path, const struct cg_problem *problem, size_t i,
		      size_t k)
{
	const size_t n = problem->count[0], m = problem->count[1], width = path->diagonals.count;
	const int64_t *diagonal = path->diagonals.at + k;
	const size_t j = i + (size_t)*diagonal, cell = i * width + k;
	const uint64_t *before_a = path->sums[0].at, *before_b = path->sums[1].at,
		       *in_gap = path->in_gap.at;

	uint64_t pair = option(NO_WAY, TAKE_PAIR), gap = option(NO_WAY, TAKE_REST), cost;
	if (i < n && j < m) {
		if (relate_at(problem, i, j, &cost) != CG_MOVE_GAP)
			pair = option(cost + path->outside_gap.at[k], TAKE_PAIR);
		gap = option(before_a[i + 1] - before_a[i] + before_b[j + 1] - before_b[j] +
				     in_gap[cell + width],
			     TAKE_BOTH);
	}
	const size_t later_j = k + 1 < width ? j + (size_t)(diagonal[1] - diagonal[0]) : SIZE_MAX;
	if (later_j <= m)
		gap = CG_MIN(gap,
			     option(before_b[later_j] - before_b[j] + in_gap[cell + 1], TAKE_B));
	const size_t later_i = k > 0 ? i + (size_t)(diagonal[0] - diagonal[-1]) : SIZE_MAX;
	if (later_i <= n)
		gap = CG_MIN(gap, option(before_a[later_i] - before_a[i] +
						 in_gap[later_i * width + k - 1],
					 TAKE_A));
	const uint64_t rest = (problem->free_tail[0] ? 0 : before_a[n] - before_a[i]) +
			      (problem->free_tail[1] ? 0 : before_b[m] - before_b[j]);

	const uint64_t inside = CG_MIN(CG_MIN(pair, gap), option(rest, TAKE_REST));
	const uint64_t outside =
		CG_MIN(CG_MIN(pair, gap + ((uint64_t)CG_HUNK_COST << CHOICE_BITS)),
		       option(rest + (rest > 0 && problem->closed ? CG_HUNK_COST : 0), TAKE_REST));
	path->in_gap.at[cell] = inside >> CHOICE_BITS;
	path->outside_gap.at[k] = outside >> CHOICE_BITS;
	path->choices.at[cell] = (uint8_t)(inside << CHOICE_BITS | (outside & CHOICE_MASK));
}

/* Returns how many cells. It takes copies, since the store of a choice might change the originals.
 */
static uint64_t fill_table(struct cg_path table, struct cg_problem posed)
{
	const struct cg_path *path = &table;
	const struct cg_problem *problem = &posed;
	uint64_t cells = 0;
	const int64_t *diagonals = path->diagonals.at, m = (int64_t)problem->count[1];
	size_t low = 0, high = 0; /* The diagonals that are inside the table in this row. */
	for (size_t i = problem->count[0] + 1; i-- > 0;) {
		while (low < path->diagonals.count && (int64_t)i + diagonals[low] < 0)
			low++;
		while (high < path->diagonals.count && (int64_t)i + diagonals[high] <= m)
			high++;
		for (size_t k = high; k-- > low;)
			fill_cell(path, problem, i, k);
		cells += high - CG_MIN(low, high);
	}
	return cells;
}

bool cg_add_leg(struct cg_path *path, enum cg_move move, size_t a, size_t b,
		struct cgdiff_error *err)
{
	struct cg_leg *last = path->legs.count > 0 ? path->legs.at + path->legs.count - 1 : NULL;
	if (a + b == 0)
		return true;
	if (last && last->move == move && move <= CG_MOVE_SAME) {
		last->count[0] += a;
		last->count[1] += b;
		return true;
	}
	struct cg_leg leg = { .move = move, .count = { a, b } };
	for (int side = 0; last && side < 2; side++)
		leg.at[side] = last->at[side] + last->count[side];
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with room has memory. */
	return CG_PUSH(path->legs, leg, err);
}

static bool follow_choices(struct cg_path *path, const struct cg_problem *problem,
			   struct cgdiff_error *err)
{
	const int64_t *diagonals = path->diagonals.at;
	size_t i = 0, k = 0;
	while (diagonals[k] != 0)
		k++;
	for (bool in_gap = false;;) {
		const size_t j = i + (size_t)diagonals[k];
		const enum choice choice =
			(enum choice)(path->choices.at[i * path->diagonals.count + k] >>
					      (in_gap ? CHOICE_BITS : 0) &
				      CHOICE_MASK);
		if (choice == TAKE_REST)
			return cg_add_leg(path, CG_MOVE_GAP, problem->count[0] - i,
					  problem->count[1] - j, err);
		size_t a = 1, b = 1;
		if (choice == TAKE_B) {
			a = 0;
			b = (size_t)(diagonals[k + 1] - diagonals[k]);
			k++;
		} else if (choice == TAKE_A) {
			a = (size_t)(diagonals[k] - diagonals[k - 1]);
			b = 0;
			k--;
		}
		uint64_t cost;
		in_gap = choice != TAKE_PAIR;
		if (!cg_add_leg(path, in_gap ? CG_MOVE_GAP : relate_at(problem, i, j, &cost), a, b,
				err))
			return false;
		i += a;
	}
}

static bool solve_on(struct cg_path *path, const struct cg_problem *problem, size_t diagonals,
		     struct cgdiff_error *err)
{
	const size_t rows = problem->count[0] + 1;
	path->legs.count = 0;
	if (!cg_choose_diagonals(path, problem, diagonals, err))
		return false;
	const size_t width = path->diagonals.count;
	if (!CG_RESERVE(path->in_gap, rows * width, err) ||
	    !CG_RESERVE(path->choices, rows * width, err) ||
	    !CG_RESERVE(path->outside_gap, width, err))
		return false;
	for (int side = 0; side < 2; side++) {
		if (!CG_RESERVE(path->sums[side], problem->count[side] + 1, err))
			return false;
		for (size_t i = 0; i < problem->count[side]; i++)
			path->sums[side].at[i + 1] = path->sums[side].at[i] +
						     problem->tokens[side][i].size * CG_CALL_COST;
	}
	path->cells += fill_table(*path, *problem);
	return follow_choices(path, problem, err);
}

size_t cg_count_paired(const struct cg_path *path)
{
	size_t paired = 0;
	for (size_t i = 0; i < path->legs.count; i++)
		paired += path->legs.at[i].move == CG_MOVE_GAP ? 0 : path->legs.at[i].count[0];
	return paired;
}

static bool is_nearly_all(size_t tokens, const struct cg_problem *problem)
{
	return tokens * 8 >= CG_MAX(problem->count[0], problem->count[1]) * 7;
}

bool cg_pairs_nearly_all(const struct cg_path *path, const struct cg_problem *problem)
{
	return is_nearly_all(cg_count_paired(path), problem);
}

/* Long loops whose rounds all differ a little need only a narrow band of a large table. */
static bool solve(struct cg_path *path, const struct cg_problem *problem, struct cgdiff_error *err)
{
	const size_t rows = problem->count[0] + 1, most = problem->max_cells / rows;
	if (most > FEWEST_DIAGONALS && rows * (problem->count[1] + 1) > FEW_CELLS &&
	    is_nearly_all(CG_MIN(problem->count[0], problem->count[1]), problem)) {
		if (!solve_on(path, problem, FEWEST_DIAGONALS, err))
			return false;
		if (cg_pairs_nearly_all(path, problem))
			return true;
	}
	return solve_on(path, problem, CG_MAX(most, FEWEST_DIAGONALS), err);
}

bool cg_find_path(struct cg_path *path, const struct cg_problem *problem, struct cgdiff_error *err)
{
	struct cg_problem core = *problem;
	const struct cg_token *a = core.tokens[0], *b = core.tokens[1];
	size_t suffix = 0;
	/* Equal last tokens are set aside, but for one that the table may still place earlier. */
	while (core.closed && !core.free_tail[0] && !core.free_tail[1] && core.count[0] > 1 &&
	       core.count[1] > 1 && are_equal(&a[core.count[0] - 1], &b[core.count[1] - 1]) &&
	       are_equal(&a[core.count[0] - 2], &b[core.count[1] - 2])) {
		core.count[0]--;
		core.count[1]--;
		suffix++;
	}
	return solve(path, &core, err) && cg_add_leg(path, CG_MOVE_SAME, suffix, suffix, err);
}

void cg_path_free(const struct cg_path *path)
{
	free(path->legs.at);
	free(path->diagonals.at);
	free(path->in_gap.at);
	free(path->outside_gap.at);
	free(path->votes.at);
	free(path->choices.at);
	for (int side = 0; side < 2; side++) {
		free(path->sums[side].at);
		free(path->first_seen[side].slots);
	}
}
