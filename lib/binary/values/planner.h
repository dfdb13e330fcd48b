/* Plans how the values of one object's functions are read. */
#ifndef CG_VALUE_PLANNER_H
#define CG_VALUE_PLANNER_H

#include "base/error.h"
#include "wire/value_plan.h"

struct cg_value_planner;

/* Fails only if memory runs out: a file that cannot serve gives plans that say why. */
struct cg_value_planner *cg_value_planner_new(const char *path, struct cgdiff_error *err);
void cg_value_planner_free(struct cg_value_planner *planner);
/* Fills the plan, but for its tag. */
bool cg_plan_function(struct cg_value_planner *planner, uint64_t address, struct cg_plan *plan,
		      struct cgdiff_error *err);

#endif
