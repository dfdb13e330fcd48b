/* Takes from a variation that fails all that it can do without. */
#ifndef CG_FLAKY_SHRINK_H
#define CG_FLAKY_SHRINK_H

#include "flaky/trials.h"

/* Zeroed is empty. */
struct cg_choices {
	uint64_t *at;
	size_t count, capacity;
};

/* Leaves `failure` with one source if one is enough, and else with none that it can spare. */
bool cg_shrink_sources(struct cg_trials *trials, struct cg_trial *failure);
/* The same for the seed's choices, which are left in `kept`: none if it has none, or too many. */
bool cg_shrink_choices(struct cg_trials *trials, struct cg_trial *failure, struct cg_choices *kept);

#endif
