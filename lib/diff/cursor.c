/* Walks one trace as a comparison would see it. */
#include <stdlib.h>

#include "diff/caveats.h"
#include "view/stream/call_values.h"
#include "view/stream/fold.h"

enum {
	RESULT_REACH_CALLS = 250000
};

struct cgdiff_cursor {
	struct cgdiff_error fault;
	struct cg_view_setup setup;
	struct cg_exchange exchange;
	struct cg_side *side;
	size_t lane;
	uint64_t index;
	struct cg_folds folds;
	bool in_loop; /* The last call stands for those of all rounds. */
	bool finished;
	struct cgdiff_hidden hidden;
	struct cg_limits limits;
	struct cg_value_finder finder;
};

enum cgdiff_status cgdiff_cursor_new(struct cgdiff_cursor **out, struct cgdiff_trace *trace,
				     const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_cursor *cursor = *out = cg_allocate(sizeof(*cursor), &fault);
	if (!cursor)
		return cg_report(&fault, err);
	cg_exchange_init(&cursor->exchange);
	cursor->setup.aspects = CGDIFF_ASPECT_VALUES;
	cursor->finder.reach = RESULT_REACH_CALLS;
	cursor->setup.is_only_read = true;
	if (cg_view_setup_init(&cursor->setup, view, &trace, 1, &cursor->fault))
		cursor->side =
			cg_side_new(trace, &cursor->setup, &cursor->exchange, &cursor->fault);
	const enum cgdiff_status status = cg_report(&cursor->fault, err);
	if (status != CGDIFF_OK) {
		cgdiff_cursor_free(cursor);
		*out = NULL;
	}
	return status;
}

void cgdiff_cursor_free(struct cgdiff_cursor *cursor)
{
	if (!cursor)
		return;
	cg_side_free(cursor->side);
	cg_exchange_destroy(&cursor->exchange);
	cg_view_setup_free(&cursor->setup);
	cg_limits_free(&cursor->limits);
	cg_value_finder_free(&cursor->finder);
	free(cursor->folds.at);
	free(cursor);
}

static void finish(struct cgdiff_cursor *cursor)
{
	struct cg_side *side = cursor->side;
	cursor->finished = true;
	if (!cg_side_stop(side))
		return;
	cursor->hidden = cg_pipeline_hidden(side->pipeline);
	if (side->calls == 0)
		cg_explain_empty_view(side->pipeline, &cursor->fault);
	else
		cg_publish_caveats(&cursor->limits, side->trace, side->pipeline, &cursor->fault);
}

enum cgdiff_status cgdiff_cursor_next(struct cgdiff_cursor *cursor, struct cgdiff_call *call,
				      struct cgdiff_thread *thread, struct cgdiff_error *err)
{
	struct cg_side *side = cursor->side;
	while (!cg_failed(&cursor->fault) && !cursor->finished) {
		if (cursor->lane == side->lanes.count) {
			if (!cg_side_pull(side) && !cg_failed(&cursor->fault))
				finish(cursor);
			continue;
		}
		struct cg_lane *lane = side->lanes.at[cursor->lane];
		struct cg_call found;
		/* A child's command is known only once the facts are. */
		while (lane->process > 0 && cg_side_pull(side))
			continue;
		if (cg_lane_get(lane, cursor->index, &found)) {
			*call = cg_lane_describe(lane, cursor->index, &found);
			*thread = lane->thread;
			cg_lane_release(lane, cursor->index++);
			return cg_report(&cursor->fault, err);
		}
		cg_lane_clear(lane);
		cursor->lane++;
		cursor->index = 0;
	}
	return cg_failed(&cursor->fault) ? cg_report(&cursor->fault, err) : CGDIFF_END;
}

enum cgdiff_status cgdiff_cursor_next_row(struct cgdiff_cursor *cursor, struct cgdiff_row *row,
					  struct cgdiff_thread *thread, struct cgdiff_error *err)
{
	*row = (struct cgdiff_row){ .repeats = 1, .body = 1 };
	const enum cgdiff_status status = cgdiff_cursor_next(cursor, &row->call, thread, err);
	if (status != CGDIFF_OK)
		return status;
	row->line[CGDIFF_A] = row->call.line;
	cursor->index--;
	cursor->in_loop = cursor->folds.count > 0;
	cg_fold(&cursor->folds, cursor->side->lanes.at[cursor->lane], &cursor->index, row);
	cursor->in_loop |= row->repeats > 1;
	return cg_report(&cursor->fault, err);
}

enum cgdiff_status cgdiff_cursor_values(struct cgdiff_cursor *cursor,
					struct cgdiff_call_values *values, struct cgdiff_error *err)
{
	*values = cursor->index > 0 && !cursor->in_loop
			  ? cg_values_of_call(&cursor->finder, cursor->side->lanes.at[cursor->lane],
					      cursor->index - 1)
			  : (struct cgdiff_call_values){ 0 };
	return cg_report(&cursor->fault, err);
}

const char *cgdiff_cursor_process(const struct cgdiff_cursor *cursor)
{
	return cursor->lane < cursor->side->lanes.count
		       ? cg_lane_process(cursor->side->lanes.at[cursor->lane])
		       : NULL;
}

const struct cgdiff_hidden *cgdiff_cursor_hidden(const struct cgdiff_cursor *cursor)
{
	return &cursor->hidden;
}

const struct cgdiff_caveats *cgdiff_cursor_caveats(const struct cgdiff_cursor *cursor)
{
	return &cursor->limits.lent;
}
