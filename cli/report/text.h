/* The parts of the text report, for other reports to reuse. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "source/findings.h"

/* The totals, the groups and the changes in counts of a comparison that diverged. */
void put_totals(const struct sink *out, const struct cgdiff_summary *summary);
/* " in thread 2" or the like; nothing for the main threads. */
void put_threads(const struct sink *out, const struct cgdiff_thread threads[2]);
/* "The runs part after 12 matching calls". It has no text from a trace. */
void put_parting(const struct sink *out, const struct cgdiff_divergence *first);
/* "1,200 calls in 3 threads". */
void put_extent(const struct sink *out, const struct cgdiff_summary *summary, int side);
/* ", died of SIGSEGV" or the like; nothing for a plain exit. */
void put_ending(const struct sink *out, const struct cgdiff_trace_info *info);
/* A line on what the views left out, if they did. `a` and `b` are the same for one trace. */
void put_hidden(const struct sink *out, const char *label, const struct cgdiff_hidden *a,
		const struct cgdiff_hidden *b);
/* What to say after the sentence of a hunk that is not exact; "" if it is. */
const char *precision_remark(enum cgdiff_precision precision, bool complete);

#endif
