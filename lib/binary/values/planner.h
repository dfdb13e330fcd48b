/* Plans how the values of one object's functions are read. */
#ifndef CG_VALUE_PLANNER_H
#define CG_VALUE_PLANNER_H

#include "binary/elf.h"
#include "wire/value_plan.h"

/* The plan comes in as CG_PLAN_NONE, and stays so if the function's values cannot be read. If none
 * in the file can, its `problem` says why. Fails only if memory runs out. */
bool cg_plan_function(struct cg_elf *elf, uint64_t address, struct cg_plan *plan,
		      struct cgdiff_error *err);

#endif
