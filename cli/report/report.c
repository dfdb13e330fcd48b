#include "report/report.h"

#include "source/locate.h"
#include "support/progress.h"

enum {
	WIDEST_NAME_IN_SENTENCE = 60
};

bool gather_hunks(struct report *report, uint64_t most,
		  void (*keep)(struct report *, const struct cgdiff_hunk *,
			       const struct cgdiff_explanation *),
		  struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk;
	const struct cgdiff_explanation *explanation;
	for (; report->hunks_kept < most; report->hunks_kept++) {
		const enum cgdiff_status status =
			cgdiff_comparison_next(report->comparison, &hunk, err);
		if (status != CGDIFF_OK)
			return status == CGDIFF_END;
		if (cgdiff_comparison_explain(report->comparison, &explanation, err) != CGDIFF_OK ||
		    (!report->spool.file && !spool_open(&report->spool, &report->out)))
			return false;
		keep(report, hunk, explanation);
	}
	return true;
}

bool gather_report(struct report *report, const struct report_writer *writer, bool count_entries,
		   struct cgdiff_error *err)
{
	const struct compare_settings *settings = report->settings;
	const struct cgdiff_view view = view_of(&settings->view);
	struct cgdiff_compare_options options = options_of(settings, &view);
	if (settings->format == FORMAT_TEXT)
		options.name_width = MIN(report->out.columns / 2, WIDEST_NAME_IN_SENTENCE);
	else if (settings->format == FORMAT_HTML)
		options.name_width = 2 * WIDEST_NAME_IN_SENTENCE;
	options.count_entries |= count_entries;
	const bool ok =
		cgdiff_comparison_new(&report->comparison, report->traces[CGDIFF_A],
				      report->traces[CGDIFF_B], &options, err) == CGDIFF_OK &&
		(settings->quiet || writer->gather(report, err)) &&
		cgdiff_comparison_finish(report->comparison, &report->summary, err) == CGDIFF_OK;
	for (int side = 0; ok && side < 2; side++)
		report->inputs[side] = cgdiff_trace_info(report->traces[side]);
	return ok;
}

void release_report(struct report *report, const struct report_writer *writer)
{
	if (writer->release)
		writer->release(report);
	findings_free(&report->findings);
	spool_close(&report->spool);
	cgdiff_comparison_free(report->comparison);
}

static bool read_traces(struct report *report, const struct report_writer *writer,
			const struct report_hooks *hooks)
{
	struct cgdiff_error err = { 0 };
	struct progress progress = { 0 };
	if (!report->settings->quiet)
		progress_start(&progress, report->traces[CGDIFF_A], report->traces[CGDIFF_B]);
	const bool ok = gather_report(report, writer, hooks->count_entries, &err);
	progress_stop(&progress);
	if (hooks->after_reading && !hooks->after_reading(hooks->context, report, &err))
		return false;
	return succeeded(err.status, &err) && ok;
}

enum exit_status compare_and_report(const struct compare_settings *settings,
				    struct cgdiff_trace *const traces[2],
				    const struct report_hooks *hooks)
{
	if (settings->limits_cost) {
		complain("--cost-limit needs two profiles, as other traces hold no costs");
		return EXIT_TROUBLE;
	}
	static const struct report_writer *const writers[] = {
		[FORMAT_TEXT] = &text_writer,
		[FORMAT_JSON] = &json_writer,
		[FORMAT_UNIFIED] = &unified_writer,
		[FORMAT_HTML] = &html_writer,
	};
	const struct report_writer *writer = writers[settings->format];
	struct report report = { .settings = settings, .traces = traces };
	if (!sink_open(&report.out, settings->quiet ? NULL : settings->output, settings->color))
		return EXIT_TROUBLE;
	bool ok = read_traces(&report, writer, hooks ? hooks : &(struct report_hooks){ 0 });
	if (ok && !settings->quiet)
		ok = spool_is_whole(&report.spool) &&
		     locate_divergence(&report.findings, settings, traces, report.summary) &&
		     writer->write(&report);
	ok = sink_close(&report.out, ok) && ok;
	if (ok && !settings->quiet) {
		warn_of_caveats(report.summary->caveats);
		for (size_t i = 0; i < report.findings.warnings.count; i++)
			warn_user("%s", report.findings.warnings.at[i]);
	}
	const enum exit_status status = !ok                    ? EXIT_TROUBLE
					: report.summary->same ? EXIT_SAME
							       : EXIT_DIVERGED;
	release_report(&report, writer);
	return status;
}
