#include "report/noise.h"

#include <stdlib.h>

#include "support/progress.h"

bool good_runs_add(struct good_runs *runs, struct cgdiff_trace *trace)
{
	if (runs->count == runs->capacity) {
		struct cgdiff_trace **grown =
			grow_array(runs->at, &runs->capacity, sizeof(struct cgdiff_trace *));
		if (!grown) {
			cgdiff_trace_close(trace);
			return false;
		}
		runs->at = grown;
	}
	runs->at[runs->count++] = trace;
	return true;
}

void good_runs_free(struct good_runs *runs)
{
	while (runs->count > 0)
		cgdiff_trace_close(runs->at[--runs->count]);
	free(runs->at);
}

bool denoise(struct denoised *out, const struct compare_settings *settings,
	     struct cgdiff_trace *const traces[2], const struct good_runs *runs,
	     struct cgdiff_error *err)
{
	const struct cgdiff_view view = view_of(&settings->view);
	const struct cgdiff_compare_options options = options_of(settings, &view);
	*out = (struct denoised){ .settings = *settings };
	bool ok = cgdiff_noise_learn(&out->settings.view.rules, traces[CGDIFF_A], traces[CGDIFF_B],
				     runs->at, runs->count, &options, err) == CGDIFF_OK;
	for (int side = 0; ok && side < 2; side++)
		ok = cgdiff_trace_reopen(&out->traces[side], traces[side], NULL, err) == CGDIFF_OK;
	return ok;
}

void denoised_free(const struct denoised *denoised)
{
	cgdiff_trace_close(denoised->traces[CGDIFF_A]);
	cgdiff_trace_close(denoised->traces[CGDIFF_B]);
	cgdiff_rules_free(denoised->settings.view.rules);
}

static void put_rules(FILE *file, const struct cgdiff_rules *rules, bool learnt,
		      const char *heading)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++) {
		if (cgdiff_rules_is_learnt(rules, i) != learnt)
			continue;
		fprintf(file, "%s%s\n", heading, cgdiff_rules_text(rules, i));
		heading = "";
	}
}

static bool save_rules(const struct cgdiff_rules *rules, const char *path)
{
	struct sink out;
	if (!sink_open(&out, path, COLOR_NEVER))
		return false;
	fputs("# Rules for cgdiff --rules; see cgdiff-rules(5).\n", out.file);
	put_rules(out.file, rules, false, "\n# Given:\n");
	put_rules(out.file, rules, true,
		  "\n# Learnt from how good runs differ. Unlike --noise, these also hide any real\n"
		  "# change there, even a call that no good run made:\n");
	return sink_close(&out, true);
}

enum exit_status compare_without_noise(const struct compare_settings *settings,
				       struct cgdiff_trace *const traces[2],
				       const struct good_runs *runs,
				       const struct report_hooks *hooks)
{
	struct denoised pair;
	struct cgdiff_error err;
	struct progress progress = { 0 };
	if (!settings->quiet)
		progress_start(&progress, traces[CGDIFF_A], traces[CGDIFF_B]);
	const bool learnt = denoise(&pair, settings, traces, runs, &err);
	progress_stop(&progress);
	const bool ok =
		(learnt || succeeded(err.status, &err)) &&
		(!runs->rules_output || save_rules(pair.settings.view.rules, runs->rules_output));
	const enum exit_status status =
		ok ? compare_and_report(&pair.settings, pair.traces, hooks) : EXIT_TROUBLE;
	denoised_free(&pair);
	return status;
}
