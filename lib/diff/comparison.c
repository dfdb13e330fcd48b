#include "diff/comparison.h"

#include "diff/disturbance.h"
#include "diff/pair_limits.h"
#include "diff/verdict.h"

static bool take_options(struct cgdiff_comparison *comparison,
			 const struct cgdiff_compare_options *given)
{
	struct cgdiff_compare_options *options = &comparison->options;
	struct cgdiff_view *view = &comparison->view;
	struct cgdiff_error *err = &comparison->fault;
	if (!cg_copy_options(options, sizeof(*options), given, err) ||
	    !cg_copy_options(view, sizeof(*view), options->view, err))
		return false;
	if (options->window > CGDIFF_MAX_WINDOW || options->context > CGDIFF_MAX_CONTEXT)
		return cg_fail(err, CGDIFF_ERR_USAGE,
			       "the window is at most %d and the context at most %d",
			       CGDIFF_MAX_WINDOW, CGDIFF_MAX_CONTEXT);
	if (options->decisive & ~(uint32_t)CGDIFF_DECISIVE_ASPECTS)
		return cg_fail(
			err, CGDIFF_ERR_USAGE,
			"only calls, values, branches, output and status can decide a verdict");
	if (!(options->tolerance >= 0 && options->tolerance < 1))
		return cg_fail(err, CGDIFF_ERR_USAGE, "the tolerance is at least 0 and below 1");
	options->size = sizeof(*options);
	options->view = view;

	/* Counts come at the end of a run. */
	options->extent = options->limits_cost ? CGDIFF_EXTENT_WHOLE : options->extent;
	options->why |= options->at != NULL;
	view->size = sizeof(*view);
	for (int side = 0; view->reveal && side < 2; side++)
		cg_secrets_reveal(comparison->traces[side]->source.secrets);
	return !options->at || cg_name_symptom(&comparison->found, options->at, err);
}

/* The new openings last as long as the comparison. */
static bool reopen(struct cgdiff_comparison *comparison, const char *const jit_maps[2],
		   struct cgdiff_trace *again[2])
{
	struct cgdiff_error *err = &comparison->fault;
	for (int side = 0; side < 2; side++) {
		if (!CG_RESERVE(comparison->reopened, comparison->reopened.count + 1, err) ||
		    cgdiff_trace_reopen(&again[side], comparison->traces[side],
					jit_maps ? jit_maps[side] : NULL, err) != CGDIFF_OK)
			return false;
		comparison->reopened.at[comparison->reopened.count++] = again[side];
	}
	return true;
}

static bool start_pass(struct cgdiff_comparison *comparison, enum cg_reading_stage stage,
		       struct cgdiff_trace *const traces[2], struct cg_builds *builds)
{
	struct cgdiff_compare_options options = comparison->options;
	/* Where live runs diverge may prove to be noise, so they must go on to their ends. */
	if (stage == CG_STAGE_LIVE && options.live->brings_good_runs)
		options.extent = CGDIFF_EXTENT_WHOLE;
	for (int side = 0; side < 2; side++)
		traces[side]->source.flow.is_wanted =
			options.why && !cg_has_flow(&comparison->given[side]->source.flow);
	comparison->stage = stage;
	comparison->pass = cg_pass_new(traces, &options, builds, &comparison->fault);
	return comparison->pass != NULL;
}

static bool compare_costs(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_profile_options options = {
		.size = sizeof(options),
		.view = &comparison->view,
		.limits_cost = comparison->options.limits_cost,
		.cost_limit_percent = comparison->options.cost_limit_percent,
	};
	return cgdiff_profile_diff_new(&comparison->costs, comparison->traces[CGDIFF_A],
				       comparison->traces[CGDIFF_B], &options,
				       &comparison->fault) == CGDIFF_OK;
}

static bool learn_noise(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_compare_options *options = &comparison->options;
	if (options->good_run_count == 0)
		return true;
	if (cgdiff_noise_learn(&comparison->learnt, comparison->traces[CGDIFF_A],
			       comparison->traces[CGDIFF_B], options->good_runs,
			       options->good_run_count, options, &comparison->fault) != CGDIFF_OK)
		return false;
	comparison->view.rules = comparison->learnt;
	return true;
}

