#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#include "report/html/page.h"
#include "report/json/json.h"
#include "report/text/text.h"
#include "source/locate.h"

const struct report_format *format_of(const struct compare_settings *settings)
{
	static const struct report_format *const formats[] = {
		[FORMAT_TEXT] = &text_format,
		[FORMAT_JSON] = &json_format,
		[FORMAT_UNIFIED] = &unified_format,
		[FORMAT_HTML] = &html_format,
	};
	return formats[settings->format];
}

static bool has_profile(struct cgdiff_trace *const traces[2])
{
	return is_profile_trace(traces[CGDIFF_A]) || is_profile_trace(traces[CGDIFF_B]);
}

static bool finish_comparison(struct report *report, bool wants_hunks, struct cgdiff_error *err)
{
	return (!wants_hunks || report->settings->quiet ||
		format_of(report->settings)->gather(report, err)) &&
	       cgdiff_comparison_finish(report->comparison, &report->summary, err) == CGDIFF_OK;
}

/* Unless that is to decide the verdict, the plain report will do where this finds nothing to say.
 */
static bool look_past_compiler(struct report *report, struct cgdiff_error *err)
{
	const bool decides = report->settings->ignore_inlining;
	struct report past = { .settings = report->settings,
			       .traces = report->traces,
			       .pair_number = report->pair_number,
			       .out = report->out,
			       .has_lines = { report->has_lines[CGDIFF_A],
					      report->has_lines[CGDIFF_B] } };
	if (cgdiff_comparison_past_compiler(&past.comparison, report->comparison, err) ==
		    CGDIFF_OK &&
	    !past.comparison)
		return true;
	if (past.comparison &&
	    finish_comparison(&past, decides || !format_of(report->settings)->lists_plain_hunks,
			      err) &&
	    (past.plain = checked(malloc(sizeof(*past.plain))))) {
		*past.plain = *report;
		*report = past;
		return true;
	}
	release_report(&past);
	if (decides || (err->status != CGDIFF_ERR_LIMIT && err->status != CGDIFF_ERR_EMPTY &&
			err->status != CGDIFF_ERR_INCONCLUSIVE)) {
		report->summary = NULL;
		return false;
	}
	const bool ok = string_list_add(
		&report->findings.warnings,
		format_string("what only the compilers changed could not be set aside: %s",
			      err->message));
	err->status = CGDIFF_OK;
	return ok;
}

static bool gather_calls(struct report *report, bool count_entries, struct cgdiff_error *err)
{
	const struct compare_settings *settings = report->settings;
	const struct report_format *format = format_of(settings);
	const struct cgdiff_view view = view_of(&settings->view);
	struct cgdiff_compare_options options = options_of(settings, &view);
	options.name_width = format->name_width;
	options.count_entries |= count_entries;
	for (int side = 0; side < 2; side++)
		report->has_lines[side] = cgdiff_trace_info(report->traces[side])->has_lines;
	return cgdiff_comparison_new(&report->comparison, report->traces[CGDIFF_A],
				     report->traces[CGDIFF_B], &options, err) == CGDIFF_OK &&
	       finish_comparison(report, true, err) && look_past_compiler(report, err);
}

static bool gather_counts(struct report *report, struct cgdiff_error *err)
{
	const bool has_counts = cgdiff_trace_info(report->traces[CGDIFF_A])->has_counts ||
				cgdiff_trace_info(report->traces[CGDIFF_B])->has_counts;
	const bool are_shown = has_counts && report->summary->complete && !report->settings->quiet;
	if ((!are_shown && !report->settings->limits_cost) || gather_costs(report, err))
		return true;
	report->summary = NULL;
	return false;
}

static bool list_noise(struct report *report)
{
	const struct cgdiff_rules *rules = report->settings->view.rules;
	const struct cgdiff_summary *summary = report->summary;
	struct findings *findings = &report->findings;
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (cgdiff_rules_is_learnt(rules, i) &&
		    !string_list_add(&findings->noise,
				     format_string("%s", cgdiff_rules_text(rules, i))))
			return false;
	if (findings->noise.count == 0 ||
	    summary->hidden[CGDIFF_A].by_rules <= summary->compared[CGDIFF_A])
		return true;
	return string_list_add(&findings->warnings,
			       format_string("with the noise discounted, under half of A's calls "
					     "were compared in order"));
}

