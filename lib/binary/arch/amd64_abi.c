/* The System V ABI for x86-64, section 3.2.3. */
#include <elf.h>

#include "binary/arch/abi.h"

/* As DWARF numbers them. */
enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	XMM0 = 17,
	ST0 = 33
};

enum {
	FLOAT_REGISTERS = 8,
	WORD_BYTES = 8,
	WORD_BITS = 64
};

/* Where two scalars share a word, it gets the class that is later in this list. */
enum word_class {
	UNUSED,
	UPPER_HALF, /* Of the float register that the word before it is in. */
	FLOAT,
	INTEGER,
	X87,
	MEMORY,
};

struct word_classes {
	enum word_class of[2];
};

static bool is_argument_register(unsigned number)
{
	return number == RDI || number == RSI || number == RDX || number == RCX || number == R8 ||
	       number == R9 || (number >= XMM0 && number < XMM0 + FLOAT_REGISTERS);
}

static bool is_frame_register(unsigned number)
{
	return number == RBP || number == RSP || number == RBX;
}

static struct word_classes classify(const struct cg_shape *shape)
{
	const struct word_classes memory = { { MEMORY } };
	struct word_classes classes = { { UNUSED, UNUSED } };
	if (shape->has_constructed_copies || shape->size > 2 * WORD_BYTES)
		return memory;
	for (size_t i = 0; i < shape->count; i++) {
		const struct cg_scalar *scalar = &shape->scalars[i];
		const uint32_t first = scalar->first_bit / WORD_BITS;
		if (!scalar->is_bit_field && scalar->first_bit % scalar->bits != 0)
			return memory;
		if (scalar->class == CG_SCALAR_LONG_DOUBLE)
			return shape->count == 1 ? (struct word_classes){ { X87 } } : memory;
		for (uint32_t word = first; word * WORD_BITS < scalar->first_bit + scalar->bits;
		     word++) {
			const enum word_class class = scalar->class == CG_SCALAR_INTEGER ? INTEGER
						      : word > first ? UPPER_HALF
								     : FLOAT;
			classes.of[word] = CG_MAX(classes.of[word], class);
		}
	}
	if (classes.of[1] == UPPER_HALF && classes.of[0] != FLOAT)
		classes.of[1] = FLOAT;
	return classes;
}

/* A bit-field without a name makes its word an integer, but the debug information omits it. So a
 * word without integers is classified only if it has no gap but for alignment. */
static bool has_unexplained_gap(const struct cg_shape *shape, struct word_classes classes)
{
	for (uint32_t word = 0; word * WORD_BYTES < shape->size; word++) {
		uint64_t bits = 0;
		for (size_t i = 0; i < shape->count; i++)
			if (shape->scalars[i].first_bit / WORD_BITS == word)
				bits += shape->scalars[i].bits;
		if (classes.of[word] == UNUSED ||
		    (classes.of[word] == FLOAT && shape->alignment < WORD_BYTES &&
		     bits < CG_MIN(WORD_BITS, shape->size * 8 - word * WORD_BITS)))
			return true;
	}
	return false;
}

static struct cg_value_location locate_result(const struct cg_shape *shape, uint32_t first_bit)
{
	const struct word_classes classes = classify(shape);
	const uint32_t word = first_bit / WORD_BITS;
	if (classes.of[0] == MEMORY)
		return (struct cg_value_location){
			{ (int)(first_bit / 8) }, RAX, 1, (uint8_t)(first_bit % 8), 0
		};
	if (classes.of[0] == X87)
		return (struct cg_value_location){ .base = ST0 };
	if (has_unexplained_gap(shape, classes) || classes.of[word] == UPPER_HALF)
		return CG_NOWHERE;
	const bool is_second = word == 1 && classes.of[0] == classes.of[1];
	return (struct cg_value_location){ .base = (uint8_t)(classes.of[word] == FLOAT
								     ? XMM0 + is_second
							     : is_second ? RDX
									 : RAX),
					   .shift = (uint8_t)(first_bit % WORD_BITS) };
}

const struct cg_abi cg_amd64_abi = {
	.machine = EM_X86_64,
	.is_argument_register = is_argument_register,
	.is_frame_register = is_frame_register,
	.locate_result = locate_result,
};