/* All that the runs have left is at hand. */
static bool start_plain(struct cgdiff_comparison *comparison)
{
	struct cgdiff_trace *const *traces = comparison->traces;
	const bool of_profiles = cg_is_profile(traces[CGDIFF_A]) || cg_is_profile(traces[CGDIFF_B]);
	if (of_profiles && (comparison->options.decisive & ~(uint32_t)CGDIFF_ASPECT_CALLS))
		return cg_fail(
			&comparison->fault, CGDIFF_ERR_USAGE,
			"a profile holds only calls for --compare; `cgdiff record --keep all` "
			"keeps the rest");
	struct cgdiff_trace *again[2];
	if (!learn_noise(comparison) || (comparison->learnt && !reopen(comparison, NULL, again)))
		return false;
	if (comparison->learnt)
		memcpy(comparison->traces, again, sizeof(again));
	if (!of_profiles)
		return start_pass(comparison, CG_STAGE_PLAIN, traces, NULL);
	comparison->stage = CG_STAGE_DONE;
	return compare_costs(comparison) && cg_reach_verdict(comparison);
}

/* Names on one side alone would pass for a divergence. */
static bool choose_jit_maps(struct cgdiff_comparison *comparison, struct cgdiff_late_inputs *late)
{
	bool any_found = false, any_lacking = false;
	for (int side = 0; side < 2; side++) {
		any_found |= !late->jit_maps[side] && late->found_jit_maps[side];
		any_lacking |= !late->jit_maps[side] && !late->found_jit_maps[side] &&
			       comparison->pass->totals.summary.hidden[side].generated > 0;
	}
	if (any_found && any_lacking)
		return cg_add_limit(&comparison->limits, &comparison->fault, CG_LIMIT_ONE_JIT_MAP);
	for (int side = 0; side < 2; side++)
		if (!late->jit_maps[side])
			late->jit_maps[side] = late->found_jit_maps[side];
	return true;
}

/* A pass that fails like this says something of its view of the traces, and not of the traces. */
static bool may_try_again(const struct cgdiff_error *failure)
{
	return !cg_failed(failure) || failure->status == CGDIFF_ERR_EMPTY;
}

/* Maps, builds and good runs are known only now. Returns whether they call for a new pass. */
static bool end_live_runs(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_live_hook *hook = comparison->options.live;
	struct cgdiff_error *err = &comparison->fault;
	struct cgdiff_late_inputs late = { 0 };
	comparison->stage = CG_STAGE_PLAIN;
	for (int side = 0; side < 2 && cg_failed(&comparison->pass->fault); side++)
		cg_side_abandon(comparison->pass->sides[side]);
	if (!hook->end_runs(hook->context, &late))
		return cg_fail(err, CGDIFF_ERR_INCONCLUSIVE, "the caller gave up on the runs");
	if (late.disturbance)
		comparison->disturbance = *late.disturbance;
	for (size_t i = 0; i < late.warning_count; i++)
		cg_add_limit(&comparison->limits, err, CG_LIMIT_CALLERS_WARNING,
			     .texts = { late.warnings[i] });
	if (!may_try_again(&comparison->pass->fault) || !choose_jit_maps(comparison, &late) ||
	    !(hook->brings_good_runs || late.jit_maps[CGDIFF_A] || late.jit_maps[CGDIFF_B] ||
	      cg_view_setup_merged_namesakes(&comparison->pass->setup, err)))
		return false;
	struct cgdiff_trace *again[2];
	cg_pass_free(comparison->pass);
	comparison->pass = NULL;
	if (hook->brings_good_runs) {
		comparison->options.good_runs = late.good_runs;
		comparison->options.good_run_count = late.good_run_count;
	}
	if (!reopen(comparison, late.jit_maps, again))
		return false;
	memcpy(comparison->traces, again, sizeof(again));
	return start_plain(comparison);
}

