/* Tapes: append-only sequences of records (calls, or those of trace/chunk.h) that can be read
 * anywhere and released from the front. */
#ifndef CG_TAPE_H
#define CG_TAPE_H

#include "trace/store.h"

/* Zeroed, with `store` set, is empty. */
struct cg_tape {
	struct cg_store *store;
	uint64_t first, count; /* The calls in [first, count) can be read. */
	CG_ARRAY(struct cg_block *) blocks;
	size_t released_blocks;  /* Leading entries of `blocks` that are gone. */
	struct cg_block *recent; /* Read last, and so most likely to be read next. */
};

bool cg_tape_append(struct cg_tape *tape, const void *records, size_t count);
/* Appends all of `calls`. To save a copy, it may keep their memory and leave other in its place. */
bool cg_tape_take(struct cg_tape *tape, struct cg_calls *calls);
/* Moves the records from `index` on, which can be read or is the end, further back. */
bool cg_tape_insert(struct cg_tape *tape, uint64_t index, const void *records, size_t count);
const struct cg_call *cg_tape_find_span(struct cg_tape *tape, uint64_t index, size_t *length);

/* The call at `index` and the *length calls that lie in a row from it, or NULL on failure. Valid
 * until the next use of any tape of the store. */
static inline const struct cg_call *cg_tape_span(struct cg_tape *tape, uint64_t index,
						 size_t *length)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no lane, no call to read. */
	const struct cg_block *block = tape->recent;
	if (!block || !block->calls || index - block->first >= block->count)
		return cg_tape_find_span(tape, index, length);
	*length = block->count - (size_t)(index - block->first);
	return block->calls + (index - block->first);
}

/* False if `index` cannot be read. */
static inline bool cg_tape_get(struct cg_tape *tape, uint64_t index, void *record)
{
	size_t length;
	const struct cg_call *found = cg_tape_span(tape, index, &length);
	if (found)
		memcpy(record, found, sizeof(*found));
	return found != NULL;
}

/* The first readable index whose line is at least `line`, on a tape in the order of the log. */
uint64_t cg_tape_find_line(struct cg_tape *tape, uint64_t line);
/* Lets go of whole blocks before `index`. */
void cg_tape_release(struct cg_tape *tape, uint64_t index);
/* Lets go of whole blocks before `line`, on a tape in the order of the log. */
void cg_tape_release_lines(struct cg_tape *tape, uint64_t line);
void cg_tape_free(struct cg_tape *tape);

#endif
