/* Asks cgdiff where each function's values are, as value_plan.h describes. */
#ifndef TRACER_PLANS_H
#define TRACER_PLANS_H

#include "calls/targets.h"
#include "wire/value_plan.h"

struct plan {
	UInt delay, argument_reads, result_reads, buffer_count;
	Bool allocates; /* Like malloc. It has no values, but its result is an address. */
	struct cg_buffer buffers[CG_MOST_BUFFERS];
	struct cg_read reads[];
};

void plans_init(void);
/* Replaces the plan of a target that has just been announced. `path` is from lasting_path. */
void plan_target(struct target *target, const HChar *path, Addr offset);
/* Whether some function starts there, or has its arguments in place there. */
Bool is_planned_address(Addr address);

void keep_plans_across_exec(Bool keeps);
void stop_asking_for_plans(void);

#endif