/* The builds agree for so long, in the very function too, that a second pass is not worth it. */
static bool parts_late(const struct cgdiff_finding *first)
{
	return first->matched >= 1000000 && first->ordinal >= 1000;
}

static bool may_look_past_compiler(struct cgdiff_comparison *comparison)
{
	const struct cg_pass *pass = comparison->pass;
	struct cgdiff_trace *const *traces = comparison->traces;
	if (!pass->calls_differ || comparison->parting_is_unsure || pass->setup.view.all)
		return false;
	return comparison->options.ignore_inlining ||
	       (comparison->options.extent == CGDIFF_EXTENT_WHOLE &&
		!parts_late(&pass->first.finding.lent) &&
		!cg_has_too_many_functions(pass->sides[CGDIFF_A]) &&
		!cg_has_too_many_functions(pass->sides[CGDIFF_B]) &&
		cg_trace_can_reopen(traces[0]) && cg_trace_can_reopen(traces[1]) &&
		cg_are_two_builds(traces, &comparison->fault));
}

/* Unless it was to decide the verdict, the plain comparison will do in place of one that failed. */
static bool do_without_builds(struct cgdiff_comparison *comparison,
			      const struct cgdiff_error *failure)
{
	return comparison->options.ignore_inlining ||
			       !(may_try_again(failure) || failure->status == CGDIFF_ERR_LIMIT)
		       ? cg_fail(&comparison->fault, failure->status, "%s", failure->message)
		       : cg_add_limit(&comparison->limits, &comparison->fault,
				      CG_LIMIT_COMPILERS_NOT_SET_ASIDE,
				      .texts = { failure->message });
}

/* Returns whether a pass has started that sets aside what only the compilers changed. */
static bool look_past_compiler(struct cgdiff_comparison *comparison)
{
	struct cgdiff_error failure = { 0 };
	struct cgdiff_trace *again[2];
	struct cg_builds *builds = may_look_past_compiler(comparison)
					   ? cg_builds_new(comparison->traces, &comparison->options,
							   &comparison->view, &failure)
					   : NULL;
	if (cg_failed(&failure))
		do_without_builds(comparison, &failure);
	if (!builds || !reopen(comparison, NULL, again)) {
		cg_builds_free(builds);
		return false;
	}
	comparison->other = comparison->pass;
	return start_pass(comparison, CG_STAGE_PAST_COMPILER, again, builds);
}

/* The plain pass stands. Its hunks have been declared void, so a caller who wants them needs it
 * again. */
static bool return_to_plain(struct cgdiff_comparison *comparison)
{
	struct cg_pass *plain = comparison->other;
	struct cgdiff_trace *again[2];
	comparison->other = comparison->pass;
	comparison->pass = plain;
	if (!comparison->is_pulled)
		return false;
	cg_pass_free(plain);
	comparison->pass = NULL;
	return reopen(comparison, NULL, again) &&
	       start_pass(comparison, CG_STAGE_FALLBACK, again, NULL);
}

/* Returns whether another pass has started. */
static bool leave_builds(struct cgdiff_comparison *comparison)
{
	const struct cg_pass *pass = comparison->pass;
	if (cg_failed(&pass->fault))
		return do_without_builds(comparison, &pass->fault) && return_to_plain(comparison);
	/* What the compilers changed still counts, and is then all that there is to show. */
	comparison->compilers_differ = !comparison->options.ignore_inlining &&
				       (pass->options.decisive & CGDIFF_ASPECT_CALLS) &&
				       !(cg_differing_aspects(pass) & pass->options.decisive);
	return comparison->compilers_differ && return_to_plain(comparison);
}

/* Unasked, costs are compared only for a whole report. */
static bool wants_costs(struct cgdiff_comparison *comparison)
{
	return comparison->options.limits_cost ||
	       (comparison->options.extent != CGDIFF_EXTENT_VERDICT &&
		comparison->pass->totals.summary.complete &&
		(cgdiff_trace_info(comparison->traces[CGDIFF_A])->has_counts ||
		 cgdiff_trace_info(comparison->traces[CGDIFF_B])->has_counts));
}

