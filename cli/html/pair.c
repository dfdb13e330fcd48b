#include "report/report.h"

static bool gather(struct report *report, struct cgdiff_error *err)
{
	(void)report;
	(void)err;
	complain("the HTML report is not implemented yet");
	return false;
}

const struct report_writer html_writer = { gather, NULL, NULL };
