/* What the call graphs of the runs teach: where B departs from all good runs, and the jobs. */
#include "plan/noise/learn.h"
#include "plan/tasks/finder.h"
#include "survey/runs.h"

enum {
	MOST_KEPT_FRAMES = 1 << 18,
	FEW_CALLS = 8
};

struct edge_history {
	uint32_t runs;        /* The good runs that make it. */
	uint32_t departure;   /* Its index plus 1, once it has one. */
	uint64_t least, most; /* Calls in those good runs. */
	bool missing;         /* All good runs make it, and B does not. */
	bool callee_is_gone;  /* B never calls the callee at all. */
};

/* About the calls that a function makes in the good runs. */
struct caller_history {
	bool varies;         /* The runs differ in how often it calls something. */
	uint32_t lone_edges; /* The edges from it that only one run makes. */
};

struct graph_learner {
	struct cg_departures *departures;
	const struct cgdiff_view *view;
	struct cg_survey survey;
	struct cg_job_finder finder;
	/* By the survey's numbers. The counts cover what the good runs have, so the rest is new. */
	CG_ARRAY(struct edge_history) edges;
	CG_ARRAY(struct caller_history) functions;
	enum cgdiff_ending ending; /* Of the run that was read last. */

	enum cgdiff_side side;   /* The run in which departures are being looked for. */
	uint32_t departed_level; /* Of the open frame that is a departure, or 0. */
};

/*
 * A few runs prove no call impossible. So a new call is doubtful if the good runs, too, made calls
 * from that caller that no other did. It takes more of those to excuse a wholly new callee.
 */
static bool may_be_new_by_chance(const struct caller_history *caller, bool callee_is_new,
				 uint32_t good_runs)
{
	return caller->lone_edges >= (callee_is_new ? good_runs : 1);
}

/* A call that each good run makes once or twice by chance, such as the second collision of a hash
 * table's insertion, may just as well not happen. */
static bool may_be_missing_by_chance(const struct caller_history *caller,
				     const struct edge_history *edge)
{
	return edge->most < FEW_CALLS &&
	       (edge->callee_is_gone ? caller->lone_edges > 0 && edge->least < edge->most
				     : caller->varies);
}

static bool add_departure(struct graph_learner *learner, uint32_t edge_id)
{
	const struct cg_survey *survey = &learner->survey;
	const struct cg_surveyed_edge *ends = &survey->edges.at[edge_id];
	struct edge_history *edge = &learner->edges.at[edge_id];
	struct cg_departure *departure =
		cg_departures_add(learner->departures, cg_function_name(survey, ends->caller),
				  cg_function_name(survey, ends->callee), survey->err);
	if (!departure || !CG_RESERVE(learner->functions, survey->functions.count, survey->err))
		return false;
	const struct caller_history *caller = &learner->functions.at[ends->caller];
	departure->side = learner->side;
	departure->of_callee =
		edge->missing ? edge->callee_is_gone : ends->callee >= learner->functions.count;
	departure->doubtful = edge->missing ? may_be_missing_by_chance(caller, edge)
					    : may_be_new_by_chance(caller, departure->of_callee,
								   learner->departures->good_runs);
	edge->departure = (uint32_t)learner->departures->list.count;
	return true;
}

/* Keeps the callers of the walker's innermost call, if that is the earliest of its departure. */
static bool keep_stack(struct cg_departures *departures, struct cg_departure *departure,
		       const struct cg_walker *walker)
{
	const struct cg_survey_frame *frames = walker->frames;
	const uint64_t line = cg_call_line(&frames[walker->top].visit.call);
	struct cgdiff_error *err = walker->err;
	if (departure->doubtful || (departure->line != 0 && departure->line <= line) ||
	    departures->frames.count > MOST_KEPT_FRAMES)
		return true;
	departure->line = line;
	departure->first_frame = departures->frames.count;
	departure->frame_count = walker->top - 1;
	for (const struct cg_survey_frame *open = frames + 1; open < frames + walker->top; open++) {
		struct cgdiff_frame frame = { .call = cg_side_describe(walker->lane->side,
								       &open->visit.call),
					      .ordinal = open->ordinal };
		frame.call.name = cg_departures_keep(departures, frame.call.name, err);
		frame.call.object = cg_departures_keep(departures, frame.call.object, err);
		if (open->handler)
			frame.call.handler = cg_departures_keep(departures, open->handler, err);
		if (cg_failed(err) || !CG_PUSH(departures->frames, frame, err))
			return false;
	}
	return true;
}

/* A departure accounts for all the calls under it. */
static bool look_for_departure(void *context, const struct cg_walker *walker)
{
	struct graph_learner *learner = context;
	const struct cg_survey_frame *frame = (const void *)walker->open;
	const uint32_t id = frame->edge;
	if (learner->departed_level > 0 && walker->top > learner->departed_level)
		return true;
	const bool departs = id >= learner->edges.count || learner->edges.at[id].missing;
	learner->departed_level = departs ? walker->top : 0;
	return !departs ||
	       (CG_RESERVE(learner->edges, (size_t)id + 1, walker->err) &&
		(learner->edges.at[id].departure || add_departure(learner, id)) &&
		keep_stack(learner->departures,
			   &learner->departures->list.at[learner->edges.at[id].departure - 1],
			   walker));
}

