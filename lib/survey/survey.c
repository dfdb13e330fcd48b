#include "survey/survey.h"

#include "survey/sync.h"

struct side_survey {
	struct cg_survey *survey;
	struct cg_side *side;
	const struct cg_survey_visitor *visitor;
	struct cg_walker walker;
	CG_ARRAY(uint32_t) functions; /* By the side's name id; 0 until the first call. */
	CG_ARRAY(uint32_t) called;    /* The functions that this thread has called. */
};

static bool add_function(struct cg_survey *survey, const char *name, uint32_t *function)
{
	uint32_t key;
	if (!cg_names_add(survey->names, cg_span_of(name), &key, survey->err) ||
	    !CG_RESERVE(survey->functions, (size_t)cg_name_id(key) + 1, survey->err))
		return false;
	*function = cg_name_id(key);
	survey->functions.count = CG_MAX(survey->functions.count, (size_t)*function + 1);
	return true;
}

static bool take_first_call(struct side_survey *run, const struct cg_call *call)
{
	struct cg_survey *survey = run->survey;
	const uint32_t id = cg_name_id(call->name);
	const char *name = cg_name(run->side->names, call->name);
	if (!CG_RESERVE(run->functions, (size_t)id + 1, survey->err) ||
	    !add_function(survey, name, &run->functions.at[id]))
		return false;
	struct cg_surveyed_function *function = &survey->functions.at[run->functions.at[id]];
	function->symbol = cg_call_symbol(call);
	function->is_runtime = cg_call_is(call, CG_CALL_RUNTIME);
	if (survey->parts & CG_SURVEY_THREADS) {
		function->is_event = cg_side_describe(run->side, call).flags &
				     (CGDIFF_CALL_SIGNAL | CGDIFF_CALL_SYSCALL);
		function->sync = cg_sync_of(cg_span_of(name));
	}
	return true;
}

/* Returns the edge's number plus 1, or 0 on failure. */
static uint32_t find_edge(struct cg_survey *survey, uint32_t caller, uint32_t callee)
{
	const uint64_t key = (uint64_t)caller << 32 | callee,
		       known = cg_map_get(&survey->edge_ids, key);
	const struct cg_surveyed_edge edge = { .caller = caller, .callee = callee };
	if (known)
		return (uint32_t)known;
	return CG_PUSH(survey->edges, edge, survey->err) &&
			       cg_map_set(&survey->edge_ids, key, survey->edges.count, survey->err)
		       ? (uint32_t)survey->edges.count
		       : 0;
}

static bool count_edge(const struct side_survey *run, struct cg_survey_frame *frame)
{
	struct cg_survey *survey = run->survey;
	const struct cg_call *call = &frame->visit.call;
	const uint32_t caller =
		cg_call_is(call, CG_CALL_SIGNAL) ? CG_ROOT_FUNCTION : frame[-1].function;
	/* Most calls come from where the function's last one did, which saves a look-up. */
	uint32_t *last = &survey->functions.at[frame->function].last_edge;
	if (*last == 0 || survey->edges.at[*last - 1].caller != caller)
		*last = find_edge(survey, caller, frame->function);
	if (*last == 0)
		return false;
	struct cg_surveyed_edge *edge = &survey->edges.at[frame->edge = *last - 1];
	edge->calls++;
	if (caller == frame->function && cg_call_symbol(call) != CG_NO_SYMBOL &&
	    strstr(cg_symbol(&run->side->trace->source.symbols, cg_call_symbol(call))->name,
		   ".part."))
		edge->part_calls++;
	return true;
}

static void note_caller(const struct side_survey *run, struct cg_survey_frame *frame)
{
	struct cg_surveyed_function *all = run->survey->functions.at,
				    *function = &all[frame->function];
	const struct cg_survey_frame *frames = run->walker.frames;
	frame->subtree = frame->function;
	if (function->sync & CG_SYNC_LOCKS)
		all[frame[-1].function].takes_locks = true;
	if (function->in_worker.depth == 0 && run->walker.top > 1 &&
	    !cg_is_main_thread(run->walker.lane))
		function->in_worker = (struct cg_worker_call){ run->walker.top, frame[-1].function,
							       frames[1].function };
}