bool gather_report(struct report *report, bool count_entries, struct cgdiff_error *err)
{
	if (has_profile(report->traces) &&
	    (report->settings->decisive & ~(uint32_t)CGDIFF_ASPECT_CALLS)) {
		*err = (struct cgdiff_error){ CGDIFF_ERR_USAGE,
					      "a profile holds only calls for --compare; `cgdiff "
					      "record --keep all` keeps the rest" };
		return false;
	}
	const bool ok = has_profile(report->traces) ? gather_profiles(report, err)
						    : gather_calls(report, count_entries, err) &&
							      gather_counts(report, err);
	for (int side = 0; ok && side < 2; side++)
		report->inputs[side] = cgdiff_trace_info(report->traces[side]);
	if (report->plain)
		memcpy(report->plain->inputs, report->inputs, sizeof(report->inputs));
	return ok && list_noise(report) && (!report->plain || list_noise(report->plain));
}

static void release_own(struct report *report)
{
	if (report->state)
		format_of(report->settings)->release(report);
	findings_free(&report->findings);
	cgdiff_speller_free(report->speller);
	spool_close(&report->spool);
	cgdiff_comparison_free(report->comparison);
	cgdiff_profile_diff_free(report->diff);
}

void release_report(struct report *report)
{
	release_own(report);
	if (report->plain)
		release_own(report->plain);
	free(report->plain);
}

static bool settings_suit(const struct compare_settings *settings, bool profiles)
{
	if (!profiles || (settings->format != FORMAT_UNIFIED && !settings->gdb))
		return true;
	complain("%s needs the order of calls, which a profile does not hold",
		 settings->gdb ? "--gdb" : "--format unified");
	return false;
}

static bool read_traces(struct report *report, const struct report_hooks *hooks)
{
	struct cgdiff_error err = { 0 };
	struct progress progress = { 0 };
	if (!report->settings->quiet)
		progress_start(&progress, report->traces[CGDIFF_A], report->traces[CGDIFF_B]);
	const bool ok = gather_report(report, hooks->count_entries, &err);
	progress_stop(&progress);
	if (hooks->after_reading && !hooks->after_reading(hooks->context, report, &err))
		return false;
	return succeeded(err.status, &err) && ok;
}

static bool locate_own(struct report *report)
{
	return spool_is_whole(&report->spool) &&
	       (report->profile || locate_divergence(&report->findings, report->settings,
						     report->traces, report->summary));
}

static bool locate(struct report *report)
{
	return locate_own(report) &&
	       (listed_report(report) == report ||
		!format_of(report->settings)->lists_plain_hunks || locate_own(report->plain));
}

enum exit_status compare_and_report(const struct compare_settings *settings,
				    struct cgdiff_trace *const traces[2],
				    const struct report_hooks *hooks)
{
	struct report report = { .settings = settings, .traces = traces };
	if (!settings_suit(settings, has_profile(traces)) ||
	    !sink_open(&report.out, settings->quiet ? NULL : settings->output, settings->color))
		return EXIT_TROUBLE;
	const unsigned failures = memory_failures();
	bool ok = read_traces(&report, hooks ? hooks : &(struct report_hooks){ 0 });
	if (ok && !settings->quiet)
		ok = locate(&report) && format_of(settings)->write(&report) &&
		     memory_failures() == failures;
	ok = sink_close(&report.out, ok) && ok;
	for (size_t i = 0; ok && !settings->quiet && warning_at(&report, i); i++)
		warn_user("%s", warning_at(&report, i));
	const enum exit_status status = !ok                ? EXIT_TROUBLE
					: is_same(&report) ? EXIT_SAME
							   : EXIT_DIVERGED;
	release_report(&report);
	return status;
}
