#include "binary/libdw/entries.h"

enum {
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
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return CG_LANGUAGE_FORTRAN;
	default:
		return CG_LANGUAGE_OTHER;
	}
}

static int by_address(const void *left, const void *right)
{
	const struct cg_described_function *a = left, *b = right;
	return cg_order(a->address, b->address);
}

/* Functions lie in namespaces, and those of a local class or a lambda inside other functions. */
static bool read_functions(struct cg_unit *unit, struct cgdiff_error *err)
{
	bool has_code[CG_DEEPEST_ENTRY] = { false };
	int64_t surplus_in_frame = 0; /* Parameters with a place in the frame, less the others. */
	struct cg_entry_walk walk = { .path = { unit->entry } };
	for (Dwarf_Die *entry; (entry = cg_next_entry(&walk));) {
		struct cg_described_function function = { .entry = *entry };
		const int tag = dwarf_tag(entry);
		Dwarf_Addr base, end;
		const bool is_function = has_code[walk.depth] =
			tag == DW_TAG_subprogram &&
			dwarf_ranges(entry, 0, &base, &function.address, &end) > 0;
		if (is_function && !CG_PUSH(unit->functions, function, err))
			return false;
		if (tag == DW_TAG_formal_parameter && has_code[walk.depth - 1])
			surplus_in_frame += cg_is_in_frame(entry) ? 1 : -1;
		unit->has_types |= tag == DW_TAG_formal_parameter || tag == DW_TAG_base_type ||
				   (is_function && (cg_entry_has(entry, DW_AT_type) ||
						    cg_entry_has(entry, DW_AT_prototyped)));
	}
	unit->is_optimised = surplus_in_frame <= 0;
	cg_sort(unit->functions.at, unit->functions.count, sizeof(*unit->functions.at), by_address);
	return true;
}

/* dwarf_addrdie would need an index of addresses, which clang does not write. */
struct cg_unit *cg_unit_holding(struct cg_elf *elf, uint64_t address, struct cgdiff_error *err)
{
	if (!cg_elf_load_lines(elf) ||
	    (!elf->units && (!(elf->units = cg_allocate(sizeof(*elf->units), err)) ||
			     !list_units(elf->units, elf->dwarf, err))))
		return NULL;
	const struct cg_units *units = elf->units;
	const size_t count = CG_COUNT_UP_TO(units->ranges, start, address);
	for (size_t i = count; i > 0 && count - i < MOST_OVERLAPS; i--)
		if (address < units->ranges.at[i - 1].end)
			return &units->list.at[units->ranges.at[i - 1].unit];
	return NULL;
}

bool cg_find_function(struct cg_unit *unit, uint64_t address, Dwarf_Die *function,
		      struct cgdiff_error *err)
{
	if (!unit->is_read) {
		unit->is_read = true;
		dwarf_cu_info(unit->skeleton.cu, NULL, NULL, NULL, &unit->entry, NULL, NULL, NULL);
		if (!unit->entry.cu)
			unit->entry = unit->skeleton;
		unit->by_gcc = cg_starts_with(
			cg_span_of(cg_entry_text(&unit->entry, DW_AT_producer)), "GNU ");
		unit->language = language_of(&unit->entry);
		if (unit->language != CG_LANGUAGE_OTHER && !read_functions(unit, err))
			return false;
	}
	const size_t count = CG_COUNT_UP_TO(unit->functions, address, address);
	if (count == 0 || unit->functions.at[count - 1].address != address)
		return false;
	*function = unit->functions.at[count - 1].entry;
	return true;
}

Dwarf_Die *cg_next_entry(struct cg_entry_walk *walk)
{
	Dwarf_Die *path = walk->path;
	if (walk->depth + 1 < CG_DEEPEST_ENTRY &&
	    dwarf_child(&path[walk->depth], &path[walk->depth + 1]) == 0)
		return &path[++walk->depth];
	while (walk->depth > 0 && dwarf_siblingof(&path[walk->depth], &path[walk->depth]) != 0)
		walk->depth--;
	return walk->depth > 0 ? &path[walk->depth] : NULL;
}

bool cg_is_in_frame(Dwarf_Die *parameter)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	return dwarf_formblock(dwarf_attr(parameter, DW_AT_location, &attribute), &block) == 0 &&
	       block.length > 0 && block.data[0] == DW_OP_fbreg;
}
