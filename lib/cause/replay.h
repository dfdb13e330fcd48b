/* Turns a chunk's records of flow into nodes, with the help of its note. */
#ifndef CG_CAUSE_REPLAY_H
#define CG_CAUSE_REPLAY_H

#include "cause/graph.h"

bool cg_replay_chunk(struct cg_flow_graph *graph, uint32_t index, struct cg_chunk_contents *out);

#endif
