#include "binary/values/locations.h"

enum {
	FRAME_ADDRESS_OFFSET = 8, /* Of the canonical frame address, from CG_BASE_ENTRY_SP. */
	LONGEST_PROLOGUE_ROWS = 16,
	LARGEST_FRAME_BYTES = 1 << 28
};

/* LLVM marks the row at which a prologue ends. With gcc it is the second row. 0 if it is not known.
 */
static uint64_t end_of_prologue(struct cg_unit *unit, Dwarf_Die *function, uint64_t address)
{
	Dwarf_Lines *rows;
	const size_t first = cg_first_row_from(&unit->skeleton, address, &rows);
	for (size_t i = first; i < first + LONGEST_PROLOGUE_ROWS; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool ends = i == first + 1;
		if (dwarf_lineaddr(row, &address) != 0 || dwarf_haspc(function, address) <= 0)
			break;
		if (!unit->by_gcc)
			dwarf_lineprologueend(row, &ends);
		if (ends)
			return address;
	}
	return 0;
}

static bool is_small(int64_t offset)
{
	return offset > -LARGEST_FRAME_BYTES && offset < LARGEST_FRAME_BYTES;
}

static bool is_based_on_register(const Dwarf_Op *operation)
{
	return operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31;
}

static unsigned register_of(const Dwarf_Op *operation)
{
	if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
		return (unsigned)operation->atom - DW_OP_reg0;
	return operation->atom == DW_OP_regx && operation->number < CG_BASE_RESULT_ADDRESS
		       ? (unsigned)operation->number
		       : CG_BASE_NONE;
}

/* What a register will hold at the end of the prologue, counted from the stack pointer on entry. */
static struct cg_value_location foresee_register(Dwarf_Die *function, unsigned number,
						 uint64_t ready, Dwarf_CFI *frames)
{
	struct cg_value_location base = CG_NOWHERE;
	Dwarf_Frame *frame;
	Dwarf_Op *rule;
	Dwarf_Addr end = 0;
	size_t count;
	if (!frames || ready == 0 || dwarf_cfi_addrframe(frames, ready, &frame) != 0)
		return base;
	dwarf_frame_info(frame, NULL, &end, NULL);
	if (dwarf_frame_cfa(frame, &rule, &count) == 0 && count == 1 && rule->atom == DW_OP_bregx &&
	    rule->number == number && is_small((int64_t)rule->number2))
		base = (struct cg_value_location){ { FRAME_ADDRESS_OFFSET - (int)rule->number2 },
						   .base = CG_BASE_ENTRY_SP };
	free(frame);
	/* An optimised function may put off making its frame until some path needs it. */
	return base.offsets[0] == 0 && dwarf_haspc(function, end) > 0 ? CG_NOWHERE : base;
}

