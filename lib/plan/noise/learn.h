/* The steps of learning from good runs. Each reads new openings of the traces, through a view
 * whose rules are those that it adds to. */
#ifndef CG_LEARN_H
#define CG_LEARN_H

#include "view/rules/rules.h"

struct cg_noise_runs {
	struct cgdiff_trace *a, *b;
	struct cgdiff_trace *const *good; /* Besides A. */
	size_t good_count;
};

/* graphs.c: fills in the departures, whose `good_runs` is set, and adds a task rule for each job
 * that the threads share out differently. */
bool cg_learn_from_graphs(struct cgdiff_rules *rules, struct cg_departures *departures,
			  const struct cg_noise_runs *runs, const struct cgdiff_view *view,
			  struct cgdiff_error *err);
/* calls.c: adds rules until A and one good run make the same calls. */
bool cg_learn_calls(struct cgdiff_rules *rules, struct cgdiff_trace *a, struct cgdiff_trace *good,
		    const struct cgdiff_view *view, struct cgdiff_error *err);
/* saved.c: fills in the lines that stand for the good runs, once the rules have their departures.
 */
bool cg_list_noise_lines(struct cgdiff_rules *rules, struct cgdiff_error *err);
/* profiles.c: the counts of edges, and departures. */
bool cg_learn_edges(struct cgdiff_rules *rules, struct cg_departures *departures,
		    const struct cg_noise_runs *runs, const struct cgdiff_view *view,
		    struct cgdiff_error *err);
/* profiles.c: how far each cost ranges, in profiles or in recordings. */
bool cg_learn_costs(struct cg_departures *departures, const struct cg_noise_runs *runs,
		    const struct cgdiff_view *view, struct cgdiff_error *err);

/* Close the pair either way. */
static inline bool cg_reopen_pair(struct cgdiff_trace *again[2], struct cgdiff_trace *a,
				  struct cgdiff_trace *other, struct cgdiff_error *err)
{
	again[1] = NULL;
	return cgdiff_trace_reopen(&again[0], a, NULL, err) == CGDIFF_OK &&
	       cgdiff_trace_reopen(&again[1], other, NULL, err) == CGDIFF_OK;
}

static inline void cg_close_pair(struct cgdiff_trace *const again[2])
{
	cgdiff_trace_close(again[0]);
	cgdiff_trace_close(again[1]);
}

#endif
