#include "trace/store.h"

#include <stdlib.h>
#include <zstd.h>

#include "trace/scratch.h"

enum {
	/* It builds no Huffman table, which takes as long for a small block as for a large one. */
	SPILL_LEVEL = -5,
	MAX_SPARES = 32,
	SPILL_CANDIDATES = 16,
};
#define BLOCK_BYTES (CG_CALLS_PER_BLOCK * sizeof(struct cg_call))
_Static_assert(ZSTD_COMPRESSBOUND(BLOCK_BYTES) <= CG_SCRATCH_MAX_BYTES, "a block can be spilled");

struct cg_store {
	struct cgdiff_error *err;
	size_t memory, memory_cap;
	struct cg_block ring; /* ring.newer is the oldest block, ring.older the newest. */
	struct cg_call *spares[MAX_SPARES]; /* Reused, to save the kernel clearing fresh pages. */
	size_t spare_count;
	struct cg_scratch scratch;
	ZSTD_CCtx *compressor;
	ZSTD_DCtx *decompressor;
	char *packed;
};

struct cg_store *cg_store_new(size_t memory_cap, struct cgdiff_error *err)
{
	struct cg_store *store = cg_allocate(sizeof(*store), err);
	if (store)
		*store = (struct cg_store){
			.err = err,
			.memory_cap = memory_cap,
			.ring = { .older = &store->ring, .newer = &store->ring },
		};
	return store;
}

void cg_store_free(struct cg_store *store)
{
	if (!store)
		return;
	for (size_t i = 0; i < store->spare_count; i++)
		free(store->spares[i]);
	cg_scratch_free(&store->scratch);
	ZSTD_freeCCtx(store->compressor);
	ZSTD_freeDCtx(store->decompressor);
	free(store->packed);
	free(store);
}

static void unlink_block(const struct cg_block *block)
{
	block->older->newer = block->newer;
	block->newer->older = block->older;
}

static void link_as_newest(struct cg_store *store, struct cg_block *block)
{
	block->older = store->ring.older;
	block->newer = &store->ring;
	block->older->newer = block->newer->older = block;
}

static void drop_memory(struct cg_store *store, struct cg_block *block)
{
	if (!block->calls)
		return;
	unlink_block(block);
	store->memory -= block->capacity * sizeof(*block->calls);
	if (block->capacity == CG_CALLS_PER_BLOCK && store->spare_count < MAX_SPARES)
		store->spares[store->spare_count++] = block->calls;
	else
		free(block->calls);
	block->calls = NULL;
}

static void drop_spilled(struct cg_store *store, struct cg_block *block)
{
	if (block->spilled_size > 0)
		cg_scratch_release(&store->scratch, block->spilled_at, block->spilled_size,
				   store->err);
	block->spilled_size = 0;
}

static bool start_spilling(struct cg_store *store)
{
	store->compressor = ZSTD_createCCtx();
	store->decompressor = ZSTD_createDCtx();
	store->packed = malloc(ZSTD_COMPRESSBOUND(BLOCK_BYTES));
	return (store->compressor && store->decompressor && store->packed) ||
	       cg_fail_memory(store->err);
}

/* Lines only grow, so they compress well as differences and badly as they are. */
static void subtract_lines(struct cg_call *calls, size_t count)
{
	for (size_t i = count; i-- > 1;)
		calls[i].origin -= cg_call_line(&calls[i - 1]) << CG_ID_BITS;
}

static void add_lines(struct cg_call *calls, size_t count)
{
	for (size_t i = 1; i < count; i++)
		calls[i].origin += cg_call_line(&calls[i - 1]) << CG_ID_BITS;
}

static bool spill(struct cg_store *store, struct cg_block *block)
{
	if (cg_failed(store->err) || (!store->packed && !start_spilling(store)))
		return false;
	subtract_lines(block->calls, block->count);
	const size_t size =
		ZSTD_compressCCtx(store->compressor, store->packed, ZSTD_COMPRESSBOUND(BLOCK_BYTES),
				  block->calls, block->count * sizeof(*block->calls), SPILL_LEVEL);
	if (ZSTD_isError(size)) {
		cg_fail_memory(store->err);
	} else {
		block->spilled_at = cg_scratch_allocate(&store->scratch, size);
		block->spilled_size = size;
		if (cg_scratch_write(&store->scratch, block->spilled_at,
				     (struct cg_span){ store->packed, size }, store->err))
			return true;
	}
	add_lines(block->calls, block->count); /* It stays in memory, where a tape may read it. */
	return false;
}

