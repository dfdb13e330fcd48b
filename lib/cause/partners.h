/* Pairs the nodes of two runs, thread by thread. */
#ifndef CG_CAUSE_PARTNERS_H
#define CG_CAUSE_PARTNERS_H

#include "cause/graph.h"

/* Nodes in a row whose partners are in a row too. */
struct cg_paired_run {
	uint32_t first, partner, count;
};

/* Zeroed is empty. */
struct cg_partners {
	CG_ARRAY(struct cg_paired_run) runs[2]; /* Of each side, by `first`. */
};

bool cg_pair_nodes(struct cg_partners *partners, struct cg_flow_graph graphs[2]);
/* 0 if it has none. */
uint32_t cg_partner_of_node(const struct cg_partners *partners, int side, uint32_t node);
/* At or before `node`; 0 if there is none. */
uint32_t cg_last_paired_node(const struct cg_partners *partners, int side, uint32_t node);
void cg_partners_free(const struct cg_partners *partners);

#endif
