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

/* Set the first three members and zero the rest; free `frames` to release it. */
struct cg_walker {
	struct cgdiff_error *err;
	size_t frame_size;
	bool consumes; /* cg_walker_next_thread frees calls once visited, which bounds memory. */

	void *frames;
	size_t capacity;
	uint32_t top;   /* The innermost open frame. */
	uint32_t floor; /* The walk ends at the next call of this depth or less. */
	struct cg_tape *tape;
	struct cg_lane *lane; /* The tape's, if it may still grow or is consumed; else NULL. */
	uint64_t at;          /* The index of the next call. */
	/* Copies, as any use of another tape may move the calls of this one. */
	struct cg_call ahead[CG_WALKER_AHEAD];
	uint32_t ahead_at, ahead_count;
};

/* Walks from `index` to the end. A call whose caller came before `index` is under the root. */
bool cg_walker_start(struct cg_walker *walker, struct cg_tape *tape, uint64_t index);
/* Enters the call at `index`, and ends the walk where that returns. NULL on failure. */
void *cg_walker_start_subtree(struct cg_walker *walker, struct cg_tape *tape, uint64_t index);
/* Starts on the side's next thread that has calls, reading on as needed. *next is 0 at first.
 * False after the last, and on failure. */
bool cg_walker_next_thread(struct cg_walker *walker, struct cg_side *side, size_t *next);
/* The slow half of cg_walker_peek. */
bool cg_walker_refill(struct cg_walker *walker);

static inline void *cg_walker_frame(const struct cg_walker *walker, uint32_t level)
{
	return (char *)walker->frames + level * walker->frame_size;
}

/* The call that would be entered next, or NULL. */
static inline const struct cg_call *cg_walker_peek(struct cg_walker *walker)
{
	if (walker->ahead_at == walker->ahead_count && !cg_walker_refill(walker))
		return NULL;
	const struct cg_call *next = &walker->ahead[walker->ahead_at];
	return cg_call_depth(next) > walker->floor ? next : NULL;
}

/* Closes and returns the innermost frame if it returns before the next call; else NULL. */
static inline void *cg_walker_leave(struct cg_walker *walker)
{
	struct cg_visit *open = cg_walker_frame(walker, walker->top);
	const struct cg_call *next = cg_walker_peek(walker);
	if (walker->top == 0 || (next && cg_call_depth(next) > cg_call_depth(&open->call)))
		return NULL;
	walker->top--;
	return open;
}

/* Opens the next call's frame, after closing any that have returned. NULL at the end, and on
 * failure. */
static inline void *cg_walker_enter(struct cg_walker *walker)
{
	const struct cg_call *next = cg_walker_peek(walker);
	if (!next)
		return NULL;
	while (cg_walker_leave(walker))
		continue;
	if (walker->top + 1 == walker->capacity &&
	    !cg_grow(&walker->frames, &walker->capacity, walker->capacity + 1, walker->frame_size,
		     walker->err))
		return NULL;
	struct cg_visit *visit = cg_walker_frame(walker, ++walker->top);
	*visit = (struct cg_visit){ *next, walker->at++ };
	walker->ahead_at++;
	return visit;
}

/* A sum of these stands for a multiset. That works only as they are far from linear. */
static inline uint64_t cg_multiset_term(uint64_t value)
{
	return cg_mix(cg_mix(value, 1), value);
}

#endif
