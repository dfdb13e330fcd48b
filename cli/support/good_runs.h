/* The further good runs of A that noise is learnt from. */
#ifndef CLI_SUPPORT_GOOD_RUNS_H
#define CLI_SUPPORT_GOOD_RUNS_H

#include "support/console.h"

/* Zeroed is none. It owns the traces, which can all be reopened. */
struct good_runs {
	struct cgdiff_trace **at;
	size_t count, capacity;
	const char *rules_output; /* Where to write what is learnt, or NULL. */
};

/* Takes the trace over, even on failure. */
bool good_runs_add(struct good_runs *runs, struct cgdiff_trace *trace);
void good_runs_free(struct good_runs *runs);
/* Writes the rules to `rules_output`, if there is one. Complains on failure. */
bool save_rules(const struct good_runs *runs, const struct cgdiff_rules *rules);

#endif
