/* Reports on callgrind profiles. See cgdiff-profile(5). */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cgdiff.h"
#include "report/json.h"
#include "support/settings.h"

/* Zeroed is empty; free `diff` to release it, before the traces are closed. */
struct profile_report {
	const struct compare_settings *settings;
	struct cgdiff_profile_diff *diff;
	const struct cgdiff_profile_summary *summary;
	const struct cgdiff_trace_info *inputs[2];
};

static inline bool is_profile_trace(struct cgdiff_trace *trace)
{
	return cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_PROFILE;
}

/* Compares the traces, and prints nothing. The second may be NULL. */
enum cgdiff_status profile_report_init(struct profile_report *report,
				       const struct compare_settings *settings,
				       struct cgdiff_trace *const traces[2],
				       struct cgdiff_error *err);
void put_profile_report(const struct sink *out, const struct profile_report *report);
void json_profile_report(FILE *file, const struct profile_report *report);
/* For a report on one profile: its edges, or with `stats` its totals and costliest functions. */
void put_profile(const struct sink *out, const struct profile_report *report, bool stats);

/* The whole of `cgdiff A B`, where at least one of the traces is a profile. */
enum exit_status compare_profiles(const struct compare_settings *settings,
				  struct cgdiff_trace *const traces[2]);

#endif
