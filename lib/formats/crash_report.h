/* Valgrind's report of a fatal signal, read line by line from a log or from the tracer. */
#ifndef CG_CRASH_REPORT_H
#define CG_CRASH_REPORT_H

#include "base/text.h"

#define CG_SIGNAL_NAME_BYTES 32

/* Zeroed is empty. */
struct cg_crash_report {
	struct cg_text text;
	bool is_open; /* The next line may belong to it. */
};

/* Whether the line, without its ==PID==, starts a report. If so, sets the signal's name. */
bool cg_starts_crash_report(struct cg_span line, char signal[CG_SIGNAL_NAME_BYTES]);
/* Replaces any earlier report. */
bool cg_open_crash_report(struct cg_crash_report *report, struct cg_span line,
			  struct cgdiff_error *err);
bool cg_continue_crash_report(struct cg_crash_report *report, struct cg_span line,
			      struct cgdiff_error *err);

#endif
