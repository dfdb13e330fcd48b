/* How an instruction uses memory, read from a block before it is instrumented. */
#ifndef TRACER_VARY_OPERANDS_H
#define TRACER_VARY_OPERANDS_H

#include "core.h"

struct memory_use {
	Bool may_be_shared; /* It uses memory other than by the stack pointer. */
	Bool is_call;
	const IRExpr
		*updated; /* The address that it loads and then stores without a lock, or NULL; */
	SizeT size;       /* and how many bytes. */
};

struct access {
	IRExpr *address; /* NULL if there is none, or it is computed from the stack pointer. */
	Bool writes;
};

struct access access_of(const IRSB *original, Int index, const VexGuestLayout *layout);
/* `mark` is the index of the instruction's mark, here and below. */
struct memory_use memory_use_of(const IRSB *original, Int mark, const VexGuestLayout *layout);
/* Adds what computes a value of the instruction before that has started. NULL if it cannot. */
IRExpr *compute_ahead(IRSB *block, const IRSB *original, Int mark, const IRExpr *value);

#endif
