/* Compares one pair of a batch, and saves its report. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "batch/batch.h"
#include "report/text/text.h"
#include "support/inputs.h"

void fail_pair(struct outcome *outcome, char *message)
{
	free(outcome->message);
	outcome->message = message;
	outcome->verdict = VERDICT_ERROR;
}

/* A rule may well be idle in one pair, so those are counted over all. */
bool keep_warnings(struct outcome *outcome, const struct cgdiff_caveats *caveats)
{
	for (size_t i = 0; i < caveats->warning_count; i++)
		if (limit_of_warning(caveats, i)->kind != CGDIFF_DOUBT_IDLE_RULE &&
		    !string_list_has(&outcome->warnings, caveats->warnings[i]) &&
		    !string_list_add(&outcome->warnings, checked(strdup(caveats->warnings[i]))))
			return false;
	return true;
}

static void count_idle_rules(struct batch *batch, size_t index,
			     const struct cgdiff_caveats *caveats)
{
	for (size_t i = 0; i < caveats->count; i++) {
		const struct cgdiff_limit *limit = &caveats->all[i];
		/* With noise, those that a dump was pruned by follow the batch's own. */
		if (limit->kind != CGDIFF_DOUBT_IDLE_RULE ||
		    limit->rule >= cgdiff_rules_count(batch->settings.view.rules))
			continue;
		struct idle_rule *rule = &batch->idle_rules[limit->rule];
		if (rule->pairs++ > 0 && rule->first_pair < index)
			continue;
		free(rule->message);
		rule->message = checked(strdup(limit->text));
		rule->first_pair = index;
	}
}

/* NULL is copied as NULL. */
static bool copy_string(char **copy, const char *text)
{
	return !text || (*copy = checked(strdup(text)));
}

static bool keep_text(struct outcome *outcome, const char **text)
{
	if (!*text)
		return true;
	if (!string_list_add(&outcome->case_texts, checked(strdup(*text))))
		return false;
	*text = outcome->case_texts.at[outcome->case_texts.count - 1];
	return true;
}

static bool keep_cases(struct outcome *outcome, const struct cgdiff_summary *summary)
{
	const char *first_new = NULL;
	if (summary->case_count == 0)
		return true;
	if (!(outcome->cases = checked(calloc(summary->case_count, sizeof(*outcome->cases)))))
		return false;
	for (; outcome->case_count < summary->case_count; outcome->case_count++) {
		struct cgdiff_case own = summary->cases[outcome->case_count];
		if (!keep_text(outcome, &own.name) || !keep_text(outcome, &own.kind) ||
		    !keep_text(outcome, &own.sentence) || !keep_text(outcome, &own.signature) ||
		    !keep_text(outcome, &own.function))
			return false;
		own.names = NULL;
		outcome->cases[outcome->case_count] = own;
		first_new = !first_new && own.verdict == CGDIFF_CASE_NEW ? own.name : first_new;
	}
	const size_t count = count_cases(outcome, CGDIFF_CASE_NEW);
	return count == 0 ||
	       (outcome->new_cases = format_string("%s, %s%s", counted(count, "new test case").text,
						   count > 1 ? "such as " : "", first_new));
}

static bool describe(struct outcome *outcome, const struct cgdiff_summary *summary)
{
	const struct cgdiff_finding *lead = summary->lead;
	if (!lead)
		return summary->limit_count == 0 ||
		       copy_string(&outcome->message, summary->verdict);
	const struct cgdiff_hunk *hunk = lead->hunk;
	outcome->differences = summary->complete ? summary->hunks : 0;
	outcome->kind = lead->kind;
	return copy_string(&outcome->signature, lead->signature) &&
	       copy_string(&outcome->message, lead->sentence) &&
	       copy_string(&outcome->place, !hunk ? lead->function
					    : hunk->stack_depth > 0
						    ? hunk->stack[hunk->stack_depth - 1]
						    : NULL);
}

static bool save_report(struct saved_report *saved, const struct report_format *format,
			struct report *report, struct cgdiff_error *err)
{
	char reason[128] = "";
	FILE *spool = report->out.file;
	const off_t start = ftello(spool);
	if (!format->write(report))
		return false;
	if (is_flushed(spool)) {
		*saved = (struct saved_report){ spool, start, ftello(spool) };
		return true;
	}
	strerror_r(errno, reason, sizeof(reason));
	snprintf(err->message, sizeof(err->message),
		 "cannot write a scratch file (TMPDIR picks the folder): %s", reason);
	return false;
}

