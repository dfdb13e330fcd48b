#include "report/report.h"

#include <stdlib.h>

#include "report/gdb.h"
#include "report/html/page.h"
#include "report/json/json.h"
#include "report/text/text.h"
#include "support/inputs.h"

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

static void drop_hunks(struct report *report)
{
	if (report->state)
		format_of(report->settings)->release(report);
	spool_close(&report->spool);
	report->state = NULL;
	report->spool = (struct sink){ 0 };
	report->hunks_kept = 0;
}

bool gather_report(struct report *report, const struct good_runs *good,
		   const struct cgdiff_live_hook *live, struct cgdiff_error *err)
{
	const struct compare_settings *settings = report->settings;
	const struct cgdiff_view view = view_of(&settings->view);
	struct cgdiff_compare_options options = options_of(settings, &view);
	options.good_runs = good->at;
	options.good_run_count = good->count;
	options.live = live;
	for (int side = 0; side < 2; side++)
		report->has_lines[side] = cgdiff_trace_info(report->traces[side])->has_lines;
	if (cgdiff_comparison_new(&report->comparison, report->traces[CGDIFF_A],
				  report->traces[CGDIFF_B], &options, err) != CGDIFF_OK)
		return false;
	for (bool pulls = !settings->quiet; pulls; pulls = report->starts_again) {
		drop_hunks(report);
		if (!format_of(settings)->gather(report, err))
			return false;
	}
	if (cgdiff_comparison_finish(report->comparison, &report->summary, err) != CGDIFF_OK)
		return false;
	const struct cgdiff_summary *summary = report->summary;
	for (int side = 0; side < 2; side++)
		report->inputs[side] = cgdiff_trace_info(summary->traces[side]);
	report->costs = summary->costs ? cgdiff_profile_summary(summary->costs) : NULL;
	report->profile = summary->ordered ? NULL : report->costs;
	return true;
}

void release_report(struct report *report)
{
	drop_hunks(report);
	free(report->gdb[CGDIFF_A]);
	free(report->gdb[CGDIFF_B]);
	free(report->repeat_command);
	string_list_free(&report->notes);
	cgdiff_speller_free(report->speller);
	cgdiff_comparison_free(report->comparison);
}

static bool settings_suit(const struct compare_settings *settings, bool profiles)
{
	if (!profiles || (settings->format != FORMAT_UNIFIED && !settings->gdb))
		return true;
	complain("%s needs the order of calls, which a profile does not hold",
		 settings->gdb ? "--gdb" : "--format unified");
	return false;
}

static bool read_traces(struct report *report, const struct good_runs *good,
			const struct live_report *live)
{
	struct cgdiff_error err = { 0 };
	struct progress progress = { 0 };
	if (!report->settings->quiet)
		progress_start(&progress, report->traces[CGDIFF_A], report->traces[CGDIFF_B]);
	const bool ok =
		gather_report(report, good, live && live->hook.end_runs ? &live->hook : NULL, &err);
	progress_stop(&progress);
	if (live && !live->review(live->hook.context, report, &err))
		return false;
	return succeeded(err.status, &err) && ok;
}

/* On a terminal, the holes that the text has just listed are not said again. */
static void warn_of_limits(const struct report *report)
{
	const struct cgdiff_caveats *caveats = report->summary->caveats;
	const bool has_listed = report->summary->outcome == CGDIFF_UNKNOWN &&
				report->out.columns > 0 && report->settings->format == FORMAT_TEXT;
	for (size_t i = 0; i < caveats->warning_count; i++)
		if (!has_listed || !limit_of_warning(caveats, i)->hole)
			warn_user("%s", caveats->warnings[i]);
}

enum exit_status compare_and_report(const struct compare_settings *settings,
				    struct cgdiff_trace *const traces[2],
				    const struct good_runs *good, const struct live_report *live)
{
	struct report report = { .settings = settings, .traces = traces };
	if (!settings_suit(settings, is_profile_trace(traces[CGDIFF_A]) ||
					     is_profile_trace(traces[CGDIFF_B])) ||
	    !sink_open(&report.out, settings->quiet ? NULL : settings->output, settings->color))
		return EXIT_TROUBLE;
	const unsigned failures = memory_failures();
	bool ok = read_traces(&report, good, live) &&
		  (live || (note_binaries(report.summary->traces[CGDIFF_A]) &&
			    note_binaries(report.summary->traces[CGDIFF_B]))) &&
		  save_rules(good, report.summary->rules);
	if (ok && !settings->quiet)
		ok = spool_is_whole(&report.spool) &&
		     (!settings->gdb || find_gdb_commands(&report)) &&
		     format_of(settings)->write(&report) && memory_failures() == failures;
	ok = sink_close(&report.out, ok) && ok;
	if (ok && !settings->quiet)
		warn_of_limits(&report);
	const enum exit_status status = !ok ? EXIT_TROUBLE : (enum exit_status)outcome_of(&report);
	release_report(&report);
	return status;
}
