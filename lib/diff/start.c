/* Sets a pass up from its options, and releases it. */
#include <stdlib.h>

#include "diff/pass.h"
#include "words/verdict.h"

bool cg_holds_required_aspects(struct cg_pass *pass, const struct cgdiff_trace *trace)
{
	const uint32_t lacking = pass->required & CG_DETAILED_ASPECTS & ~trace->source.aspects;
	if (!lacking)
		return true;
	struct cg_words words = { .err = &pass->fault };
	cg_say_aspects(&words, lacking, ", ", " or ");
	const char *names = cg_end_sentence(&words).text;
	cg_say_aspects(&words, lacking, ",", ",");
	cg_fail(&pass->fault, CGDIFF_ERR_USAGE,
		"%s holds no %s to compare; record it with cgdiff's own tracer and --keep %s",
		trace->source.label, names, cg_end_sentence(&words).text);
	cg_words_free(&words);
	return false;
}

static bool choose_aspects(struct cg_pass *pass, struct cgdiff_trace *const traces[2])
{
	struct cgdiff_compare_options *options = &pass->options;
	pass->required = options->decisive;
	options->decisive = pass->required ? pass->required : CGDIFF_DECISIVE_ASPECTS;
	pass->setup.aspects =
		CG_DETAILED_ASPECTS &
		(options->extent == CGDIFF_EXTENT_VERDICT ? options->decisive : UINT32_MAX);
	/* Calls that do not count are no reason to stop, nor to stop a run that is to be read
	 * again. */

	if (!(options->decisive & CGDIFF_ASPECT_CALLS) ||
	    (options->ignore_inlining && (traces[0]->live || traces[1]->live)))
		options->extent = CGDIFF_EXTENT_WHOLE;
	for (int side = 0; side < 2; side++)
		if (traces[side]->ops->format == CGDIFF_FORMAT_DUMP) {
			pass->setup.aspects &= traces[side]->source.aspects;
			if (!cg_holds_required_aspects(pass, traces[side]))
				return false;
		}
	return true;
}

static bool start(struct cg_pass *pass, struct cgdiff_trace *const traces[2])
{
	struct cgdiff_compare_options *options = &pass->options;
	struct cgdiff_error *err = &pass->fault;
	if (!cg_view_setup_init(&pass->setup, options->view, traces, 2, err) ||
	    !choose_aspects(pass, traces) ||
	    (pass->builds && !cg_builds_apply(pass->builds, &pass->setup, err)))
		return false;
	pass->departures = (struct cg_departure_finder){
		.departures = cg_departures_of(pass->setup.view.rules),
		.names = pass->setup.names,
		.two_builds = pass->builds != NULL,
		.err = err,
	};
	/* The one that is to lead may come last. */
	if (pass->departures.departures && options->extent == CGDIFF_EXTENT_FIRST)
		options->extent = CGDIFF_EXTENT_WHOLE;
	pass->draft.rules[0] = pass->setup.view.rules;
	pass->draft.rules[1] = pass->setup.stored;
	pass->setup.count_entries = options->count_entries;
	cg_walk_init(&pass->walk, options->window ? options->window : CGDIFF_DEFAULT_WINDOW,
		     pass->setup.view.all, err);
	struct cg_lane_pair main_threads = { .are_main = true };
	for (int side = 0; side < 2; side++) {
		pass->sides[side] = cg_side_new(traces[side], &pass->setup, &pass->exchange, err);
		if (!pass->sides[side])
			return false;
		main_threads.lanes[side] = pass->sides[side]->lanes.at[0];
	}
	pass->aspects.context = (struct cg_aspect_context){
		.sides = { pass->sides[0], pass->sides[1] },
		.options = options,
		.setup = &pass->setup,
		.limits = &pass->limits,
		.err = err,
		.stacks = &pass->walk.stacks,
	};
	return CG_PUSH(pass->threads, main_threads, err);
}

struct cg_pass *cg_pass_new(struct cgdiff_trace *const traces[2],
			    const struct cgdiff_compare_options *options, struct cg_builds *builds,
			    struct cgdiff_error *err)
{
	struct cg_pass *pass = cg_allocate(sizeof(*pass), err);
	if (!pass) {
		cg_builds_free(builds);
		return NULL;
	}
	cg_exchange_init(&pass->exchange);
	pass->options = *options;
	pass->builds = builds;
	pass->group_words = (struct cg_words){ .err = &pass->fault,
					       .secrets = { traces[CGDIFF_A]->source.secrets,
							    traces[CGDIFF_B]->source.secrets } };
	if (start(pass, traces))
		return pass;
	cg_fail(err, pass->fault.status, "%s", pass->fault.message);
	cg_pass_free(pass);
	return NULL;
}

static void free_explanation(struct cg_explanation *explanation)
{
	cg_words_free(&explanation->words);
	cg_rows_free(&explanation->rows);
}

void cg_pass_free(struct cg_pass *pass)
{
	if (!pass)
		return;
	cg_aspects_free(&pass->aspects);
	cg_tasks_free(pass->tasks);
	cg_side_free(pass->sides[0]);
	cg_side_free(pass->sides[1]);
	cg_exchange_destroy(&pass->exchange);
	cg_walk_free(&pass->walk);
	free(pass->threads.at);
	free(pass->jobs.at);
	free(pass->draft.stack.at);
	free_explanation(&pass->explanation);
	free_explanation(&pass->first_explanation);
	cg_words_free(&pass->group_words);
	cg_first_free(&pass->first);
	free(pass->departures.known.slots);
	cg_totals_free(&pass->totals);
	cg_limits_free(&pass->limits);
	cg_view_setup_free(&pass->setup);
	cg_builds_free(pass->builds);
	free(pass);
}
