#include "binary/values/locations.h"

enum {
	LONGEST_PROLOGUE_ROWS = 16,
	LARGEST_FRAME_BYTES = 1 << 28
};

/* 0 if it is not known. */
static uint64_t end_of_prologue(struct cg_unit *unit, Dwarf_Die *function, uint64_t address)
{
	Dwarf_Lines *rows;
	const size_t first = cg_first_row_from(&unit->skeleton, address, &rows);
	for (size_t i = first; i < first + LONGEST_PROLOGUE_ROWS; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool ends;
		if (dwarf_lineaddr(row, &address) != 0 || dwarf_haspc(function, address) <= 0)
			break;
		if (dwarf_lineprologueend(row, &ends) == 0 && ends)
			return address;
	}
	return 0;
}

static unsigned register_of(const Dwarf_Op *operation)
{
	if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
		return (unsigned)operation->atom - DW_OP_reg0;
	return operation->atom == DW_OP_regx && operation->number < CG_BASE_STACK
		       ? (unsigned)operation->number
		       : CG_BASE_NONE;
}

struct cg_ready_frame cg_find_frame(const struct cg_abi *abi, struct cg_unit *unit,
				    Dwarf_Die *function, uint64_t address, Dwarf_CFI *frames)
{
	struct cg_ready_frame ready = { .address = end_of_prologue(unit, function, address) };
	Dwarf_Attribute attribute;
	Dwarf_Frame *frame;
	Dwarf_Op *base, *rule;
	size_t count;
	if (!frames || ready.address == 0 ||
	    dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &base, &count) !=
		    0 ||
	    count != 1 || dwarf_cfi_addrframe(frames, ready.address, &frame) != 0)
		return ready;
	if (dwarf_frame_cfa(frame, &rule, &count) == 0 && count == 1 && rule->atom == DW_OP_bregx &&
	    rule->number == register_of(base) && rule->number2 < LARGEST_FRAME_BYTES) {
		ready.is_known = true;
		ready.base = abi->frame_address_offset - (int64_t)rule->number2;
	}
	free(frame);
	return ready;
}

/* In a list, a later location for the same address may be that of a value assigned since. */
static size_t first_location(Dwarf_Die *parameter, uint64_t address, Dwarf_Op **operations)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr base, start, end;
	size_t count;
	if (!dwarf_attr(parameter, DW_AT_location, &attribute))
		return 0;
	for (ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &start, &end,
							operations, &count)) > 0;)
		if (start == address || (start < address && address < end))
			return count;
	return 0;
}

/* LLVM describes a flag as a register that has been cut: DW_OP_breg5 0, DW_OP_lit1, DW_OP_and,
 * DW_OP_stack_value. */
static bool is_lowest_bit(const Dwarf_Op *piece, size_t count)
{
	uint64_t mask = UINT64_MAX;
	if (count < 4 || count % 2 != 0 || piece[0].atom < DW_OP_breg0 ||
	    piece[0].atom > DW_OP_breg31 || piece[0].number != 0)
		return false;
	for (size_t i = 1; i + 1 < count; i += 2)
		mask &= piece[i + 1].atom != DW_OP_and  ? 0
			: piece[i].atom == DW_OP_constu ? piece[i].number
							: (uint64_t)(piece[i].atom == DW_OP_lit1);
	return mask == 1 && piece[count - 1].atom == DW_OP_stack_value;
}

/* `skipped` is how many bits of the piece come before the scalar. */
static struct cg_value_location spot_in(const Dwarf_Op *piece, size_t count, uint64_t skipped)
{
	const int64_t offset = count == 1 ? (int64_t)piece->number : 0;
	if (skipped == 0 && is_lowest_bit(piece, count))
		return (struct cg_value_location){ .base = (uint8_t)(piece->atom - DW_OP_breg0),
						   .bits = 1 };
	if (count == 1 && piece->atom == DW_OP_fbreg && offset > -LARGEST_FRAME_BYTES &&
	    offset < LARGEST_FRAME_BYTES)
		return (struct cg_value_location){ (int)offset + (int)(skipped / 8), CG_BASE_STACK,
						   (uint8_t)(skipped % 8), 0 };
	return (struct cg_value_location){
		0, (uint8_t)(count == 1 && skipped < 64 ? register_of(piece) : CG_BASE_NONE),
		(uint8_t)skipped, 0
	};
}

struct cg_value_location cg_locate(Dwarf_Die *parameter, uint64_t address,
				   const struct cg_scalar *scalar)
{
	Dwarf_Op *operations = NULL;
	const size_t count = first_location(parameter, address, &operations);
	uint64_t first_bit = 0;
	size_t start = 0;
	for (size_t i = 0; i < count && first_bit <= scalar->first_bit; i++) {
		if (operations[i].atom != DW_OP_piece)
			continue;
		const uint64_t end_bit = first_bit + operations[i].number * 8;
		if (scalar->first_bit + scalar->bits <= end_bit)
			return spot_in(operations + start, i - start,
				       scalar->first_bit - first_bit);
		first_bit = end_bit;
		start = i + 1;
	}
	return spot_in(operations, start == 0 ? count : 0, scalar->first_bit);
}
