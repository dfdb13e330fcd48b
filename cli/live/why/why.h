/* cgdiff run --why: names the branch that parts the runs. Under callgrind that takes a second run.
 */
#ifndef CLI_WHY_H
#define CLI_WHY_H

#include "live/launch/pair.h"
#include "live/outcome.h"

struct why {
	const struct pair *pair;
	uint64_t started_ms; /* When the first runs began. */
};

/* A divergence hook, whose context is a struct why. It sets the findings' branch, or says why it
 * cannot. */
bool find_why(void *context, struct report *report, const struct session *session,
	      const char *const jit_maps[2]);

#endif
