/* Runs a comparison and writes its report in the format asked for. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "report/model/model.h"
#include "support/good_runs.h"

/* The format that the settings ask for. */
const struct report_format *format_of(const struct compare_settings *settings);

/* Runs the comparison for a report that has its settings, traces and sink. `live` may be NULL. It
 * fails as a format's `gather` does. Release the report either way. */
bool gather_report(struct report *report, const struct good_runs *good,
		   const struct cgdiff_live_hook *live, struct cgdiff_error *err);
void release_report(struct report *report);

/* What `run`, `listen` and `flaky` add to the plain course of things. */
struct live_report {
	struct cgdiff_live_hook hook; /* It has no `end_runs` if the runs are over. */
	/* Called with the hook's context before anything is printed. report->summary is NULL if the
	 * comparison failed with `err`. It may add notes. It returns false after a complaint of its
	 * own, which then replaces that of `err`. */
	bool (*review)(void *context, struct report *report, const struct cgdiff_error *err);
};

/* `live` may be NULL. */
enum exit_status compare_and_report(const struct compare_settings *settings,
				    struct cgdiff_trace *const traces[2],
				    const struct good_runs *good, const struct live_report *live);

#endif
