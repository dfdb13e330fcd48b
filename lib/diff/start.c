/* Sets a comparison up from its options, and releases it. */
#include <stdlib.h>

#include "diff/conclusive.h"

static bool choose_aspects(struct cgdiff_comparison *comparison,
			   struct cgdiff_trace *const traces[2])
{
	struct cgdiff_compare_options *options = &comparison->options;
	if (options->decisive & ~(uint64_t)CGDIFF_DECISIVE_ASPECTS)
		return cg_fail(
			&comparison->fault, CGDIFF_ERR_USAGE,
			"only calls, values, branches, output and status can decide a verdict");
	if (!(options->tolerance >= 0 && options->tolerance < 1))
		return cg_fail(&comparison->fault, CGDIFF_ERR_USAGE,
			       "the tolerance is at least 0 and below 1");
	options->decisive = options->decisive ? options->decisive : CGDIFF_ASPECT_CALLS;
	comparison->setup.aspects = CG_DETAILED_ASPECTS & (options->extent == CGDIFF_EXTENT_VERDICT
								   ? (uint32_t)options->decisive
								   : UINT32_MAX);
	/* Calls that do not count are no reason to stop, nor to stop a run that is to be read
	 * again. */
	comparison->extent_given = options->extent;
	if (!(options->decisive & CGDIFF_ASPECT_CALLS) ||
	    (options->ignore_inlining && (traces[0]->live || traces[1]->live)))
		options->extent = CGDIFF_EXTENT_WHOLE;
	for (int side = 0; side < 2; side++)
		if (traces[side]->ops->format == CGDIFF_FORMAT_DUMP) {
			comparison->setup.aspects &= traces[side]->source.aspects;
			if (!cg_holds_decisive_aspects(comparison, traces[side]))
				return false;
		}
	return true;
}

static bool start(struct cgdiff_comparison *comparison, struct cgdiff_trace *const traces[2],
		  const struct cgdiff_compare_options *given)
{
	struct cgdiff_compare_options *options = &comparison->options;
	struct cgdiff_error *err = &comparison->fault;
	if (!cg_copy_options(options, sizeof(*options), given, err))
		return false;
	if (options->window > CGDIFF_MAX_WINDOW || options->context > CGDIFF_MAX_CONTEXT)
		return cg_fail(err, CGDIFF_ERR_USAGE,
			       "the window is at most %d and the context at most %d",
			       CGDIFF_MAX_WINDOW, CGDIFF_MAX_CONTEXT);
	if (!cg_view_setup_init(&comparison->setup, options->view, traces, 2, err) ||
	    !choose_aspects(comparison, traces) ||
	    (comparison->builds && !cg_builds_apply(comparison->builds, &comparison->setup, err)))
		return false;
	comparison->departures = (struct cg_departure_finder){
		.departures = cg_departures_of(comparison->setup.view.rules),
		.names = comparison->setup.names,
		.two_builds = comparison->builds != NULL,
		.err = err,
	};
	/* The one that is to lead may come last. */
	if (comparison->departures.departures && options->extent == CGDIFF_EXTENT_FIRST)
		options->extent = CGDIFF_EXTENT_WHOLE;
	comparison->draft.rules[0] = comparison->setup.view.rules;
	comparison->draft.rules[1] = comparison->setup.stored;
	comparison->setup.count_entries = options->count_entries;
	cg_walk_init(&comparison->walk, options->window ? options->window : CGDIFF_DEFAULT_WINDOW,
		     comparison->setup.view.all, err);
	struct cg_lane_pair main_threads = { .are_main = true };
	for (int side = 0; side < 2; side++) {
		comparison->sides[side] =
			cg_side_new(traces[side], &comparison->setup, &comparison->exchange, err);
		if (!comparison->sides[side])
			return false;
		main_threads.lanes[side] = comparison->sides[side]->lanes.at[0];
	}
	comparison->evidence.inquiry = (struct cg_inquiry){
		.sides = { comparison->sides[0], comparison->sides[1] },
		.options = options,
		.setup = &comparison->setup,
		.err = err,
		.stacks = &comparison->walk.stacks,
	};
	return CG_PUSH(comparison->threads, main_threads, err);
}

static struct cgdiff_comparison *create(struct cgdiff_error *err)
{
	struct cgdiff_comparison *comparison = cg_allocate(sizeof(*comparison), err);
	if (comparison)
		cg_exchange_init(&comparison->exchange);
	return comparison;
}

