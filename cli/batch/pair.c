/* Compares one pair of a batch, and saves its report. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "batch/batch.h"
#include "report/noise.h"
#include "report/text/text.h"

void fail_pair(struct outcome *outcome, char *message)
{
	free(outcome->message);
	outcome->message = message;
	outcome->verdict = VERDICT_ERROR;
}

bool keep_warnings(struct outcome *outcome, const struct cgdiff_caveats *caveats)
{
	for (size_t i = 0; i < caveats->warning_count; i++)
		if (!string_list_has(&outcome->warnings, caveats->warnings[i]) &&
		    !string_list_add(&outcome->warnings, checked(strdup(caveats->warnings[i]))))
			return false;
	return true;
}

static void count_idle_rules(struct batch *batch, size_t index,
			     const struct cgdiff_caveats *caveats)
{
	pthread_mutex_lock(&batch->lock);
	for (size_t i = 0; i < caveats->idle_rule_count; i++) {
		/* With noise, those that a dump was pruned by follow the batch's own. */
		if (caveats->idle_rules[i].index >= cgdiff_rules_count(batch->settings.view.rules))
			break;
		struct idle_rule *rule = &batch->idle_rules[caveats->idle_rules[i].index];
		if (rule->pairs++ > 0 && rule->first_pair < index)
			continue;
		free(rule->message);
		rule->message = checked(strdup(caveats->idle_rules[i].message));
		rule->first_pair = index;
	}
	pthread_mutex_unlock(&batch->lock);
}

/* NULL is copied as NULL. */
static bool copy_string(char **copy, const char *text)
{
	return !text || (*copy = checked(strdup(text)));
}

/* The earliest difference that counts, unless that is the calls'. */
static const struct cgdiff_first *find_cause(const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	for (size_t i = 0; i < summary->first_count; i++)
		if (summary->firsts[i]->aspect & report->settings->decisive)
			return summary->firsts[i]->aspect == CGDIFF_ASPECT_CALLS
				       ? NULL
				       : summary->firsts[i];
	return NULL;
}

static bool describe(struct outcome *outcome, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct cgdiff_profile_summary *costs = report->costs;
	if (is_same(report))
		return summary->limit_count == 0 ||
		       copy_string(&outcome->message, summary->verdict);
	outcome->differences = summary->complete ? summary->hunks : 0;
	const struct cgdiff_first *cause = find_cause(report);
	if (cause) {
		outcome->kind = first_key(cause->aspect);
		return copy_string(&outcome->signature, cause->signature) &&
		       copy_string(&outcome->message, cause->sentence) &&
		       copy_string(&outcome->place, cause->function);
	}
	if (costs && (report->profile || summary->same)) {
		outcome->kind = report->profile ? "profile" : "cost";
		outcome->signature = format_string("(%s)\n%s\n%s", outcome->kind,
						   costs->place ? costs->place : "",
						   costs->first ? costs->first->callee : "");
		return outcome->signature && copy_string(&outcome->message, costs->sentence) &&
		       copy_string(&outcome->place, costs->place);
	}
	if (!summary->first) {
		outcome->kind = "inlining";
		return copy_string(&outcome->signature, "(inlining)") &&
		       copy_string(&outcome->message, summary->verdict);
	}
	const struct cgdiff_hunk *hunk = summary->first->hunk;
	outcome->kind = cgdiff_kind_name(hunk->kind);
	return copy_string(&outcome->signature, summary->first->signature) &&
	       copy_string(&outcome->message, summary->first->explanation->sentence) &&
	       (hunk->stack_depth == 0 ||
		copy_string(&outcome->place, hunk->stack[hunk->stack_depth - 1]));
}

static bool save_report(struct saved_report *saved, const struct report_format *format,
			struct report *report, struct cgdiff_error *err)
{
	char reason[128] = "";
	*saved = begin_saving(report->out.file);
	if (!format->write(report))
		return false;
	if (end_saving(saved))
		return true;
	strerror_r(errno, reason, sizeof(reason));
	snprintf(err->message, sizeof(err->message),
		 "cannot write a scratch file (TMPDIR picks the folder): %s", reason);
	return false;
}

static bool save_reports(const struct batch *batch, struct outcome *outcome, struct report *report,
			 struct cgdiff_error *err)
{
	const bool same = is_same(report);
	/* JUnit's is without colour, and without the hunks that another format has kept. */
	struct report plain = *report;
	plain.out = (struct sink){ .file = report->out.file };
	plain.hunks_kept = 0;
	if (batch->format && (!same || batch->format->reports_same_pairs) &&
	    !save_report(&outcome->report, format_of(&batch->settings), report, err))
		return false;
	if (same || !batch->junit)
		return true;
	plain.speller = NULL;
	const bool ok = save_report(&outcome->plain, &text_format, &plain, err) &&
			copy_string(&outcome->short_message,
				    cgdiff_speller_sentence(plain.speller, message_of(outcome)));
	cgdiff_speller_free(plain.speller);
	return ok;
}

static bool compare(struct batch *batch, size_t index, struct report *report,
		    struct cgdiff_error *err)
{
	struct outcome *outcome = &batch->outcomes[index];
	const unsigned failures = memory_failures();
	if (!gather_report(report, false, err))
		return false;
	outcome->verdict = is_same(report) ? VERDICT_SAME : VERDICT_DIVERGED;
	count_idle_rules(batch, index, report->summary->caveats);
	return keep_warnings(outcome, report->summary->caveats) &&
	       (!report->costs || keep_warnings(outcome, report->costs->caveats)) &&
	       (batch->settings.quiet ||
		(describe(outcome, report) && save_reports(batch, outcome, report, err) &&
		 memory_failures() == failures));
}

/* Turns the report to the pair as `denoised` has it. */
static bool discount_noise(struct report *report, const struct string_list *paths,
			   struct denoised *denoised, struct cgdiff_error *err)
{
	struct good_runs good = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < paths->count; i++) {
		struct cgdiff_trace *trace;
		ok = cgdiff_trace_open(&trace, paths->at[i], NULL, err) == CGDIFF_OK &&
		     good_runs_add(&good, trace);
	}
	ok = ok && denoise(denoised, report->settings, report->traces, &good, err);
	good_runs_free(&good);
	if (ok) {
		report->settings = &denoised->settings;
		report->traces = denoised->traces;
	}
	return ok;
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
				 .pair_number = index + 1,
				 .out = *spool };
	struct denoised denoised = { 0 };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++)
		ok = !pair->paths[side] ||
		     cgdiff_trace_open(&traces[side], pair->paths[side], NULL, &err) == CGDIFF_OK;
	if (!traces[CGDIFF_A] || !traces[CGDIFF_B])
		ok = ok && describe_absence(outcome, pair);
	else
		ok = (pair->good_paths.count == 0 ||
		      discount_noise(&report, &pair->good_paths, &denoised, &err)) &&
		     compare(batch, index, &report, &err);
	release_report(&report);
	denoised_free(&denoised);
	if (!ok)
		fail_pair(outcome,
			  checked(strdup(*err.message
						 ? err.message
						 : "no memory or scratch space for its report")));
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
}