/* Returns whether a pass has started in which the functions of two builds are matched better. */
static bool match_functions(struct cgdiff_comparison *comparison)
{
	struct cgdiff_trace *again[2];
	if (!cg_find_aliases(&comparison->aliases, comparison->pass, &comparison->limits,
			     &comparison->fault) ||
	    !reopen(comparison, NULL, again))
		return false;
	cg_pass_free(comparison->pass);
	for (int side = 0; side < 2; side++) {
		comparison->traces[side] = again[side];
		again[side]->source.symbols.aliases = &comparison->aliases.of[side];
	}
	return start_pass(comparison, CG_STAGE_PLAIN, again, NULL);
}

/* Returns whether a pass has started over the test cases that both runs have. */
static bool turn_to_cases(struct cgdiff_comparison *comparison)
{
	struct cgdiff_trace *joined[2] = { NULL, NULL };
	if (!CG_RESERVE(comparison->reopened, comparison->reopened.count + 2, &comparison->fault))
		return false;
	const bool has_cases = cg_join_common_cases(comparison, joined);
	for (int side = 0; side < 2; side++)
		if (joined[side])
			comparison->reopened.at[comparison->reopened.count++] = joined[side];
	if (!has_cases)
		return false;
	cg_pass_free(comparison->pass);
	memcpy(comparison->traces, joined, sizeof(joined));
	return start_pass(comparison, CG_STAGE_PLAIN, joined, NULL);
}

/* Returns whether another pass has started. */
static bool start_next_pass(struct cgdiff_comparison *comparison)
{
	struct cgdiff_error *err = &comparison->fault;
	struct cg_pass *pass = comparison->pass;
	if (!cg_failed(&pass->fault) &&
	    cg_holds_required_aspects(pass, comparison->traces[CGDIFF_A]))
		cg_holds_required_aspects(pass, comparison->traces[CGDIFF_B]);
	if (comparison->stage == CG_STAGE_LIVE && end_live_runs(comparison))
		return true;
	if (comparison->stage == CG_STAGE_PAST_COMPILER)
		return leave_builds(comparison);
	if (cg_failed(err) || cg_failed(&pass->fault))
		return !cg_failed(err) &&
		       cg_fail(err, pass->fault.status, "%s", pass->fault.message);
	if (comparison->stage == CG_STAGE_PLAIN &&
	    ((!comparison->cases.was_tried && match_functions(comparison)) ||
	     turn_to_cases(comparison)))
		return true;
	if (cg_failed(err))
		return false;
	comparison->is_disturbed = cg_weigh_disturbance(pass, &comparison->disturbance);
	comparison->parting_is_unsure = cg_doubt_parting(pass) || comparison->is_disturbed;
	return comparison->stage == CG_STAGE_PLAIN && look_past_compiler(comparison);
}

/* The pass is over. Starts the next, or else reaches the verdict. */
static void move_on(struct cgdiff_comparison *comparison)
{
	if (start_next_pass(comparison))
		return;
	comparison->stage = CG_STAGE_DONE;
	if (!cg_failed(&comparison->fault) &&
	    (!wants_costs(comparison) || compare_costs(comparison)))
		cg_reach_verdict(comparison);
}

static bool is_over(const struct cgdiff_comparison *comparison)
{
	return comparison->stage == CG_STAGE_DONE || cg_failed(&comparison->fault);
}

