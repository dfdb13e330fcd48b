/* Picks the few steps that carry a cause to the symptom, and describes them. */
#ifndef CG_CAUSE_CHAIN_H
#define CG_CAUSE_CHAIN_H

#include "cause/blame.h"
#include "cause/cause.h"

/* `state` is the cause. */
bool cg_describe_chain(struct cg_cause *cause, struct cg_slice *slice, const struct cg_blame *blame,
		       uint32_t state);

#endif
