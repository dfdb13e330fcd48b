/* The cheapest way to turn one window of tokens into another. */
#ifndef CG_PATH_H
#define CG_PATH_H

#include "align/siblings.h"
#include "base/map.h"

enum {
	CG_CALL_COST = 8,
	/* Below two calls, so that no match is ever given up just to join two hunks. */
	CG_HUNK_COST = 12,
};

enum cg_move {
	CG_MOVE_GAP,    /* No partners. */
	CG_MOVE_SAME,   /* Equal subtrees. */
	CG_MOVE_PAIR,   /* The same name over different subtrees. */
	CG_MOVE_RENAME, /* Different names over much the same. */
	CG_MOVE_OPEN_A, /* A's token is an opened one, and B has none. */
	CG_MOVE_OPEN_B,
	CG_MOVE_WRAP_A, /* A's token has B's among its callees. */
	CG_MOVE_WRAP_B,
};

/* A stretch of the path. Only gaps and runs of equal tokens take more than one token a side. */
struct cg_leg {
	enum cg_move move;
	size_t at[2], count[2];
};

struct cg_problem {
	const struct cg_token *tokens[2];
	size_t count[2];
	bool closed;       /* Both lists end with the window. */
	bool free_tail[2]; /* The other run stopped early, so the rest of this one is no edit. */
	bool is_cut[2];    /* The run stopped early, perhaps inside its last token. */
	size_t max_cells;
};

/* Holds the result and the memory that is reused. Zeroed is empty. */
struct cg_path {
	CG_ARRAY(struct cg_leg) legs;
	uint64_t cells; /* Work done, over all uses. */

	CG_ARRAY(int64_t) diagonals;
	CG_ARRAY(uint64_t) in_gap, outside_gap, votes;
	CG_ARRAY(uint64_t) sums[2];
	CG_ARRAY(uint8_t) choices;
	struct cg_map first_seen[2];
};

bool cg_find_path(struct cg_path *path, const struct cg_problem *problem, struct cgdiff_error *err);
void cg_path_free(const struct cg_path *path);
/* Appends a leg of `a` and `b` tokens, or lengthens the last. */
bool cg_add_leg(struct cg_path *path, enum cg_move move, size_t a, size_t b,
		struct cgdiff_error *err);

/* The tokens of A that have a partner. */
size_t cg_count_paired(const struct cg_path *path);
bool cg_pairs_nearly_all(const struct cg_path *path, const struct cg_problem *problem);

/* How two tokens can be partners, and at what cost; CG_MOVE_GAP if they cannot. */
enum cg_move cg_relate(const struct cg_token *a, const struct cg_token *b, uint64_t *cost);

/* diagonals.c: fills path->diagonals, ascending, with up to `most` values of B's index less A's. */
bool cg_choose_diagonals(struct cg_path *path, const struct cg_problem *problem, size_t most,
			 struct cgdiff_error *err);

#endif
