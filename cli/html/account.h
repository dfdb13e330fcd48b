/* One difference in HTML: where it is, what happens there, and its trees. */
#ifndef CLI_ACCOUNT_H
#define CLI_ACCOUNT_H

#include "report/report.h"

/* The first divergence in full, with the report's findings. */
void html_divergence(FILE *file, const struct report *report);
/* Any hunk: the line that sums it up, and what unfolds under that. */
void html_hunk_heading(FILE *file, const struct cgdiff_hunk *hunk,
		       const struct cgdiff_explanation *explanation);
void html_hunk_body(FILE *file, const struct cgdiff_hunk *hunk,
		    const struct cgdiff_explanation *explanation, bool complete);
/* "-3 +12" */
void html_sizes(FILE *file, uint64_t only_a, uint64_t only_b);

#endif
