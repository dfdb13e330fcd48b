/*
 * One reading of two traces: the walk, its hunks, and the aspects that follow it. start.c makes a
 * pass, pass.c runs it, and pairs.c is another way to pull from it. comparison.c decides how many
 * passes a comparison takes.
 */
#ifndef CG_PASS_H
#define CG_PASS_H

#include "align/pairing.h"
#include "aspects/aspects.h"
#include "aspects/calls/rows.h"
#include "aspects/calls/totals.h"
#include "plan/builds/builds.h"
#include "plan/tasks/finder.h"
#include "plan/tasks/tasks.h"
#include "words/sentence.h"

/* A hunk's explanation, and the memory behind it. */
struct cg_explanation {
	struct cg_words words;
	struct cg_rows rows;
	struct cgdiff_explanation lent;
};

struct cg_pass {
	struct cgdiff_error fault;
	struct cgdiff_compare_options options;

	uint32_t required; /* The aspects that were named to count. In the options, 0 has become
			      all. */
	struct cg_view_setup setup;
	struct cg_builds *builds; /* What is set aside as the compilers' changes, or NULL. */
	struct cg_exchange exchange;
	struct cg_side *sides[2];

	struct cg_walk walk;
	struct cg_lane_pairs threads; /* The main threads, and once they are done the others. */
	size_t next_threads;
	struct cg_lane_pair pair;   /* The last to be started. */
	struct cg_tasks *tasks;     /* NULL without a task rule. Odd jobs come after the threads. */
	struct cg_job_names jobs;   /* Without one, the functions that it should name. */
	bool in_order;              /* Calls are pulled as pairs. */
	bool walking;               /* A pair of threads is under way. */
	const struct cg_edit *edit; /* From the walk, and not yet taken in. */
	uint64_t matched_from[2];
	bool stopped_early, finished;

	struct cg_draft draft;
	bool has_hunk;
	struct cg_explanation explanation, first_explanation;
	struct cg_words group_words;
	struct cg_first first;
	struct cg_departure_finder departures;
	struct cg_aspects aspects;
	struct cg_totals totals;
	struct cg_limits limits;
	/* Some threads parted, and not just because a trace was cut off there. The first did so at
	 * these lines. */
	bool calls_differ;
	uint64_t parted_at[2];
	uint64_t first_line_of_threads; /* In A, of all but the main one; 0 if there are none. */
	bool is_past_cut;               /* In the present threads, one trace has been cut off. */

	struct cg_edit showing; /* What pairs.c has yet to yield ends with this edit. */
	uint64_t shown[2];
};

/* Starts the reader threads. The options are complete and valid. It takes `builds` over, which may
 * be NULL. NULL on failure; later ones are left in the pass's `fault`. */
struct cg_pass *cg_pass_new(struct cgdiff_trace *const traces[2],
			    const struct cgdiff_compare_options *options, struct cg_builds *builds,
			    struct cgdiff_error *err);
void cg_pass_free(struct cg_pass *pass);
/* These two return NULL and false after the last, when the pass is finished, and on failure. */
const struct cgdiff_hunk *cg_pass_next(struct cg_pass *pass);
bool cg_pass_next_pair(struct cg_pass *pass, struct cgdiff_pair *pair);
/* Of the hunk that was closed last. */
bool cg_pass_explain(struct cg_pass *pass, struct cg_explanation *explanation);

/* Of a finished pass: those that differ, whether or not they count. */
uint32_t cg_differing_aspects(const struct cg_pass *pass);
/* Fails if the trace lacks details that were named to count. */
bool cg_holds_required_aspects(struct cg_pass *pass, const struct cgdiff_trace *trace);

static inline const struct cg_source *cg_source_of(const struct cg_pass *pass, int side)
{
	return &pass->sides[side]->trace->source;
}

/* For pairs.c. Makes pass->edit the next edit, in whichever threads. False after the last, when the
 * summary is complete, and on failure. */
bool cg_fetch_edit(struct cg_pass *pass);
/* Takes that edit in, or else closes the hunk before it and returns true. */
bool cg_take_edit(struct cg_pass *pass);

#endif
