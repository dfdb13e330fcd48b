/*
 * Visits the calls of one thread in order, and keeps the stack of those that have not returned.
 *
 * A user's frame is a struct that starts with a struct cg_visit. The walker fills in that member,
 * and the user the rest. Frames lie in a row, so a caller's is `frame - 1`; frame 0 is a zeroed
 * root. A pointer to a frame is valid until the next call is entered.
 */
#ifndef CG_WALKER_H
#define CG_WALKER_H

#include "view/stream/side.h"

#define CG_WALKER_AHEAD 32

struct cg_visit {
	struct cg_call call;
	uint64_t index; /* On the tape. */
};

/* Set the first three members and zero the rest; free `frames` to release it. Once started, it
 * must not be copied. */
struct cg_walker {
	struct cgdiff_error *err;
	size_t frame_size;
	bool consumes; /* cg_walker_next_thread frees calls once visited, which bounds memory. */

	void *frames;
	size_t capacity;
	struct cg_visit *open; /* The innermost open frame. */
	uint32_t top;          /* Its place among the frames. */
	uint32_t floor;        /* The walk ends at the next call of this depth or less. */
	struct cg_tape *tape;
	struct cg_lane *lane; /* The tape's, if it may still grow or is consumed; else NULL. */
	uint64_t at;          /* The index of the next call. */
	/* Copies of the next calls, as any use of another tape may move those of this one. */
	struct cg_call ahead[CG_WALKER_AHEAD];
	const struct cg_call *next, *end;
};

/* Walks from `index` to the end. A call whose caller came before `index` is under the root. */
bool cg_walker_start(struct cg_walker *walker, struct cg_tape *tape, uint64_t index);
/* Enters the call at `index`, and ends the walk where that returns. NULL on failure. */
void *cg_walker_start_subtree(struct cg_walker *walker, struct cg_tape *tape, uint64_t index);
/* Starts on the side's next thread that has calls, reading on as needed. *next is 0 at first.
 * False after the last, and on failure. */
bool cg_walker_next_thread(struct cg_walker *walker, struct cg_side *side, size_t *next);
/* The slow halves of the functions below. */
bool cg_walker_refill(struct cg_walker *walker);
bool cg_walker_grow(struct cg_walker *walker);

static inline void *cg_walker_frame(const struct cg_walker *walker, uint32_t level)
{
	return (char *)walker->frames + level * walker->frame_size;
}

/* The depth of the call that would be entered next; 0 if there is none. */
static inline uint32_t cg_walker_next_depth(struct cg_walker *walker)
{
	if (walker->next == walker->end && !cg_walker_refill(walker))
		return 0;
	return cg_call_depth(walker->next) > walker->floor ? cg_call_depth(walker->next) : 0;
}

static inline struct cg_visit *cg_walker_pop(struct cg_walker *walker)
{
	struct cg_visit *closed = walker->open;
	walker->open = (void *)((char *)closed - walker->frame_size);
	walker->top--;
	return closed;
}

/* Closes and returns the innermost frame if it returns before the next call; else NULL. */
static inline void *cg_walker_leave(struct cg_walker *walker)
{
	return cg_walker_next_depth(walker) <= cg_call_depth(&walker->open->call) && walker->top > 0
		       ? cg_walker_pop(walker)
		       : NULL;
}

/* Opens the next call's frame, after closing any that have returned. NULL at the end, and on
 * failure. */
static inline void *cg_walker_enter(struct cg_walker *walker)
{
	const uint32_t depth = cg_walker_next_depth(walker);
	if (depth == 0)
		return NULL;
	while (depth <= cg_call_depth(&walker->open->call)) /* The root's is 0. */
		cg_walker_pop(walker);
	if (walker->top + 1 == walker->capacity && !cg_walker_grow(walker))
		return NULL;
	walker->top++;
	walker->open = (void *)((char *)walker->open + walker->frame_size);
	*walker->open = (struct cg_visit){ *walker->next++, walker->at++ };
	return walker->open;
}

/* A sum of these stands for a multiset. That works only as they are far from linear. */
static inline uint64_t cg_multiset_term(uint64_t value)
{
	return cg_mix(cg_mix(value, 1), value);
}

#endif