/* Pulls a hunk, or with a NULL `hunk` a pair of calls. */
static enum cgdiff_status pull(struct cgdiff_comparison *comparison,
			       const struct cgdiff_hunk **hunk, struct cgdiff_pair *pair,
			       struct cgdiff_error *err)
{
	while (!is_over(comparison)) {
		const bool is_final = comparison->stage != CG_STAGE_LIVE ||
				      !comparison->options.live->brings_good_runs;
		if (hunk ? (*hunk = cg_pass_next(comparison->pass)) != NULL
			 : cg_pass_next_pair(comparison->pass, pair)) {
			comparison->has_yielded = is_final;
			if (is_final)
				return CGDIFF_OK;
			continue;
		}
		move_on(comparison);
		if (comparison->has_yielded && !cg_failed(&comparison->fault) &&
		    (!is_over(comparison) || comparison->parting_is_unsure)) {
			comparison->has_yielded = false;
			return CGDIFF_AGAIN;
		}
	}
	return cg_failed(&comparison->fault) ? cg_report(&comparison->fault, err) : CGDIFF_END;
}

enum cgdiff_status cgdiff_comparison_new(struct cgdiff_comparison **out, struct cgdiff_trace *a,
					 struct cgdiff_trace *b,
					 const struct cgdiff_compare_options *options,
					 struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_comparison *comparison = *out = cg_allocate(sizeof(**out), &fault);
	if (!comparison)
		return cg_report(&fault, err);
	comparison->traces[CGDIFF_A] = comparison->given[CGDIFF_A] = a;
	comparison->traces[CGDIFF_B] = comparison->given[CGDIFF_B] = b;
	comparison->words.err = &comparison->fault;
	if (take_options(comparison, options) &&
	    (comparison->options.live
		     ? start_pass(comparison, CG_STAGE_LIVE, comparison->traces, NULL)
		     : start_plain(comparison)))
		return CGDIFF_OK;
	fault = comparison->fault;
	cgdiff_comparison_free(comparison);
	*out = NULL;
	return cg_report(&fault, err);
}

void cgdiff_comparison_free(struct cgdiff_comparison *comparison)
{
	if (!comparison)
		return;
	cgdiff_profile_diff_free(comparison->costs);
	cg_found_cause_free(&comparison->found);
	cg_incident_steps_free(&comparison->incidents);
	cg_pass_free(comparison->pass);
	cg_pass_free(comparison->other);
	while (comparison->reopened.count > 0)
		cgdiff_trace_close(comparison->reopened.at[--comparison->reopened.count]);
	free(comparison->reopened.at);
	cg_case_comparison_free(&comparison->cases);
	cgdiff_rules_free(comparison->learnt);
	cg_build_aliases_free(&comparison->aliases);
	cg_limits_free(&comparison->limits);
	cg_words_free(&comparison->words);
	cg_finding_free(&comparison->of_costs);

	free(comparison);
}

enum cgdiff_status cgdiff_comparison_next(struct cgdiff_comparison *comparison,
					  const struct cgdiff_hunk **hunk, struct cgdiff_error *err)
{
	*hunk = NULL;
	comparison->is_pulled = true;
	return pull(comparison, hunk, NULL, err);
}

enum cgdiff_status cgdiff_comparison_next_pair(struct cgdiff_comparison *comparison,
					       struct cgdiff_pair *pair, struct cgdiff_error *err)
{
	comparison->is_pulled = true;
	return pull(comparison, NULL, pair, err);
}

enum cgdiff_status cgdiff_comparison_explain(struct cgdiff_comparison *comparison,
					     const struct cgdiff_explanation **out,
					     struct cgdiff_error *err)
{
	struct cg_pass *pass = comparison->pass;
	struct cgdiff_error misuse = { 0 };
	*out = NULL;
	if (!pass || !pass->has_hunk) {
		cg_fail(&misuse, CGDIFF_ERR_USAGE, "there is no hunk to explain");
		return cg_report(&misuse, err);
	}
	if (cg_pass_explain(pass, &pass->explanation))
		*out = &pass->explanation.lent;
	return cg_report(&pass->fault, err);
}

enum cgdiff_status cgdiff_comparison_finish(struct cgdiff_comparison *comparison,
					    const struct cgdiff_summary **out,
					    struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk;
	comparison->is_pulled = false;
	while (!is_over(comparison))
		pull(comparison, &hunk, NULL, NULL);
	*out = cg_failed(&comparison->fault) ? NULL : &comparison->summary;
	return cg_report(&comparison->fault, err);
}
