/* A comparison under way. start.c makes it, comparison.c drives it, and pairs.c is another way to
 * pull from it. */
#ifndef CG_COMPARISON_H
#define CG_COMPARISON_H

#include "align/pairing.h"
#include "aspects/calls/totals.h"
#include "aspects/evidence.h"
#include "plan/builds/builds.h"
#include "plan/tasks/tasks.h"

struct cgdiff_comparison {
	struct cgdiff_error fault;
	struct cgdiff_compare_options options;
	enum cgdiff_extent extent_given;
	struct cg_view_setup setup;
	/* Past the compiler: what is set aside, and the traces, which are then its own. */
	struct cg_builds *builds;
	struct cgdiff_trace *reopened[2];
	struct cg_exchange exchange;
	struct cg_side *sides[2];

	struct cg_walk walk;
	struct cg_lane_pairs threads; /* The main threads, and once they are done the others. */
	size_t next_threads;
	struct cg_lane_pair pair;   /* The last to be started. */
	struct cg_tasks *tasks;     /* NULL without a task rule. Odd jobs come after the threads. */
	const char *job;            /* Without one, the function that it should name, or NULL. */
	bool in_order;              /* Calls are pulled as pairs. */
	bool walking;               /* A pair of threads is under way. */
	const struct cg_edit *edit; /* From the walk, and not yet taken in. */
	uint64_t matched_from[2];
	bool stopped_early, finished;

	struct cg_draft draft;
	bool has_hunk;
	struct cg_explanation explanation;
	struct cg_first first;
	struct cg_departure_finder departures;
	struct cg_evidence evidence;
	struct cg_totals totals;
	struct cg_caveat_list caveats;
	/* Where the first threads to part did so: the line, and whether the side had no more calls.
	 */
	uint64_t parted_at[2];
	bool ran_out[2];
	const struct cg_lane *exits_apart[2]; /* The first children whose exit statuses differ. */
	struct cg_text verdict;
	struct cg_strings clauses;
	CG_ARRAY(struct cgdiff_limit) limits;

	struct cg_edit showing; /* What pairs.c has yet to yield ends with this edit. */
	uint64_t shown[2];
};

/* Makes comparison->edit the next edit, in whichever threads. False after the last, when the
 * summary is complete, and on failure. */
bool cg_fetch_edit(struct cgdiff_comparison *comparison);
/* Takes that edit in, or else closes the hunk before it and returns true. */
bool cg_take_edit(struct cgdiff_comparison *comparison);
/* CGDIFF_END, unless something has failed. */
enum cgdiff_status cg_report_end(const struct cgdiff_comparison *comparison,
				 struct cgdiff_error *err);

#endif