struct cg_reading_point cg_find_reading_point(const struct cg_abi *abi, struct cg_unit *unit,
					      Dwarf_Die *function, uint64_t address,
					      bool is_optimised, Dwarf_CFI *frames)
{
	const uint64_t ready = end_of_prologue(unit, function, address);
	const bool is_entry = is_optimised || ready <= address;
	struct cg_reading_point point = { abi, is_entry ? address : ready, is_entry, unit->by_gcc,
					  CG_NOWHERE };
	Dwarf_Attribute attribute;
	Dwarf_Op *base;
	size_t count = 0;
	if (!dwarf_attr(function, DW_AT_frame_base, &attribute))
		return point;
	/* DWARF 2 has a list, with the canonical frame address for each part of the function. */
	if (dwarf_getlocation_addr(&attribute, point.address, &base, &count, 1) != 1 || count != 1)
		return point;
	if (base->atom == DW_OP_call_frame_cfa || (unit->by_gcc && is_based_on_register(base)))
		point.frame_base = (struct cg_value_location){ { FRAME_ADDRESS_OFFSET },
							       .base = CG_BASE_ENTRY_SP };
	else if (is_entry)
		point.frame_base = foresee_register(function, register_of(base), ready, frames);
	else if (abi->is_frame_register(register_of(base)))
		point.frame_base.base = (uint8_t)register_of(base);
	return point;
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

static bool has_list_of_locations(Dwarf_Die *parameter)
{
	return dwarf_formblock(dwarf_attr(parameter, DW_AT_location, &(Dwarf_Attribute){ 0 }),
			       &(Dwarf_Block){ 0 }) != 0;
}

/* LLVM describes a flag as a register that has been cut: DW_OP_breg5 0, DW_OP_lit1, DW_OP_and,
 * DW_OP_stack_value. */
static bool is_lowest_bit(const Dwarf_Op *piece, size_t count)
{
	uint64_t mask = UINT64_MAX;
	if (count < 4 || count % 2 != 0 || !is_based_on_register(piece) || piece[0].number != 0)
		return false;
	for (size_t i = 1; i + 1 < count; i += 2)
		mask &= piece[i + 1].atom != DW_OP_and  ? 0
			: piece[i].atom == DW_OP_constu ? piece[i].number
							: (uint64_t)(piece[i].atom == DW_OP_lit1);
	return mask == 1 && piece[count - 1].atom == DW_OP_stack_value;
}

struct cg_value_location cg_follow_pointer(struct cg_value_location pointer, uint32_t first_bit)
{
	if (pointer.base == CG_BASE_NONE || pointer.loads == CG_COUNT(pointer.offsets) ||
	    pointer.shift > 0)
		return CG_NOWHERE;
	pointer.offsets[pointer.loads++] += (int)(first_bit / 8);
	pointer.shift = (uint8_t)(first_bit % 8);
	return pointer;
}

/* Takes a register, a place in memory, or a place that such memory points to. `skipped` is how many
 * bits of the piece come before those that are wanted. */
static struct cg_value_location evaluate(const struct cg_reading_point *point,
					 const Dwarf_Op *piece, size_t count, uint32_t skipped)
{
	if (skipped == 0 && is_lowest_bit(piece, count))
		return (struct cg_value_location){ .base = (uint8_t)(piece->atom - DW_OP_breg0),
						   .bits = 1 };
	if (count == 1 && skipped < 64 && register_of(piece) != CG_BASE_NONE)
		return (struct cg_value_location){ .base = (uint8_t)register_of(piece),
						   .shift = (uint8_t)skipped };
	if ((count != 1 && (count != 2 || piece[1].atom != DW_OP_deref)) ||
	    (piece->atom != DW_OP_fbreg && !is_based_on_register(piece)) ||
	    !is_small((int64_t)piece->number))
		return CG_NOWHERE;
	struct cg_value_location address =
		piece->atom == DW_OP_fbreg
			? point->frame_base
			: (struct cg_value_location){ .base = (uint8_t)(piece->atom -
									DW_OP_breg0) };
	address.offsets[0] += (int)(int64_t)piece->number;
	return cg_follow_pointer(count == 2 ? cg_follow_pointer(address, 0) : address, skipped);
}

/* One location is often given for a whole function. On entry it holds only if the caller has put
 * the value there: in an argument's register, or in its own part of the stack. */
static bool is_filled(const struct cg_reading_point *point, struct cg_value_location location)
{
	if (location.base == CG_BASE_ENTRY_SP)
		return !point->is_entry || location.offsets[0] >= FRAME_ADDRESS_OFFSET;
	return point->abi->is_argument_register(location.base) ||
	       (!point->is_entry && point->abi->is_frame_register(location.base));
}

struct cg_value_location cg_locate_parameter(const struct cg_reading_point *point,
					     Dwarf_Die *parameter, uint32_t first_bit,
					     uint32_t bits)
{
	Dwarf_Op *operations = NULL;
	const size_t count = first_location(parameter, point->address, &operations);
	size_t start = 0, end = 0;
	uint64_t piece_bit = 0;
	for (; end < count && piece_bit <= first_bit; end++) {
		if (operations[end].atom != DW_OP_piece)
			continue;
		if (first_bit + bits <= piece_bit + operations[end].number * 8)
			break;
		piece_bit += operations[end].number * 8;
		start = end + 1;
	}
	/* gcc may not track a value that fills several registers, and then names those that it will
	 * have been moved to. */
	if (start == end || piece_bit > first_bit ||
	    (end < count && point->is_entry && point->by_gcc && !has_list_of_locations(parameter)))
		return CG_NOWHERE;
	const struct cg_value_location location =
		evaluate(point, operations + start, end - start, first_bit - (uint32_t)piece_bit);
	return is_filled(point, location) ? location : CG_NOWHERE;
}

struct cg_value_location cg_locate_in_frame(const struct cg_reading_point *point,
					    Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	return dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &operations,
				 &count) == 0 &&
			       count == 1 && operations->atom == DW_OP_fbreg
		       ? evaluate(point, operations, count, 0)
		       : CG_NOWHERE;
}
