/* The compilation units of DWARF, and the attributes of their entries. */
#ifndef CG_ENTRIES_H
#define CG_ENTRIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "binary/elf.h"

enum cg_language {
	CG_LANGUAGE_OTHER,
	CG_LANGUAGE_C,
	CG_LANGUAGE_CXX,
	CG_LANGUAGE_RUST,
	CG_LANGUAGE_FORTRAN,
};

struct cg_described_function {
	uint64_t address;
	Dwarf_Die entry;
};

struct cg_unit {
	Dwarf_Die skeleton; /* Has the line table. Differs from `entry` with -gsplit-dwarf. */

	bool is_read; /* The members below are filled in. */
	Dwarf_Die entry;
	enum cg_language language;
	bool by_gcc;
	bool has_types;    /* With -g1 it has none, and every function seems to take nothing. */
	bool is_optimised; /* Most of its arguments have no fixed place in a frame. */
	CG_ARRAY(struct cg_described_function) functions; /* By address. */
};

struct cg_unit_range {
	uint64_t start, end;
	size_t unit;
};

/* The compilation units of a file. A unit is read when it is first asked about. */
struct cg_units {
	CG_ARRAY(struct cg_unit) list;
	CG_ARRAY(struct cg_unit_range) ranges; /* By start. */
};

void cg_units_free(struct cg_units *units);
/* NULL if there is none, and on failure. */
struct cg_unit *cg_unit_holding(struct cg_elf *elf, uint64_t address, struct cgdiff_error *err);
/* Reads the unit, and sets *function to the one that starts at the address, if any does. */
bool cg_find_function(struct cg_unit *unit, uint64_t address, Dwarf_Die *function,
		      struct cgdiff_error *err);

enum {
	CG_DEEPEST_ENTRY = 256
};

/* Goes through all entries below path[0], parents first. */
struct cg_entry_walk {
	Dwarf_Die path[CG_DEEPEST_ENTRY];
	size_t depth;
};

/* NULL after the last. */
Dwarf_Die *cg_next_entry(struct cg_entry_walk *walk);
/* Whether it has one place in the frame throughout its function. */
bool cg_is_in_frame(Dwarf_Die *parameter);

/* Sets *rows to the unit's line table, or to NULL. Returns the index of the first row that
 * describes this address or a later one. */
size_t cg_first_row_from(Dwarf_Die *unit, uint64_t address, Dwarf_Lines **rows);

/* These also look at the declaration that an entry stands for. */
static inline bool cg_entry_has(Dwarf_Die *entry, unsigned name)
{
	return dwarf_hasattr_integrate(entry, name) > 0;
}

static inline uint64_t cg_entry_number(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0
		       ? number
		       : otherwise;
}

/* Empty if there is none. */
static inline const char *cg_entry_text(Dwarf_Die *entry, unsigned name)
{
	const char *text =
		dwarf_formstring(dwarf_attr_integrate(entry, name, &(Dwarf_Attribute){ 0 }));
	return text ? text : "";
}

static inline struct cg_span cg_entry_name(Dwarf_Die *entry)
{
	return cg_span_of(cg_entry_text(entry, DW_AT_name));
}

/* False for void. `type` may be `entry`. */
static inline bool cg_entry_type(Dwarf_Die *entry, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	if (!dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type))
		return false;
	return !dwarf_attr(type, DW_AT_signature, &attribute) ||
	       dwarf_formref_die(&attribute, type);
}

#define CG_FOR_ENTRIES_IN(child, parent)                                                           \
	for (int child##_ended = dwarf_child(parent, &(child)); !child##_ended;                    \
	     child##_ended = dwarf_siblingof(&(child), &(child)))

#endif
