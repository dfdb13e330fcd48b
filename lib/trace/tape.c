#include "trace/tape.h"

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "io/descriptor.h"

enum {
	BLOCK_CALLS = 4096,
	SPILL_LEVEL = 1,
	MAX_SPARES = 32
};
#define BLOCK_BYTES (BLOCK_CALLS * sizeof(struct cg_call))

struct cg_block {
	struct cg_call *calls; /* NULL while only the scratch file has them. */
	uint32_t count, capacity;
	uint64_t first; /* The index of its first call on the tape. */
	uint64_t last_line;
	uint64_t spilled_at;
	size_t spilled_size;            /* 0 unless the scratch file has the current content. */
	struct cg_block *older, *newer; /* Among the blocks in memory. */
};

struct cg_store {
	struct cgdiff_error *err;
	size_t memory, memory_cap;
	struct cg_block ring; /* ring.newer is the oldest block, ring.older the newest. */
	struct cg_call *spares[MAX_SPARES]; /* Reused, to save the kernel clearing fresh pages. */
	size_t spare_count;
	int fd;
	uint64_t file_end, spilled_blocks;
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
			.fd = -1,
		};
	return store;
}

void cg_store_free(struct cg_store *store)
{
	if (!store)
		return;
	for (size_t i = 0; i < store->spare_count; i++)
		free(store->spares[i]);
	if (store->fd >= 0)
		close(store->fd);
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
	if (block->capacity == BLOCK_CALLS && store->spare_count < MAX_SPARES)
		store->spares[store->spare_count++] = block->calls;
	else
		free(block->calls);
	block->calls = NULL;
}

static void drop_spilled(struct cg_store *store, struct cg_block *block)
{
	if (block->spilled_size > 0 && --store->spilled_blocks == 0)
		store->file_end = 0;
	block->spilled_size = 0;
}

static bool start_spilling(struct cg_store *store)
{
	if (cg_failed(store->err))
		return false;
	store->compressor = ZSTD_createCCtx();
	store->decompressor = ZSTD_createDCtx();
	store->packed = malloc(ZSTD_COMPRESSBOUND(BLOCK_BYTES));
	if (!store->compressor || !store->decompressor || !store->packed)
		return cg_fail_memory(store->err);
	store->fd = cg_open_scratch(store->err);
	return store->fd >= 0;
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
	if (store->fd < 0 && !start_spilling(store))
		return false;
	subtract_lines(block->calls, block->count);
	const size_t size =
		ZSTD_compressCCtx(store->compressor, store->packed, ZSTD_COMPRESSBOUND(BLOCK_BYTES),
				  block->calls, block->count * sizeof(*block->calls), SPILL_LEVEL);
	if (ZSTD_isError(size))
		return cg_fail_memory(store->err);
	if (lseek(store->fd, (off_t)store->file_end, SEEK_SET) < 0 ||
	    !cg_write_all(store->fd, store->packed, size))
		return cg_fail_errno(store->err,
				     "cannot write a scratch file (TMPDIR picks the folder)");
	block->spilled_at = store->file_end;
	block->spilled_size = size;
	store->file_end += size;
	store->spilled_blocks++;
	return true;
}

static bool unspill(struct cg_store *store, struct cg_block *block)
{
	const size_t bytes = block->count * sizeof(*block->calls);
	if (pread(store->fd, store->packed, block->spilled_size, (off_t)block->spilled_at) !=
		    (ssize_t)block->spilled_size ||
	    ZSTD_decompressDCtx(store->decompressor, block->calls, bytes, store->packed,
				block->spilled_size) != bytes)
		return cg_fail(store->err, CGDIFF_ERR_IO, "cannot read back a scratch file");
	add_lines(block->calls, block->count);
	return true;
}

