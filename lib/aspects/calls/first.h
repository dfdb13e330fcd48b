/* The first divergence of the calls, kept in full while the comparison moves on. */
#ifndef CG_CALLS_FIRST_H
#define CG_CALLS_FIRST_H

#include "aspects/calls/advice.h"
#include "aspects/calls/draft.h"

/* Zeroed has none. */
struct cg_first {
	bool found, wants_hunk;
	uint64_t line;                 /* In A; it ranks the threads. */
	uint64_t index;                /* On A's lane. */
	struct cg_departing_call lead; /* It outranks any other place. */
	struct cg_finding finding;
	CG_ARRAY(struct cgdiff_frame) stack; /* The one to show. */
	CG_ARRAY(const char *) hunk_stack;
	struct cgdiff_hunk hunk;
};

/* The stacks stand where two threads part. Keeps that place if it is the earliest so far. */
bool cg_first_offer(struct cg_first *first, const struct cg_stacks *stacks);
/* The stacks stand before an edit with this departure in it, which now leads. */
bool cg_first_lead(struct cg_first *first, const struct cg_departing_call *departing,
		   const struct cg_departures *departures, const struct cg_stacks *stacks);
/* Completes the finding with the hunk that it wants. */
bool cg_first_take_hunk(struct cg_first *first, const struct cg_draft *draft,
			struct cgdiff_error *err);
void cg_first_free(struct cg_first *first);

#endif
