/* The rules that need whole subtrees: unordered sorts a call's children, ignore-repeats drops
 * those that repeat what came just before. Both work from the leaves up. */
#ifndef CG_RESHAPE_H
#define CG_RESHAPE_H

#include "rules/matcher.h"

/* The most calls that one thread holds back. Past that, the older half is given up as it is. */
#define CG_MAX_HELD_CALLS (1U << 20)

struct cg_open_call;
struct cg_child;

/* One thread's state. Zeroed is empty. */
struct cg_reshaper {
	struct cg_calls held;
	uint64_t given_up; /* Calls before held.at[0]; positions count from the first of them. */
	CG_ARRAY(struct cg_open_call) open;
	CG_ARRAY(struct cg_child) children; /* Of the open calls that a rule applies to. */
	struct cg_calls sorted;
	bool overflowed;
};

/* Takes the thread's next call, and appends to `out` whatever can no longer change. */
bool cg_reshape(struct cg_reshaper *reshaper, const struct cg_matcher *matcher, struct cg_call call,
		uint32_t actions, struct cg_calls *out);
bool cg_reshaper_finish(struct cg_reshaper *reshaper, const struct cg_matcher *matcher,
			struct cg_calls *out);
void cg_reshaper_free(struct cg_reshaper *reshaper);

#endif
