/* Runs a comparison and writes its report in the format asked for. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "report/model/model.h"

/* The format that the settings ask for. */
const struct report_format *format_of(const struct compare_settings *settings);
/* Runs the comparison for a report that has its settings, traces and sink. Fails as a format's
 * `gather` does. Release the report either way. */
bool gather_report(struct report *report, bool count_entries, struct cgdiff_error *err);
void release_report(struct report *report);

/* What a command adds to the plain course of things. Any member may be NULL or 0. */
struct report_hooks {
	void *context;
	bool count_entries; /* As in cgdiff_compare_options. */
	/* Called when reading is over, before anything is printed. report->summary is NULL if the
	 * comparison failed with `err`. It may add findings. After a complaint of its own, which
	 * then replaces that of `err`, it returns false. */
	bool (*after_reading)(void *context, struct report *report, const struct cgdiff_error *err);
};

/* `hooks` may be NULL. */
enum exit_status compare_and_report(const struct compare_settings *settings,
				    struct cgdiff_trace *const traces[2],
				    const struct report_hooks *hooks);

#endif
