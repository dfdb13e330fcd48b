/* Where a walk stands in both threads: the open frames, and the calls counted so far. */
#ifndef CG_STACKS_H
#define CG_STACKS_H

#include "view/stream/side.h"

#define CG_NO_SCOPE 0
/* The most frames that can be left and entered again at once. */
#define CG_MOST_RESUMED 8
#define CG_MOST_MOVED 1024

struct cg_frame {
	struct cg_call call;
	uint64_t index;
	uint64_t ordinal; /* Which call of its name it is in its thread. */
	/* Calls match under frames with the same scope. Partners share one, a frame without a
	 * partner has its parent's, and scopes grow with depth. */
	uint64_t scope;
	uint32_t floor; /* The depth of the outermost frame with this scope. */
	/* On A's side: from this depth down to here, the frames are partners one for one. */
	uint32_t in_step_from;
};

struct cg_stack {
	struct cg_lane *lane; /* NULL for a thread that this side lacks. */
	uint64_t at;
	uint32_t top;
	CG_ARRAY(struct cg_frame) frames; /* By depth; 0 is the root. */
};

struct cg_tally {
	uint64_t shared;
	uint64_t first; /* A's position when the name was first met, plus 1. */
};

/* Partners that lie in objects of different names. */
struct cg_moved_function {
	uint32_t name;
	const char *objects[2];
};

/* Zeroed, with `err` set, is empty. */
struct cg_stacks {
	struct cgdiff_error *err;
	struct cg_stack side[2];
	bool in_step;                      /* The last calls passed were partners. */
	bool logged_alike;                 /* They stood at one depth in the logs. */
	CG_ARRAY(struct cg_tally) tallies; /* By name id, for these threads. */
	CG_ARRAY(uint64_t) only[2]; /* Calls without a partner. Apart, as few names have any. */
	CG_ARRAY(uint32_t) names_met;
	CG_ARRAY(struct cg_moved_function) moved; /* The first of them, in all threads. */
};

bool cg_stacks_start(struct cg_stacks *stacks, struct cg_lane *a, struct cg_lane *b);
void cg_stacks_free(const struct cg_stacks *stacks);

static inline const struct cg_frame *cg_parent(const struct cg_stack *stack,
					       const struct cg_call *call)
{
	return &stack->frames.at[cg_call_depth(call) - 1];
}

/* Which call of its name a frame is in the run. It may move the side's calls in memory. */
static inline uint64_t cg_true_ordinal(const struct cg_stack *stack, const struct cg_frame *frame)
{
	return cg_lane_ordinal(stack->lane, frame->index, frame->ordinal);
}

/* The depth of the innermost frame that a side shares with the frames of `scope`. */
uint32_t cg_depth_of_scope(const struct cg_stack *stack, uint64_t scope);

/* How often a side has called a name so far. */
static inline uint64_t cg_calls_so_far(const struct cg_stacks *stacks, int side, uint32_t id)
{
	return (id < stacks->tallies.capacity ? stacks->tallies.at[id].shared : 0) +
	       (id < stacks->only[side].capacity ? stacks->only[side].at[id] : 0);
}

/* Passes the next call on both sides as partners, whether or not their names are equal. */
bool cg_pass_pair(struct cg_stacks *stacks, const struct cg_call calls[2]);
/* Passes up to `most` further calls while they are plainly equal. Returns how many. */
uint64_t cg_pass_equal(struct cg_stacks *stacks, uint64_t most);
/* Passes calls that have no partner. */
bool cg_pass_alone(struct cg_stacks *stacks, int side, uint64_t count);
/* The same, where the last call and its callers take over the partners of the frames that were open
 * at their depths. */
bool cg_pass_resuming(struct cg_stacks *stacks, int side, uint64_t count);
/* Takes back the partners passed since A's frame at `depth` began, that frame included. */
bool cg_rewind(struct cg_stacks *stacks, uint32_t depth);

#endif
