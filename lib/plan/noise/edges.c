/* Which function calls which in the good runs, and where B departs from them all. */
#include "plan/noise/census.h"
#include "plan/noise/learn.h"

enum {
	MOST_KEPT_FRAMES = 1 << 18,
	FEW_CALLS = 8
};

/* The calls from one function to another. */
struct edge {
	uint32_t caller, callee;
	uint32_t runs;        /* The good runs that make it. */
	uint64_t calls;       /* In the run that was read last. */
	uint64_t least, most; /* In those good runs. */
	bool missing, doubtful;
	bool callee_is_gone; /* From B. */
	size_t departure;    /* Its index plus 1, once it has one. */
};

struct function {
	uint32_t runs;
	uint64_t calls;   /* In the run that was read last. */
	uint64_t ordinal; /* Its calls so far in `thread`. */
	uint32_t thread;
	bool varies;         /* The good runs differ in how often it calls something. */
	uint32_t lone_edges; /* Those from it that only one good run makes. */
};

struct open_call {
	struct cgdiff_frame frame;
	uint32_t name;
	bool departed; /* It or a caller is a departure, which accounts for all under it. */
};

struct survey {
	struct cg_departures *departures;
	const struct cgdiff_view *view;
	struct cgdiff_error *err;
	struct cg_interner names; /* CG_NO_CALLER is first. */
	CG_ARRAY(struct function) functions;
	CG_ARRAY(struct edge) edges;
	struct cg_map by_ends;
	uint32_t threads;
	enum cgdiff_ending ending; /* Of the run that was read last. */

	struct cg_map name_ids; /* By a name's address, which is fixed while the cursor lives. */
	CG_ARRAY(struct open_call) stack;
};

enum reading {
	COUNT_GOOD_RUN,
	FIND_NEW_IN_B,
	FIND_MISSING_IN_A
};

static bool find_name(struct survey *survey, const char *name, uint32_t *id)
{
	return cg_number_name(&survey->names, &survey->name_ids, name, id, survey->err) &&
	       CG_RESERVE(survey->functions, (size_t)*id + 1, survey->err);
}

static struct edge *find_edge(struct survey *survey, uint32_t caller, uint32_t callee)
{
	const uint64_t key = (uint64_t)caller << 32 | callee,
		       known = cg_map_get(&survey->by_ends, key);
	if (known)
		return &survey->edges.at[known - 1];
	const struct edge fresh = { .caller = caller, .callee = callee, .least = UINT64_MAX };
	return CG_PUSH(survey->edges, fresh, survey->err) &&
			       cg_map_set(&survey->by_ends, key, survey->edges.count, survey->err)
		       ? &survey->edges.at[survey->edges.count - 1]
		       : NULL;
}

/*
 * A few runs prove no call impossible, so this asks only whether the good runs have done the same
 * to each other. A callee that is new altogether needs more of that to be excused.
 */
static bool is_likely_new(const struct survey *survey, const struct edge *edge)
{
	const bool is_known = survey->functions.at[edge->callee].runs > 0;
	return survey->functions.at[edge->caller].lone_edges >=
	       (is_known ? 1 : survey->departures->good_runs);
}

/* A call that each good run makes once or twice by chance, such as the second collision of a hash
 * table's insertion, may just as well not happen. */
static bool is_likely_missing(const struct survey *survey, const struct edge *edge)
{
	const struct function *caller = &survey->functions.at[edge->caller];
	return edge->most < FEW_CALLS &&
	       (edge->callee_is_gone ? caller->lone_edges > 0 && edge->least < edge->most
				     : caller->varies);
}

static bool keep_stack(struct survey *survey, struct cg_departure *departure,
		       const struct cgdiff_call *call)
{
	struct cg_departures *departures = survey->departures;
	if (departure->doubtful || (departure->line != 0 && departure->line <= call->line) ||
	    departures->frames.count > MOST_KEPT_FRAMES)
		return true;
	departure->line = call->line;
	departure->first_frame = departures->frames.count;
	departure->frame_count = call->depth - 1;
	for (uint32_t depth = 1; depth < call->depth; depth++) {
		struct cgdiff_frame frame = survey->stack.at[depth].frame;
		struct cgdiff_call *own = &frame.call;
		own->name = cg_departures_keep(departures, own->name, survey->err);
		own->object = cg_departures_keep(departures, own->object, survey->err);
		if (own->handler)
			own->handler = cg_departures_keep(departures, own->handler, survey->err);
		if (cg_failed(survey->err) || !CG_PUSH(departures->frames, frame, survey->err))
			return false;
	}
	return true;
}

static bool note_departure(struct survey *survey, struct edge *edge, const struct cgdiff_call *call)
{
	struct cg_departures *departures = survey->departures;
	if (!edge->departure) {
		struct cg_departure *fresh = cg_departures_add(
			departures, cg_interned(&survey->names, edge->caller)->bytes, call->name,
			survey->err);
		if (!fresh)
			return false;
		fresh->side = edge->runs > 0 ? CGDIFF_A : CGDIFF_B;
		fresh->doubtful = edge->missing ? edge->doubtful : is_likely_new(survey, edge);
		fresh->of_callee = edge->missing ? edge->callee_is_gone
						 : survey->functions.at[edge->callee].runs == 0;
		edge->departure = departures->list.count;
	}
	return keep_stack(survey, &departures->list.at[edge->departure - 1], call);
}

