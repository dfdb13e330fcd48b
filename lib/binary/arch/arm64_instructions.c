/*
 * The operands of arm64 instructions. An address takes two: adrp puts its page in a register, and a
 * later add, load or store has the rest. The whole address counts as an operand of the second.
 */
#include <capstone.h>
#include <elf.h>

#include "base/bytes.h"
#include "binary/decoder.h"

enum {
	INSTRUCTION_BYTES = 4,
	PAGE_BITS = 12,
	FIRST_SAVED_REGISTER = 19,
	FRAME_POINTER = 29,
	STACK_POINTER = 31,
	FARTHEST_PAGE = 4096, /* In instructions before its use. */
	THREAD_HEADER_BYTES = 16
};

#define NO_PAGE UINT64_MAX

/* A class of instructions, by some of their bits. */
struct encoding {
	uint32_t mask, bits;
};

static const struct encoding page_address = { 0x9f000000, 0x90000000 },
			     near_address = { 0x9f000000, 0x10000000 },
			     add_constant = { 0xffc00000, 0x91000000 },
			     add_pages = { 0xffc00000, 0x91400000 },
			     any_access = { 0x0a000000, 0x08000000 },
			     pair_access = { 0x3a000000, 0x28000000 },
			     scaled_access = { 0x3b000000, 0x39000000 },
			     literal_load = { 0x3b000000, 0x18000000 },
			     exclusive_access = { 0x3f000000, 0x08000000 },
			     any_control = { 0x1c000000, 0x14000000 },
			     hint = { 0xfffff01f, 0xd503201f },
			     thread_pointer_read = { 0xffffffe0, 0xd53bd040 };

static const struct branch {
	struct encoding encoding;
	enum cg_flow flow;
	unsigned shift, bits; /* Of the distance, in instructions. */
} branches[] = {
	{ { 0xfc000000, 0x94000000 }, CG_FLOW_CALL, 0, 26 },
	{ { 0xfc000000, 0x14000000 }, CG_FLOW_JUMP, 0, 26 },
	{ { 0xff000000, 0x54000000 }, CG_FLOW_JUMP, 5, 19 },
	{ { 0x7e000000, 0x34000000 }, CG_FLOW_JUMP, 5, 19 },
	{ { 0x7e000000, 0x36000000 }, CG_FLOW_JUMP, 5, 14 },
	{ { 0xfeff0000, 0xd65f0000 }, CG_FLOW_RETURN, 0, 0 },
	{ { 0xfe000000, 0xd6000000 }, CG_FLOW_INDIRECT, 0, 0 },
};

static bool is(uint32_t word, struct encoding encoding)
{
	return (word & encoding.mask) == encoding.bits;
}

static uint32_t field(uint32_t word, unsigned shift, unsigned bits)
{
	return word >> shift & ((1U << bits) - 1);
}

/* Moves a field out of the word, and extends its sign. */
static uint64_t take_signed(uint32_t *word, unsigned shift, unsigned bits)
{
	const uint64_t value = field(*word, shift, bits), sign = UINT64_C(1) << bits >> 1;
	*word ^= (uint32_t)value << shift;
	return (value ^ sign) - sign;
}

/* Of adr in bytes, and of adrp in pages. */
static uint64_t take_distance(uint32_t *word)
{
	const uint64_t high = take_signed(word, 5, 19);
	return high << 2 | (take_signed(word, 29, 2) & 3);
}

static uint32_t base_of(uint32_t word)
{
	return field(word, 5, 5);
}

static bool is_vector_access(uint32_t word)
{
	return field(word, 26, 1);
}

/* The restoring of a saved register does not count, since an early return may lie between. */
static bool sets_register(uint32_t word, uint32_t number)
{
	const bool is_pair = is(word, pair_access);
	if ((field(word, 0, 5) != number && !(is_pair && field(word, 10, 5) == number)) ||
	    is(word, any_control))
		return false;
	if (is(word, any_access))
		return !is_vector_access(word) &&
		       (is(word, literal_load) || field(word, 22, is_pair ? 1 : 2)) &&
		       (number < FIRST_SAVED_REGISTER || base_of(word) != STACK_POINTER);
	return field(word, 25, 3) != 7; /* Those compute in vector registers. */
}

/* The page that the nearest instruction before has put in the register. */
static uint64_t page_in(uint32_t number, struct cg_span before, uint64_t address)
{
	for (size_t back = INSTRUCTION_BYTES;
	     number != STACK_POINTER &&
	     back <= CG_MIN(before.length, FARTHEST_PAGE * INSTRUCTION_BYTES);
	     back += INSTRUCTION_BYTES) {
		uint32_t word = cg_load_u32(before.at + before.length - back);
		if (sets_register(word, number))
			return is(word, page_address)
				       ? (((address - back) >> PAGE_BITS) + take_distance(&word))
						 << PAGE_BITS
				       : NO_PAGE;
	}
	return NO_PAGE;
}

