/* Where the debug information says that a function's variables are when its arguments are read. */
#ifndef CG_LOCATIONS_H
#define CG_LOCATIONS_H

#include "binary/arch/abi.h"

/* An optimised function is read at its first instruction. Any other is read once its prologue has
 * stored the arguments in the frame. */
struct cg_reading_point {
	const struct cg_abi *abi;
	uint64_t address;
	bool is_entry, by_gcc;
	struct cg_value_location frame_base; /* The base and first offset of DW_OP_fbreg. */
};

/* `frames` may be NULL. */
struct cg_reading_point cg_find_reading_point(const struct cg_abi *abi, struct cg_unit *unit,
					      Dwarf_Die *function, uint64_t address,
					      bool is_optimised, Dwarf_CFI *frames);

/* Where these bits of a parameter are; CG_NOWHERE if nothing vouches for their value. The
 * location's `bits` is 0, unless only the lowest of them is there. */
struct cg_value_location cg_locate_parameter(const struct cg_reading_point *point,
					     Dwarf_Die *parameter, uint32_t first_bit,
					     uint32_t bits);
/* CG_NOWHERE unless the variable has one place in the frame throughout its function. */
struct cg_value_location cg_locate_in_frame(const struct cg_reading_point *point,
					    Dwarf_Die *variable);
/* The bits from `first_bit` on of what the pointer at a location points to. */
struct cg_value_location cg_follow_pointer(struct cg_value_location pointer, uint32_t first_bit);

#endif
