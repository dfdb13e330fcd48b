/* What all the differences add up to, in HTML. */
#ifndef CLI_HTML_TOTALS_H
#define CLI_HTML_TOTALS_H

#include "support/console.h"

/* The number of differences and of the calls in them. */
void html_totals(FILE *file, const struct cgdiff_summary *summary);
/* Tables of about `most` rows, under a heading of that level. An empty one is left out. */
void html_groups(FILE *file, const struct cgdiff_summary *summary, size_t most, int level);
void html_counts(FILE *file, const struct cgdiff_summary *summary, size_t most, int level);

#endif
