#include "binary/values/planner.h"

#include <stdio.h>

#include "binary/elf.h"
#include "symbols/normalise.h"
#include "trace/signature.h"

#ifdef CG_HAVE_LIBDW
#include <elfutils/libdwfl.h>

#include "binary/values/parameters.h"
#endif

struct cg_value_planner {
	struct cg_elf elf;
	char *object;
	bool is_runtime;
#ifdef CG_HAVE_LIBDW
	struct cg_units units;
	Dwarf_CFI *frames;
#endif
};

#ifdef CG_HAVE_LIBDW

static bool load(struct cg_value_planner *planner, struct cgdiff_error *err)
{
	struct cg_elf *elf = &planner->elf;
	Dwarf_Addr bias;
	if (!cg_abi_serves(dwfl_module_getelf(elf->module, &bias))) {
		elf->problem = "is for a processor whose values cannot be read";
		return true;
	}
	planner->frames = dwfl_module_eh_cfi(elf->module, &bias);
	return cg_list_units(&planner->units, elf->dwarf, err);
}

static void unload(struct cg_value_planner *planner)
{
	cg_units_free(&planner->units);
}

static bool has_suffix(const struct cg_elf *elf, uint64_t address, const char *words)
{
	const struct cg_elf_function *function = cg_elf_function_before(elf, address);
	const char *name = function && function->lent.address == address ? function->lent.name : "";
	/* Two dots stand for :: in Rust's names. */
	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));)
		if (dot[-1] != '.' &&
		    cg_is_one_of((struct cg_span){ dot + 1, strcspn(dot + 1, ".") }, words))
			return true;
	return false;
}

/* A part of a function is described as the whole, but starts after some of it has run. */
static bool plan_described(struct cg_value_planner *planner, uint64_t address, struct cg_plan *plan,
			   struct cgdiff_error *err)
{
	struct cg_planned_function function = { .address = address, .frames = planner->frames };
	function.unit = cg_find_function(&planner->units, address, &function.entry, err);
	if (!function.unit || !function.unit->has_types ||
	    has_suffix(&planner->elf, address, "part cold specialized argprom argelim") ||
	    cg_entry_number(&function.entry, DW_AT_calling_convention, DW_CC_normal) !=
		    DW_CC_normal)
		return !cg_failed(err);
	function.is_clone = has_suffix(&planner->elf, address, "constprop isra");
	return cg_plan_parameters(&function, plan, err);
}

#else

/* No file opens in such a build. */
#define load(planner, err) true
#define unload(planner) ((void)(planner))
#define plan_described(planner, address, plan, err) ((void)(address), !cg_failed(err))

#endif

struct cg_value_planner *cg_value_planner_new(const char *path, struct cgdiff_error *err)
{
	struct cg_value_planner *planner = cg_allocate(sizeof(*planner), err);
	const char *slash = strrchr(path, '/'), *object = slash ? slash + 1 : path;
	if (!planner)
		return NULL;
	planner->object = cg_copy_string(object, strlen(object), err);
	planner->is_runtime = cg_role_of(cg_span_of("main"), cg_span_of(object)) != CG_ROLE_PROGRAM;
	if (!planner->is_runtime && cg_elf_open(&planner->elf, path, true, err) &&
	    cg_elf_load_lines(&planner->elf) && !load(planner, err))
		planner->elf.problem = "cannot be read";
	if (!cg_failed(err))
		return planner;
	cg_value_planner_free(planner);
	return NULL;
}

void cg_value_planner_free(struct cg_value_planner *planner)
{
	if (!planner)
		return;
	unload(planner);
	cg_elf_close(&planner->elf);
	free(planner->object);
	free(planner);
}

bool cg_plan_function(struct cg_value_planner *planner, uint64_t address, struct cg_plan *plan,
		      struct cgdiff_error *err)
{
	const char *problem = planner->elf.problem;
	*plan = (struct cg_plan){ .kind = planner->is_runtime || problem ? CG_PLAN_NONE_IN_OBJECT
									 : CG_PLAN_NONE };
	if (problem)
		plan->signature_bytes =
			1 + (unsigned)snprintf(plan->signature, sizeof(plan->signature),
					       "%c%.255s%c%s", CG_SIGNATURE_OF_OBJECT,
					       planner->object, '\0', problem);
	return plan->kind == CG_PLAN_NONE_IN_OBJECT || plan_described(planner, address, plan, err);
}
