/*
 * Walks back from a symptom in both runs at once, along only what differs between them. The result
 * is a graph of states. A state is an instruction on each side, of which either may be absent, and
 * its edges lead to what may have made it differ.
 */
#ifndef CG_CAUSE_SLICE_H
#define CG_CAUSE_SLICE_H

#include "cause/partners.h"
#include "cause/sources.h"

/* As the byte of a state: only the address that its instructions use is of interest. */
#define CG_ONLY_PLACE 0xfe

struct cg_slice_edge {
	uint32_t to;
	float weight; /* Up to 1: how likely it is that the difference came this way. */
};

struct cg_slice_state {
	struct cg_written_byte at[2];
	uint32_t
		sites[2]; /* So that ranking need not replay the nodes. 0 until it was looked at. */
	uint32_t first_edge, edge_count;
	float as_cause; /* Up to 1: how well it would serve as the cause, if nothing before it did.
			 */
};

/* What lies before a branch, among the branches of its frames. Each node may be 0. */
struct cg_way_up {
	uint32_t parting;           /* One that went two ways. */
	float weight;               /* Of the lead to it. */
	bool is_nearest;            /* No other with a partner comes between. */
	uint32_t outermost, edited; /* Of those without partners that come first. */
};

struct cg_lone_branch {
	uint32_t node;
	bool is_edited;
};

/* Zeroed, with `graphs` set, is empty. The first state stands for the symptom. */
struct cg_slice {
	struct cg_flow_graph *graphs;
	struct cg_partners partners;
	CG_ARRAY(struct cg_slice_state) states;
	CG_ARRAY(struct cg_slice_edge) edges;
	struct cg_map indexes;    /* Of states, plus 1. */
	CG_ARRAY(uint64_t) queue; /* A heap of those to look at: a time, above an index. */
	CG_ARRAY(struct cg_way_up) ways;
	struct cg_map way_indexes; /* Plus 1, by branch and side. */
	CG_ARRAY(struct cg_lone_branch) lone_branches;
	bool is_partial; /* There were too many states, or they lay too far apart. */
};

/* The nodes have been paired. Either source may be none. */
bool cg_slice_from(struct cg_slice *slice, const struct cg_written_byte symptom[2]);
void cg_slice_free(const struct cg_slice *slice);

static inline struct cg_execution cg_instruction_at(struct cg_slice *slice, int side, uint32_t node)
{
	return cg_execution_of(&slice->graphs[side], node);
}

static inline uint32_t cg_partner_in(const struct cg_slice *slice, int side, uint32_t node)
{
	return cg_partner_of_node(&slice->partners, side, node);
}

static inline const struct cg_site *cg_site_of_state(const struct cg_slice *slice,
						     const struct cg_slice_state *state, int side)
{
	return &slice->graphs->sites->of[side].list.at[state->sites[side]];
}

#endif
