#include "diff/verdict.h"

#include "aspects/costs/diff.h"
#include "diff/locate.h"
#include "diff/pair_limits.h"
#include "words/cases.h"
#include "words/findings.h"
#include "words/limits.h"
#include "words/verdict.h"

static void copy_limits(struct cgdiff_comparison *comparison, const struct cg_limits *from,
			bool idle_rules)
{
	for (size_t i = 0; i < from->list.count; i++)
		if ((from->list.at[i].kind == CGDIFF_DOUBT_IDLE_RULE) == idle_rules)
			cg_limits_add(&comparison->limits, from->list.at[i], &comparison->fault);
}

static void add_finding(struct cgdiff_comparison *comparison, const struct cgdiff_finding *finding,
			bool counts)
{
	struct cgdiff_summary *summary = &comparison->summary;
	comparison->firsts[summary->first_count++] = finding;
	if (counts && !summary->lead)
		summary->lead = finding;
}

/* The difference of the calls is withdrawn. */
static void withdraw_calls(struct cgdiff_summary *summary)
{
	summary->first = NULL;
	summary->hunks = summary->approximate_hunks = summary->only[CGDIFF_A] =
		summary->only[CGDIFF_B] = 0;
	summary->group_count = summary->count_count = 0;
	summary->unrelated = false;
}

static bool gather_traces(struct cgdiff_comparison *comparison)
{
	struct cg_pass *pass = comparison->pass, *other = comparison->other;
	struct cgdiff_summary *summary = &comparison->summary;
	const uint32_t unsure = comparison->is_disturbed        ? UINT32_MAX
				: comparison->parting_is_unsure ? CGDIFF_ASPECT_CALLS
								: 0,
		       differing = cg_differing_aspects(pass) & ~unsure;
	*summary = pass->totals.summary;
	summary->ordered = true;
	summary->outcome = differing & pass->options.decisive ? CGDIFF_DIVERGED : CGDIFF_SAME;
	if (unsure ||
	    (!pass->calls_differ && cg_limited_sides(&pass->limits, CGDIFF_DOUBT_CUT_OFF)))
		withdraw_calls(summary);
	if (comparison->compilers_differ) {
		/* No branch of the program is to blame for what the compilers changed. */
		pass->options.why = false;
		pass->first.finding.lent.cause = NULL;
		summary->set_aside = other->totals.summary.set_aside;
		summary->set_aside_count = other->totals.summary.set_aside_count;
	}
	if (!cg_find_pair_limits(pass, summary->outcome == CGDIFF_SAME ||
					       !(differing & CGDIFF_ASPECT_CALLS)) ||
	    (pass->options.extent != CGDIFF_EXTENT_VERDICT && !cg_locate_findings(pass)))
		return cg_fail(&comparison->fault, pass->fault.status, "%s", pass->fault.message);

	copy_limits(comparison, &pass->limits, false);
	/* Past the compiler, a rule on an inlined function would seem idle. */
	copy_limits(comparison,
		    &(pass->builds && other->totals.summary.complete ? other : pass)->limits, true);
	struct cg_finding *causes = pass->aspects.context.causes;
	for (size_t i = 0; i < CG_COUNT(pass->aspects.context.causes) && causes[i].found; i++)
		cg_word_finding(&comparison->words, &causes[i]);
	for (size_t i = 0; i < pass->aspects.count; i++) {
		struct cg_finding *finding = pass->aspects.in_order[i];
		/* The other pass, which pairs the calls better, has found that the rest agrees. */
		const bool stands = !comparison->compilers_differ ||
				    !(finding->lent.aspect & pass->options.decisive);
		if ((finding->lent.aspect & differing) &&
		    cg_word_finding(&comparison->words, finding) && stands)
			add_finding(comparison, &finding->lent,
				    finding->lent.aspect & pass->options.decisive);
	}
	return !cg_failed(&comparison->fault);
}

static void gather_profiles(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_profile_summary *profile = &comparison->costs->summary;
	const bool has_calls = profile->compared[CGDIFF_A] + profile->compared[CGDIFF_B] > 0;
	comparison->summary = (struct cgdiff_summary){
		.aspects = has_calls ? CGDIFF_ASPECT_CALLS : 0,
		.complete = true,
		.hunks = profile->edge_count,
		.compared = { profile->compared[CGDIFF_A], profile->compared[CGDIFF_B] },
		.only = { profile->only[CGDIFF_A], profile->only[CGDIFF_B] },
		.hidden = { profile->hidden[CGDIFF_A], profile->hidden[CGDIFF_B] },
	};
}

static void gather_costs(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_profile_summary *costs = &comparison->costs->summary;
	struct cg_finding *finding = &comparison->of_costs;
	copy_limits(comparison, &comparison->costs->limits, false);
	copy_limits(comparison, &comparison->costs->limits, true);
	if (costs->same)
		return;
	finding->lent = (struct cgdiff_finding){ .kind = comparison->pass ? "cost" : "profile",
						 .sentence = costs->sentence,
						 .names = costs->names,
						 .function = costs->place };
	cg_text_printf(&finding->signature, &comparison->fault, "(%s)\n%s\n%s", finding->lent.kind,
		       costs->place ? costs->place : "", costs->first ? costs->first->callee : "");
	cg_finding_publish(finding, CGDIFF_ASPECT_COUNTS);
	add_finding(comparison, &finding->lent, true);
	comparison->summary.outcome = CGDIFF_DIVERGED;
}

