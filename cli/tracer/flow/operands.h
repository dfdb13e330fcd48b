/*
 * Finds what each instruction of a block reads. Valgrind has optimised the block as a whole, so an
 * instruction often takes an earlier one's temporary, and not the register that this was put in.
 */
#ifndef TRACER_FLOW_OPERANDS_H
#define TRACER_FLOW_OPERANDS_H

#include "core.h"

enum {
	MOST_OPERANDS = 10
};

struct temporary {
	const IRExpr *value; /* NULL if a statement other than an assignment sets it. */
	Int instruction;
	Bool is_on_stack; /* The stack pointer plus a constant, which is left out. */
	Bool is_address;  /* Its own instruction computes it for an access to memory. */
	Bool is_read_later;
	UShort slot; /* The register that holds it for later instructions. */
};

struct operand {
	IRTemp temporary;
	Bool is_data; /* Else it only serves to compute an address. */
};

/* Or, of one that has independent results, the part that gives one of them. */
struct instruction {
	const IRStmt *mark;
	Int first, end; /* Its statements. */
	struct operand operands[MOST_OPERANDS];
	Int operand_count;
	UShort operation; /* 0 if it only copies or converts. */
	Bool has_effect, moves_stack_pointer;
};

/* All in Valgrind's memory for one translation. */
struct block_operands {
	const IRSB *block;
	const VexGuestLayout *layout;
	struct temporary *temporaries;
	struct instruction *instructions;
	Int count, temporary_count;
};

struct block_operands find_operands(const IRSB *block, const VexGuestLayout *layout);
/* Whether it holds data, unlike the stack pointer and the processor's modes. */
Bool is_followed_register(const VexGuestLayout *layout, Int offset);

#endif
