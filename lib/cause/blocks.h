/* The descriptions of blocks, and by them the lengths of records. */
#ifndef CG_CAUSE_BLOCKS_H
#define CG_CAUSE_BLOCKS_H

#include "cause/graph.h"

/* `record` is whole. False with no error if it is damaged. */
bool cg_define_block(struct cg_flow_graph *graph, struct cg_image *image, const uint64_t *record);
/* The sites that stand for reading and writing a channel. They come first. */
bool cg_define_transfers(struct cg_flow_graph *graph);

/* Which instruction of the run with this head faulted, from 1; or 0. */
uint32_t cg_find_faulted(const struct cg_flow_graph *graph, const struct cg_flow_block *block,
			 uint64_t head);

static inline uint32_t cg_faulted_instruction(const struct cg_flow_graph *graph,
					      const struct cg_flow_block *block, uint64_t head)
{
	return head >> CG_FLOW_CUT_SHIFT ? cg_find_faulted(graph, block, head) : 0;
}

/* NULL if there is none. */
static inline const struct cg_flow_block *
cg_block_of_run(const struct cg_flow_graph *graph, const struct cg_image *image, uint64_t head)
{
	const uint32_t number = (uint32_t)cg_flow_value_of(head);
	return image && number < image->blocks.count ? &graph->blocks.at[image->blocks.at[number]]
						     : NULL;
}

static inline size_t cg_words_of(uint64_t bytes)
{
	return (size_t)(bytes + CG_WORD - 1) / CG_WORD;
}

/* The words of the record that starts here, head and all; 0 if it is damaged. */
static inline size_t cg_record_words(const struct cg_flow_graph *graph,
				     const struct cg_image *image, const uint64_t *record,
				     size_t available)
{
	const uint64_t value = cg_flow_value_of(*record);
	uint64_t words = 1;
	switch (cg_flow_kind_of(*record)) {
	case CG_FLOW_RUN:
		if (!cg_block_of_run(graph, image, *record))
			return 0;
		words += cg_block_of_run(graph, image, *record)->words;
		break;
	case CG_FLOW_BLOCK:
		words += 4 + value + (available > 4 ? (uint32_t)record[4] : 0);
		break;
	case CG_FLOW_CHANNEL:
		words += 1 + value;
		break;
	case CG_FLOW_READ:
	case CG_FLOW_WRITE:
		words += 3 + cg_words_of(value);
		break;
	case CG_FLOW_RESULT:
	case CG_FLOW_FILLED:
	case CG_FLOW_MAPPED:
	case CG_FLOW_UNWRITTEN:
		words++;
		break;
	default:
		return cg_flow_kind_of(*record) < CG_FLOW_KINDS;
	}
	return words <= CG_MIN(available, CG_FLOW_MOST_WORDS) ? (size_t)words : 0;
}

#endif
