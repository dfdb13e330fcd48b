#include "profile/profile.h"

#include "html/profile.h"
#include "support/progress.h"

enum cgdiff_status profile_report_init(struct profile_report *report,
				       const struct compare_settings *settings,
				       struct cgdiff_trace *const traces[2],
				       struct cgdiff_error *err)
{
	const struct cgdiff_view view = view_of(&settings->view);
	const struct cgdiff_profile_options options = {
		.size = sizeof(options),
		.view = &view,
		.limits_cost = settings->limits_cost,
		.cost_limit_percent = settings->cost_limit_percent,
	};
	*report = (struct profile_report){ .settings = settings };
	const enum cgdiff_status status = cgdiff_profile_diff_new(&report->diff, traces[CGDIFF_A],
								  traces[CGDIFF_B], &options, err);
	if (status != CGDIFF_OK)
		return status;
	report->summary = cgdiff_profile_summary(report->diff);
	for (int side = 0; side < 2 && traces[side]; side++)
		report->inputs[side] = cgdiff_trace_info(traces[side]);
	return CGDIFF_OK;
}

static bool suits_profiles(const struct compare_settings *settings)
{
	const char *option = NULL;
	if (settings->format == FORMAT_UNIFIED)
		option = "--format unified";
	else if (settings->gdb)
		option = "--gdb";
	if (option)
		complain("%s needs the order of calls, which a profile does not hold", option);
	return !option;
}

enum exit_status compare_profiles(const struct compare_settings *settings,
				  struct cgdiff_trace *const traces[2])
{
	struct profile_report report;
	struct progress progress = { 0 };
	struct cgdiff_error err;
	struct sink out;
	if (!suits_profiles(settings) ||
	    !sink_open(&out, settings->quiet ? NULL : settings->output, settings->color))
		return EXIT_TROUBLE;
	if (!settings->quiet)
		progress_start(&progress, traces[CGDIFF_A], traces[CGDIFF_B]);
	const enum cgdiff_status status = profile_report_init(&report, settings, traces, &err);
	progress_stop(&progress);
	bool ok = succeeded(status, &err);
	if (ok && !settings->quiet && settings->format == FORMAT_JSON)
		json_profile_report(out.file, &report);
	else if (ok && !settings->quiet && settings->format == FORMAT_HTML)
		ok = html_profile_page(&out, &report);
	else if (ok && !settings->quiet)
		put_profile_report(&out, &report);
	ok = sink_close(&out, ok) && ok;
	if (ok && !settings->quiet)
		warn_of_caveats(report.summary->caveats);
	const bool same = ok && report.summary->same;
	cgdiff_profile_diff_free(report.diff);
	return !ok ? EXIT_TROUBLE : same ? EXIT_SAME : EXIT_DIVERGED;
}
