/* Reads the description of a block. */
#ifndef CG_CAUSE_BLOCKS_H
#define CG_CAUSE_BLOCKS_H

#include "cause/graph.h"

/* `record` is whole. False with no error if it is damaged. */
bool cg_define_block(struct cg_flow_graph *graph, struct cg_image *image, const uint64_t *record);
/* The sites that stand for reading and writing a channel. They come first. */
bool cg_define_transfers(struct cg_flow_graph *graph);

#endif
