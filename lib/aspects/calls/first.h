/* The first divergence, kept in full while the comparison moves on. */
#ifndef CG_FIRST_H
#define CG_FIRST_H

#include "aspects/calls/advice.h"
#include "aspects/calls/rows.h"
#include "aspects/calls/sentence.h"

/* A hunk's explanation, and the memory behind it. Zeroed is empty. */
struct cg_explanation {
	struct cg_text sentence;
	struct cg_rows rows;
	struct cgdiff_explanation lent;
};

bool cg_explain_hunk(struct cg_explanation *explanation, const struct cg_draft *draft,
		     const struct cg_stacks *stacks, const struct cgdiff_compare_options *options);
void cg_explanation_free(struct cg_explanation *explanation);

/* Zeroed has none. */
struct cg_first {
	bool found, wants_hunk;
	uint64_t line;                 /* In A; it ranks the threads. */
	uint64_t index;                /* On A's lane. */
	struct cg_departing_call lead; /* It outranks any other place. */
	struct cgdiff_divergence lent;

	struct cgdiff_point points[2];
	CG_ARRAY(struct cgdiff_call) frames[2];
	CG_ARRAY(uint64_t) ordinals[2];
	CG_ARRAY(const char *) stack, hunk_stack;
	struct cg_strings hints;
	size_t syscall_hints, syscall_hints_end; /* How many that input may replace, and where. */
	struct cg_signs signs;
	struct cg_text signature;
	struct cgdiff_hunk hunk;
	struct cg_explanation explanation;
};

/* The stacks stand where two threads part. Keeps that place if it is the earliest so far. */
bool cg_first_offer(struct cg_first *first, const struct cg_stacks *stacks,
		    const struct cgdiff_compare_options *options);
/* The stacks stand before an edit with this departure in it, which now leads. */
bool cg_first_lead(struct cg_first *first, const struct cg_departing_call *sighting,
		   const struct cg_departures *departures, const struct cg_stacks *stacks,
		   const struct cgdiff_compare_options *options);
/* Keeps the hunk if it is the one that the place belongs to. */
bool cg_first_take_hunk(struct cg_first *first, const struct cg_draft *draft,
			const struct cg_stacks *stacks,
			const struct cgdiff_compare_options *options);
/* The input has shown a cause, which the hints on system calls could only repeat. */
void cg_first_drop_syscall_hints(struct cg_first *first);
/* Adds the next step to the hints, if there is one to see. */
bool cg_first_advise(struct cg_first *first, const struct cg_outlook *outlook,
		     const struct cgdiff_compare_options *options, struct cgdiff_error *err);
void cg_first_free(struct cg_first *first);

#endif
