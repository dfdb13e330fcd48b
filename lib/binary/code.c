/*
 * Nothing here knows where an instruction starts. Four bytes are taken for an address if the bytes
 * before them allow that, and if they lead somewhere in both builds. The code is the same if all
 * bytes that differ lie in such addresses, and no address leads to something else.
 */
#include "binary/code.h"

#include "base/bytes.h"
#include "binary/referents.h"

enum {
	FIELD_BYTES = 4,
	LOOK_BACK = 6,
	MOST_PADDING = 32,

	CALL = 0xe8,
	JUMP = 0xe9,
	SHORT_JUMP = 0xeb,
	ESCAPE = 0x0f,
	LEA = 0x8d,
	MOV = 0x8b,
};

struct body {
	struct cg_elf *elf;
	const uint8_t *bytes;
	uint64_t address;
	size_t size;
};

/* The bytes before a field, nearest first. */
struct lead {
	uint8_t at[LOOK_BACK];
};

static struct lead lead_of(const struct body *body, size_t field)
{
	struct lead lead = { 0 };
	for (size_t i = 0; i < CG_MIN(field, LOOK_BACK); i++)
		lead.at[i] = body->bytes[field - 1 - i];
	return lead;
}

static bool is_rex(uint8_t byte)
{
	return (byte & 0xf0) == 0x40;
}

static bool is_one_of(uint8_t byte, const char *bytes)
{
	return byte != 0 && strchr(bytes, byte);
}

/* For SSE and AVX; `prefix` is 0x66, 0xf3, 0xf2 or any other byte for none. */
static size_t vector_bytes_read(uint8_t prefix, uint8_t opcode)
{
	const bool is_arithmetic = is_one_of(opcode, "\x10\x51\x58\x59\x5c\x5d\x5e\x5f");
	if (opcode == 0x2e || opcode == 0x2f)
		return prefix == 0x66 ? 8 : 4;
	if (prefix == 0xf2)
		return is_arithmetic || opcode == 0x5a ? 8 : 0;
	if (prefix == 0xf3)
		return opcode == 0x6f                    ? 16
		       : opcode == 0x7e                  ? 8
		       : is_arithmetic || opcode == 0x5a ? 4
							 : 0;
	if (is_arithmetic || is_one_of(opcode, "\x28\x54\x55\x56\x57") ||
	    (prefix == 0x66 && is_one_of(opcode, "\x6f\xd4\xdb\xeb\xef\xfa\xfe")))
		return 16;
	return prefix == 0x66 && opcode == 0x6e ? 4 : 0;
}

/* By the instructions with which compilers load constants; 0 for any other. */
static size_t bytes_read(const struct lead *lead)
{
	static const uint8_t vex_prefixes[] = { 0, 0x66, 0xf3, 0xf2 };
	const uint8_t opcode = lead->at[1], *before = lead->at + 2;
	if (before[0] == ESCAPE)
		return vector_bytes_read(before[1 + is_rex(before[1])], opcode);
	if (before[1] == 0xc5 || (before[2] == 0xc4 && (before[1] & 0x1f) == 1))
		return vector_bytes_read(vex_prefixes[before[0] & 3], opcode);
	/* A fused multiply-add of scalars. */
	if (before[2] == 0xc4 && (before[1] & 0x1f) == 2 &&
	    is_one_of(opcode, "\x99\x9b\xa9\xab\xb9\xbb"))
		return before[0] & 0x80 ? 8 : 4;
	if (opcode == MOV)
		return before[0] == 0x48 || before[0] == 0x4c ? 8 : 0;
	return opcode == 0xdd || opcode == 0xdc ? 8 : opcode == 0xd9 || opcode == 0xd8 ? 4 : 0;
}

static int64_t field_of(const struct body *body, size_t field)
{
	return (int32_t)cg_load_u32(body->bytes + field);
}

/* As an offset from the end of the field. */
static enum cg_reference_match match_relative(const struct body bodies[2], size_t field,
					      const struct lead *lead)
{
	const bool has_operand = (lead->at[0] & 0xc7) == 0x05;
	struct cg_reference reference = {
		.jumps = lead->at[0] == JUMP ||
			 (lead->at[1] == ESCAPE && (lead->at[0] & 0xf0) == 0x80),
		.is_taken = has_operand && lead->at[1] == LEA && is_rex(lead->at[2]),
		.bytes_read = has_operand ? bytes_read(lead) : 0,
	};
	if (!has_operand && !reference.jumps && lead->at[0] != CALL)
		return CG_NO_REFERENCES;
	for (int side = 0; side < 2; side++) {
		const uint64_t offset =
			field + FIELD_BYTES + (uint64_t)field_of(&bodies[side], field);
		if (offset < bodies[side].size)
			return CG_NO_REFERENCES;
		reference.addresses[side] = bodies[side].address + offset;
	}
	return cg_match_reference((struct cg_elf *const[]){ bodies[0].elf, bodies[1].elf },
				  reference);
}

/* Many numbers lie among the constants by chance, but few just after a zero byte. */
static bool starts_datum(const struct body *body, size_t field)
{
	const struct cg_span before =
		cg_bytes_at(body->elf->layout, (uint64_t)field_of(body, field) - 1);
	return before.length > 0 && before.at[0] == 0;
}

