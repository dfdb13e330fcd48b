/* The rules that need whole subtrees: unordered sorts a call's children, ignore-repeats drops
 * those that repeat what came just before. Both work from the leaves up. */
#ifndef CG_RESHAPE_H
#define CG_RESHAPE_H

#include "trace/chunk.h"
#include "view/rules/matcher.h"

/* The most calls that one thread holds back. Past that, the older half is given up as it is. */
#define CG_MAX_HELD_CALLS (1U << 20)

struct cg_ranked_call {
	struct cg_call call;
	struct cg_rank rank;
};

/* The calls that rules let through. Zeroed is empty. */
struct cg_kept {
	struct cg_calls calls;
	struct cg_ranks ranks;
	bool ranked; /* Else `ranks` stays empty. */
};

static inline bool cg_keep(struct cg_kept *kept, const struct cg_ranked_call *next,
			   struct cgdiff_error *err)
{
	return CG_PUSH(kept->calls, next->call, err) &&
	       (!kept->ranked || CG_PUSH(kept->ranks, next->rank, err));
}

struct cg_open_call;
struct cg_child;

/* One thread's state. Zeroed is empty. */
struct cg_reshaper {
	CG_ARRAY(struct cg_ranked_call) held;
	uint64_t given_up; /* Calls before held.at[0]; positions count from the first of them. */
	CG_ARRAY(struct cg_open_call) open;
	CG_ARRAY(struct cg_child) children; /* Of the open calls that a rule applies to. */
	CG_ARRAY(struct cg_ranked_call) sorted;
	bool overflowed;
};

/* Takes the thread's next call, and appends to `out` whatever can no longer change. */
bool cg_reshape(struct cg_reshaper *reshaper, const struct cg_matcher *matcher,
		struct cg_ranked_call next, uint32_t actions, struct cg_kept *out);
bool cg_reshaper_finish(struct cg_reshaper *reshaper, const struct cg_matcher *matcher,
			struct cg_kept *out);
void cg_reshaper_free(struct cg_reshaper *reshaper);

#endif
