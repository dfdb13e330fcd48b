/* Picks the diagonals of a large table that are worth filling in. */
#include "align/path.h"

/* Three kinds of evidence: one equal subtree, a run of them, a run of equal names. */
enum {
	EVIDENCE_KINDS = 3,
	RUN_TOKENS = 6,
	VOTE_BITS = 32
};
#define CHOSEN UINT64_MAX

static uint64_t evidence(const struct cg_token *tokens, size_t left, int kind)
{
	uint64_t hash = (uint64_t)kind;
	for (size_t i = 0; i < CG_MIN(left, kind == 0 ? 1U : RUN_TOKENS); i++)
		hash = cg_mix(hash, kind == 2 ? tokens[i].name : tokens[i].hash);
	return hash;
}

/* Whatever both sides have votes, once, for the diagonal between its first appearances. That suits
 * what is unique, and also a loop that resumes after something foreign. */
static bool collect_votes(struct cg_path *path, const struct cg_problem *problem,
			  struct cgdiff_error *err)
{
	const size_t n = problem->count[0];
	for (int side = 0; side < 2; side++) {
		struct cg_map *seen = &path->first_seen[side];
		if (!cg_map_reset(seen, 0, err))
			return false;
		for (size_t at = 0; at < problem->count[side]; at++) {
			for (int kind = 0; kind < EVIDENCE_KINDS; kind++) {
				const uint64_t key = evidence(problem->tokens[side] + at,
							      problem->count[side] - at, kind);
				if (cg_map_get(seen, key))
					continue;
				if (!cg_map_set(seen, key, at + 1, err))
					return false;
				const uint64_t in_a =
					side == 1 ? cg_map_get(&path->first_seen[0], key) : 0;
				if (in_a)
					path->votes.at[n + at - (in_a - 1)] +=
						CG_MIN(problem->tokens[1][at].size, 1024);
			}
		}
	}
	return true;
}

static int descending(const void *left, const void *right)
{
	return cg_order(*(const uint64_t *)right, *(const uint64_t *)left);
}

static void choose_around(struct cg_path *path, size_t centre, size_t radius, size_t all)
{
	for (size_t at = centre - CG_MIN(centre, radius); at <= centre + radius && at < all; at++)
		path->votes.at[at] = CHOSEN;
}

/* Marks the diagonals near both corners, then those with the most votes. */
static bool choose_some(struct cg_path *path, const struct cg_problem *problem, size_t most,
			struct cgdiff_error *err)
{
	const size_t all = problem->count[0] + problem->count[1] + 1;
	if (!CG_RESERVE(path->votes, 2 * all, err))
		return false;
	memset(path->votes.at, 0, all * sizeof(uint64_t));
	if (!collect_votes(path, problem, err))
		return false;
	choose_around(path, problem->count[0], most / 4, all);
	choose_around(path, problem->count[1], problem->closed ? most / 12 : 0, all);
	uint64_t *ranking = path->votes.at + all;
	size_t ranked = 0;
	for (size_t at = 0; at < all; at++)
		if (path->votes.at[at] != 0 && path->votes.at[at] != CHOSEN)
			ranking[ranked++] = path->votes.at[at] << VOTE_BITS | at;
	cg_sort(ranking, ranked, sizeof(*ranking), descending);
	for (size_t i = 0; i < CG_MIN(ranked, most / 3); i++)
		path->votes.at[(uint32_t)ranking[i]] = CHOSEN;
	return true;
}

bool cg_choose_diagonals(struct cg_path *path, const struct cg_problem *problem, size_t most,
			 struct cgdiff_error *err)
{
	const size_t all = problem->count[0] + problem->count[1] + 1;
	if (all > most && !choose_some(path, problem, most, err))
		return false;
	path->diagonals.count = 0;
	for (size_t at = 0; at < all; at++)
		if ((all <= most || path->votes.at[at] == CHOSEN) &&
		    !CG_PUSH(path->diagonals, (int64_t)at - (int64_t)problem->count[0], err))
			return false;
	return true;
}
