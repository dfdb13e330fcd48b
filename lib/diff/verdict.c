#include "diff/verdict.h"

#include "aspects/costs/diff.h"
#include "diff/conclusive.h"
#include "diff/locate.h"
#include "diff/pair_limits.h"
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

static bool counts_compilers(const struct cg_pass *pass)
{
	return pass->builds && !pass->options.ignore_inlining &&
	       (pass->options.decisive & CGDIFF_ASPECT_CALLS);
}

/* Says what is the same, and which differences and limits remain. */
static void word_agreement(struct cgdiff_comparison *comparison)
{
	const struct cg_pass *pass = comparison->pass;
	struct cgdiff_summary *summary = &comparison->summary;
	const struct cg_finding *last =
		pass->aspects.count > 0 ? pass->aspects.in_order[pass->aspects.count - 1] : NULL;
	const struct cg_agreement agreement = {
		.same = summary->same ? pass->options.decisive : CGDIFF_ASPECT_CALLS,
		.differing = cg_differing_aspects(pass) &
			     ~(uint32_t)(CGDIFF_ASPECT_STATUS | CGDIFF_ASPECT_CODE),
		.decisive = pass->options.decisive,
		.is_verdict = summary->same,
		.compilers_differ = pass->builds != NULL,
		.compilers_count = counts_compilers(pass),
		.status = last && last->lent.aspect == CGDIFF_ASPECT_STATUS ? last : NULL,
	};
	if (summary->same && agreement.differing)
		cg_add_limit(&comparison->limits, &comparison->fault, CG_LIMIT_UNCOUNTED,
			     .aspect = (enum cgdiff_aspect)agreement.differing);
	if (summary->same && agreement.status)
		cg_add_limit(&comparison->limits, &comparison->fault, CG_LIMIT_EXIT_STATUS,
			     .texts = { last->lent.text[CGDIFF_A], last->lent.text[CGDIFF_B] });
	summary->verdict =
		cg_word_verdict(&comparison->words, &agreement, &comparison->limits).text;
}

static bool judge_traces(struct cgdiff_comparison *comparison)
{
	struct cg_pass *pass = comparison->pass, *plain = comparison->plain;
	struct cgdiff_summary *summary = &comparison->summary;
	const uint32_t decisive = pass->options.decisive;
	*summary = pass->totals.summary;
	summary->ordered = true;
	summary->same = !(cg_differing_aspects(pass) & decisive) && !counts_compilers(pass);
	const bool claims_sameness = summary->same || !pass->first.found;
	if (!cg_find_pair_limits(pass, claims_sameness) ||
	    (pass->options.extent != CGDIFF_EXTENT_VERDICT && !cg_locate_findings(pass)))
		return cg_fail(&comparison->fault, pass->fault.status, "%s", pass->fault.message);

	copy_limits(comparison, &pass->limits, false);
	/* Past the compiler, a rule on an inlined function would seem idle. */
	copy_limits(comparison, &(plain && plain->totals.summary.complete ? plain : pass)->limits,
		    true);
	struct cg_finding *causes = pass->aspects.context.causes;
	for (size_t i = 0; i < CG_COUNT(pass->aspects.context.causes) && causes[i].found; i++)
		cg_word_finding(&comparison->words, &causes[i]);
	for (size_t i = 0; i < pass->aspects.count; i++) {
		struct cg_finding *finding = pass->aspects.in_order[i];
		cg_word_finding(&comparison->words, finding);
		add_finding(comparison, &finding->lent, finding->lent.aspect & decisive);
	}
	if (claims_sameness)
		word_agreement(comparison);
	if (!summary->lead && counts_compilers(pass)) {
		comparison->of_compilers.lent = (struct cgdiff_finding){
			.aspect = CGDIFF_ASPECT_CODE,
			.kind = "inlining",
			.sentence = summary->verdict,
			.signature = "(inlining)",
		};
		summary->lead = &comparison->of_compilers.lent;
	}
	return !cg_failed(&comparison->fault);
}

static void judge_profiles(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_profile_summary *profile = &comparison->costs->summary;
	const bool has_calls = profile->compared[CGDIFF_A] + profile->compared[CGDIFF_B] > 0;
	comparison->summary = (struct cgdiff_summary){
		.same = true,
		.complete = true,
		.hunks = profile->edge_count,
		.compared = { profile->compared[CGDIFF_A], profile->compared[CGDIFF_B] },
		.only = { profile->only[CGDIFF_A], profile->only[CGDIFF_B] },
		.hidden = { profile->hidden[CGDIFF_A], profile->hidden[CGDIFF_B] },
		.verdict = profile->same ? cg_verdict_on_profiles(has_calls) : NULL,
	};
}

static void judge_costs(struct cgdiff_comparison *comparison)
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
	comparison->summary.same = false;
}

bool cg_reach_verdict(struct cgdiff_comparison *comparison)
{
	struct cgdiff_summary *summary = &comparison->summary;
	struct cgdiff_trace *const *traces = comparison->traces;
	if (!comparison->pass)
		judge_profiles(comparison);
	else if (!judge_traces(comparison))
		return false;
	if (comparison->costs)
		judge_costs(comparison);
	memcpy(summary->traces, traces, sizeof(summary->traces));
	summary->rules = comparison->view.rules;
	summary->costs = comparison->costs;
	summary->firsts = comparison->firsts;
	summary->limit_count = cg_word_limits(
		&comparison->limits,
		(const char *[]){ traces[CGDIFF_A]->source.label, traces[CGDIFF_B]->source.label },
		comparison->options.decisive, &comparison->fault);
	summary->caveats = &comparison->limits.lent;
	summary->limits = summary->caveats->all;
	return !cg_failed(&comparison->fault);
}
