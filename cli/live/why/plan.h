/*
 * How to find a side's divergence again in a second run. Callgrind can be told to stay silent for a
 * number of basic blocks, but that number drifts. It still announces each outermost entry to one
 * chosen function; counting those gives an exact place to follow the calls from.
 */
#ifndef CLI_PLAN_H
#define CLI_PLAN_H

#include "support/string_list.h"

enum {
	MOST_MARKS = 500
};

struct planned_call {
	uint64_t offset; /* 0 if it is not known. */
	uint32_t object;
	bool marked; /* One of the last calls of the view that the runs have in common. */
};

/* Zeroed is empty. */
struct plan {
	char *start_function; /* Its name as logged. */
	uint64_t entries;     /* The calls start with this outermost entry to it, from 1. */
	uint32_t thread;
	uint64_t first_line; /* The second run must log from this line of the first on. */

	struct string_list objects; /* Those whose branches matter come first: */
	size_t own_objects;
	struct planned_call *calls; /* Every call of the thread, from that entry on. */
	size_t call_count, mark_count;
	bool open_ended; /* The side has no divergent call: its view just ends. */

	const char *obstacle; /* Why there is no plan, or NULL. */
};

struct first_run {
	const struct cgdiff_trace *known; /* Read already, for its symbols. */
	void *context;
	/* Opens it anew, until the next call. NULL after a complaint. */
	struct cgdiff_trace *(*open)(void *context);
};

static inline bool is_in_file(const struct cgdiff_call *call)
{
	return *call->object &&
	       !(call->flags & (CGDIFF_CALL_SIGNAL | CGDIFF_CALL_SYSCALL | CGDIFF_CALL_GENERATED));
}

/* False only after a complaint. */
bool make_plan(struct plan *plan, const struct first_run *run, const struct cgdiff_view *view,
	       const struct cgdiff_point *point);
void plan_free(struct plan *plan);

#endif