static bool has_hole(const struct cgdiff_comparison *comparison)
{
	const struct cg_limits *limits = &comparison->limits;
	for (size_t i = 0; i < limits->list.count; i++)
		if (cg_limit_is_hole(&limits->list.at[i]) &&
		    !(comparison->options.accepted >> limits->list.at[i].kind & 1))
			return true;
	return false;
}

/* Says what is the same, and which differences and limits remain. */
static void word_sameness(struct cgdiff_comparison *comparison, uint32_t decisive)
{
	const struct cg_pass *pass = comparison->pass;
	struct cgdiff_summary *summary = &comparison->summary;
	struct cg_sameness sameness = {
		.same = summary->aspects &
			(summary->outcome == CGDIFF_DIVERGED ? CGDIFF_ASPECT_CALLS : decisive),
		.decisive = decisive,
		.outcome = summary->outcome,
		.is_unsure = comparison->parting_is_unsure,
		.compilers_differ = comparison->compilers_differ || (pass && pass->builds),
		.compilers_count = comparison->compilers_differ,
	};
	for (size_t i = 0; !comparison->compilers_differ && i < summary->first_count; i++)
		sameness.differing |= summary->firsts[i]->aspect;
	if (pass && (sameness.differing & CGDIFF_ASPECT_STATUS))
		sameness.status = pass->aspects.in_order[pass->aspects.count - 1];
	sameness.differing &= CGDIFF_ASPECT_CALLS | CG_DETAILED_ASPECTS;
	if (summary->outcome != CGDIFF_DIVERGED && sameness.differing)
		cg_add_limit(&comparison->limits, &comparison->fault, CG_LIMIT_UNCOUNTED,
			     .aspect = (enum cgdiff_aspect)sameness.differing);
	const struct cgdiff_finding *status = sameness.status ? &sameness.status->lent : NULL;
	if (summary->outcome != CGDIFF_DIVERGED && status)
		cg_add_limit(
			&comparison->limits, &comparison->fault,
			status->name ? CG_LIMIT_CHILD_STATUS : CG_LIMIT_EXIT_STATUS,
			.texts = { status->text[CGDIFF_A], status->text[CGDIFF_B], status->name });
	summary->verdict = cg_word_verdict(&comparison->words, &sameness, &comparison->limits).text;
}

bool cg_reach_verdict(struct cgdiff_comparison *comparison)
{
	const struct cg_pass *pass = comparison->pass;
	struct cgdiff_summary *summary = &comparison->summary;
	struct cgdiff_trace *const *traces = comparison->traces;
	const uint32_t decisive = pass ? pass->options.decisive : CGDIFF_ASPECT_CALLS;
	for (int side = 0; side < 2; side++)
		comparison->words.secrets[side] =
			(pass ? pass->sides[side]->trace : traces[side])->source.secrets;
	if (!pass)
		gather_profiles(comparison);
	else if (!gather_traces(comparison))
		return false;
	if (comparison->costs)
		gather_costs(comparison);
	summary->firsts = comparison->firsts;
	if (summary->outcome == CGDIFF_SAME && has_hole(comparison))
		summary->outcome = CGDIFF_UNKNOWN;
	summary->same = summary->outcome == CGDIFF_SAME;
	if (summary->outcome != CGDIFF_DIVERGED || comparison->compilers_differ ||
	    (pass && !pass->calls_differ))
		word_sameness(comparison, decisive);

	if (comparison->compilers_differ) {
		comparison->of_compilers = (struct cgdiff_finding){ .aspect = CGDIFF_ASPECT_CODE,
								    .kind = "inlining",
								    .sentence = summary->verdict,
								    .signature = "(inlining)" };
		summary->lead = &comparison->of_compilers;
	}

	if (summary->outcome == CGDIFF_DIVERGED)
		summary->toolchains =
			cg_word_toolchains(&comparison->words, &traces[CGDIFF_A]->source.facts,
					   &traces[CGDIFF_B]->source.facts);
	if (!cg_judge_cases(comparison) || !cg_publish_incidents(comparison) ||
	    !cg_explain_divergence(comparison))
		return false;
	memcpy(summary->traces, traces, sizeof(summary->traces));
	summary->rules = comparison->view.rules;
	summary->costs = comparison->costs;
	summary->limit_count =
		cg_word_limits(&comparison->limits,
			       (const struct cg_source *[]){ &traces[CGDIFF_A]->source,
							     &traces[CGDIFF_B]->source },
			       decisive, &comparison->fault);
	summary->caveats = &comparison->limits.lent;
	summary->limits = summary->caveats->all;
	return !cg_failed(&comparison->fault);
}
