#include "diff/verdict.h"

#include "diff/conclusive.h"
#include "symbols/normalise.h"
#include "trace/builds.h"
#include "view/stream/caveats.h"

static bool warn_of_offsets(struct cgdiff_comparison *comparison)
{
	return !comparison->totals.has_lone_address || comparison->setup.view.all ||
	       cg_are_one_build(&cg_source_of(comparison, 0)->facts,
				&cg_source_of(comparison, 1)->facts) ||
	       cg_strings_printf(&comparison->caveats.warnings, &comparison->fault,
				 "functions without symbols are known by their offsets, which hold "
				 "for one build only; if the builds differ, record with symbols");
}

static bool has_doubt(const struct cgdiff_comparison *comparison, int side, enum cgdiff_doubt doubt)
{
	const struct cg_source *source = cg_source_of(comparison, side);
	const struct cg_processes *processes = &comparison->sides[side]->processes;
	for (size_t i = 1; i < processes->count; i++)
		if (doubt == CGDIFF_DOUBT_MISSING_CALLS &&
		    (processes->at[i].ending == CGDIFF_ENDING_EXEC ||
		     processes->at[i].ending == CGDIFF_ENDING_CUT_OFF))
			return true;
	if (doubt == CGDIFF_DOUBT_CUT_OFF)
		return cg_facts_ending(&source->facts) == CGDIFF_ENDING_CUT_OFF;
	if (doubt == CGDIFF_DOUBT_CHILDREN && cg_lacks_children(source))
		return true;
	return cg_facts_have_doubt(&source->facts, doubt);
}

/* Equal guesses can hide a call, and a guess on one side alone can pass for a difference. */
static bool warn_of_guesses(struct cgdiff_comparison *comparison)
{
	const bool guessed[2] = { has_doubt(comparison, 0, CGDIFF_DOUBT_GUESSED_CALLERS),
				  has_doubt(comparison, 1, CGDIFF_DOUBT_GUESSED_CALLERS) };
	if (comparison->stopped_early ||
	    (guessed[0] == guessed[1] && (!guessed[0] || comparison->first.found)))
		return true;
	return cg_strings_printf(
		&comparison->caveats.warnings, &comparison->fault,
		"in %s the callers of some library calls had to be guessed; record "
		"with --skip-plt=no to be sure",
		guessed[0] == guessed[1] ? "both logs"
					 : cg_source_of(comparison, guessed[1])->label);
}

static bool warn_of_noise(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_rules *rules = comparison->setup.view.rules;
	struct cg_strings *warnings = &comparison->caveats.warnings;
	struct cgdiff_error *err = &comparison->fault;
	for (size_t i = 0; rules && i < rules->warnings.count; i++)
		cg_strings_printf(warnings, err, "%s", rules->warnings.at[i]);
	for (int side = 2; rules && rules->departures && side-- > 0;) {
		const struct cg_departing_call hidden = {
			.departure = cg_pruner_hidden_departure(
				comparison->sides[side]->pipeline->pruners[CG_GIVEN_RULES]),
			.good_runs = rules->departures->good_runs
		};
		struct cg_text text = { 0 };
		if (hidden.departure)
			cg_say_departure(
				&(struct cg_writer){ &text, comparison->options.name_width, err },
				&hidden);
		if (text.at)
			cg_strings_printf(
				warnings, err,
				"%s; that was taken for noise, as they too differ there, and "
				"more good runs would tell",
				text.at);
		free(text.at);
	}
	return !cg_failed(err);
}

/* Makes the last of the verdict's clauses a limit. */
static bool add_limit(struct cgdiff_comparison *comparison, enum cgdiff_doubt kind)
{
	const struct cg_strings *clauses = &comparison->clauses;
	return CG_PUSH(comparison->limits,
		       ((struct cgdiff_limit){ kind, clauses->at[clauses->count - 1] }),
		       &comparison->fault);
}

