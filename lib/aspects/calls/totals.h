/* Sums the hunks up: by place and kind, and by function. */
#ifndef CG_TOTALS_H
#define CG_TOTALS_H

#include "aspects/calls/draft.h"

struct cg_call_counts {
	uint64_t calls[2];
};

/* Zeroed is empty. */
struct cg_totals {
	struct cgdiff_summary summary;
	struct cg_interner group_keys;

	CG_ARRAY(struct cgdiff_group) groups; /* By key, until they are ranked. */

	CG_ARRAY(struct cg_call_counts) earlier; /* By name id, in the threads before the last. */
	CG_ARRAY(struct cgdiff_count) counts;

	bool ends_apart, ends_apart_here; /* In any threads, and in the present ones. */
	bool has_lone_address; /* A function without a name is called on one side only. */
};

/* Returns the hunk's group, which has no sentence yet if it is new; NULL on failure. */
struct cgdiff_group *cg_totals_add_hunk(struct cg_totals *totals, const struct cg_draft *draft,
					const struct cg_stacks *stacks);
/* Adds the calls that the stacks have passed in one pair of threads. */
void cg_totals_add_threads(struct cg_totals *totals, const struct cg_stacks *stacks);
/* Keeps their counts, before the stacks start on another pair. */
bool cg_totals_keep_counts(struct cg_totals *totals, const struct cg_stacks *stacks);
/* Ranks the groups and the counts, and puts them in the summary. */
bool cg_totals_close(struct cg_totals *totals, const struct cg_stacks *stacks,
		     struct cg_side *const sides[2], bool complete);
void cg_totals_free(struct cg_totals *totals);

#endif
