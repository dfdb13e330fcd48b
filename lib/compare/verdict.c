#include "compare/verdict.h"

#include "stream/caveats.h"
#include "symbols/normalise.h"
#include "trace/builds.h"

static const struct cg_source *source_of(const struct cgdiff_comparison *comparison, int side)
{
	return &comparison->sides[side]->trace->source;
}

static bool ran_out(const struct cgdiff_comparison *comparison, int side)
{
	const struct cg_first *first = &comparison->first;
	return first->lent.hunk ? first->points[side].action >= CGDIFF_ENDS
				: comparison->ran_out[side];
}

/* Two wrappers make the same calls whatever they start, also where only one trace goes on. */
static bool saw_the_programs(struct cgdiff_comparison *comparison)
{
	for (int side = 0; side < 2; side++)
		if (cg_facts_ending(&source_of(comparison, side)->facts) == CGDIFF_ENDING_EXEC &&
		    (!comparison->first.found ||
		     (ran_out(comparison, side) &&
		      cg_facts_get(&source_of(comparison, !side)->facts, CG_FACT_EXEC))))
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the runs had not parted when %c started "
				       "another program with exec, "
				       "which is not recorded; name that program, not a wrapper "
				       "such as env or a script",
				       cg_letter(side));
	return true;
}

/* A run that was stopped might have gone on to differ, or to match. */
static bool stands_despite_stop(struct cgdiff_comparison *comparison)
{
	for (int side = 0; side < 2; side++) {
		const uint32_t stop = comparison->sides[side]->trace->stop;
		if (comparison->first.found ? (stop & CGDIFF_STOP_BUSY) && ran_out(comparison, side)
					    : stop & CGDIFF_STOP_EARLY)
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the runs had not parted when %c was stopped",
				       cg_letter(side));
	}
	return true;
}

/* The facts list the lines at which a second process began and ceased to write, in turn. */
static bool is_shared_at(const struct cg_facts *facts, uint64_t line)
{
	bool shared = false;
	const char *text;
	for (size_t position = 0; (text = cg_facts_next(facts, CG_FACT_SHARED_LINE, &position));)
		shared ^= strtoull(text, NULL, 10) <= line;
	return shared;
}

/* Where two processes write at once, the scheduler decides the order of the calls. */
static bool parted_in_one_process(struct cgdiff_comparison *comparison)
{
	for (int side = 0; comparison->first.found && side < 2; side++) {
		const struct cg_source *source = source_of(comparison, side);
		if (is_shared_at(&source->facts, comparison->parted_at[side]))
			return cg_fail(
				&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				"no verdict: the runs part at line %s of %s, which was written by "
				"two processes at once; "
				"use `cgdiff record`, or give Valgrind --log-file=run.%%p.log",
				cgdiff_cardinal(comparison->parted_at[side]).text, source->label);
	}
	return true;
}

/* Pruning fixes a view for good, so neither dump can be seen as the other is. */
static bool were_viewed_alike(struct cgdiff_comparison *comparison)
{
	for (int side = 0; comparison->first.found && side < 2; side++) {
		const struct cg_source *own = source_of(comparison, side),
				       *other = source_of(comparison, !side);
		if (comparison->setup.version == CG_FIRST_VIEW &&
		    cg_facts_get(&own->facts, CG_FACT_VIEW_CHANGED))
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: %s was pruned by cgdiff 0.1, which saw some of "
				       "this program's calls "
				       "differently; store %s without rules, as the older dump's "
				       "own are then applied to it",
				       other->label, own->label);
	}
	return true;
}

/* An exec empties callgrind's log, or ends it, while our tracer keeps both sides of it. */
static bool saw_execs_alike(struct cgdiff_comparison *comparison)
{
	for (int side = 0; comparison->first.found && side < 2; side++) {
		const struct cg_source *own = source_of(comparison, side),
				       *other = source_of(comparison, !side);
		if (cg_facts_get(&own->facts, CG_FACT_LOGS) &&
		    cg_facts_get(&other->facts, CG_FACT_TRACER) &&
		    (cg_facts_get(&own->facts, CG_FACT_LOST_AT_EXEC) ||
		     cg_facts_get(&other->facts, CG_FACT_EXEC)))
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the logs of %s have only one side of each "
				       "exec, and %s has both; "
				       "record both runs in the same way",
				       own->label, other->label);
	}
	return true;
}

static bool warn_of_offsets(struct cgdiff_comparison *comparison)
{
	return !comparison->totals.has_lone_address || comparison->setup.view.all ||
	       cg_are_one_build(&source_of(comparison, 0)->facts,
				&source_of(comparison, 1)->facts) ||
	       cg_strings_printf(&comparison->caveats.warnings, &comparison->fault,
				 "functions without symbols are known by their offsets, which hold "
				 "for one build only; if the builds differ, record with symbols");
}

static bool has_doubt(const struct cgdiff_comparison *comparison, int side, enum cgdiff_doubt doubt)
{
	const struct cg_source *source = source_of(comparison, side);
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
		guessed[0] == guessed[1] ? "both logs" : source_of(comparison, guessed[1])->label);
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

static bool find_limits_of_pair(struct cgdiff_comparison *comparison)
{
	struct cgdiff_error *err = &comparison->fault;
	const int a = cgdiff_trace_info(comparison->sides[CGDIFF_A]->trace)->exit_status,
		  b = cgdiff_trace_info(comparison->sides[CGDIFF_B]->trace)->exit_status;
	if (comparison->totals.summary.merged_namesakes &&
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
	return a < 0 || b < 0 || a == b ||
	       (cg_strings_printf(&comparison->clauses, err, "A exits with %d, B with %d", a, b) &&
		add_limit(comparison, CGDIFF_DOUBT_EXIT_STATUS) &&
		cg_strings_printf(&comparison->caveats.warnings, err,
				  "the calls are the same, but A's exit status was %d and B's %d",
				  a, b));
}

static bool word_verdict(struct cgdiff_comparison *comparison)
{
	struct cgdiff_summary *summary = &comparison->totals.summary;
	const size_t count = comparison->limits.count;
	cg_text_printf(&comparison->verdict, &comparison->fault, "The runs made the same calls");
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
	summary->same = !comparison->first.found;
	summary->merged_namesakes =
		cg_view_setup_merged_namesakes(&comparison->setup, &comparison->fault);
	if (stands_despite_stop(comparison) && saw_the_programs(comparison) &&
	    parted_in_one_process(comparison) && were_viewed_alike(comparison) &&
	    saw_execs_alike(comparison) &&
	    cg_gather_caveats(list, pipelines, 2, &comparison->fault) &&
	    warn_of_offsets(comparison) && warn_of_guesses(comparison) &&
	    (!summary->same || (find_limits_of_traces(comparison) &&
				find_limits_of_pair(comparison) && word_verdict(comparison))))
		cg_caveat_list_publish(list, list->lent.idle_rule_count);
}