static bool find_limits_of_traces(struct cgdiff_comparison *comparison)
{
	static const struct {
		enum cgdiff_doubt kind;
		const char *in_both, *before_side, *after_side;
	} wordings[] = {
		{ CGDIFF_DOUBT_CUT_OFF, "both traces are cut off", "", " is cut off" },
		{ CGDIFF_DOUBT_CHILDREN, "their children are not recorded (see --children)", "",
		  "'s children are not recorded (see --children)" },
		{ CGDIFF_DOUBT_SHARED_LOG, "each log mixes two processes", "",
		  "'s log mixes two processes" },
		{ CGDIFF_DOUBT_MISSING_CALLS, "both traces lack some calls", "",
		  " lacks some calls" },
		{ CGDIFF_DOUBT_GUESSED_CALLERS, "some callers were guessed", "some callers in ",
		  " were guessed" },
		{ CGDIFF_DOUBT_DEPTH_CAP, "some calls went unseen at the depth cap",
		  "some calls of ", " went unseen at the depth cap" },
	};
	for (size_t i = 0; i < CG_COUNT(wordings); i++) {
		const bool a = has_doubt(comparison, CGDIFF_A, wordings[i].kind),
			   b = has_doubt(comparison, CGDIFF_B, wordings[i].kind);
		if (a && b)
			cg_strings_printf(&comparison->clauses, &comparison->fault, "%s",
					  wordings[i].in_both);
		else if (a || b)
			cg_strings_printf(&comparison->clauses, &comparison->fault, "%s%c%s",
					  wordings[i].before_side, cg_letter(b),
					  wordings[i].after_side);
		if (cg_failed(&comparison->fault) ||
		    ((a || b) && !add_limit(comparison, wordings[i].kind)))
			return false;
	}
	return true;
}

static bool left_out_sigchld(const struct cgdiff_comparison *comparison)
{
	return cg_pruner_dropped(comparison->sides[0]->pipeline->pruners[CG_IMPLIED_RULES]) > 0 ||
	       cg_pruner_dropped(comparison->sides[1]->pipeline->pruners[CG_IMPLIED_RULES]) > 0;
}

/* The exit status has a clause of its own. */
static bool find_limits_of_aspects(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_summary *summary = &comparison->totals.summary;
	struct cgdiff_error *err = &comparison->fault;
	const uint32_t plural = CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES | CGDIFF_ASPECT_CALLS,
		       others = cg_differing_aspects(comparison) &
				~(uint32_t)(CGDIFF_ASPECT_STATUS | CGDIFF_ASPECT_CODE);
	uint32_t unread = 0;
	for (size_t i = 0; summary->same && i < summary->unread_count; i++)
		unread |= summary->unread[i]->aspect & (uint32_t)comparison->options.decisive;
	struct cg_text differing = { 0 }, incomplete = { 0 };
	cg_say_aspects(&differing, others, ", ", " and ", err);
	cg_say_aspects(&incomplete, unread, ", ", " and ", err);
	if (differing.at &&
	    cg_strings_printf(&comparison->clauses, err, "their %s differ%s%s", differing.at,
			      (others & plural) || (others & (others - 1)) ? "" : "s",
			      summary->same && (others & CGDIFF_DECISIVE_ASPECTS)
				      ? " (--compare makes that count)"
				      : ""))
		add_limit(comparison, CGDIFF_DOUBT_UNCOUNTED);
	if (incomplete.at && cg_strings_printf(&comparison->clauses, err,
					       "some %s could not be compared", incomplete.at))
		add_limit(comparison, CGDIFF_DOUBT_UNREAD);
	free(differing.at);
	free(incomplete.at);
	return !cg_failed(err);
}

/* Tail calls between such functions are unseen, and in a file that changed their names prove
 * little. */
static bool find_limits_of_unnamed_code(struct cgdiff_comparison *comparison)
{
	const struct cg_side *side = comparison->sides[CGDIFF_A];
	const struct cg_facts *a = &cg_source_of(comparison, CGDIFF_A)->facts,
			      *b = &cg_source_of(comparison, CGDIFF_B)->facts;
	struct cg_strings common = { 0 };
	bool changed = false;
	cg_list_common_objects(a, b, &common, &comparison->fault);
	for (size_t i = 0; i < side->first_calls.count && !changed; i++) {
		const struct cgdiff_call call = cg_side_describe(side, &side->first_calls.at[i]);
		if ((call.flags & (CGDIFF_CALL_UNNAMED | CGDIFF_CALL_RUNTIME |
				   CGDIFF_CALL_GENERATED)) != CGDIFF_CALL_UNNAMED)
			continue;
		comparison->totals.summary.has_unnamed = true;
		changed = !comparison->setup.view.all && !cg_strings_have(&common, call.object) &&
			  cg_identity_of(a, call.object).length > 0 &&
			  cg_facts_get(b, CG_FACT_IDENTITY);
	}
	cg_strings_free(&common);
	return !changed || cg_has_ambiguous_objects(a) ||
	       (cg_strings_printf(
			&comparison->clauses, &comparison->fault,
			"functions without symbols in two builds were matched by offset alone") &&
		add_limit(comparison, CGDIFF_DOUBT_OFFSETS));
}