static bool take_call(struct survey *survey, const struct cgdiff_call *call, enum reading reading)
{
	uint32_t name;
	if (!find_name(survey, call->name, &name) ||
	    !CG_RESERVE(survey->stack, (size_t)call->depth + 1, survey->err))
		return false;
	const struct open_call *parent = &survey->stack.at[call->depth - 1];
	struct edge *edge =
		find_edge(survey, call->flags & CGDIFF_CALL_SIGNAL ? 0 : parent->name, name);
	if (!edge)
		return false;
	edge->calls++;
	struct function *function = &survey->functions.at[name];
	function->calls++;
	function->ordinal = function->thread == survey->threads ? function->ordinal + 1 : 1;
	function->thread = survey->threads;
	const bool departs = reading == FIND_NEW_IN_B ? edge->runs == 0 : edge->missing;
	survey->stack.at[call->depth] = (struct open_call){
		{ .call = *call, .ordinal = function->ordinal }, name, departs || parent->departed
	};
	return !departs || parent->departed || note_departure(survey, edge, call);
}

static bool read_run(struct survey *survey, struct cgdiff_trace *run, enum reading reading)
{
	struct cgdiff_trace *trace;
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call call;
	struct cgdiff_thread thread, last = { 0 };
	struct cgdiff_error problem = { 0 };
	for (size_t i = 0; i < survey->edges.count; i++)
		survey->edges.at[i].calls = 0;
	for (size_t i = 0; i < survey->names.table.count; i++)
		survey->functions.at[i].calls = 0;
	bool ok = cg_map_reset(&survey->name_ids, 0, survey->err);
	if (cgdiff_trace_reopen(&trace, run, NULL, &problem) == CGDIFF_OK)
		cgdiff_cursor_new(&cursor, trace, survey->view, &problem);
	while (ok && cursor && cgdiff_cursor_next(cursor, &call, &thread, &problem) == CGDIFF_OK) {
		survey->threads += thread.number != last.number || thread.use != last.use;
		last = thread;
		ok = take_call(survey, &call, reading);
	}
	cgdiff_cursor_free(cursor);
	survey->ending = trace ? cgdiff_trace_info(trace)->ending : CGDIFF_ENDING_UNKNOWN;
	cgdiff_trace_close(trace);
	/* What an empty run amounts to is for the comparison to say. */
	return ok && (!cg_failed(&problem) || problem.status == CGDIFF_ERR_EMPTY ||
		      cg_fail(survey->err, problem.status, "%s", problem.message));
}

static bool count_good_run(struct survey *survey, struct cgdiff_trace *run)
{
	if (!read_run(survey, run, COUNT_GOOD_RUN))
		return false;
	for (size_t i = 0; i < survey->names.table.count; i++)
		survey->functions.at[i].runs += survey->functions.at[i].calls > 0;
	for (size_t i = 0; i < survey->edges.count; i++) {
		struct edge *edge = &survey->edges.at[i];
		if (edge->calls == 0)
			continue;
		edge->runs++;
		edge->least = CG_MIN(edge->least, edge->calls);
		edge->most = CG_MAX(edge->most, edge->calls);
	}
	return true;
}

static void sum_up_callers(struct survey *survey)
{
	for (size_t i = 0; i < survey->edges.count; i++) {
		const struct edge *edge = &survey->edges.at[i];
		struct function *caller = &survey->functions.at[edge->caller];
		caller->varies |=
			edge->runs < survey->departures->good_runs || edge->least < edge->most;
		caller->lone_edges += edge->runs == 1;
	}
}

/* B has just been read. Returns whether it lacks any. */
static bool mark_missing(struct survey *survey)
{
	bool any = false;
	for (size_t i = 0; i < survey->edges.count; i++) {
		struct edge *edge = &survey->edges.at[i];
		edge->missing = edge->calls == 0 && edge->runs == survey->departures->good_runs;
		edge->callee_is_gone = survey->functions.at[edge->callee].calls == 0;
		edge->doubtful = edge->missing && is_likely_missing(survey, edge);
		any |= edge->missing;
	}
	return any;
}

static bool survey_runs(struct survey *survey, const struct cg_noise_runs *runs)
{
	uint32_t none;
	bool ok = find_name(survey, CG_NO_CALLER, &none) && count_good_run(survey, runs->a);
	const enum cgdiff_ending ending = survey->ending;
	for (size_t i = 0; ok && i < runs->good_count; i++)
		ok = count_good_run(survey, runs->good[i]);
	sum_up_callers(survey);
	if (!ok || !read_run(survey, runs->b, FIND_NEW_IN_B))
		return false;
	/* A run that died lacks all that would have followed, and its death is the news. */
	return survey->ending != ending || !mark_missing(survey) ||
	       read_run(survey, runs->a, FIND_MISSING_IN_A);
}

bool cg_find_departures(struct cg_departures *departures, const struct cg_noise_runs *runs,
			const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct survey *survey = cg_allocate(sizeof(*survey), err);
	if (!survey)
		return false;
	survey->departures = departures;
	survey->view = view;
	survey->err = err;
	const bool ok = survey_runs(survey, runs);
	cg_interner_free(&survey->names);
	free(survey->functions.at);
	free(survey->edges.at);
	free(survey->by_ends.slots);
	free(survey->name_ids.slots);
	free(survey->stack.at);
	free(survey);
	return ok;
}
