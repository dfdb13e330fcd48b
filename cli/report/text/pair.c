/* The text report on a pair: the first divergence in full, then the rest in sum. */
#include "report/text/text.h"
#include <string.h>

enum {
	ANNOUNCED_COUNTS = 20
};

static void keep_hunk(struct report *report, const struct cgdiff_hunk *hunk,
		      const struct cgdiff_explanation *explanation)
{
	const struct document doc = { &report->spool, &text_renderer };
	say(&doc, "\nDifference %s", cgdiff_cardinal(report->hunks_kept + 1).text);
	put_hunk_place(&doc, hunk);
	put_sentence_block(&doc, BLOCK_LEAD, explanation->sentence, explanation->names);
	put_precision(&doc, hunk, true);
	put_rows(doc.out, report, explanation);
}

static bool start_spelling(struct report *report)
{
	struct cgdiff_error err;
	if (!report->speller && !succeeded(cgdiff_speller_new(&report->speller, &err), &err))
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
	if (report->flakiness) {
		put_flakiness(&doc, report);
		return true;
	}
	put_inputs(&doc, report);
	put_cases(&doc, report);
	put_incidents(&doc, report);
	put_cause(&doc, report);
	put_firsts(&doc, report);
	put_first_stacks(&doc, report);
	if (!report->profile || report->summary->outcome == CGDIFF_UNKNOWN)
		put_agreement(&doc, report);
	if (report->profile)
		put_profile_differences(&doc, report);
	if (report->summary->first && !put_differences(&doc, report))
		return false;
	if (!report->summary->first)
		put_debugging_aids(&doc, report);
	if (!report->profile)
		put_counts(&doc, report);
	put_omissions(&doc, report);
	return true;
}

static void announce(struct cgdiff_speller *speller, const char *name)
{
	if (name)
		cgdiff_speller_announce(speller, name, strlen(name));
}

static void announce_sentence(struct cgdiff_speller *speller, const char *sentence,
			      const struct cgdiff_span *names)
{
	for (; names && names->length > 0; names++)
		cgdiff_speller_announce(speller, sentence + names->start, names->length);
}

/* Shows the speller which names it must keep apart. */
static void announce_names(struct cgdiff_speller *speller, const struct cgdiff_summary *summary)
{
	for (size_t i = 0; i < summary->first_count; i++) {
		const struct cgdiff_finding *finding = summary->firsts[i];
		announce_sentence(speller, finding->sentence, finding->names);
		for (size_t at = 0; at < finding->stack_depth; at++)
			announce(speller, finding->stack[at].call.name);
		for (size_t at = 0; finding->explanation && at < finding->explanation->row_count;
		     at++)
			announce(speller, finding->explanation->rows[at].call.name);
	}
	for (size_t i = 0; summary->cause && i < summary->cause->step_count; i++)
		announce(speller, summary->cause->steps[i].function);
	for (size_t i = 0; i < MIN(summary->group_count, SHOWN_GROUPS); i++) {
		announce(speller, summary->groups[i].place);
		announce_sentence(speller, summary->groups[i].sentence, summary->groups[i].names);
	}
	for (size_t i = 0; i < MIN(summary->count_count, ANNOUNCED_COUNTS); i++)
		announce(speller, summary->counts[i].name);
}

static bool write_report(struct report *report)
{
	if (!start_spelling(report))
		return false;
	announce_names(report->speller, report->summary);
	return put_report(report);
}

const struct report_format text_format = { .gather = gather, .write = write_report };
