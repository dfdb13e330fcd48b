#include "formats/crash_report.h"

#include <stdio.h>

#include "formats/log/marker.h"

enum {
	LONGEST_REPORT = 4096
};

bool cg_starts_crash_report(struct cg_span line, char signal[CG_SIGNAL_NAME_BYTES])
{
	if (!cg_starts_with(line, "Process terminating with default action of signal"))
		return false;
	if (cg_take_through(&line, "(") && cg_find(line, ")") != CG_NOT_FOUND)
		snprintf(signal, CG_SIGNAL_NAME_BYTES, "%.*s", (int)cg_find(line, ")"), line.at);
	return true;
}

bool cg_open_crash_report(struct cg_crash_report *report, struct cg_span line,
			  struct cgdiff_error *err)
{
	report->is_open = true;
	report->text.count = 0;
	return cg_text_append(&report->text, line, err);
}

bool cg_continue_crash_report(struct cg_crash_report *report, struct cg_span line,
			      struct cgdiff_error *err)
{
	/* What follows the frames is the same advice every time. */
	report->is_open = line.length > 0 && !cg_starts_with(line, " If you believe") &&
			  report->text.count + line.length < LONGEST_REPORT;
	return !report->is_open ||
	       cg_text_printf(&report->text, err, "\n%.*s", (int)line.length, line.at);
}
