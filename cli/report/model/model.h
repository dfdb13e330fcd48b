/* What a report says: the result of comparing two traces or two profiles, and what was found since.
 */
#ifndef CLI_MODEL_H
#define CLI_MODEL_H

#include "source/findings.h"
#include "support/settings.h"

struct report {
	const struct compare_settings *settings;
	struct cgdiff_trace *const *traces; /* The second is NULL to describe one profile. */
	size_t pair_number;                 /* In a batch, from 1; else 0. */
	struct sink out;
	bool has_lines[2]; /* Whether a side is, or once was, a log that a reader can look into. */

	/* While traces are compared. A format keeps what it writes of the hunks as they pass. */
	struct cgdiff_comparison *comparison;
	struct sink spool;
	uint64_t hunks_kept;
	void *state; /* The format's own. */
	struct cgdiff_speller *speller;

	/* Once the comparison has finished. Profiles get a summary too, with no `first`. */
	const struct cgdiff_summary *summary;
	const struct cgdiff_trace_info *inputs[2];
	struct findings findings;
	/* For two builds the report looks past the compiler. This is the one that does not, or
	 * NULL. */
	struct report *plain;

	struct cgdiff_profile_diff *diff;
	const struct cgdiff_profile_summary *costs; /* Of profiles, or of counts; else NULL. */

	/* Only for profiles. */
	const struct cgdiff_profile_summary *profile;
	struct cgdiff_summary summary_of_profiles;
};

/* A format of the report on one pair. */
struct report_format {
	/* Pulls what the format needs from a comparison of traces. Fails with `err` set, or with
	 * its status CGDIFF_OK after a complaint of its own. */
	bool (*gather)(struct report *report, struct cgdiff_error *err);
	bool (*write)(struct report *report);   /* Complains on failure. */
	void (*release)(struct report *report); /* Frees `state`, if there is one. */
	uint32_t name_width;                    /* In sentences; 0 for any. */
	bool lists_plain_hunks; /* Even where the report looks past the compiler, unless that
				   decides. */
};

/* For a gather function: explains up to `most` hunks and hands each to `keep`, spool open. */
bool gather_hunks(struct report *report, uint64_t most,
		  void (*keep)(struct report *, const struct cgdiff_hunk *,
			       const struct cgdiff_explanation *),
		  struct cgdiff_error *err);
/* Compares the report's traces as profiles, and fills in the rest of it. */
bool gather_profiles(struct report *report, struct cgdiff_error *err);
/* Compares the counts of operations in the report's traces, which have been read. */
bool gather_costs(struct report *report, struct cgdiff_error *err);
/* The report whose first divergence, hunks and totals a format for programs gives. */
static inline const struct report *listed_report(const struct report *report)
{
	return report->plain && !report->settings->ignore_inlining ? report->plain : report;
}

/* The library's warnings, the idle rules and then the findings' warnings. NULL past the last. */
const char *warning_at(const struct report *report, size_t index);

static inline bool is_profile_trace(struct cgdiff_trace *trace)
{
	return cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_PROFILE;
}

/* The verdict: the aspects that count are the same, and no cost is over its limit. */
static inline bool is_same(const struct report *report)
{
	return report->summary->same && (!report->costs || report->costs->same);
}

/* How many entries of a list are shown: `usual` at most, but for --all. */
static inline size_t shown_of(const struct report *report, size_t count, size_t usual)
{
	return report->settings->all ? count : MIN(count, usual);
}

#endif