static bool find_limits_of_pair(struct cgdiff_comparison *comparison)
{
	struct cgdiff_error *err = &comparison->fault;
	const struct cgdiff_summary *summary = &comparison->totals.summary;
	if ((summary->merged_namesakes ||
	     cg_has_ambiguous_objects(&cg_source_of(comparison, CGDIFF_A)->facts)) &&
	    (!cg_strings_printf(&comparison->clauses, err,
				"functions that share a name were not told apart") ||
	     !add_limit(comparison, CGDIFF_DOUBT_NAMESAKES)))
		return false;
	if (left_out_sigchld(comparison) &&
	    (!cg_strings_printf(&comparison->clauses, err,
				"handlers of SIGCHLD were not compared") ||
	     !add_limit(comparison, CGDIFF_DOUBT_SIGCHLD)))
		return false;
	const struct cg_lane *const *child = comparison->exits_apart;
	if (child[0] && (!cg_strings_printf(&comparison->clauses, err,
					    "the process `%s` exits with %d in A, with %d in B",
					    cg_lane_process(child[0]),
					    cg_lane_ending(child[0], NULL).exit_status,
					    cg_lane_ending(child[1], NULL).exit_status) ||
			 !add_limit(comparison, CGDIFF_DOUBT_EXIT_STATUS)))
		return false;
	const struct cgdiff_first *last =
		summary->first_count > 0 ? summary->firsts[summary->first_count - 1] : NULL;
	return !last || last->aspect != CGDIFF_ASPECT_STATUS ||
	       (cg_strings_printf(&comparison->clauses, err, "%s", last->sentence) &&
		add_limit(comparison, CGDIFF_DOUBT_EXIT_STATUS) &&
		(comparison->first.found || !summary->same ||
		 cg_strings_printf(&comparison->caveats.warnings, err,
				   "the calls are the same, but A's exit status was %s and B's %s",
				   last->text[CGDIFF_A], last->text[CGDIFF_B])));
}

static bool counts_compilers(const struct cgdiff_comparison *comparison)
{
	return comparison->builds && !comparison->options.ignore_inlining &&
	       (comparison->options.decisive & CGDIFF_ASPECT_CALLS);
}

static bool word_verdict(struct cgdiff_comparison *comparison)
{
	struct cgdiff_summary *summary = &comparison->totals.summary;
	const size_t count = comparison->limits.count;
	const bool of_calls = !summary->same || comparison->options.decisive == CGDIFF_ASPECT_CALLS;
	cg_text_printf(&comparison->verdict, &comparison->fault, "The runs %s the same ",
		       of_calls ? "made" : "have");
	cg_say_aspects(&comparison->verdict,
		       of_calls ? CGDIFF_ASPECT_CALLS : (uint32_t)comparison->options.decisive,
		       ", ", " and ", &comparison->fault);
	if (comparison->builds)
		cg_text_printf(&comparison->verdict, &comparison->fault,
			       ", apart from what the compilers may have changed%s",
			       counts_compilers(comparison) ? " (--ignore-inlining lets that pass)"
							    : "");
	for (size_t i = 0; i < count; i++)
		cg_text_printf(&comparison->verdict, &comparison->fault, "%s%s",
			       i == 0           ? ", but "
			       : i + 1 == count ? " and "
						: ", ",
			       comparison->limits.at[i].text);
	summary->verdict = comparison->verdict.at;
	summary->limits = comparison->limits.at;
	summary->limit_count = count;
	return !cg_failed(&comparison->fault);
}

void cg_reach_verdict(struct cgdiff_comparison *comparison)
{
	struct cgdiff_summary *summary = &comparison->totals.summary;
	struct cg_caveat_list *list = &comparison->caveats;
	struct cg_pipeline *const pipelines[] = { comparison->sides[0]->pipeline,
						  comparison->sides[1]->pipeline };
	summary->same = !(cg_differing_aspects(comparison) & comparison->options.decisive) &&
			!counts_compilers(comparison);
	summary->merged_namesakes =
		cg_view_setup_merged_namesakes(&comparison->setup, &comparison->fault);
	if (cg_is_conclusive(comparison) &&
	    cg_gather_caveats(list, pipelines, 2, &comparison->fault) &&
	    warn_of_offsets(comparison) && warn_of_guesses(comparison) &&
	    warn_of_noise(comparison) &&
	    ((!summary->same && comparison->first.found) ||
	     (find_limits_of_aspects(comparison) && find_limits_of_traces(comparison) &&
	      find_limits_of_unnamed_code(comparison) && find_limits_of_pair(comparison) &&
	      word_verdict(comparison))))
		cg_caveat_list_publish(list, list->lent.idle_rule_count);
}