static bool read_run(struct graph_learner *learner, struct cgdiff_trace *trace,
		     const struct cg_survey_visitor *visitor)
{
	struct cg_reopened_runs run;
	const bool ok = cg_runs_reopen(&run, trace, NULL, learner->view, learner->survey.err) &&
			cg_runs_start(&run, learner->survey.err) &&
			cg_survey_side(&learner->survey, run.sides[0], visitor);
	if (ok)
		learner->ending = cgdiff_trace_info(run.traces[0])->ending;
	cg_runs_close(&run);
	return ok;
}

static bool add_good_run(struct graph_learner *learner, struct cgdiff_trace *trace)
{
	const struct cg_survey *survey = &learner->survey;
	if (!read_run(learner, trace, NULL) || !cg_job_finder_add(&learner->finder, survey) ||
	    !CG_RESERVE(learner->edges, survey->edges.count, survey->err) ||
	    !CG_RESERVE(learner->functions, survey->functions.count, survey->err))
		return false;
	learner->edges.count = survey->edges.count;
	learner->functions.count = survey->functions.count;
	for (size_t i = 0; i < survey->edges.count; i++) {
		struct edge_history *edge = &learner->edges.at[i];
		const uint64_t calls = survey->edges.at[i].calls;
		if (calls == 0)
			continue;
		edge->least = edge->runs++ == 0 ? calls : CG_MIN(edge->least, calls);
		edge->most = CG_MAX(edge->most, calls);
	}
	return true;
}

/* B has just been read. Returns whether it lacks any edge. */
static bool mark_missing(struct graph_learner *learner)
{
	bool any = false;
	for (size_t i = 0; i < learner->edges.count; i++) {
		const struct cg_surveyed_edge *in_b = &learner->survey.edges.at[i];
		struct edge_history *edge = &learner->edges.at[i];
		edge->missing = in_b->calls == 0 && edge->runs == learner->departures->good_runs;
		edge->callee_is_gone = learner->survey.functions.at[in_b->callee].spread.calls == 0;
		any |= edge->missing;
	}
	return any;
}

/* New calls are looked for in B. The calls that B lacks are then looked for in A. */
static bool find_departures(struct graph_learner *learner, const struct cg_noise_runs *runs,
			    enum cgdiff_ending good_ending)
{
	const struct cg_survey_visitor visitor = { learner, look_for_departure };
	for (size_t i = 0; i < learner->edges.count; i++) {
		const struct edge_history *edge = &learner->edges.at[i];
		struct caller_history *caller =
			&learner->functions.at[learner->survey.edges.at[i].caller];
		caller->varies |=
			edge->runs < learner->departures->good_runs || edge->least < edge->most;
		caller->lone_edges += edge->runs == 1;
	}
	learner->survey.parts = CG_SURVEY_EDGES;
	learner->side = CGDIFF_B;
	if (!read_run(learner, runs->b, &visitor))
		return false;
	learner->side = CGDIFF_A;
	/* A run that died lacks all that would have followed, so only its death is reported. */
	return learner->ending != good_ending || !mark_missing(learner) ||
	       read_run(learner, runs->a, &visitor);
}

static bool keep_good_calls(const struct graph_learner *learner)
{
	const struct cg_survey *survey = &learner->survey;
	struct cg_interner *texts = &learner->departures->texts;
	for (size_t i = 0; i < learner->edges.count && !cg_failed(survey->err); i++) {
		const char *caller = cg_function_name(survey, survey->edges.at[i].caller),
			   *callee = cg_function_name(survey, survey->edges.at[i].callee);
		struct edge_history edge = learner->edges.at[i];
		edge.callee_is_gone = true;
		struct cg_good_call call = {
			.is_expected =
				edge.runs == learner->departures->good_runs &&
				!may_be_missing_by_chance(
					&learner->functions.at[survey->edges.at[i].caller], &edge)
		};
		if (cg_intern(texts, caller, strlen(caller), &call.caller, survey->err) &&
		    cg_intern(texts, callee, strlen(callee), &call.callee, survey->err))
			CG_PUSH(learner->departures->good_calls, call, survey->err);
	}
	return !cg_failed(survey->err);
}

static bool add_task_rules(struct graph_learner *learner, struct cgdiff_rules *rules)
{
	struct cgdiff_error *err = learner->survey.err;
	struct cg_job_names jobs = { 0 };
	struct cg_text text = { 0 };
	bool ok = cg_find_jobs(&learner->finder, &learner->survey, &jobs);
	for (size_t i = 0; ok && i < jobs.count; i++)
		ok = cg_spell_rule(&text, "task", NULL, jobs.at[i], err) &&
		     cg_rules_add_learnt(rules, text.at, err);
	free(jobs.at);
	free(text.at);
	return ok;
}

bool cg_learn_from_graphs(struct cgdiff_rules *rules, struct cg_departures *departures,
			  const struct cg_noise_runs *runs, const struct cgdiff_view *view,
			  struct cgdiff_error *err)
{
	struct graph_learner learner = {
		.departures = departures,
		.view = view,
		.survey = { .err = err, .parts = CG_SURVEY_EDGES | CG_SURVEY_THREADS },
	};
	bool ok = add_good_run(&learner, runs->a);
	const enum cgdiff_ending ending = learner.ending;
	for (size_t i = 0; ok && i < runs->good_count; i++)
		ok = add_good_run(&learner, runs->good[i]);
	ok = ok && find_departures(&learner, runs, ending) && keep_good_calls(&learner) &&
	     (cg_rules_have_action(rules, CG_TASK) || add_task_rules(&learner, rules));
	cg_survey_free(&learner.survey);
	free(learner.finder.functions.at);
	free(learner.edges.at);
	free(learner.functions.at);
	return ok;
}
