/* The text report on a pair: the first divergence in full, then the rest in sum. */
#include "report/text/text.h"

static void keep_hunk(struct report *report, const struct cgdiff_hunk *hunk,
		      const struct cgdiff_explanation *explanation)
{
	const struct document doc = { &report->spool, &text_renderer };
	say(&doc, "\nDifference %s", cgdiff_cardinal(report->hunks_kept + 1).text);
	put_hunk_place(&doc, hunk);
	put_block(&doc, BLOCK_LEAD, explanation->sentence, ".");
	put_precision(&doc, hunk, true);
	put_rows(doc.out, report, explanation);
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	return gather_hunks(report, report->settings->all ? UINT64_MAX : 0, keep_hunk, err);
}

static bool put_differences(const struct document *doc, const struct report *report)
{
	put_divergence(doc, report);
	if (report->hunks_kept < 2)
		put_rows(doc->out, report, report->summary->first->explanation);
	else if (!spool_drain(&report->spool, doc->out))
		return false;
	put_debugging_aids(doc, report);
	put_totals(doc, report);
	if (report->summary->complete)
		put_breakdown(doc, report);
	return true;
}

static bool write_report(struct report *report)
{
	const struct document doc = { &report->out, &text_renderer };
	put_inputs(&doc, report);
	put_firsts(&doc, report);
	put_first_stacks(&doc, report);
	if (report->profile)
		put_profile_differences(&doc, report);
	else if (report->summary->verdict)
		put_block(&doc, BLOCK_LEAD, report->summary->verdict, ".");
	if (report->summary->first && !put_differences(&doc, report))
		return false;
	if (!report->profile)
		put_counts(&doc, report);
	put_omissions(&doc, report);
	return true;
}

const struct report_format text_format = {
	.gather = gather, .write = write_report, .name_width = 60, .fits_terminal = true
};
