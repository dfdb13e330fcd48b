#include "binary/values/debug_entries.h"

enum {
	DEEPEST_NESTING = 64,
	MOST_OVERLAPS = 64
};

/* Several units claim an inline function, and the linker has kept the first one's. */
static int by_start(const void *left, const void *right)
{
	const struct cg_unit_range *a = left, *b = right;
	return a->start != b->start ? cg_order(a->start, b->start) : cg_order(b->unit, a->unit);
}

static bool list_units(struct cg_units *units, Dwarf *dwarf, struct cgdiff_error *err)
{
	struct cg_unit unit = { 0 };
	uint8_t type;
	for (Dwarf_CU *next = NULL;
	     dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.skeleton, NULL) == 0;) {
		struct cg_unit_range range = { .unit = units->list.count };
		Dwarf_Addr base;
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&unit.skeleton, at, &base, &range.start, &range.end)) > 0;)
			if (range.start > 1 && !CG_PUSH(units->ranges, range, err))
				return false;
		if (!CG_PUSH(units->list, unit, err))
			return false;
	}
	cg_sort(units->ranges.at, units->ranges.count, sizeof(*units->ranges.at), by_start);
	return true;
}

void cg_units_free(struct cg_units *units)
{
	if (!units)
		return;
	for (size_t i = 0; i < units->list.count; i++)
		free(units->list.at[i].functions.at);
	free(units->list.at);
	free(units->ranges.at);
	free(units);
}

static enum cg_language language_of(Dwarf_Die *unit)
{
	enum {
		C_PLUS_PLUS_17 = 0x2a,
		C_PLUS_PLUS_20,
		C17
	};
	switch (dwarf_srclang(unit)) {
	case DW_LANG_C:
	case DW_LANG_C89:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case C17:
		return CG_LANGUAGE_C;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case C_PLUS_PLUS_17:
	case C_PLUS_PLUS_20:
		return CG_LANGUAGE_CXX;
	case DW_LANG_Rust:
		return CG_LANGUAGE_RUST;
	default:
		return CG_LANGUAGE_OTHER;
	}
}

static bool stays_in_frame(Dwarf_Die *parameter)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	return dwarf_attr(parameter, DW_AT_location, &attribute) &&
	       dwarf_formblock(&attribute, &block) == 0 && block.length > 0 &&
	       block.data[0] == DW_OP_fbreg;
}

static int by_address(const void *left, const void *right)
{
	const struct cg_described_function *a = left, *b = right;
	return cg_order(a->address, b->address);
}

/* Functions lie in namespaces, and those of a local class or a lambda inside other functions. */
static bool read_functions(struct cg_unit *unit, struct cgdiff_error *err)
{
	Dwarf_Die path[DEEPEST_NESTING];
	bool has_code[DEEPEST_NESTING] = { false };
	int64_t surplus_in_frame = 0; /* Parameters with a place in the frame, less the others. */
	path[0] = unit->entry;
	for (size_t depth = dwarf_child(&path[0], &path[1]) == 0; depth > 0;) {
		struct cg_described_function function = { .entry = path[depth] };
		const int tag = dwarf_tag(&path[depth]);
		Dwarf_Addr base, end;
		has_code[depth] = tag == DW_TAG_subprogram &&
				  dwarf_ranges(&path[depth], 0, &base, &function.address, &end) > 0;
		if (has_code[depth] && !CG_PUSH(unit->functions, function, err))
			return false;
		if (tag == DW_TAG_formal_parameter && has_code[depth - 1])
			surplus_in_frame += stays_in_frame(&path[depth]) ? 1 : -1;
		unit->has_types |=
			tag == DW_TAG_formal_parameter || tag == DW_TAG_base_type ||
			(has_code[depth] && (cg_entry_has(&path[depth], DW_AT_type) ||
					     cg_entry_has(&path[depth], DW_AT_prototyped)));
		if (depth + 1 < DEEPEST_NESTING && dwarf_child(&path[depth], &path[depth + 1]) == 0)
			depth++;
		else
			while (depth > 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
				depth--;
	}
	unit->is_optimised = surplus_in_frame <= 0;
	cg_sort(unit->functions.at, unit->functions.count, sizeof(*unit->functions.at), by_address);
	return true;
}

static bool read_unit(struct cg_unit *unit, struct cgdiff_error *err)
{
	Dwarf_Attribute attribute;
	uint8_t type;
	if (unit->is_read)
		return true;
	unit->is_read = true;
	if (dwarf_cu_info(unit->skeleton.cu, NULL, &type, NULL, &unit->entry, NULL, NULL, NULL) !=
		    0 ||
	    type != DW_UT_skeleton || !unit->entry.cu)
		unit->entry = unit->skeleton;
	const char *producer =
		dwarf_formstring(dwarf_attr(&unit->entry, DW_AT_producer, &attribute));
	unit->by_gcc = producer && cg_starts_with(cg_span_of(producer), "GNU ");
	unit->language = language_of(&unit->entry);
	return unit->language == CG_LANGUAGE_OTHER || read_functions(unit, err);
}

struct cg_unit *cg_find_function(struct cg_elf *elf, uint64_t address, Dwarf_Die *function,
				 struct cgdiff_error *err)
{
	if (!elf->units && (!(elf->units = cg_allocate(sizeof(*elf->units), err)) ||
			    !list_units(elf->units, elf->dwarf, err)))
		return NULL;
	const struct cg_units *units = elf->units;
	const size_t count = CG_COUNT_UP_TO(units->ranges, start, address);
	for (size_t i = count; i > 0 && count - i < MOST_OVERLAPS; i--) {
		struct cg_unit *unit = &units->list.at[units->ranges.at[i - 1].unit];
		if (address >= units->ranges.at[i - 1].end || !read_unit(unit, err) ||
		    unit->functions.count == 0)
			continue;
		const struct cg_described_function *found = bsearch(
			&(struct cg_described_function){ .address = address }, unit->functions.at,
			unit->functions.count, sizeof(*found), by_address);
		if (found) {
			*function = found->entry;
			return unit;
		}
	}
	return NULL;
}
