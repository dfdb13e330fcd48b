/* Where a byte that an instruction reads has come from. */
#ifndef CG_CAUSE_SOURCES_H
#define CG_CAUSE_SOURCES_H

#include "cause/graph.h"

enum {
	CG_KEPT_LOADS = 3
};

/* Zeroed is none. */
struct cg_byte_source {
	struct cg_written_byte writer; /* Its node is 0 if nothing in the run wrote the byte. */
	uint64_t address;              /* Where it was read; 0 for a register. */
	uint8_t value;
	/* The loads that it went through, the earliest first. Their addresses chose it. */
	uint32_t loads[CG_KEPT_LOADS];
	uint32_t store; /* The earliest that it went through, or 0. */
};

/* Of one byte of a value that `node` reads. */
struct cg_byte_source cg_source_of_byte(const struct cg_execution *reader, uint32_t node,
					const struct cg_flow_value *value, size_t byte);
/* Whether it lies in memory, and is not what any instruction has stored there. */
bool cg_is_unwritten(struct cg_flow_graph *graph, const struct cg_byte_source *source);
/* Moves it back through the copies that tell nothing: those of libraries, and pushes and pops. */
void cg_skip_copies(struct cg_flow_graph *graph, struct cg_byte_source *source);
/* Moves it back through one copy more, if its writer is one. */
bool cg_pass_copy(struct cg_flow_graph *graph, struct cg_byte_source *source);
/* The word of a node's result that holds `byte`; for CG_ALL_BYTES the first. NULL if it has none.
 * A register may be cleared before it is filled, so the last write to it counts. */
const struct cg_flow_value *cg_result_of(const struct cg_execution *instruction, uint8_t byte);
/* If the instruction merely copies that byte of its result: the word that it comes from. */
const struct cg_flow_value *cg_copied_from(const struct cg_execution *instruction, uint8_t byte);
/* Whether it reads a byte that no recorded process wrote. */
bool cg_reads_input(const struct cg_execution *instruction, uint8_t byte);

static inline bool cg_is_operand(const struct cg_flow_value *value)
{
	return value->role == CG_IS_DATA || value->role == CG_IS_LOADED;
}

#endif
