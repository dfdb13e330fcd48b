/*
 * Details are found by their lines, so the calls that unordered or ignore-repeats may move or merge
 * lose theirs. They are summed up for each function first. The sums become facts, which a pruned
 * dump keeps, and two runs whose sums differ are not called the same.
 */
#ifndef CG_MOVED_H
#define CG_MOVED_H

#include "trace/chunk.h"
#include "view/rules/matcher.h"

enum cg_movement {
	CG_NOT_SUMMED, /* It keeps its details, or is noise. */
	CG_MAY_MOVE,
	CG_MAY_REPEAT,
};

struct cg_moved;

/* Borrows its arguments. The value rules of both sets apply; either may be NULL. */
struct cg_moved *cg_moved_new(const struct cg_matcher *matcher,
			      const struct cgdiff_rules *const value_rules[2]);
void cg_moved_free(struct cg_moved *moved);
/* Each takes a thread's next call or detail, with its depth after pruning. A failure is left in the
 * matcher's error. */
void cg_moved_take_call(struct cg_moved *moved, uint32_t lane, const struct cg_call *call,
			enum cg_movement movement);
void cg_moved_take_detail(struct cg_moved *moved, uint32_t lane, uint32_t depth,
			  const struct cg_detail *detail);
void cg_moved_end_thread(struct cg_moved *moved, uint32_t lane);
/* Once the whole trace has been taken. */
bool cg_moved_store(struct cg_moved *moved, struct cg_facts *facts);

/* What the moved calls of one function come to, in one aspect. */
struct cg_moved_sum {
	uint64_t calls, all, first; /* `first` is the hash of the main thread's first call. */
	bool may_repeat;
};

/* Zeroed is empty. */
struct cg_moved_sums {
	struct cg_interner functions;
	CG_ARRAY(struct cg_moved_sum) of[2]; /* By side and function. */
};

bool cg_read_moved_sums(struct cg_moved_sums *sums, int side, const struct cg_facts *facts,
			enum cgdiff_aspect aspect, struct cgdiff_error *err);
/* Where the number of repeats differs, only the first call surely has a partner. */
bool cg_moved_sums_differ(const struct cg_moved_sums *sums, uint32_t function);
void cg_moved_sums_free(struct cg_moved_sums *sums);

#endif
