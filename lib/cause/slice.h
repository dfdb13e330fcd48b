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
	uint32_t first_edge, edge_count;
	float as_cause; /* Up to 1: how well it would serve as the cause, if nothing before it did.
			 */
};

/* Zeroed, with `graphs` set, is empty. The first state stands for the symptom. */
struct cg_slice {
	struct cg_flow_graph *graphs;
	/* Whether the functions that start at these sites count as one. */
	bool (*are_one_function)(void *context, const struct cg_site *const sites[2]);
	void *context;

	struct cg_partners partners;
	CG_ARRAY(struct cg_slice_state) states;
	CG_ARRAY(struct cg_slice_edge) edges;
	struct cg_map indexes;    /* Of states, plus 1. */
	CG_ARRAY(uint64_t) queue; /* A heap of those to look at: a time, above an index. */
	bool is_partial;          /* There were too many states. */
};

/* The nodes have been paired. Either source may be none. */
bool cg_slice_from(struct cg_slice *slice, const struct cg_written_byte symptom[2]);
void cg_slice_free(const struct cg_slice *slice);

#endif
