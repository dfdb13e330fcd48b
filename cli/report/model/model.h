/* What a report is made from, and how a format gets it. */
#ifndef CLI_MODEL_MODEL_H
#define CLI_MODEL_MODEL_H

#include "support/settings.h"
#include "support/string_list.h"

struct report {
	const struct compare_settings *settings;
	struct cgdiff_trace *const *traces;
	size_t pair_number; /* In a batch, from 1; else 0. */
	struct sink out;
	bool has_lines[2]; /* Whether a side is, or once was, a log that a reader can look into. */

	/* While traces are compared. A format keeps what it writes of the hunks as they pass. */
	struct cgdiff_comparison *comparison;
	bool starts_again; /* What has been kept is void. */
	struct sink spool;
	uint64_t hunks_kept;
	void *state; /* The format's own. */
	struct cgdiff_speller *speller;

	/* Once the comparison has finished. */
	const struct cgdiff_summary *summary;
	const struct cgdiff_trace_info *inputs[2];
	const struct cgdiff_profile_summary *costs;   /* Of profiles, or of counts; else NULL. */
	const struct cgdiff_profile_summary *profile; /* The same, but only of profiles. */
	char *gdb[2];                                 /* Shell commands, or NULL. */
	struct string_list notes;                     /* On those, and on runs that were stopped. */
	bool gdb_stops_at_cause;
	const struct cgdiff_flakiness
		*flakiness;   /* The search that the traces come from, or NULL. */
	char *repeat_command; /* Of B, or NULL. */
};

/* A format of the report on one pair. */
struct report_format {
	/* Pulls what the format needs, until the comparison ends or starts again. Fails with `err`
	 * set, or with its status CGDIFF_OK after a complaint of its own. */
	bool (*gather)(struct report *report, struct cgdiff_error *err);
	bool (*write)(struct report *report);   /* Complains on failure. */
	void (*release)(struct report *report); /* Frees `state`. */
};

/* For a gather function: whether this status of a pull brought something. */
static inline bool has_pulled(struct report *report, enum cgdiff_status status)
{
	report->starts_again = status == CGDIFF_AGAIN;
	return status == CGDIFF_OK;
}

/* For a gather function: explains up to `most` hunks and hands each to `keep`, spool open. */
bool gather_hunks(struct report *report, uint64_t most,
		  void (*keep)(struct report *, const struct cgdiff_hunk *,
			       const struct cgdiff_explanation *),
		  struct cgdiff_error *err);

/* The path from the working folder, if the file lies below that. NULL stays NULL. */
const char *shown_path(const char *file);

static inline enum cgdiff_outcome outcome_of(const struct report *report)
{
	return report->flakiness ? report->flakiness->outcome : report->summary->outcome;
}

static inline bool is_profile_trace(struct cgdiff_trace *trace)
{
	return cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_PROFILE;
}

/* How many entries of a list are shown: `usual` at most, but for --all. */
static inline size_t shown_of(const struct report *report, size_t count, size_t usual)
{
	return report->settings->all ? count : MIN(count, usual);
}

#endif