static bool enter(struct side_survey *run, struct cg_survey_frame *frame)
{
	struct cg_survey *survey = run->survey;
	const struct cg_call *call = &frame->visit.call;
	const uint32_t id = cg_name_id(call->name);
	if ((id >= run->functions.capacity || run->functions.at[id] == 0) &&
	    !take_first_call(run, call))
		return false;
	frame->function = run->functions.at[id];
	frame->ordinal = ++survey->functions.at[frame->function].thread_calls;
	if ((frame->ordinal == 1 && !CG_PUSH(run->called, frame->function, survey->err)) ||
	    ((survey->parts & CG_SURVEY_EDGES) && !count_edge(run, frame)))
		return false;
	if (survey->parts & CG_SURVEY_THREADS)
		note_caller(run, frame);
	if (!run->visitor)
		return true;
	frame->handler =
		cg_call_is(call, CG_CALL_SIGNAL)
			? cg_lane_describe(run->walker.lane, frame->visit.index, call).handler
			: NULL;
	return run->visitor->enter(run->visitor->context, &run->walker);
}

static void leave(const struct side_survey *run, struct cg_survey_frame *frame)
{
	struct cg_surveyed_function *function = &run->survey->functions.at[frame->function];
	const uint64_t subtree = cg_multiset_term(frame->subtree);
	function->thread_subtrees += subtree;
	function->inclusive_calls += run->walker.at - frame->visit.index;
	frame[-1].subtree = cg_mix(frame[-1].subtree, subtree);
}

static void end_thread(struct cg_surveyed_function *function)
{
	struct cg_spread *spread = &function->spread;
	spread->calls += function->thread_calls;
	spread->subtrees += function->thread_subtrees;
	spread->calls_by_thread += cg_multiset_term(function->thread_calls);
	spread->subtrees_by_thread += cg_multiset_term(function->thread_subtrees);
	if (function->thread_calls > 1)
		spread->one_less_by_thread += cg_multiset_term(function->thread_calls - 1);
	function->thread_calls = function->thread_subtrees = 0;
}

static void survey_thread(struct side_survey *run)
{
	struct cg_survey *survey = run->survey;
	struct cg_survey_frame *frame;
	do {
		while ((survey->parts & CG_SURVEY_THREADS) &&
		       (frame = cg_walker_leave(&run->walker)))
			leave(run, frame);
		frame = cg_walker_enter(&run->walker);
	} while (frame && enter(run, frame));
	while (run->called.count > 0)
		end_thread(&survey->functions.at[run->called.at[--run->called.count]]);
	if (!cg_is_main_thread(run->walker.lane))
		survey->worker_calls += run->walker.at;
}

static bool start_run(struct cg_survey *survey)
{
	uint32_t root;
	if (!survey->names && !(survey->names = cg_names_new(survey->err)))
		return false;
	for (size_t i = 0; i < survey->functions.count; i++)
		survey->functions.at[i] = (struct cg_surveyed_function){ 0 };
	for (size_t i = 0; i < survey->edges.count; i++)
		survey->edges.at[i].calls = survey->edges.at[i].part_calls = 0;
	survey->worker_calls = 0;
	return add_function(survey, CG_NO_CALLER, &root);
}

bool cg_survey_side(struct cg_survey *survey, struct cg_side *side,
		    const struct cg_survey_visitor *visitor)
{
	struct side_survey run = { .survey = survey,
				   .side = side,
				   .visitor = visitor,
				   .walker = { .err = survey->err,
					       .frame_size = sizeof(struct cg_survey_frame),
					       .consumes = !survey->keeps_side } };
	if (!start_run(survey))
		return false;
	for (size_t next = 0; cg_walker_next_thread(&run.walker, side, &next);)
		survey_thread(&run);
	free(run.walker.frames);
	free(run.functions.at);
	free(run.called.at);
	return !cg_failed(survey->err);
}

void cg_survey_free(struct cg_survey *survey)
{
	cg_names_free(survey->names);
	free(survey->functions.at);
	free(survey->edges.at);
	free(survey->edge_ids.slots);
}
