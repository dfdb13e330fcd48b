/* Which function calls which in the good runs, and where B departs from them all. */
#ifndef CG_NOISE_EDGES_H
#define CG_NOISE_EDGES_H

#include "rules/rules.h"

struct cg_noise_runs {
	struct cgdiff_trace *a, *b;
	struct cgdiff_trace *const *good; /* Besides A. */
	size_t good_count;
};

/* Fills in departures, whose `good_runs` is set. It reads new openings of the traces. */
bool cg_find_departures(struct cg_departures *departures, const struct cg_noise_runs *runs,
			const struct cgdiff_view *view, struct cgdiff_error *err);

#endif
