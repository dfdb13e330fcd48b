/* The children of one frame as tokens: each stands for a call and all that is under it. */
#ifndef CG_SIBLINGS_H
#define CG_SIBLINGS_H

#include "view/stream/side.h"

enum {
	CG_SKETCH_BUCKETS = 32,
	CG_NEAR_LEVELS = 4
};

/* See labels.h. */
struct cg_label {
	uint32_t hash; /* 0 if it is not known. */
	bool has_twin; /* The other list has as many calls of this name with this hash, or more. */
};

struct cg_token {
	uint64_t start, size;
	uint64_t hash, body_hash; /* With and without the call's own name. */
	uint64_t near;            /* A Bloom filter of the names up to CG_NEAR_LEVELS below. */
	uint64_t children;        /* The same for one level. */
	uint32_t name;
	struct cg_label arguments, site;
	bool is_labelled;
	bool partial; /* Only its first `size` calls were read. */
	bool opened;  /* Its callees follow it in the list, as tokens of their own. */
	/* Counts of the callees by name. Their distance is a lower bound on the edit distance. They
	 * wrap around, which leaves small differences between huge subtrees as they are. */
	uint16_t sketch[CG_SKETCH_BUCKETS];
};

/* Where a list of siblings lies. */
struct cg_range {
	struct cg_lane *lane;
	uint64_t start, limit;
	uint32_t floor; /* It ends at the first call that is no deeper. */
};

/* Reads the token at range->start, but no more than `most` calls, which is above 1. False where the
 * list ends. */
bool cg_read_token(const struct cg_range *range, uint64_t most, struct cg_token *token);
/* The index where the list ends. */
uint64_t cg_range_end(const struct cg_range *range);

/* How many calls from these two on, up to `most`, have the same names and nest alike. */
uint64_t cg_count_alike(struct cg_lane *a, uint64_t at_a, struct cg_lane *b, uint64_t at_b,
			uint64_t most);

static inline uint64_t cg_near_bit(uint32_t name)
{
	return UINT64_C(1) << (name >> 2 & 63);
}

/* A window on a list. Zeroed is empty; free `tokens.at` to release it. */
struct cg_siblings {
	struct cg_range rest; /* What has not been read. */
	CG_ARRAY(struct cg_token) tokens;
	uint64_t calls;
	bool closed; /* The window reaches the end of the list. */
};

void cg_siblings_start(struct cg_siblings *siblings, struct cg_range range);
/* Reads on until there are `tokens` tokens or `calls` calls, or one token exceeds `token_calls`. */
bool cg_siblings_gather(struct cg_siblings *siblings, size_t tokens, uint64_t calls,
			uint64_t token_calls, struct cgdiff_error *err);
/* The last token if it is partial, else NULL. */
const struct cg_token *cg_siblings_partial(const struct cg_siblings *siblings);
/* Reads the rest of a partial last token, whatever its size. */
void cg_siblings_complete(struct cg_siblings *siblings);

/* Whether the lane's run died, was cut off, or was not read further. It has no more calls. */
bool cg_lane_was_cut(const struct cg_lane *lane);
/* Whether one of the last calls before `end` is a call of exit or the like. */
bool cg_lane_exits(struct cg_lane *lane, uint64_t end);

#endif
