/* Runs a comparison and writes its report in the format asked for. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "source/findings.h"
#include "support/settings.h"

struct report {
	const struct compare_settings *settings;
	struct cgdiff_trace *const *traces;
	struct cgdiff_comparison *comparison;
	struct sink out;
	struct sink spool; /* A format may open it, for what it writes of the hunks as they pass. */
	uint64_t hunks_kept;
	void *state; /* The format's own. */

	/* Once the comparison has finished. */
	const struct cgdiff_summary *summary;
	const struct cgdiff_trace_info *inputs[2];
	struct findings findings;
};

struct report_writer {
	/* Pulls what the format needs from the comparison. Fails with `err` set, or with its status
	 * CGDIFF_OK after a complaint of its own. */
	bool (*gather)(struct report *report, struct cgdiff_error *err);
	/* Writes the report. Complains on failure. */
	bool (*write)(struct report *report);
	void (*release)(struct report *report); /* May be NULL. */
};

extern const struct report_writer text_writer, json_writer, unified_writer, html_writer;

/* For a gather function: explains up to `most` hunks and hands each to `keep`, spool open. */
bool gather_hunks(struct report *report, uint64_t most,
		  void (*keep)(struct report *, const struct cgdiff_hunk *,
			       const struct cgdiff_explanation *),
		  struct cgdiff_error *err);

/* Runs the comparison for a report that has its settings, traces and sink. Fails as `gather` does.
 * Release the report either way. */
bool gather_report(struct report *report, const struct report_writer *writer, bool count_entries,
		   struct cgdiff_error *err);
void release_report(struct report *report, const struct report_writer *writer);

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