static bool save_reports(const struct batch *batch, struct outcome *outcome, struct report *report,
			 struct cgdiff_error *err)
{
	const bool same = report->summary->same;
	/* JUnit's is without colour, and without the hunks that another format has kept. */
	struct report plain = *report;
	plain.out = (struct sink){ .file = report->out.file };
	plain.hunks_kept = 0;
	if (batch->format && (!same || batch->format->reports_same_pairs) &&
	    !save_report(&outcome->report, format_of(&batch->settings), report, err))
		return false;
	if (same)
		return true;
	const struct cgdiff_finding *lead = report->summary->lead;
	plain.speller = NULL;
	const bool ok =
		cgdiff_speller_new(&plain.speller, err) == CGDIFF_OK &&
		(!batch->junit || save_report(&outcome->plain, &text_format, &plain, err)) &&
		(!lead || (outcome->short_message =
				   spell_sentence(plain.speller, lead->sentence, lead->names)));
	cgdiff_speller_free(plain.speller);
	return ok;
}

static bool compare(struct batch *batch, size_t index, struct report *report,
		    const struct good_runs *good, struct cgdiff_error *err)
{
	struct outcome *outcome = &batch->outcomes[index];
	const unsigned failures = memory_failures();
	if (!gather_report(report, good, NULL, err))
		return false;
	outcome->verdict = (enum verdict)report->summary->outcome;
	pthread_mutex_lock(&batch->lock);
	count_idle_rules(batch, index, report->summary->caveats);
	for (int side = 0; side < 2 && !batch->would_replace_binary; side++)
		batch->would_replace_binary = !note_binaries(report->summary->traces[side]);
	pthread_mutex_unlock(&batch->lock);
	return keep_warnings(outcome, report->summary->caveats) &&
	       keep_cases(outcome, report->summary) &&
	       (batch->settings.quiet ||
		(describe(outcome, report->summary) && save_reports(batch, outcome, report, err) &&
		 memory_failures() == failures));
}

static bool open_all(struct good_runs *good, const struct string_list *paths,
		     struct cgdiff_error *err)
{
	struct cgdiff_trace *trace;
	for (size_t i = 0; i < paths->count; i++)
		if (cgdiff_trace_open(&trace, paths->at[i], NULL, err) != CGDIFF_OK ||
		    !good_runs_add(good, trace))
			return false;
	return true;
}

static bool describe_absence(struct outcome *outcome, const struct suite_pair *pair)
{
	const int side = pair->paths[CGDIFF_A] ? CGDIFF_A : CGDIFF_B;
	outcome->verdict = VERDICT_MISSING;
	outcome->message = pair->absent ? format_string("only in %c: %s does not exist",
							side_letter(side), pair->absent)
					: format_string("only in %c: %s", side_letter(side),
							pair->paths[side]);
	return outcome->message != NULL;
}

void compare_pair_at(struct batch *batch, size_t index, const struct sink *spool)
{
	const struct suite_pair *pair = &batch->suite.pairs[index];
	struct outcome *outcome = &batch->outcomes[index];
	if (pair->problem) {
		fail_pair(outcome, checked(strdup(pair->problem)));
		return;
	}
	/* What fails without a message has complained by itself. */
	struct cgdiff_error err = { .message = "" };
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	struct report report = { .settings = &batch->settings,
				 .traces = traces,
				 .pair_number = batch->has_single_reports ? 0 : index + 1,
				 .out = *spool };
	struct good_runs good = { 0 };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++)
		ok = !pair->paths[side] ||
		     cgdiff_trace_open(&traces[side], pair->paths[side], NULL, &err) == CGDIFF_OK;
	if (!traces[CGDIFF_A] || !traces[CGDIFF_B])
		ok = ok && describe_absence(outcome, pair);
	else
		ok = open_all(&good, &pair->good_paths, &err) &&
		     compare(batch, index, &report, &good, &err);
	release_report(&report);
	good_runs_free(&good);
	if (!ok)
		fail_pair(outcome,
			  checked(strdup(*err.message
						 ? err.message
						 : "no memory or scratch space for its report")));
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
}
