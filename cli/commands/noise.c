#include "commands/noise.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/report.h"
#include "support/progress.h"

static bool add_path(void *target, const struct cli_option *option, const char *value)
{
	(void)option;
	return string_list_add(&((struct noise_settings *)target)->paths,
			       format_string("%s", value));
}

const struct cli_option noise_options[] = {
	{ 0, "noise", "TRACE", "another good run: discount where it differs from A", add_path, 0 },
	{ 0, "save-rules", "FILE", "write what --noise discounts as rules", set_string,
	  offsetof(struct noise_settings, rules_output) },
	{ 0 },
};

static bool open_reopenable(struct cgdiff_trace **trace, const char *path,
			    struct cgdiff_trace_options options)
{
	options.reopenable = true;
	return open_trace(trace, path, options);
}

static bool learn_from(const struct compare_settings *settings, struct cgdiff_trace *good,
		       const char *path)
{
	const struct cgdiff_view view = view_of(&settings->view);
	struct cgdiff_trace *other;
	struct cgdiff_error err;
	struct progress progress;
	bool settled;
	if (!open_reopenable(&other, path,
			     (struct cgdiff_trace_options){ .children = settings->children }))
		return false;
	progress_start(&progress, good, other);
	const enum cgdiff_status status =
		cgdiff_rules_learn_noise(settings->view.rules, good, other, &view, &settled, &err);
	progress_stop(&progress);
	cgdiff_trace_close(other);
	if (status == CGDIFF_OK && !settled)
		warn_user("some of the noise in %s is left, as learning did not come to an end",
			  path);
	return succeeded(status, &err);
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
		  "\n# Learnt from how good runs differ. Each also hides any real change there:\n");
	return sink_close(&out, true);
}

static bool list_noise(void *context, struct report *report, const struct cgdiff_error *err)
{
	const struct cgdiff_rules *rules = context;
	const struct cgdiff_summary *summary = report->summary;
	struct findings *findings = &report->findings;
	(void)err;
	for (size_t i = 0; summary && i < cgdiff_rules_count(rules); i++)
		if (cgdiff_rules_is_learnt(rules, i) &&
		    !string_list_add(&findings->noise,
				     format_string("%s", cgdiff_rules_text(rules, i))))
			return false;
	if (findings->noise.count == 0 || !summary ||
	    summary->hidden[CGDIFF_A].by_rules <= summary->compared[CGDIFF_A])
		return true;
	return string_list_add(
		&findings->warnings,
		format_string("with the noise discounted, under half of A's calls were compared"));
}

static bool check_settings(const struct compare_settings *settings,
			   const struct noise_settings *noise, char *const paths[2])
{
	const int count = (int)noise->paths.count;
	int from_stdin = (strcmp(paths[CGDIFF_A], "-") == 0) + (strcmp(paths[CGDIFF_B], "-") == 0);
	for (int i = 0; i < count; i++)
		from_stdin += strcmp(noise->paths.at[i], "-") == 0;
	if (count == 0 || from_stdin > 1) {
		complain(count ? "only one trace can be standard input"
			       : "--save-rules needs --noise with another good run to learn from");
		return false;
	}
	return spares_inputs(settings->output, noise->paths.at, count) &&
	       spares_inputs(noise->rules_output, noise->paths.at, count) &&
	       spares_inputs(noise->rules_output, paths, 2);
}

enum exit_status compare_without_noise(struct compare_settings *settings,
				       const struct noise_settings *noise, char *const paths[2])
{
	struct cgdiff_trace *good = NULL, *traces[2] = { NULL, NULL };
	struct cgdiff_error err;
	bool ok = check_settings(settings, noise, paths) && need_rules(&settings->view) &&
		  open_trace(&traces[CGDIFF_B], paths[CGDIFF_B], opening_of(settings, CGDIFF_B)) &&
		  open_reopenable(&good, paths[CGDIFF_A], opening_of(settings, CGDIFF_A));
	for (size_t i = 0; ok && i < noise->paths.count; i++)
		ok = learn_from(settings, good, noise->paths.at[i]);
	ok = ok &&
	     (!noise->rules_output || save_rules(settings->view.rules, noise->rules_output)) &&
	     succeeded(cgdiff_trace_reopen(&traces[CGDIFF_A], good, NULL, &err), &err);
	const struct report_hooks hooks = { .context = settings->view.rules,
					    .after_reading = list_noise };
	const enum exit_status status =
		ok ? compare_and_report(settings, traces, &hooks) : EXIT_TROUBLE;
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
	cgdiff_trace_close(good);
	return status;
}
