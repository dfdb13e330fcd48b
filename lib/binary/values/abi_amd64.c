/* The System V ABI for x86-64, section 3.2.3. */
#include "base/array.h"

#ifdef CG_HAVE_LIBDW

#include <gelf.h>

#include "binary/values/abi.h"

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
const int cg_frame_address_offset = WORD_BYTES;

/* Where two share a word, the later one wins. */
enum word_class {
	UNUSED,
	UPPER_HALF, /* Of the float register that the word before it is in. */
	FLOAT,
	INTEGER,
	X87,
	MEMORY,
};

struct classes {
	enum word_class of[2];
};

bool cg_abi_serves(Elf *file)
{
	GElf_Ehdr header;
	return gelf_getehdr(file, &header) && header.e_machine == EM_X86_64 &&
	       header.e_ident[EI_CLASS] == ELFCLASS64;
}

bool cg_passes_arguments(unsigned base)
{
	return (base <= R9 && memchr(argument_registers, (int)base, sizeof(argument_registers))) ||
	       (base >= XMM0 && base < XMM0 + FLOAT_REGISTERS);
}

static struct classes classify(const struct cg_shape *shape)
{
	const struct classes memory = { { MEMORY } };
	struct classes classes = { { UNUSED, UNUSED } };
	if (shape->size > 2 * WORD_BYTES)
		return memory;
	for (size_t i = 0; i < shape->count; i++) {
		const struct cg_scalar *scalar = &shape->scalars[i];
		const uint32_t first = scalar->first_bit / WORD_BITS;
		if (!scalar->is_bit_field && scalar->first_bit % scalar->bits != 0)
			return memory;
		if (scalar->class == CG_SCALAR_LONG_DOUBLE)
			return shape->count == 1 ? (struct classes){ { X87 } } : memory;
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

static unsigned count_of(struct classes classes, enum word_class class)
{
	return (unsigned)(classes.of[0] == class) + (classes.of[1] == class);
}

static struct cg_passing take_registers(struct cg_abi *abi, struct classes classes,
					const uint8_t *integer_registers)
{
	struct cg_passing passing = CG_NOT_PASSED;
	for (size_t word = 0; word < CG_COUNT(classes.of); word++)
		if (classes.of[word] == INTEGER)
			passing.bases[word] = integer_registers[abi->integers++];
		else if (classes.of[word] == FLOAT)
			passing.bases[word] = (uint8_t)(XMM0 + abi->floats++);
	return passing;
}

struct cg_passing cg_pass_result(struct cg_abi *abi, const struct cg_shape *shape)
{
	const struct classes classes = classify(shape);
	abi->is_lost = !shape->is_known;
	if (abi->is_lost)
		return CG_NOT_PASSED;
	if (shape->by_reference || classes.of[0] == MEMORY) {
		abi->integers++;
		return (struct cg_passing){ { CG_BASE_RESULT }, 0 };
	}
	if (classes.of[0] == X87)
		return (struct cg_passing){ { ST0, CG_BASE_NONE }, 0 };
	return take_registers(&(struct cg_abi){ 0 }, classes, result_registers);
}

struct cg_passing cg_pass_argument(struct cg_abi *abi, const struct cg_shape *shape)
{
	const struct classes classes =
		shape->by_reference ? (struct classes){ { INTEGER } } : classify(shape);
	const uint64_t alignment =
		shape->by_reference ? WORD_BYTES : CG_MAX(shape->alignment, WORD_BYTES);
	abi->is_lost |= !shape->is_known || shape->size > LARGEST_STACK_BYTES;
	if (abi->is_lost)
		return CG_NOT_PASSED;
	if (classes.of[0] < X87 &&
	    abi->integers + count_of(classes, INTEGER) <= sizeof(argument_registers) &&
	    abi->floats + count_of(classes, FLOAT) <= FLOAT_REGISTERS)
		return take_registers(abi, classes, argument_registers);
	/* Compilers disagree on where an __int128 goes that finds no two registers. */
	abi->is_lost = alignment > 2 * WORD_BYTES ||
		       (!shape->is_aggregate && count_of(classes, INTEGER) == 2);
	const uint64_t start = (abi->stack_bytes + alignment - 1) / alignment * alignment;
	abi->stack_bytes = start + (shape->by_reference ? WORD_BYTES : shape->size);
	return abi->is_lost ? CG_NOT_PASSED
			    : (struct cg_passing){ { CG_BASE_STACK },
						   cg_frame_address_offset + (int)start };
}

#endif