/* As a number: `mov $0x402004, %edi`, or `mov %fs:-8, %eax`. */
static enum cg_reference_match match_absolute(const struct body bodies[2], size_t field,
					      const struct lead *lead)
{
	struct cg_elf *const builds[] = { bodies[0].elf, bodies[1].elf };
	const struct cg_reference reference = {
		.addresses = { (uint64_t)field_of(&bodies[0], field),
			       (uint64_t)field_of(&bodies[1], field) },
		.is_taken = (lead->at[0] & 0xf8) == 0xb8 && starts_datum(&bodies[0], field) &&
			    starts_datum(&bodies[1], field),
	};
	if (field_of(&bodies[0], field) < 0)
		return cg_same_thread_variable(builds, reference.addresses) ? CG_MAY_BE_THE_SAME
									    : CG_NO_REFERENCES;
	return builds[0]->layout->has_fixed_addresses && builds[1]->layout->has_fixed_addresses
		       ? cg_match_reference(builds, reference)
		       : CG_NO_REFERENCES;
}

/* The function that a jump of one byte at this offset leaves for, or NULL. */
static const struct cg_elf_function *short_tail_call(const struct body *body, size_t field)
{
	const uint8_t opcode = field > 0 ? body->bytes[field - 1] : 0;
	const uint64_t offset = field + 1 + (uint64_t)(int8_t)body->bytes[field];
	if ((opcode != SHORT_JUMP && (opcode & 0xf0) != 0x70) || offset < body->size)
		return NULL;
	const struct cg_elf_function *function =
		cg_elf_function_before(body->elf, body->address + offset);
	return function && function->lent.address == body->address + offset ? function : NULL;
}

static enum cg_reference_match match_field(const struct body bodies[2], size_t field)
{
	if (field == 0 || bodies[0].size - field < FIELD_BYTES ||
	    bodies[0].bytes[field - 1] != bodies[1].bytes[field - 1])
		return CG_NO_REFERENCES;
	const struct lead lead = lead_of(&bodies[0], field);
	const enum cg_reference_match match = match_relative(bodies, field, &lead);
	return match == CG_NO_REFERENCES ? match_absolute(bodies, field, &lead) : match;
}

/* Equal bytes that seem to lead to other symbols mean nothing. The end of `mov -24(%rbp), %rax` and
 * a `mov $1, %esi` read as a call. */
static bool same_bytes_but_for_addresses(const struct body bodies[2])
{
	size_t explained = 0; /* The bytes before this offset. */
	for (size_t at = 0; at < bodies[0].size; at++) {
		const enum cg_reference_match match =
			at < explained ? CG_NO_REFERENCES : match_field(bodies, at);
		if (match == CG_OTHER_CONTENTS)
			return false;
		if (match == CG_MAY_BE_THE_SAME &&
		    field_of(&bodies[0], at) != field_of(&bodies[1], at))
			explained = at + FIELD_BYTES;
		if (at < explained || bodies[0].bytes[at] == bodies[1].bytes[at])
			continue;
		const struct cg_elf_function *a = short_tail_call(&bodies[0], at),
					     *b = short_tail_call(&bodies[1], at);
		if (!a || !b || !cg_same_symbol(a->lent.name, b->lent.name))
			return false;
	}
	return true;
}

/* The assembler shortens a tail call to a function that is near, which moves all that follows. */
static bool may_differ_by_a_jump(const struct body *near, const struct body *far)
{
	if (far->size < near->size || far->size - near->size > MOST_PADDING)
		return false;
	for (size_t at = 1; at < near->size; at++) {
		const struct cg_elf_function *callee = short_tail_call(near, at);
		for (size_t field = at;
		     callee && field + FIELD_BYTES <= far->size && field <= at + MOST_PADDING;
		     field++) {
			const uint64_t to =
				far->address + field + FIELD_BYTES + (uint64_t)field_of(far, field);
			const struct cg_elf_function *other = cg_elf_function_before(far->elf, to);
			if (other && other->lent.address == to && far->bytes[field - 1] != CALL &&
			    cg_same_symbol(callee->lent.name, other->lent.name))
				return true;
		}
	}
	return false;
}

enum cg_code_match cg_compare_code(struct cg_elf *const builds[2],
				   const struct cg_elf_function *const functions[2],
				   struct cgdiff_error *err)
{
	struct body bodies[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_layout *layout = cg_elf_layout(builds[side], err);
		if (!layout || !functions[side])
			return CG_CODE_UNKNOWN;
		const struct cgdiff_function *function = &functions[side]->lent;
		const struct cg_span bytes = cg_bytes_at(layout, function->address);
		if (function->size == 0 || function->size > bytes.length)
			return CG_CODE_UNKNOWN;
		bodies[side] = (struct body){ builds[side], (const uint8_t *)bytes.at,
					      function->address, (size_t)function->size };
	}
	if (bodies[0].size == bodies[1].size && same_bytes_but_for_addresses(bodies))
		return CG_CODE_SAME;
	return may_differ_by_a_jump(&bodies[0], &bodies[1]) ||
			       may_differ_by_a_jump(&bodies[1], &bodies[0])
		       ? CG_CODE_UNKNOWN
		       : CG_CODE_DIFFERS;
}
