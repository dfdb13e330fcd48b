/*
 * Two functions are the same if their instructions are, one by one, and each pair of addresses in
 * them leads to the same thing. Padding is left out, since it depends on where a function lies.
 */
#include "binary/code.h"

#include "binary/references.h"

struct disassembly {
	struct cg_elf *elf;
	uint64_t address, size;
	CG_ARRAY(struct cg_instruction) code;
	bool is_whole; /* If not, it ends before an instruction that the decoder does not know. */
};

static bool disassemble(struct disassembly *function, struct cgdiff_error *err)
{
	struct cg_instruction next;
	uint64_t at = 0;
	for (; at < function->size &&
	       cg_decode_at(function->elf->layout, function->address + at, &next);
	     at += next.size)
		if (!next.is_padding && !CG_PUSH(function->code, next, err))
			return false;
	function->is_whole = at == function->size;
	return true;
}

/* Many numbers lie among the addresses of constants by chance, but few just after a zero byte. */
static bool follows_zero_byte(const struct cg_elf *elf, uint64_t address)
{
	const struct cg_span before = cg_bytes_at(elf->layout, address - 1);
	return before.length > 0 && before.at[0] == 0;
}

/* Either may be a plain number, an address as in `mov $0x402004, %edi`, or the offset of a thread
 * variable as in `mov %fs:-8, %eax`. */
static bool same_number(struct cg_elf *const builds[2], struct cg_reference reference)
{
	const uint64_t *values = reference.addresses;
	enum cg_reference_match match = CG_UNLIKELY_ADDRESSES;
	if (builds[0]->layout->has_fixed_addresses && builds[1]->layout->has_fixed_addresses) {
		reference.is_taken = reference.is_taken &&
				     follows_zero_byte(builds[0], values[0]) &&
				     follows_zero_byte(builds[1], values[1]);
		match = cg_match_reference(builds, reference);
	}
	return values[0] == values[1]
		       ? match != CG_OTHER_CONTENTS
		       : match == CG_MAY_BE_THE_SAME || cg_same_thread_variable(builds, values);
}

/* How many instructions of the function start before the address. */
static size_t index_of(const struct disassembly *function, uint64_t address)
{
	return CG_COUNT_UP_TO(function->code, address, address - 1);
}

static bool same_operand(const struct disassembly functions[2], const struct cg_operand *a,
			 const struct cg_operand *b)
{
	struct cg_elf *const builds[] = { functions[0].elf, functions[1].elf };
	const struct cg_reference reference = { { a->value, b->value },
						a->is_taken,
						a->bytes_read };
	const bool is_inside[] = { a->value - functions[0].address < functions[0].size,
				   b->value - functions[1].address < functions[1].size };
	const bool is_same_label =
		is_inside[0] && is_inside[1] &&
		index_of(&functions[0], a->value) == index_of(&functions[1], b->value);
	if (!a->is_address)
		return (is_same_label && builds[0]->layout->has_fixed_addresses) ||
		       same_number(builds, reference);
	if (is_inside[0] && is_inside[1])
		return is_same_label;
	const enum cg_reference_match match = cg_match_reference(builds, reference);
	return match == CG_MAY_BE_THE_SAME || match == CG_UNLIKELY_ADDRESSES;
}

static enum cg_code_match compare(const struct disassembly functions[2])
{
	const size_t counts[] = { functions[0].code.count, functions[1].code.count };
	bool is_shifted = false;
	for (size_t i = 0; i < CG_MIN(counts[0], counts[1]); i++) {
		const struct cg_instruction *a = &functions[0].code.at[i],
					    *b = &functions[1].code.at[i];
		if (a->flow != b->flow || memcmp(a->pattern, b->pattern, sizeof(a->pattern)) != 0 ||
		    !same_operand(functions, &a->memory, &b->memory) ||
		    !same_operand(functions, &a->immediate, &b->immediate))
			return CG_CODE_DIFFERS;
		is_shifted |=
			a->address - functions[0].address != b->address - functions[1].address;
	}
	if (counts[0] != counts[1])
		return CG_CODE_DIFFERS;
	if (!functions[0].is_whole || !functions[1].is_whole)
		return CG_CODE_UNKNOWN;
	return is_shifted && functions[0].size == functions[1].size ? CG_CODE_UNKNOWN
								    : CG_CODE_SAME;
}

enum cg_code_match cg_compare_code(struct cg_elf *const builds[2],
				   const struct cg_elf_function *const functions[2],
				   struct cgdiff_error *err)
{
	struct disassembly both[2] = { 0 };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++) {
		const struct cg_layout *layout = cg_elf_layout(builds[side], err);
		if (!layout || !functions[side]) {
			ok = false;
			break;
		}
		const struct cgdiff_function *function = &functions[side]->lent;
		both[side] = (struct disassembly){ .elf = builds[side],
						   .address = function->address,
						   .size = function->size };
		ok = function->size > 0 &&
		     function->size <= cg_bytes_at(layout, function->address).length &&
		     disassemble(&both[side], err);
	}
	const enum cg_code_match match = ok ? compare(both) : CG_CODE_UNKNOWN;
	free(both[0].code.at);
	free(both[1].code.at);
	return match;
}
