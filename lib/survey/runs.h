/* New openings of one or two traces, to be read from the start through one view. */
#ifndef CG_RUNS_H
#define CG_RUNS_H

#include "view/stream/side.h"

struct cg_reopened_runs {
	size_t count;
	struct cgdiff_trace *traces[2];
	struct cg_view_setup setup;
	struct cg_exchange exchange;
	struct cg_side *sides[2];
};

/* `b` may be NULL. Close the runs whether or not this succeeds. */
bool cg_runs_reopen(struct cg_reopened_runs *runs, struct cgdiff_trace *a, struct cgdiff_trace *b,
		    const struct cgdiff_view *view, struct cgdiff_error *err);
/* Starts the sides. Until then, the setup may be changed. */
bool cg_runs_start(struct cg_reopened_runs *runs, struct cgdiff_error *err);
void cg_runs_close(struct cg_reopened_runs *runs);

#endif
