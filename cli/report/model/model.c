#include "report/model/model.h"

bool gather_hunks(struct report *report, uint64_t most,
		  void (*keep)(struct report *, const struct cgdiff_hunk *,
			       const struct cgdiff_explanation *),
		  struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk;
	const struct cgdiff_explanation *explanation;
	for (; report->hunks_kept < most; report->hunks_kept++) {
		const enum cgdiff_status status =
			cgdiff_comparison_next(report->comparison, &hunk, err);
		if (status != CGDIFF_OK)
			return status == CGDIFF_END;
		if (cgdiff_comparison_explain(report->comparison, &explanation, err) != CGDIFF_OK ||
		    (!report->spool.file && !spool_open(&report->spool, &report->out)))
			return false;
		keep(report, hunk, explanation);
	}
	return true;
}

bool gather_costs(struct report *report, struct cgdiff_error *err)
{
	const struct cgdiff_view view = view_of(&report->settings->view);
	const struct cgdiff_profile_options options = {
		.size = sizeof(options),
		.view = &view,
		.limits_cost = report->settings->limits_cost,
		.cost_limit_percent = report->settings->cost_limit_percent,
	};
	if (cgdiff_profile_diff_new(&report->diff, report->traces[CGDIFF_A],
				    report->traces[CGDIFF_B], &options, err) != CGDIFF_OK)
		return false;
	report->costs = cgdiff_profile_summary(report->diff);
	return true;
}

bool gather_profiles(struct report *report, struct cgdiff_error *err)
{
	if (!gather_costs(report, err))
		return false;
	const struct cgdiff_profile_summary *profile = report->costs;
	const bool has_calls = profile->compared[CGDIFF_A] + profile->compared[CGDIFF_B] > 0;
	report->profile = profile;
	report->summary = &report->summary_of_profiles;
	report->summary_of_profiles = (struct cgdiff_summary){
		.same = profile->same,
		.complete = true,
		.hunks = profile->edge_count,
		.compared = { profile->compared[CGDIFF_A], profile->compared[CGDIFF_B] },
		.only = { profile->only[CGDIFF_A], profile->only[CGDIFF_B] },
		.hidden = { profile->hidden[CGDIFF_A], profile->hidden[CGDIFF_B] },
		.caveats = profile->caveats,
		.verdict = !profile->same ? NULL
			   : has_calls    ? "The runs made the same calls"
					  : "The profiles do not diverge",
	};
	return true;
}

const char *warning_at(const struct report *report, size_t index)
{
	/* Past the compiler, a rule on an inlined function would seem idle. */
	const struct cgdiff_caveats *caveats =
		(report->plain && report->plain->summary->complete ? report->plain : report)
			->summary->caveats;
	if (index < caveats->warning_count)
		return caveats->warnings[index];
	index -= caveats->warning_count;
	if (index < caveats->idle_rule_count)
		return caveats->idle_rules[index].message;
	index -= caveats->idle_rule_count;
	if (report->costs && !report->profile) {
		caveats = report->costs->caveats;
		if (index < caveats->warning_count)
			return caveats->warnings[index];
		index -= caveats->warning_count;
	}
	return index < report->findings.warnings.count ? report->findings.warnings.at[index] : NULL;
}
