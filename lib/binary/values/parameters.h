/* Turns one function's parameters and result into reads and a signature. */
#ifndef CG_PARAMETERS_H
#define CG_PARAMETERS_H

#include "binary/values/locations.h"

struct cg_planned_function {
	const struct cg_abi *abi;
	struct cg_unit *unit;
	Dwarf_Die entry;
	uint64_t address;
	Dwarf_CFI *frames; /* May be NULL. */
	bool is_clone;     /* A copy by gcc, which may have other parameters than the source. */
};

bool cg_plan_parameters(struct cg_planned_function *function, struct cg_plan *plan,
			struct cgdiff_error *err);

#endif
