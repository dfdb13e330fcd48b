/* Works out which way each side went at a branch, in terms that are true of the source. */
#ifndef CG_OUTCOME_H
#define CG_OUTCOME_H

#include "aspects/branches/located_step.h"

/* The numbers of the steps that a side took next, as far as they were at hand. */
struct cg_next_steps {
	uint32_t steps[12];
	size_t count;
};

static inline void cg_add_next_step(struct cg_next_steps *next_steps, uint32_t step)
{
	if (next_steps->count < CG_COUNT(next_steps->steps))
		next_steps->steps[next_steps->count++] = step;
}

/* Fills in a finding that has its places, whose last frames took these steps. */
bool cg_describe_branch(struct cg_aspect_context *context, const struct cg_located_step located[2],
			const struct cg_next_steps next_steps[2], struct cg_finding *finding);

#endif
