#include "binary/inlining.h"

#include <xxhash.h>

#include "binary/libdw/entries.h"

struct debug_scope {
	struct cg_source_function function; /* The innermost one that it is, or lies in. */
	bool is_own_code; /* It is a function of the program that has code of its own. */
};

struct inlining_walk {
	const struct cg_inlining_visitor *visitor;
	struct cg_toolchain *toolchain;
	struct debug_scope scopes[CG_DEEPEST_ENTRY]; /* By depth. */
	bool unit_is_library, unit_has_own_code;
};

static bool is_in_standard_library(const char *path)
{
	return path && (strstr(path, "/include/c++/") || strstr(path, "/rustc/") ||
			strstr(path, "/src/rustc-") || strstr(path, "/rustlib/") ||
			strstr(path, "/rust/deps"));
}

static struct cg_source_function describe(const struct inlining_walk *walk, Dwarf_Die *die)
{
	return (struct cg_source_function){
		.name = dwarf_diename(die),
		.is_library = walk->unit_is_library || is_in_standard_library(dwarf_decl_file(die)),
		.is_artificial = cg_entry_has(die, DW_AT_artificial),
	};
}

static bool report(const struct inlining_walk *walk, enum cg_compiled how,
		   const struct cg_source_function *caller,
		   const struct cg_source_function *function)
{
	return !function->name || (caller && !caller->name) ||
	       walk->visitor->visit(walk->visitor->context, how, caller, function);
}

static bool take_call_site(const struct inlining_walk *walk, Dwarf_Die *site,
			   const struct cg_source_function *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Die callee;
	if ((!dwarf_attr(site, DW_AT_call_origin, &attribute) &&
	     !dwarf_attr(site, DW_AT_abstract_origin, &attribute)) ||
	    !dwarf_formref_die(&attribute, &callee))
		return true;
	const struct cg_source_function function = describe(walk, &callee);
	return report(walk, CG_COMPILED_AS_CALL, caller, &function);
}

/* Fills in the scope, which starts as a copy of its parent's. */
static bool take_entry(struct inlining_walk *walk, Dwarf_Die *die, struct debug_scope *scope)
{
	const struct debug_scope parent = scope[-1];
	scope->function = parent.function;
	scope->is_own_code = false;
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram: {
		const bool has_code =
			dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
		if (!has_code && dwarf_hasattr(die, DW_AT_declaration))
			return true;
		scope->function = describe(walk, die);
		scope->is_own_code = has_code && !scope->function.is_library;
		walk->unit_has_own_code |= scope->is_own_code;
		return report(walk, has_code ? CG_COMPILED_WHOLE : CG_COMPILED_AWAY, NULL,
			      &scope->function);
	}
	case DW_TAG_inlined_subroutine:
		scope->function = describe(walk, die);
		walk->toolchain->signs_of_optimising += !scope->function.is_library &&
							!scope->function.is_artificial &&
							!parent.function.is_library;
		return report(walk, CG_COMPILED_INLINE, &parent.function, &scope->function);
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
		walk->toolchain->signs_of_optimising += !parent.function.is_library;
		return take_call_site(walk, die, &parent.function);
	case DW_TAG_formal_parameter:
		if (parent.is_own_code && cg_is_in_frame(die))
			walk->toolchain->parameters_in_frame++;
		else if (parent.is_own_code)
			walk->toolchain->signs_of_optimising++;
		return true;
	default:
		return true;
	}
}

bool cg_visit_inlining(struct cg_elf *elf, const struct cg_inlining_visitor *visitor,
		       struct cg_toolchain *toolchain, struct cgdiff_error *err)
{
	struct inlining_walk walk = { .visitor = visitor, .toolchain = toolchain };
	struct cg_map producers = { 0 };
	Dwarf_Die unit, split;
	bool ok = true;
	if (!cg_elf_load_lines(elf))
		return true;
	toolchain->has_asserts |= elf->calls_assert;
	for (Dwarf_CU *next = NULL;
	     ok && dwarf_get_units(elf->dwarf, next, &next, NULL, NULL, &unit, &split) == 0;) {
		struct cg_entry_walk entries = {
			.path = { dwarf_tag(&unit) == DW_TAG_skeleton_unit && split.addr ? split
											 : unit }
		};
		const char *producer = cg_entry_text(entries.path, DW_AT_producer);
		walk.unit_is_library =
			strstr(producer, "rustc") &&
			is_in_standard_library(cg_entry_text(entries.path, DW_AT_comp_dir));
		walk.unit_has_own_code = false;
		for (Dwarf_Die *entry; ok && (entry = cg_next_entry(&entries));)
			ok = take_entry(&walk, entry, &walk.scopes[entries.depth]);
		if (!ok || !*producer || !walk.unit_has_own_code)
			continue;
		const uint64_t hash = XXH3_64bits(producer, strlen(producer));
		toolchain->producers += cg_map_get(&producers, hash) ? 0 : hash;
		toolchain->is_llvm |= strstr(producer, "clang") != NULL;
		ok = cg_map_set(&producers, hash, 1, err);
	}
	free(producers.slots);
	return ok;
}
