#include "flaky/trials.h"

#include <string.h>

#include "wire/variation.h"

bool cg_run_trial(struct cg_trials *trials, struct cg_trial *trial,
		  struct cgdiff_variation variation)
{
	const struct cgdiff_flaky_options *options = trials->options;
	cg_trial_free(trial);
	trial->variation = variation;
	if (cg_failed(trials->err) ||
	    !options->run(options->context, &variation, &trial->trace, &trial->disturbance))
		return cg_fail(trials->err, CGDIFF_ERR_INCONCLUSIVE,
			       "the caller gave up on the runs");
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_trace *trace = trial->trace;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	/* Its facts come last. */
	enum cgdiff_status status = cgdiff_cursor_new(&cursor, trace, NULL, trials->err);
	while (status == CGDIFF_OK)
		status = cgdiff_cursor_next(cursor, &call, &thread, trials->err);
	cgdiff_cursor_free(cursor);
	if (status != CGDIFF_END)
		return false;
	const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
	trial->exit_status = info->exit_status;
	trial->has_died = info->signal != NULL;
	trial->has_deadlocked = info->signal && strcmp(info->signal, CG_DEADLOCK) == 0;
	return true;
}

bool cg_compare_trials(struct cg_trials *trials, const struct cg_trial *a, struct cg_trial *b)
{
	struct cgdiff_compare_options options = *trials->options->compare;
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	struct cgdiff_comparison *comparison = NULL;
	const struct cgdiff_summary *summary = NULL;
	options.extent = CGDIFF_EXTENT_VERDICT;
	if (cgdiff_trace_reopen(&traces[0], a->trace, NULL, trials->err) == CGDIFF_OK &&
	    cgdiff_trace_reopen(&traces[1], b->trace, NULL, trials->err) == CGDIFF_OK &&
	    cgdiff_comparison_new(&comparison, traces[0], traces[1], &options, trials->err) ==
		    CGDIFF_OK &&
	    cgdiff_comparison_finish(comparison, &summary, trials->err) == CGDIFF_OK)
		b->outcome = summary->outcome;
	/* To hang is a failure too. */
	if (b->outcome == CGDIFF_UNKNOWN &&
	    (cgdiff_trace_info(a->trace)->ending == CGDIFF_ENDING_CUT_OFF) !=
		    (cgdiff_trace_info(b->trace)->ending == CGDIFF_ENDING_CUT_OFF))
		b->outcome = CGDIFF_DIVERGED;
	cgdiff_comparison_free(comparison);
	cgdiff_trace_close(traces[0]);
	cgdiff_trace_close(traces[1]);
	return summary != NULL;
}

bool cg_try(struct cg_trials *trials, struct cg_trial *trial, struct cgdiff_variation variation)
{
	return cg_run_trial(trials, trial, variation) &&
	       cg_compare_trials(trials, &trials->reference, trial);
}

bool cg_fails_too(struct cg_trials *trials, struct cg_trial *failure,
		  struct cgdiff_variation variation)
{
	struct cg_trial trial = { 0 };
	const bool fails = cg_try(trials, &trial, variation) && trial.outcome == CGDIFF_DIVERGED &&
			   cg_has_failed(&trial) == cg_has_failed(failure) &&
			   trial.has_deadlocked == failure->has_deadlocked;
	if (fails)
		cg_move_trial(failure, &trial);
	cg_trial_free(&trial);
	return fails;
}

void cg_move_trial(struct cg_trial *to, struct cg_trial *from)
{
	cg_trial_free(to);
	*to = *from;
	*from = (struct cg_trial){ 0 };
}

void cg_trial_free(struct cg_trial *trial)
{
	cgdiff_trace_close(trial->trace);
	*trial = (struct cg_trial){ 0 };
}
