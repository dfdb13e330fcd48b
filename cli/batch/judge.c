#include "batch/judge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

static void count_idle_rules(const struct judge *judge, size_t index,
			     const struct cgdiff_caveats *caveats)
{
	pthread_mutex_lock(judge->lock);
	for (size_t i = 0; i < caveats->idle_rule_count; i++) {
		struct idle_rule *rule = &judge->batch->idle_rules[caveats->idle_rules[i].index];
		if (rule->pairs++ > 0 && rule->first_pair < index)
			continue;
		free(rule->message);
		rule->message = checked(strdup(caveats->idle_rules[i].message));
		rule->first_pair = index;
	}
	pthread_mutex_unlock(judge->lock);
}

static bool pass_verdict(const struct judge *judge, size_t index, bool same,
			 const struct cgdiff_caveats *caveats)
{
	struct outcome *outcome = &judge->batch->outcomes[index];
	outcome->verdict = same ? VERDICT_SAME : VERDICT_DIVERGED;
	count_idle_rules(judge, index, caveats);
	return keep_warnings(outcome, caveats);
}

/* Takes `signature` over. `place` may be NULL. */
static bool describe(struct outcome *outcome, const char *kind, const char *sentence,
		     const char *place, char *signature)
{
	outcome->kind = kind;
	outcome->message = checked(strdup(sentence));
	outcome->signature = signature;
	return outcome->message && outcome->signature &&
	       (!place || (outcome->place = checked(strdup(place))));
}

static bool describe_limits(struct outcome *outcome, const struct cgdiff_summary *summary)
{
	return summary->limit_count == 0 || (outcome->message = checked(strdup(summary->verdict)));
}

static bool describe_divergence(struct outcome *outcome, const struct report *report)
{
	const struct cgdiff_divergence *first = report->summary->first;
	const struct cgdiff_hunk *hunk = first->hunk;
	const char *place = hunk->stack_depth > 0 ? hunk->stack[hunk->stack_depth - 1] : NULL;
	outcome->differences = report->summary->complete ? report->summary->hunks : 0;
	return describe(outcome, cgdiff_kind_name(hunk->kind), first->explanation->sentence, place,
			checked(strdup(first->signature)));
}

static bool wants_report(const struct batch *batch, bool same)
{
	return batch->format && (!same || batch->format->reports_same_pairs);
}

static bool finish_excerpt(struct excerpt *excerpt, struct cgdiff_error *err)
{
	char reason[128] = "";
	if (excerpt_end(excerpt))
		return true;
	strerror_r(errno, reason, sizeof(reason));
	snprintf(err->message, sizeof(err->message),
		 "cannot write a scratch file (TMPDIR picks the folder): %s", reason);
	return false;
}

static bool keep_report(struct excerpt *excerpt, const struct report_writer *writer,
			struct report *report, struct cgdiff_error *err)
{
	*excerpt = excerpt_begin(report->out.file);
	return writer->write(report) && finish_excerpt(excerpt, err);
}

static bool keep_reports(const struct batch *batch, struct outcome *outcome, struct report *report,
			 struct cgdiff_error *err)
{
	const bool same = report->summary->same;
	struct report plain = { .settings = report->settings,
				.traces = report->traces,
				.out = { .file = report->out.file },
				.summary = report->summary,
				.inputs = { report->inputs[CGDIFF_A], report->inputs[CGDIFF_B] } };
	if (wants_report(batch, same) &&
	    !keep_report(&outcome->report, batch->format->pair_writer, report, err))
		return false;
	return same || !batch->junit || keep_report(&outcome->plain, &text_writer, &plain, err);
}

static bool compare_calls(const struct judge *judge, size_t index,
			  struct cgdiff_trace *const traces[2], struct cgdiff_error *err)
{
	const struct batch *batch = judge->batch;
	const struct batch_format *format = batch->format ? batch->format : &text_batch;
	struct outcome *outcome = &batch->outcomes[index];
	struct report report = { .settings = &batch->settings,
				 .traces = traces,
				 .out = *judge->spool };
	const bool ok = (!format->prepare || format->prepare(&report, index)) &&
			gather_report(&report, format->pair_writer, false, err) &&
			pass_verdict(judge, index, report.summary->same, report.summary->caveats) &&
			(batch->settings.quiet ||
			 (report.summary->same ? describe_limits(outcome, report.summary)
					       : describe_divergence(outcome, &report))) &&
			keep_reports(batch, outcome, &report, err);
	release_report(&report, format->pair_writer);
	return ok;
}

static bool describe_profiles(struct outcome *outcome, const struct cgdiff_profile_summary *summary)
{
	const struct cgdiff_edge *edge = summary->first;
	outcome->differences = summary->edge_count;
	return describe(outcome, "profile", summary->sentence, summary->place,
			format_string("(profile)\n%s\n%s", summary->place ? summary->place : "",
				      edge ? edge->callee : ""));
}

static bool keep_profile(struct excerpt *excerpt, const struct batch_format *format,
			 const struct sink *spool, const struct profile_report *report,
			 struct cgdiff_error *err)
{
	*excerpt = excerpt_begin(spool->file);
	return !format->write_profile ||
	       (format->write_profile(spool, report) && finish_excerpt(excerpt, err));
}

static bool compare_counts(const struct judge *judge, size_t index,
			   struct cgdiff_trace *const traces[2], struct cgdiff_error *err)
{
	const struct batch *batch = judge->batch;
	const struct sink plain = { .file = judge->spool->file };
	struct outcome *outcome = &batch->outcomes[index];
	struct profile_report report;
	if (profile_report_init(&report, &batch->settings, traces, err) != CGDIFF_OK)
		return false;
	const bool same = report.summary->same;
	const bool ok = pass_verdict(judge, index, same, report.summary->caveats) &&
			(same || describe_profiles(outcome, report.summary)) &&
			(!wants_report(batch, same) || keep_profile(&outcome->report, batch->format,
								    judge->spool, &report, err)) &&
			(same || !batch->junit ||
			 keep_profile(&outcome->plain, &text_batch, &plain, &report, err));
	cgdiff_profile_diff_free(report.diff);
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

void judge_pair(const struct judge *judge, size_t index)
{
	const struct suite_pair *pair = &judge->batch->suite.pairs[index];
	struct outcome *outcome = &judge->batch->outcomes[index];
	if (pair->problem) {
		fail_pair(outcome, checked(strdup(pair->problem)));
		return;
	}
	/* What fails without a message has complained by itself. */
	struct cgdiff_error err = { .message = "" };
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++)
		ok = !pair->paths[side] ||
		     cgdiff_trace_open(&traces[side], pair->paths[side], NULL, &err) == CGDIFF_OK;
	if (!traces[CGDIFF_A] || !traces[CGDIFF_B])
		ok = ok && describe_absence(outcome, pair);
	else if (is_profile_trace(traces[CGDIFF_A]) || is_profile_trace(traces[CGDIFF_B]))
		ok = compare_counts(judge, index, traces, &err);
	else
		ok = compare_calls(judge, index, traces, &err);
	if (!ok)
		fail_pair(outcome,
			  checked(strdup(*err.message
						 ? err.message
						 : "no memory or scratch space for its report")));
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
}
