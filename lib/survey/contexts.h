/*
 * The calling-context tree of two runs: one node for each distinct stack of names. Sums of hashes
 * stand for multisets, so nothing here depends on how the runs would align.
 */
#ifndef CG_CONTEXTS_H
#define CG_CONTEXTS_H

#include "view/stream/side.h"

#define CG_MAX_CONTEXTS 4000000U

/* Each figure is B's sum less A's, so 0 says that the runs agree. */
struct cg_context {
	uint32_t name; /* A key of the names that the sides share. */
	uint32_t parent, first_child, next_sibling;
	bool repeats;        /* Some call of the parent makes this call more than once. */
	uint8_t sides;       /* A bit for each side that gets here. */
	uint32_t calls;      /* Of both sides together. It may wrap around. */
	uint64_t callers;    /* Calls of the parent that make this call at all. */
	uint64_t counts;     /* Of how often each of them makes it. */
	uint64_t subtrees;   /* Of all that happens under each call. */
	uint64_t positions;  /* The same, with the call's position among its siblings. */
	uint64_t child_sets; /* Of each call's children, in any order. */
	/* While counting: the parent's latest call, and how often that has made this one. */
	uint64_t last_caller, last_count;
};

/* Zeroed is empty. Context 0 is the root, which each thread is one call of. */
struct cg_context_tree {
	CG_ARRAY(struct cg_context) contexts;
	struct cg_map by_parent;
	uint64_t serial; /* Numbers the calls. */
};

/* Adds all threads of a side, which it reads to the end and empties. */
bool cg_contexts_add_side(struct cg_context_tree *tree, struct cg_side *side,
			  enum cgdiff_side which);
/* Adds the call that an excerpt is about, as if it were a thread. */
bool cg_contexts_add_excerpt(struct cg_context_tree *tree, struct cg_lane *lane,
			     enum cgdiff_side which);
void cg_contexts_free(struct cg_context_tree *tree);

#endif
