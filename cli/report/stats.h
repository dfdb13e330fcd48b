/* cgdiff show --stats: what a trace is made of, to help choose what to prune. */
#ifndef CLI_STATS_H
#define CLI_STATS_H

#include "support/console.h"
#include "support/progress.h"

/* Reads the cursor to its end, and stops the progress line before it writes. */
bool write_stats(const struct sink *out, struct cgdiff_cursor *cursor, struct cgdiff_trace *trace,
		 struct progress *progress);

#endif
