#include "trace/tape.h"

#include <stdlib.h>

static struct cg_block *add_block(struct cg_tape *tape)
{
	struct cgdiff_error *err = cg_store_error(tape->store);
	struct cg_block *block = cg_allocate(sizeof(*block), err);
	if (!block || !CG_PUSH(tape->blocks, block, err)) {
		free(block);
		return NULL;
	}
	block->first = tape->count;
	return block;
}

/* A block that was spilled is left as it is: with many busy threads, every turn of each would
 * otherwise read one block back and write another. */
static struct cg_block *open_block(struct cg_tape *tape)
{
	struct cg_block *last = tape->blocks.count ? tape->blocks.at[tape->blocks.count - 1] : NULL;
	return last && last->calls && last->count < CG_CALLS_PER_BLOCK ? last : add_block(tape);
}

/* `block` is the last, and has just been added to. Reading the line back from it would wait for
 * memory that is seldom in the cache when threads take short turns. */
static void extend(struct cg_tape *tape, struct cg_block *block, uint64_t last_line)
{
	block->last_line = last_line;
	tape->count = block->first + block->count;
}

bool cg_tape_append(struct cg_tape *tape, const void *records, size_t count)
{
	const struct cg_call *calls =
		records; /* Only ever copied, so their type does not matter. */
	while (count > 0) {
		struct cg_block *block = open_block(tape);
		if (!block)
			return false;
		const uint32_t taken = (uint32_t)CG_MIN(count, CG_CALLS_PER_BLOCK - block->count);
		/* Blocks start small, so that thousands of threads can each have one in memory. */
		uint32_t capacity = CG_MAX(block->capacity, 4);
		while (capacity < block->count + taken)
			capacity = CG_MIN(capacity * 2, CG_CALLS_PER_BLOCK);
		if (!cg_block_append(tape->store, block, calls, taken, capacity))
			return false;
		struct cg_call last;
		memcpy(&last, calls + taken - 1, sizeof(last));
		extend(tape, block, cg_call_line(&last));
		calls += taken;
		count -= taken;
	}
	return true;
}

bool cg_tape_take(struct cg_tape *tape, struct cg_calls *calls)
{
	/* Emptier blocks would waste the store's memory. */
	if (calls->count < CG_CALLS_PER_BLOCK * 3 / 4 || calls->count > CG_CALLS_PER_BLOCK)
		return cg_tape_append(tape, calls->at, calls->count);
	struct cg_block *block = add_block(tape);
	if (!block || !cg_block_take(tape->store, block, calls))
		return false;
	extend(tape, block, cg_call_line(&block->calls[block->count - 1]));
	return true;
}

/* `index` can be read. */
static struct cg_block *find_block(const struct cg_tape *tape, uint64_t index)
{
	size_t low = tape->released_blocks, high = tape->blocks.count - 1;
	while (low < high) {
		const size_t middle = high - (high - low) / 2;
		if (tape->blocks.at[middle]->first <= index)
			low = middle;
		else
			high = middle - 1;
	}
	return tape->blocks.at[low];
}

/* Puts the blocks of `patch`, which is left empty, in the place of `old`. */
static bool replace_block(struct cg_tape *tape, struct cg_block *old, struct cg_tape *patch)
{
	const size_t added = patch->blocks.count - 1;
	if (!CG_RESERVE(tape->blocks, tape->blocks.count + added, cg_store_error(tape->store)))
		return false;
	size_t place = tape->blocks.count - 1;
	for (; tape->blocks.at[place] != old; place--)
		tape->blocks.at[place + added] = tape->blocks.at[place];
	memcpy(tape->blocks.at + place, patch->blocks.at,
	       patch->blocks.count * sizeof(struct cg_block *));
	tape->blocks.count += added;
	patch->blocks.count = 0;
	for (tape->count = old->first; place < tape->blocks.count; place++) {
		tape->blocks.at[place]->first = tape->count;
		tape->count += tape->blocks.at[place]->count;
	}
	tape->recent = NULL;
	cg_block_free(tape->store, old);
	return true;
}

bool cg_tape_insert(struct cg_tape *tape, uint64_t index, const void *records, size_t count)
{
	if (index == tape->count)
		return cg_tape_append(tape, records, count);
	struct cg_block *block = find_block(tape, index);
	const size_t head = (size_t)(index - block->first);
	struct cg_call *copy =
		cg_allocate(block->count * sizeof(*copy), cg_store_error(tape->store));
	const struct cg_call *calls = copy ? cg_block_read(tape->store, block) : NULL;
	struct cg_tape patch = { .store = tape->store };
	if (calls)
		memcpy(copy, calls, block->count * sizeof(*copy));
	const bool ok = calls && cg_tape_append(&patch, copy, head) &&
			cg_tape_append(&patch, records, count) &&
			cg_tape_append(&patch, copy + head, block->count - head) &&
			replace_block(tape, block, &patch);
	cg_tape_free(&patch);
	free(copy);
	return ok;
}

const struct cg_call *cg_tape_find_span(struct cg_tape *tape, uint64_t index, size_t *length)
{
	if (index < tape->first || index >= tape->count)
		return NULL;
	struct cg_block *block = find_block(tape, index);
	const struct cg_call *calls = cg_block_read(tape->store, block);
	tape->recent = calls ? block : NULL;
	if (!calls)
		return NULL;
	*length = block->count - (size_t)(index - block->first);
	return calls + (index - block->first);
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
	tape->first += block->count;
	tape->recent = NULL;
	cg_block_free(tape->store, block);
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
