/* Comparing a pair under rules that other good runs of A have taught. */
#ifndef CLI_REPORT_NOISE_H
#define CLI_REPORT_NOISE_H

#include "report/report.h"

/* Zeroed is none. It owns the traces, which can all be reopened. */
struct good_runs {
	struct cgdiff_trace **at;
	size_t count, capacity;
	const char *rules_output; /* Where to write what is learnt, or NULL. */
};

/* Takes the trace over, even on failure. */
bool good_runs_add(struct good_runs *runs, struct cgdiff_trace *trace);
void good_runs_free(struct good_runs *runs);

/* Settings with the learnt rules, and new openings of the pair. Zeroed is empty. */
struct denoised {
	struct compare_settings settings;
	struct cgdiff_trace *traces[2];
};

/* Free the result either way, before the traces. */
bool denoise(struct denoised *out, const struct compare_settings *settings,
	     struct cgdiff_trace *const traces[2], const struct good_runs *runs,
	     struct cgdiff_error *err);
void denoised_free(const struct denoised *denoised);

/* As compare_and_report. */
enum exit_status compare_without_noise(const struct compare_settings *settings,
				       struct cgdiff_trace *const traces[2],
				       const struct good_runs *runs,
				       const struct report_hooks *hooks);

#endif