static bool unspill(struct cg_store *store, struct cg_block *block)
{
	const size_t bytes = block->count * sizeof(*block->calls);
	if (!cg_scratch_read(&store->scratch, block->spilled_at, store->packed, block->spilled_size,
			     store->err))
		return false;
	if (ZSTD_decompressDCtx(store->decompressor, block->calls, bytes, store->packed,
				block->spilled_size) != bytes)
		return cg_fail(store->err, CGDIFF_ERR_IO, "a scratch file is damaged");
	add_lines(block->calls, block->count);
	return true;
}

/* The largest of the oldest. When thousands of threads take turns, the very oldest block is just
 * the next to be added to, and may hold only a few calls. */
static struct cg_block *choose_block_to_drop(struct cg_store *store)
{
	struct cg_block *chosen = store->ring.newer, *block = chosen->newer;
	for (int i = 1;
	     i < SPILL_CANDIDATES && block != &store->ring && block != store->ring.older &&
	     chosen->spilled_size == 0 && chosen->capacity < CG_CALLS_PER_BLOCK;
	     i++, block = block->newer)
		if (block->capacity > chosen->capacity)
			chosen = block;
	return chosen;
}

/* Returns room for `capacity` calls, having spilled what is over the cap. */
static struct cg_call *make_room(struct cg_store *store, uint32_t capacity)
{
	while (store->memory > store->memory_cap && store->ring.newer != &store->ring) {
		struct cg_block *block = choose_block_to_drop(store);
		if (block->spilled_size == 0 && !spill(store, block))
			return NULL;
		drop_memory(store, block);
	}
	struct cg_call *calls = capacity == CG_CALLS_PER_BLOCK && store->spare_count > 0
					? store->spares[--store->spare_count]
					: malloc(capacity * sizeof(*calls));
	if (!calls)
		cg_fail_memory(store->err);
	return calls;
}

static void give_memory(struct cg_store *store, struct cg_block *block, struct cg_call *calls,
			uint32_t capacity)
{
	block->calls = calls;
	block->capacity = capacity;
	store->memory += capacity * sizeof(*calls);
	link_as_newest(store, block);
}

static bool load(struct cg_store *store, struct cg_block *block, uint32_t capacity)
{
	if (block->calls && capacity <= block->capacity) {
		unlink_block(block);
		link_as_newest(store, block);
		return true;
	}
	struct cg_call *calls = make_room(store, capacity);
	if (!calls)
		return false;
	const bool spilled = !block->calls && block->count > 0;
	if (block->calls)
		memcpy(calls, block->calls, block->count * sizeof(*calls));
	drop_memory(store, block);
	give_memory(store, block, calls, capacity);
	return !spilled || unspill(store, block);
}

const struct cg_call *cg_block_read(struct cg_store *store, struct cg_block *block)
{
	/* After a failure a block may be half read back, so no other is handed out. */
	if (cg_failed(store->err) ||
	    (store->ring.older != block && !load(store, block, block->capacity)))
		return NULL;
	return block->calls;
}

bool cg_block_append(struct cg_store *store, struct cg_block *block, const struct cg_call *calls,
		     uint32_t count, uint32_t capacity)
{
	/* Appending does not count as using the block: with thousands of threads, moving it in the
	 * ring would cost two cache misses at every turn. */
	if ((!block->calls || capacity > block->capacity) && !load(store, block, capacity))
		return false;
	drop_spilled(store, block);
	memcpy(block->calls + block->count, calls, count * sizeof(*calls));
	block->count += count;
	return true;
}

bool cg_block_take(struct cg_store *store, struct cg_block *block, struct cg_calls *calls)
{
	struct cg_call *spare = make_room(store, CG_CALLS_PER_BLOCK);
	if (!spare)
		return false;
	give_memory(store, block, calls->at, (uint32_t)calls->capacity);
	block->count = (uint32_t)calls->count;
	*calls = (struct cg_calls){ .at = spare, .capacity = CG_CALLS_PER_BLOCK };
	return true;
}

void cg_block_free(struct cg_store *store, struct cg_block *block)
{
	drop_memory(store, block);
	drop_spilled(store, block);
	free(block);
}

struct cgdiff_error *cg_store_error(const struct cg_store *store)
{
	return store->err;
}
