/* Reports as text, for a terminal or a file. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "report/model/sections.h"
#include "support/progress.h"

enum {
	FOLDING_BYTES = 128, /* Enough for describe_folding. */
	SHOWN_GROUPS = 6,
};

extern const struct renderer text_renderer;
extern const struct report_format text_format, unified_format;

/* Shortened to `width` columns unless that is 0. Returns the columns taken. */
size_t put_name(FILE *file, const char *name, size_t width);
/* The same for a name as `out` spells it. `file` is that of `out`, or NULL to measure. */
size_t put_spelled(const struct sink *out, FILE *file, const char *name, size_t width);
/* The same with its values, which give way first. */
size_t put_name_with_values(const struct sink *out, FILE *file, const char *name,
			    const struct cgdiff_call_values *values, size_t width);
/* A hunk's rows: in one column with marks, or side by side. */
void put_rows(const struct sink *out, const struct report *report,
	      const struct cgdiff_explanation *explanation);
/* What follows the totals: the groups of differences, and the changes in call counts. */
void put_breakdown(const struct document *doc, const struct report *report);

/* A line of a call tree: a call, or with no name the heading of a thread. */
struct tree_line {
	struct cgdiff_call call;
	struct cgdiff_call_values values;
	struct cgdiff_thread thread;
	const char *process; /* The command of a child. */
};

/* Without its newline. */
void put_tree_line(const struct sink *out, const struct tree_line *line);

/* For `cgdiff show`. These read to the end, and complain on failure. */
bool write_tree(struct call_reader *reader, const struct sink *out);
bool write_stats(struct call_reader *reader, const struct sink *out);
/* One profile's edges, or with `stats` its totals and costliest functions. */
void write_profile(const struct sink *out, struct cgdiff_trace *trace,
		   const struct cgdiff_profile_summary *profile, bool stats);

#endif
