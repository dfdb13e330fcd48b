/*
 * Passes a definition on only when a detail needs it. A signature names a function's parameters,
 * and a path says how it branched, so a pruned dump must not keep those of the calls that it drops.
 */
#ifndef CG_DEFINITIONS_H
#define CG_DEFINITIONS_H

#include "trace/details.h"

struct cg_held_definitions {
	struct cg_definitions all;
	CG_ARRAY(uint32_t)
	numbers; /* By the old number: the new one plus 1, once it is passed on. */
	uint32_t passed;
};

/* Zeroed is empty. */
struct cg_definition_filter {
	struct cg_held_definitions signatures, steps;
	struct cg_details out;
};

/* Rewrites the chunk's details. */
bool cg_drop_unused_definitions(struct cg_definition_filter *filter, struct cg_chunk *chunk,
				struct cgdiff_error *err);
void cg_definition_filter_free(const struct cg_definition_filter *filter);

#endif
