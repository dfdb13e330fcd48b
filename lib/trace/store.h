/*
 * Blocks of calls under a memory cap. Past it, the blocks used longest ago are compressed into a
 * scratch file, which lets one thread run far ahead and a pipe be read twice.
 */
#ifndef CG_STORE_H
#define CG_STORE_H

#include "trace/call.h"

/* The most calls in a block. */
#define CG_CALLS_PER_BLOCK 4096U

/* Zeroed is empty. */
struct cg_block {
	/* Set by the tape: the first call's index and the last call's line. */
	uint64_t first, last_line;
	uint32_t count, capacity;

	/* The store's own. */
	struct cg_call *calls; /* NULL while only the scratch file has them. */
	uint64_t spilled_at;
	size_t spilled_size;            /* 0 unless the scratch file has the current content. */
	struct cg_block *older, *newer; /* Among the blocks in memory. */
};

struct cg_store;

/* A failure of the store or of its tapes is left in `err`. */
struct cg_store *cg_store_new(size_t memory_cap, struct cgdiff_error *err);
/* Free its blocks first. */
void cg_store_free(struct cg_store *store);
struct cgdiff_error *cg_store_error(const struct cg_store *store);

/* NULL on failure. Valid until the next use of the store. */
const struct cg_call *cg_block_read(struct cg_store *store, struct cg_block *block);
/* Grows the block to `capacity`, which has room for the calls. */
bool cg_block_append(struct cg_store *store, struct cg_block *block, const struct cg_call *calls,
		     uint32_t count, uint32_t capacity);
/* Gives an empty block the memory of `calls`, which get other memory and are left empty. */
bool cg_block_take(struct cg_store *store, struct cg_block *block, struct cg_calls *calls);
void cg_block_free(struct cg_store *store, struct cg_block *block);

#endif
