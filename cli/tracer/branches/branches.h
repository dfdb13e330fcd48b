/* Makes translated code report its steps. */
#ifndef TRACER_BRANCHES_H
#define TRACER_BRANCHES_H

#include "branches/paths.h"

/* Follows the translation of one block. */
struct branches {
	const IRSB *original;
	IRSB *block;
	const HChar *object; /* NULL if the block's steps are not kept. */
	Addr bias;
	Int mark; /* The index of the instruction's first statement. */
};

struct branches start_branches(const IRSB *original, IRSB *block, Addr start);
/* Call this before adding each statement. */
void add_branch(struct branches *branches, Int index);
/* The instruction jumps to another function, always or if `guard` holds. */
void add_leaving(const struct branches *branches, IRExpr *guard);
/* Call this before adding the helper that tracks a call or return. */
void add_last_step(const struct branches *branches, UWord section);

#endif
