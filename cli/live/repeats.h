/* Further runs of A: to learn its noise from, or to make it fail. */
#ifndef CLI_REPEATS_H
#define CLI_REPEATS_H

#include "live/launch/pair.h"
#include "live/session/session.h"
#include "report/report.h"

struct repeats {
	const struct pair *pair;
	uint32_t count;
	struct good_runs runs; /* It may start with stored ones. */
};

/* Runs A once, and gives the caller its trace and its finished session. NULL after a complaint. */
struct session *record_again(const struct pair *pair, const char *label, uint64_t timeout_ms,
			     const char *jit_map, struct cgdiff_trace **trace);

/* Runs A that many times, one after the other, as the finished session did. If A's generated code
 * was named by `jit_map`, each run's is by its own, or failing that by the same. */
bool record_repeats(struct repeats *repeats, const struct session *first, const char *jit_map);

#endif
