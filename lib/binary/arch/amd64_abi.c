/* The System V ABI for x86-64, section 3.2.3. */
#include <elf.h>

#include "binary/arch/abi.h"

/* As DWARF numbers them. */
enum {
	RAX,
	RDX,
	RCX,
	RSI = 4,
	RDI,
	R8 = 8,
	R9,
	XMM0 = 17,
	ST0 = 33
};

enum {
	FLOAT_REGISTERS = 8,
	WORD_BYTES = 8,
	WORD_BITS = 64,
	LARGEST_STACK_BYTES = 1 << 20
};

static const uint8_t argument_registers[] = { RDI, RSI, RDX, RCX, R8, R9 };
static const uint8_t result_registers[] = { RAX, RDX };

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

static bool is_argument_register(unsigned base)
{
	return (base <= R9 && memchr(argument_registers, (int)base, sizeof(argument_registers))) ||
	       (base >= XMM0 && base < XMM0 + FLOAT_REGISTERS);
}

static struct word_classes classify(const struct cg_shape *shape)
{
	const struct word_classes memory = { { MEMORY } };
	struct word_classes classes = { { UNUSED, UNUSED } };
	if (shape->size > 2 * WORD_BYTES)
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

static unsigned count_of(struct word_classes classes, enum word_class class)
{
	return (unsigned)(classes.of[0] == class) + (classes.of[1] == class);
}

static struct cg_passing take_registers(struct cg_abi_state *state, struct word_classes classes,
					const uint8_t *integer_registers)
{
	struct cg_passing passing = CG_NOT_PASSED;
	for (size_t word = 0; word < CG_COUNT(classes.of); word++)
		if (classes.of[word] == INTEGER)
			passing.bases[word] = integer_registers[state->integers++];
		else if (classes.of[word] == FLOAT)
			passing.bases[word] = (uint8_t)(XMM0 + state->floats++);
	return passing;
}

static struct cg_passing pass_result(struct cg_abi_state *state, const struct cg_shape *shape)
{
	const struct word_classes classes = classify(shape);
	state->is_unknown = !shape->is_known;
	if (state->is_unknown)
		return CG_NOT_PASSED;
	if (shape->by_reference || classes.of[0] == MEMORY) {
		state->integers++;
		return (struct cg_passing){ { CG_BASE_RESULT }, 0 };
	}
	if (classes.of[0] == X87)
		return (struct cg_passing){ { ST0, CG_BASE_NONE }, 0 };
	return take_registers(&(struct cg_abi_state){ 0 }, classes, result_registers);
}

static struct cg_passing pass_argument(struct cg_abi_state *state, const struct cg_shape *shape)
{
	const struct word_classes classes =
		shape->by_reference ? (struct word_classes){ { INTEGER } } : classify(shape);
	const uint64_t alignment =
		shape->by_reference ? WORD_BYTES : CG_MAX(shape->alignment, WORD_BYTES);
	state->is_unknown |= !shape->is_known || shape->size > LARGEST_STACK_BYTES;
	if (state->is_unknown)
		return CG_NOT_PASSED;
	if (classes.of[0] < X87 &&
	    state->integers + count_of(classes, INTEGER) <= sizeof(argument_registers) &&
	    state->floats + count_of(classes, FLOAT) <= FLOAT_REGISTERS)
		return take_registers(state, classes, argument_registers);
	/* Compilers disagree on where an __int128 goes that finds no two registers. */
	state->is_unknown = alignment > 2 * WORD_BYTES ||
			    (!shape->is_aggregate && count_of(classes, INTEGER) == 2);
	const uint64_t start = (state->stack_bytes + alignment - 1) / alignment * alignment;
	state->stack_bytes = start + (shape->by_reference ? WORD_BYTES : shape->size);
	return state->is_unknown
		       ? CG_NOT_PASSED
		       : (struct cg_passing){ { CG_BASE_STACK }, WORD_BYTES + (int)start };
}

const struct cg_abi cg_amd64_abi = {
	.machine = EM_X86_64,
	.frame_address_offset = WORD_BYTES,
	.is_argument_register = is_argument_register,
	.pass_result = pass_result,
	.pass_argument = pass_argument,
};
