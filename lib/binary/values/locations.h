/* Where the debug information says that an argument is as its function starts. */
#ifndef CG_LOCATIONS_H
#define CG_LOCATIONS_H

#include "binary/arch/abi.h"

/* A function's frame once its prologue has run. */
struct cg_ready_frame {
	bool is_known;
	uint64_t address; /* Where the prologue ends. */
	int64_t base;     /* What DW_OP_fbreg counts from, above the stack pointer on entry. */
};

/* Only LLVM says where a prologue ends. `frames` may be NULL. */
struct cg_ready_frame cg_find_frame(const struct cg_abi *abi, struct cg_unit *unit,
				    Dwarf_Die *function, uint64_t address, Dwarf_CFI *frames);

/* The register that a scalar of the parameter is in at the function's `address`; or CG_BASE_STACK,
 * with an offset from the frame's base; or CG_BASE_NONE. `bits` is 0 unless fewer than the scalar's
 * are there. */
struct cg_value_location cg_locate(Dwarf_Die *parameter, uint64_t address,
				   const struct cg_scalar *scalar);

#endif