/* Frees a comparison that has not started. */
static enum cgdiff_status give_up(struct cgdiff_comparison **comparison, struct cgdiff_error *err)
{
	const enum cgdiff_status status = cg_report(&(*comparison)->fault, err);
	cgdiff_comparison_free(*comparison);
	*comparison = NULL;
	return status;
}

enum cgdiff_status cgdiff_comparison_new(struct cgdiff_comparison **out, struct cgdiff_trace *a,
					 struct cgdiff_trace *b,
					 const struct cgdiff_compare_options *options,
					 struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	if (!(*out = create(&fault)))
		return cg_report(&fault, err);
	return start(*out, (struct cgdiff_trace *const[]){ a, b }, options) ? CGDIFF_OK
									    : give_up(out, err);
}

/* The builds agree so far, in the very function too, that a second reading is not worth its time.
 */
static bool parts_late(const struct cgdiff_divergence *first)
{
	return first->matched >= 1000000 && first->ordinal >= 1000;
}

static bool may_look_past_compiler(const struct cgdiff_comparison *finished,
				   struct cgdiff_trace *const traces[2], struct cgdiff_error *err)
{
	if (!finished->finished || cg_failed(&finished->fault) || finished->builds)
		return cg_fail(err, CGDIFF_ERR_USAGE, "the first comparison has not finished");
	if (!finished->first.found || finished->setup.view.all)
		return false;
	return finished->options.ignore_inlining ||
	       (finished->extent_given == CGDIFF_EXTENT_WHOLE &&
		!parts_late(&finished->first.lent) &&
		!cg_has_too_many_functions(finished->sides[CGDIFF_A]) &&
		!cg_has_too_many_functions(finished->sides[CGDIFF_B]) &&
		cg_trace_can_reopen(traces[0]) && cg_trace_can_reopen(traces[1]) &&
		cg_are_two_builds(traces, err));
}

enum cgdiff_status cgdiff_comparison_past_compiler(struct cgdiff_comparison **out,
						   struct cgdiff_comparison *finished,
						   struct cgdiff_error *err)
{
	struct cgdiff_trace *const traces[] = { finished->sides[0]->trace,
						finished->sides[1]->trace };
	struct cgdiff_view view = finished->setup.view;
	struct cgdiff_compare_options options = finished->options;
	struct cgdiff_error fault = { 0 };
	view.size = sizeof(view);
	options.size = sizeof(options);
	options.view = &view;
	options.extent = finished->extent_given;
	struct cgdiff_comparison *next = *out =
		may_look_past_compiler(finished, traces, &fault) ? create(&fault) : NULL;
	if (!next)
		return cg_report(&fault, err);
	next->builds = cg_builds_new(traces, &options, &view, &next->fault);
	return next->builds &&
			       cgdiff_trace_reopen(&next->reopened[0], traces[0], NULL,
						   &next->fault) == CGDIFF_OK &&
			       cgdiff_trace_reopen(&next->reopened[1], traces[1], NULL,
						   &next->fault) == CGDIFF_OK &&
			       start(next, next->reopened, &options)
		       ? CGDIFF_OK
		       : give_up(out, err);
}

void cgdiff_comparison_free(struct cgdiff_comparison *comparison)
{
	if (!comparison)
		return;
	cg_evidence_free(&comparison->evidence);
	cg_tasks_free(comparison->tasks);
	cg_side_free(comparison->sides[0]);
	cg_side_free(comparison->sides[1]);
	cg_exchange_destroy(&comparison->exchange);
	cg_walk_free(&comparison->walk);
	free(comparison->threads.at);
	free(comparison->draft.stack.at);
	cg_explanation_free(&comparison->explanation);
	cg_first_free(&comparison->first);
	free(comparison->departures.known.slots);
	cg_totals_free(&comparison->totals);
	cg_caveat_list_free(&comparison->caveats);
	free(comparison->verdict.at);
	cg_strings_free(&comparison->clauses);
	free(comparison->limits.at);
	cg_view_setup_free(&comparison->setup);
	cg_builds_free(comparison->builds);
	cgdiff_trace_close(comparison->reopened[0]);
	cgdiff_trace_close(comparison->reopened[1]);
	free(comparison);
}