static void describe_memory(uint32_t *word, struct cg_span before,
			    struct cg_instruction *instruction)
{
	const uint64_t address = instruction->address;
	const uint32_t previous =
		before.length >= INSTRUCTION_BYTES
			? cg_load_u32(before.at + before.length - INSTRUCTION_BYTES)
			: 0;
	const bool is_access = is(*word, scaled_access);
	const uint64_t page = is_access || is(*word, add_constant)
				      ? page_in(base_of(*word), before, address)
				      : NO_PAGE;
	if (page != NO_PAGE) {
		const bool is_quad = is_vector_access(*word) && field(*word, 23, 1);
		const unsigned scale = !is_access ? 0 : is_quad ? 4 : field(*word, 30, 2);
		const uint64_t offset = take_signed(word, 10, PAGE_BITS) % (1 << PAGE_BITS);
		instruction->memory =
			(struct cg_operand){ page + (offset << scale), true, !is_access,
					     (uint8_t)(is_access << scale) };
	} else if (is(*word, add_constant) && is(previous, add_pages)) {
		/* It may be the offset of a thread variable. */
		instruction->immediate.value = (uint64_t)field(previous, 10, PAGE_BITS)
						       << PAGE_BITS |
					       take_signed(word, 10, PAGE_BITS) % (1 << PAGE_BITS);
	} else if (is(*word, page_address)) {
		take_distance(word);
	} else if (is(*word, near_address)) {
		instruction->memory =
			(struct cg_operand){ address + take_distance(word), true, true, 0 };
	} else if (is(*word, literal_load)) {
		instruction->memory =
			(struct cg_operand){ address + take_signed(word, 5, 19) * INSTRUCTION_BYTES,
					     true, false, 0 };
	}
}

static enum cg_effect effect_of(uint32_t word, const char *mnemonic, enum cg_flow flow)
{
	if (is(word, exclusive_access) ||
	    (is(word, any_control) && flow == CG_FLOW_NEXT && !is(word, hint) &&
	     !is(word, thread_pointer_read)) ||
	    strcmp(mnemonic, "yield") == 0)
		return CG_EFFECT_OTHER;
	if (!is(word, any_access) ||
	    cg_is_one_of(cg_span_of(mnemonic),
			 "ldr ldrb ldrh ldrsb ldrsh ldrsw ldur ldurb ldurh ldursb "
			 "ldursh ldursw ldp ldpsw ldnp ld1 ld1r ld2 ld3 ld4 prfm prfum"))
		return CG_EFFECT_NONE;
	return base_of(word) == STACK_POINTER   ? CG_EFFECT_STORES_ON_STACK
	       : base_of(word) == FRAME_POINTER ? CG_EFFECT_STORES_IN_FRAME
						: CG_EFFECT_STORES_ELSEWHERE;
}

/* Capstone 4 does not tell the kinds of branch apart. */
static void describe_flow(uint32_t *word, struct cg_instruction *instruction)
{
	const struct branch *branch = branches;
	while (branch < branches + CG_COUNT(branches) && !is(*word, branch->encoding))
		branch++;
	instruction->flow = branch < branches + CG_COUNT(branches) ? branch->flow : CG_FLOW_NEXT;
	if (instruction->flow == CG_FLOW_CALL || instruction->flow == CG_FLOW_JUMP)
		instruction->immediate = (struct cg_operand){
			.value = instruction->address +
				 take_signed(word, branch->shift, branch->bits) * INSTRUCTION_BYTES,
			.is_address = true
		};
}

static bool describe(const cs_insn *decoded, struct cg_span before,
		     struct cg_instruction *instruction)
{
	uint32_t word = cg_load_u32(decoded->bytes);
	instruction->is_padding = is(word, hint) && strcmp(decoded->mnemonic, "yield") != 0;
	describe_flow(&word, instruction);
	instruction->effect = effect_of(word, decoded->mnemonic, instruction->flow);
	describe_memory(&word, before, instruction);
	cg_store_u32(instruction->pattern, word);
	return true;
}

/* The procedure call standard keeps x29 for that. */
static bool sets_up_frame_pointer(struct cg_span function)
{
	(void)function;
	return true;
}

static uint64_t thread_block_offset(uint64_t size, uint64_t alignment)
{
	(void)size;
	return (THREAD_HEADER_BYTES + alignment - 1) / alignment * alignment;
}

const struct cg_instruction_set cg_arm64_instructions = {
	.machine = EM_AARCH64,
	.capstone_arch = CS_ARCH_ARM64,
	.capstone_mode = CS_MODE_LITTLE_ENDIAN,
	.describe = describe,
	.sets_up_frame_pointer = sets_up_frame_pointer,
	.thread_block_offset = thread_block_offset,
};
