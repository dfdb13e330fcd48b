/* The names of variables, by where they are. */
#include "binary/elf.h"

#include "binary/libdw/entries.h"

/* 0 if it is not known. */
static uint64_t size_of(Dwarf_Die *variable)
{
	Dwarf_Die type;
	Dwarf_Word size;
	return cg_entry_type(variable, &type) && dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

static bool is_at(Dwarf_Die *variable, const struct cg_variable_place *place, bool counts_from_cfa)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *location;
	size_t length;
	if (dwarf_getlocation_addr(dwarf_attr(variable, DW_AT_location, &attribute), place->code,
				   &location, &length, 1) != 1 ||
	    length != 1)
		return false;
	if (!place->in_memory)
		return place->number < 32 && location->atom == DW_OP_reg0 + place->number;
	if (location->atom == DW_OP_addr)
		return place->address - location->number < size_of(variable);
	return location->atom == DW_OP_fbreg && counts_from_cfa &&
	       (uint64_t)place->in_frame - location->number < size_of(variable);
}

static bool has_cfa_for_base(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *base;
	size_t length;
	return dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &base,
				 &length) == 0 &&
	       length == 1 && base->atom == DW_OP_call_frame_cfa;
}

struct cg_variable cg_elf_variable(struct cg_elf *elf, const struct cg_variable_place *place)
{
	struct cg_unit *unit = cg_unit_holding(elf, place->code, &(struct cgdiff_error){ 0 });
	struct cg_variable found = { 0 };
	bool counts_from_cfa = false, has_inner = unit != NULL;
	/* From the unit inwards, so that the innermost name stands. */
	for (Dwarf_Die scope = unit ? unit->skeleton : (Dwarf_Die){ 0 }, inner = scope, child;
	     has_inner; scope = inner) {
		has_inner = false;
		counts_from_cfa |= has_cfa_for_base(&scope);
		for (int ended = dwarf_child(&scope, &child); !ended;
		     ended = dwarf_siblingof(&child, &child)) {
			const int tag = dwarf_tag(&child);
			if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
				if (is_at(&child, place, counts_from_cfa) && dwarf_diename(&child))
					found = (struct cg_variable){
						dwarf_diename(&child),
						place->in_memory && size_of(&child) > place->size
					};
			} else if (!has_inner && dwarf_haspc(&child, place->code) > 0) {
				has_inner = true;
				inner = child;
			}
		}
	}
	return found;
}
