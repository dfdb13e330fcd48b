/*
 * Takes out of a batch the jumps that are logged as calls, and moves the calls under them up a
 * level. These are a jump to a function's cold part, a thunk, the return from vfork, and a marked
 * tail call that the other trace cannot have. So is, on arm64, every unconditional branch:
 *
 *     > main [shop / 0x10bd4]
 *      > main [shop / 0x10bfc]       a branch inside main, which stays open until main returns
 *       > process [shop / 0x10ccc]
 *       > fopen [libc.so.6 / 0x6dce0]
 *        > main [shop / 0x10c24]     a return, which callgrind lost track of in lazy binding
 */
#ifndef CG_JUMPS_H
#define CG_JUMPS_H

#include "symbols/normalise.h"
#include "trace/threads.h"

struct cg_jump_thread;

/* Zeroed, with the first five set, is at the start of a trace. */
struct cg_jumps {
	const struct cg_symbols *symbols;
	struct cgdiff_error *err;
	enum cg_view_version version;
	bool uses_marks, is_of_tracer;
	bool arm64;
	bool active; /* Until a symbol may be a jump's target, batches are not looked at. */
	bool found, next_is_tail;
	CG_ARRAY(uint8_t) targets; /* What each symbol is the target of. */
	struct cg_map entries;     /* On arm64: by name, a function's address plus 1. */
	struct cg_map indexes;
	CG_ARRAY(struct cg_jump_thread) threads;
};

/* `place` is where the batch starts. */
bool cg_remove_jumps(struct cg_jumps *jumps, struct cg_batch *batch, struct cg_emitter place);
void cg_jumps_free(const struct cg_jumps *jumps);

#endif
