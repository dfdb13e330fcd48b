#include "survey/runs.h"

bool cg_runs_reopen(struct cg_reopened_runs *runs, struct cgdiff_trace *a, struct cgdiff_trace *b,
		    const struct cgdiff_view *view, struct cgdiff_error *err)
{
	*runs = (struct cg_reopened_runs){ .count = b ? 2 : 1, .setup.is_only_read = true };
	cg_exchange_init(&runs->exchange);
	return cgdiff_trace_reopen(&runs->traces[0], a, NULL, err) == CGDIFF_OK &&
	       (!b || cgdiff_trace_reopen(&runs->traces[1], b, NULL, err) == CGDIFF_OK) &&
	       cg_view_setup_init(&runs->setup, view, runs->traces, runs->count, err);
}

bool cg_runs_start(struct cg_reopened_runs *runs, struct cgdiff_error *err)
{
	for (size_t i = 0; i < runs->count; i++)
		if (!(runs->sides[i] =
			      cg_side_new(runs->traces[i], &runs->setup, &runs->exchange, err)))
			return false;
	return true;
}

void cg_runs_close(struct cg_reopened_runs *runs)
{
	cg_side_free(runs->sides[0]);
	cg_side_free(runs->sides[1]);
	cg_exchange_destroy(&runs->exchange);
	cg_view_setup_free(&runs->setup);
	cgdiff_trace_close(runs->traces[0]);
	cgdiff_trace_close(runs->traces[1]);
}
