/* With --counts=yes: adds what each block and system call does to the function that is running. */
#ifndef TRACER_COUNTS_H
#define TRACER_COUNTS_H

#include "core.h"

/* What a block has done since its start or its last exit. Zeroed is nothing. */
struct tally {
	UInt of[CG_COUNT_STORES + 1];
};

void counts_init(void);
void count_kernel(CorePart part, ThreadId tid, enum cg_count_kind kind, SizeT size);
void tally_statement(struct tally *tally, const IRStmt *statement);
/* Adds the code that counts the tally, and empties it. */
void add_counting(IRSB *block, struct tally *tally);

#endif
