/* Arm's Procedure Call Standard for the 64-bit architecture, section 6.9. */
#include <elf.h>

#include "binary/arch/abi.h"

/* As DWARF numbers them. */
enum {
	X0,
	X19 = 19,
	X29 = 29,
	SP = 31,
	V0 = 64
};

enum {
	ARGUMENT_REGISTERS = 8,
	MOST_FLOAT_MEMBERS = 4,
	WORD_BYTES = 8,
	WORD_BITS = 64
};

static bool is_argument_register(unsigned number)
{
	return number < X0 + ARGUMENT_REGISTERS ||
	       (number >= V0 && number < V0 + ARGUMENT_REGISTERS);
}

static bool is_frame_register(unsigned number)
{
	return number == X29 || number == SP || number == X19;
}

/* Up to four floats of one type and nothing else. Each then gets a register. */
static bool is_homogeneous(const struct cg_shape *shape)
{
	const uint32_t bits = shape->scalars[0].bits;
	uint64_t end = 0;
	for (size_t i = 0; i < shape->count; i++) {
		const struct cg_scalar *scalar = &shape->scalars[i];
		if (scalar->class == CG_SCALAR_INTEGER || scalar->bits != bits ||
		    scalar->first_bit > end)
			return false;
		end = CG_MAX(end, scalar->first_bit + bits);
	}
	return end > 0 && end == shape->size * 8 && end <= MOST_FLOAT_MEMBERS * bits;
}

static struct cg_value_location locate_result(const struct cg_shape *shape, uint32_t first_bit)
{
	if (!shape->has_constructed_copies && is_homogeneous(shape))
		return (struct cg_value_location){
			.base = (uint8_t)(V0 + first_bit / shape->scalars[0].bits)
		};
	if (shape->has_constructed_copies || shape->size > 2 * WORD_BYTES)
		return (struct cg_value_location){ { (int)(first_bit / 8) },
						   CG_BASE_RESULT_ADDRESS,
						   1,
						   (uint8_t)(first_bit % 8),
						   0 };
	return (struct cg_value_location){ .base = (uint8_t)(X0 + first_bit / WORD_BITS),
					   .shift = (uint8_t)(first_bit % WORD_BITS) };
}

const struct cg_abi cg_arm64_abi = {
	.machine = EM_AARCH64,
	.is_argument_register = is_argument_register,
	.is_frame_register = is_frame_register,
	.locate_result = locate_result,
};