/* Returns room for `capacity` calls, having spilled what is over the cap. */
static struct cg_call *make_room(struct cg_store *store, uint32_t capacity)
{
	while (store->memory > store->memory_cap && store->ring.newer != &store->ring) {
		struct cg_block *oldest = store->ring.newer;
		if (oldest->spilled_size == 0 && !spill(store, oldest))
			return NULL;
		drop_memory(store, oldest);
	}
	struct cg_call *calls = capacity == BLOCK_CALLS && store->spare_count > 0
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

/* Brings a block into memory with room for `capacity` calls, and marks it as just used. */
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

static struct cg_block *add_block(struct cg_tape *tape)
{
	struct cg_block *block = cg_allocate(sizeof(*block), tape->store->err);
	if (!block || !CG_PUSH(tape->blocks, block, tape->store->err)) {
		free(block);
		return NULL;
	}
	block->first = tape->count;
	return block;
}

static struct cg_block *open_block(struct cg_tape *tape)
{
	struct cg_block *last = tape->blocks.count ? tape->blocks.at[tape->blocks.count - 1] : NULL;
	return last && last->count < BLOCK_CALLS ? last : add_block(tape);
}

static void extend(struct cg_tape *tape, struct cg_block *block, uint32_t count)
{
	block->count += count;
	block->last_line = cg_call_line(&block->calls[block->count - 1]);
	tape->count += count;
}

bool cg_tape_append(struct cg_tape *tape, const struct cg_call *calls, size_t count)
{
	while (count > 0) {
		struct cg_block *block = open_block(tape);
		if (!block)
			return false;
		const uint32_t taken = (uint32_t)CG_MIN(count, BLOCK_CALLS - block->count);
		/* A tape's first block starts small, since most threads are short. */
		uint32_t capacity =
			tape->count < BLOCK_CALLS ? CG_MAX(block->capacity, 4) : BLOCK_CALLS;
		while (capacity < block->count + taken)
			capacity *= 2;
		if (!load(tape->store, block, capacity))
			return false;
		drop_spilled(tape->store, block);
		memcpy(block->calls + block->count, calls, taken * sizeof(*calls));
		extend(tape, block, taken);
		calls += taken;
		count -= taken;
	}
	return true;
}

bool cg_tape_take(struct cg_tape *tape, struct cg_calls *calls)
{
	if (calls->count < BLOCK_CALLS / 2 || calls->count > BLOCK_CALLS)
		return cg_tape_append(tape, calls->at, calls->count);
	struct cg_call *spare = make_room(tape->store, BLOCK_CALLS);
	struct cg_block *block = spare ? add_block(tape) : NULL;
	if (!block) {
		free(spare);
		return false;
	}
	give_memory(tape->store, block, calls->at, (uint32_t)calls->capacity);
	extend(tape, block, (uint32_t)calls->count);
	*calls = (struct cg_calls){ .at = spare, .capacity = BLOCK_CALLS };
	return true;
}

/* `index` can be read. */
static struct cg_block *find_block(struct cg_tape *tape, uint64_t index)
{
	if (tape->recent && index - tape->recent->first < tape->recent->count)
		return tape->recent;
	size_t low = tape->released_blocks, high = tape->blocks.count - 1;
	while (low < high) {
		const size_t middle = high - (high - low) / 2;
		if (tape->blocks.at[middle]->first <= index)
			low = middle;
		else
			high = middle - 1;
	}
	return tape->recent = tape->blocks.at[low];
}

const struct cg_call *cg_tape_span(struct cg_tape *tape, uint64_t index, size_t *length)
{
	/* After a failure a block may be half converted, so nothing more is handed out. */
	if (index < tape->first || index >= tape->count || cg_failed(tape->store->err))
		return NULL;
	struct cg_block *block = find_block(tape, index);
	if (tape->store->ring.older != block && !load(tape->store, block, block->capacity))
		return NULL;
	*length = block->count - (size_t)(index - block->first);
	return block->calls + (index - block->first);
}

bool cg_tape_get(struct cg_tape *tape, uint64_t index, struct cg_call *call)
{
	size_t length;
	const struct cg_call *found = cg_tape_span(tape, index, &length);
	if (found)
		*call = *found;
	return found != NULL;
}

uint64_t cg_tape_find_line(struct cg_tape *tape, uint64_t line)
{
	uint64_t low = tape->first, high = tape->count;
	struct cg_call call;
	while (low < high && cg_tape_get(tape, low + (high - low) / 2, &call)) {
		if (cg_call_line(&call) < line)
			low += (high - low) / 2 + 1;
		else
			high = low + (high - low) / 2;
	}
	return low;
}

static void release_block(struct cg_tape *tape)
{
	struct cg_block *block = tape->blocks.at[tape->released_blocks++];
	drop_memory(tape->store, block);
	drop_spilled(tape->store, block);
	tape->first += block->count;
	tape->recent = NULL;
	free(block);
	if (tape->released_blocks > tape->blocks.count / 2) {
		tape->blocks.count -= tape->released_blocks;
		memmove(tape->blocks.at, tape->blocks.at + tape->released_blocks,
			tape->blocks.count * sizeof(struct cg_block *));
		tape->released_blocks = 0;
	}
}

/* The oldest block, unless it is the only one, which may still grow. */
static const struct cg_block *releasable(const struct cg_tape *tape)
{
	return tape->blocks.count - tape->released_blocks > 1
		       ? tape->blocks.at[tape->released_blocks]
		       : NULL;
}

void cg_tape_release(struct cg_tape *tape, uint64_t index)
{
	while (releasable(tape) && tape->first + releasable(tape)->count <= index)
		release_block(tape);
}

void cg_tape_release_lines(struct cg_tape *tape, uint64_t line)
{
	while (releasable(tape) && releasable(tape)->last_line < line)
		release_block(tape);
}

void cg_tape_free(struct cg_tape *tape)
{
	while (tape->released_blocks < tape->blocks.count)
		release_block(tape);
	free(tape->blocks.at);
	*tape = (struct cg_tape){ .store = tape->store,
				  .first = tape->count,
				  .count = tape->count };
}
