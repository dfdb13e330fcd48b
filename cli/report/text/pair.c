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

static bool start_spelling(struct report *report)
{
	struct cgdiff_error err;
	if (!report->speller &&
	    !succeeded(cgdiff_speller_new(&report->speller, report->comparison, &err), &err))
		return false;
	report->out.speller = report->speller;
	return true;
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	return start_spelling(report) &&
	       gather_hunks(report, report->settings->all ? UINT64_MAX : 0, keep_hunk, err);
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

static bool put_report(const struct report *report)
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

/* A trial run shows the speller which names it must keep apart, unless hunks are written already.
 */
static bool write_report(struct report *report)
{
	if (!start_spelling(report))
		return false;
	struct report trial = *report;
	trial.out.file = report->hunks_kept < 2 ? fopen("/dev/null", "we") : NULL;
	if (trial.out.file) {
		put_report(&trial);
		fclose(trial.out.file);
		cgdiff_speller_restart(report->speller);
	}
	return put_report(report);
}

const struct report_format text_format = { .gather = gather, .write = write_report };
