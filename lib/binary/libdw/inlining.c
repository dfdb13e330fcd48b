#include "binary/inlining.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <xxhash.h>

struct debug_scope {
	Dwarf_Die die;
	struct cg_source_function function; /* The innermost one that it is, or lies in. */
	bool is_own_code; /* It is a function of the program that has code of its own. */
};

struct inlining_walk {
	const struct cg_inlining_visitor *visitor;
	struct cg_toolchain *toolchain;
	CG_ARRAY(struct debug_scope) scopes;
	bool unit_is_library, unit_has_own_code;
};

static bool has_flag(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	bool flag = false;
	return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

static bool is_in_standard_library(const char *path)
{
	return path && (strstr(path, "/include/c++/") || strstr(path, "/rustc/") ||
			strstr(path, "/rustlib/") || strstr(path, "/rust/deps"));
}

static struct cg_source_function describe(const struct inlining_walk *walk, Dwarf_Die *die)
{
	return (struct cg_source_function){
		.name = dwarf_diename(die),
		.is_library = walk->unit_is_library || is_in_standard_library(dwarf_decl_file(die)),
		.is_artificial = has_flag(die, DW_AT_artificial),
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

static void count_parameter(struct cg_toolchain *toolchain, Dwarf_Die *die)
{
	Dwarf_Attribute location;
	Dwarf_Op *operations;
	size_t count;
	if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &location), &operations, &count) ==
		    0 &&
	    count > 0 && operations[0].atom == DW_OP_fbreg)
		toolchain->parameters_in_frame++;
	else
		toolchain->signs_of_optimising++;
}

/* Fills in the scope, which starts as a copy of its parent's. */
static bool take_entry(struct inlining_walk *walk, struct debug_scope *scope)
{
	const struct debug_scope parent = scope[-1];
	Dwarf_Die *die = &scope->die;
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
		if (parent.is_own_code)
			count_parameter(walk->toolchain, die);
		return true;
	default:
		return true;
	}
}

static bool walk_unit(struct inlining_walk *walk, const Dwarf_Die *unit, struct cgdiff_error *err)
{
	walk->scopes.count = 0;
	bool ok = CG_PUSH(walk->scopes, (struct debug_scope){ .die = *unit }, err);
	while (ok && walk->scopes.count > 0) {
		struct debug_scope next = { 0 };
		if (dwarf_child(&walk->scopes.at[walk->scopes.count - 1].die, &next.die) != 0)
			while (--walk->scopes.count > 0 &&
			       dwarf_siblingof(&walk->scopes.at[walk->scopes.count].die,
					       &next.die) != 0)
				continue;
		ok = walk->scopes.count == 0 ||
		     (CG_PUSH(walk->scopes, next, err) &&
		      take_entry(walk, &walk->scopes.at[walk->scopes.count - 1]));
	}
	return ok;
}

static bool calls_assert(Dwfl_Module *module)
{
	for (int i = dwfl_module_getsymtab(module) - 1; i > 0; i--) {
		const char *name = dwfl_module_getsym_info(module, i, &(GElf_Sym){ 0 },
							   &(GElf_Addr){ 0 }, NULL, NULL, NULL);
		if (name && cg_starts_with(cg_span_of(name), "__assert_fail"))
			return true;
	}
	return false;
}

bool cg_visit_inlining(struct cg_elf *elf, const struct cg_inlining_visitor *visitor,
		       struct cg_toolchain *toolchain, struct cgdiff_error *err)
{
	struct inlining_walk walk = { .visitor = visitor, .toolchain = toolchain };
	struct cg_map producers = { 0 };
	Dwarf_Die unit, split;
	Dwarf_Attribute attribute;
	bool ok = true;
	if (!cg_elf_load_lines(elf))
		return true;
	toolchain->has_asserts |= calls_assert(elf->module);
	for (Dwarf_CU *next = NULL;
	     ok && dwarf_get_units(elf->dwarf, next, &next, NULL, NULL, &unit, &split) == 0;) {
		Dwarf_Die *root =
			dwarf_tag(&unit) == DW_TAG_skeleton_unit && split.addr ? &split : &unit;
		const char *producer =
			dwarf_formstring(dwarf_attr(root, DW_AT_producer, &attribute));
		walk.unit_is_library = producer && strstr(producer, "rustc") &&
				       is_in_standard_library(dwarf_formstring(
					       dwarf_attr(root, DW_AT_comp_dir, &attribute)));
		walk.unit_has_own_code = false;
		ok = walk_unit(&walk, root, err);
		if (!ok || !producer || !walk.unit_has_own_code)
			continue;
		const uint64_t hash = XXH3_64bits(producer, strlen(producer));
		toolchain->producers += cg_map_get(&producers, hash) ? 0 : hash;
		toolchain->is_llvm |= strstr(producer, "clang") != NULL;
		ok = cg_map_set(&producers, hash, 1, err);
	}
	free(producers.slots);
	free(walk.scopes.at);
	return ok;
}
