#include "binary/values/planner.h"

#include <elfutils/libdwfl.h>

#include "binary/values/parameters.h"

static const struct cg_abi *const abis[] = { &cg_amd64_abi };

static bool has_suffix(const struct cg_elf *elf, uint64_t address, const char *words)
{
	const struct cg_elf_function *function = cg_elf_function_at(elf, address);
	const char *name = function ? function->lent.name : "";
	/* Two dots stand for :: in Rust's names. */
	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));)
		if (dot[-1] != '.' &&
		    cg_is_one_of((struct cg_span){ dot + 1, strcspn(dot + 1, ".") }, words))
			return true;
	return false;
}

bool cg_plan_function(struct cg_elf *elf, uint64_t address, struct cg_plan *plan,
		      struct cgdiff_error *err)
{
	struct cg_planned_function function = { .address = address };
	if (!cg_elf_load_lines(elf))
		return true;
	for (size_t i = 0; i < CG_COUNT(abis); i++)
		if (abis[i]->machine == elf->machine)
			function.abi = abis[i];
	if (!function.abi) {
		elf->problem = "is for a processor whose values cannot be read";
		return true;
	}
	function.unit = cg_find_function(elf, address, &function.entry, err);
	/* A part of a function is described as the whole, but starts after some of it has run. */
	if (!function.unit || !function.unit->has_types ||
	    has_suffix(elf, address, "part cold specialized argprom argelim") ||
	    cg_entry_number(&function.entry, DW_AT_calling_convention, DW_CC_normal) !=
		    DW_CC_normal)
		return !cg_failed(err);
	function.frames = dwfl_module_eh_cfi(elf->module, &(Dwarf_Addr){ 0 });
	function.is_clone = has_suffix(elf, address, "constprop isra");
	return cg_plan_parameters(&function, plan, err);
}
