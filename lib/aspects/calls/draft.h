/* A hunk in the making: adjacent edits, and what was known where they began. */
#ifndef CG_DRAFT_H
#define CG_DRAFT_H

#include "align/walk.h"
#include "aspects/calls/departure.h"

#define CG_LONGEST_BODY 32

/* The calls that a hunk repeats. */
struct cg_loop {
	uint32_t body[CG_LONGEST_BODY];
	size_t length;
	uint64_t extra_rounds;
};

struct cg_draft_side {
	struct cg_lane *lane;
	uint64_t start, end;
	uint64_t matched_from; /* The calls from here to `start` have partners, one for one. */
	struct cg_call first;  /* At `start`, if `has_first`. */
	bool has_first;
	bool goes_on;         /* That call is made from the hunk's frame. */
	uint32_t frame_depth; /* Of the hunk's frame on this side. */
	const char *caller;   /* Of the side's first call in the hunk. */
	uint64_t earlier;     /* Calls so far of the name that the hunk starts with. */
};

/* Zeroed is closed; free `stack.at` to release it. */
struct cg_draft {
	bool open;
	const struct cgdiff_rules *rules[2]; /* Given and stored. The owner sets them once. */
	bool lone_process;                   /* The owner says so for each pair of threads. */
	struct cg_edit edit;                 /* The first, or for a replacement the sum. */
	struct cg_draft_side side[2];
	CG_ARRAY(const char *) stack;
	uint32_t place; /* The last frame's name, or 0. */
	/* The innermost frame that both sides have entered, and its depth in the hunk's stack. */
	struct cg_frame common;
	size_t common_depth;
	bool lifted; /* One side never entered the frame in which the other makes its calls. */
	bool name_is_local;  /* All calls so far of the hunk's first name were in that frame. */
	struct cg_loop loop; /* For CGDIFF_LOOP. */
	int stopped;         /* For CGDIFF_ENDED: the side that did. */
	struct cg_departing_call departing; /* The owner sets it as the edits come. */
	struct cgdiff_hunk hunk;
};

/* The stacks stand just before the edit. `matched_from` is where the one before it ended. */
bool cg_draft_begin(struct cg_draft *draft, const struct cg_stacks *stacks,
		    const struct cg_edit *edit, const uint64_t matched_from[2]);
/* Takes the edit in if it belongs to the same hunk. */
bool cg_draft_extend(struct cg_draft *draft, const struct cg_edit *edit);
/* Decides the kind and fills in `hunk`. */
void cg_draft_close(struct cg_draft *draft);

/* Whether the hunk has a departure after its first call. What comes before may be there only to
 * lead to it, so the hunk is told as that departure. */
static inline bool cg_departs_within(const struct cg_draft *draft)
{
	const struct cg_departure *departure = draft->departing.departure;
	return departure && draft->departing.index > draft->side[departure->side].start;
}

#endif
