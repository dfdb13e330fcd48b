/* Compares what two instructions read, and what they make. */
#ifndef CG_CAUSE_OPERANDS_H
#define CG_CAUSE_OPERANDS_H

#include "cause/slice.h"

enum {
	CG_MOST_OPERANDS = 16
};

/* Two operands, or a lone one, with the first byte that differs. */
struct cg_operand {
	struct cg_byte_source sources[2];
	bool is_pointer;
};

struct cg_operands {
	struct cg_operand at[CG_MOST_OPERANDS];
	size_t count;
};

/* Those that are data, or else those that only serve to find a place in memory. */
void cg_find_differing(struct cg_slice *slice, const struct cg_written_byte at[2], bool for_address,
		       struct cg_operands *found);
/* Through a copy, only the byte in question is followed. False unless each side is a copy. */
bool cg_find_copied(struct cg_slice *slice, const struct cg_written_byte at[2],
		    struct cg_operands *found);
bool cg_results_differ(struct cg_slice *slice, int side, struct cg_written_byte own,
		       uint32_t partner);

#endif
