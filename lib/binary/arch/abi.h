/* What the debug information leaves to a machine's calling convention: where a result is. */
#ifndef CG_ABI_H
#define CG_ABI_H

#include "binary/values/shape.h"

#define CG_NOWHERE ((struct cg_value_location){ .base = CG_BASE_NONE })

/* Registers go by their numbers in DWARF. */
struct cg_abi {
	uint16_t machine; /* As ELF numbers them. */
	bool (*is_argument_register)(unsigned number);
	bool (*is_frame_register)(unsigned number);
	/* Where the result's bits from `first_bit` on are as a function returns, by the rules of C.
	 */
	struct cg_value_location (*locate_result)(const struct cg_shape *shape, uint32_t first_bit);
};

/* Each has a row in values/planner.c. */
extern const struct cg_abi cg_amd64_abi, cg_arm64_abi;

#endif
