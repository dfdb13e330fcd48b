/*
 * A value is read only where the debug information proves its place. In C and C++ the ABI says
 * where to look, and the argument's location must agree, or be in the frame. Rust has no fixed ABI,
 * nor has a clone, so there the location alone decides.
 */
#include "binary/values/planner.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>

#include "binary/values/items.h"
#include "binary/values/locations.h"

static const struct cg_abi *const abis[] = { &cg_amd64_abi };

struct value_plan_draft {
	const struct cg_abi *abi;
	struct cg_unit *unit;
	Dwarf_Die entry;
	uint64_t address;
	bool is_clone; /* A copy by gcc, which may have other parameters than the source. */
	struct cg_abi_state taken;
	bool is_static_in_llvm;      /* Its parameters may have been changed, with no sign of it. */
	bool is_optimised;           /* If not, only its type can keep a value from being found. */
	struct cg_ready_frame frame; /* If it is known, arguments are read there. */
	struct cg_shape shape;
	struct cg_items arguments, result;
};

static const struct cg_value_location nowhere = { .base = CG_BASE_NONE };

static struct cg_value_location passed_spot(struct cg_passing passing,
					    const struct cg_scalar *scalar)
{
	const uint32_t bit = scalar->first_bit;
	if (passing.bases[0] == CG_BASE_STACK || passing.bases[0] == CG_BASE_RESULT)
		return (struct cg_value_location){ passing.offset + (int)(bit / 8),
						   passing.bases[0], (uint8_t)(bit % 8), 0 };
	return bit < 128 ? (struct cg_value_location){ 0, passing.bases[bit / 64],
						       (uint8_t)(bit % 64), 0 }
			 : nowhere;
}

static struct cg_value_location argument_spot(const struct value_plan_draft *draft,
					      Dwarf_Die *parameter, struct cg_passing passing,
					      const struct cg_scalar *scalar)
{
	const struct cg_value_location passed = passed_spot(passing, scalar);
	struct cg_value_location said = cg_locate(
		parameter, draft->frame.is_known ? draft->frame.address : draft->address, scalar);
	if (draft->frame.is_known) {
		said.offset += (int)draft->frame.base;
		return said.base == CG_BASE_STACK ? said : nowhere;
	}
	if (draft->unit->language == CG_LANGUAGE_RUST || draft->is_clone)
		return draft->abi->is_argument_register(said.base) ? said : nowhere;
	if (said.base == CG_BASE_STACK)
		return draft->is_static_in_llvm ? nowhere : passed;
	return said.base == passed.base && said.shift == passed.shift ? said : nowhere;
}

/* `parameter` is NULL for the result. The spot is that of at most 64 of the scalar's bits. */
static struct cg_value_location find_spot(const struct value_plan_draft *draft,
					  Dwarf_Die *parameter, struct cg_passing passing,
					  struct cg_scalar scalar, uint32_t skipped)
{
	scalar.first_bit += skipped;
	scalar.bits = CG_MIN(scalar.bits - skipped, 64);
	struct cg_value_location spot = parameter
						? argument_spot(draft, parameter, passing, &scalar)
						: passed_spot(passing, &scalar);
	if (spot.bits > 0 && scalar.kind == CG_FIELD_SIGNED)
		return nowhere;
	spot.bits = (uint8_t)(scalar.kind == CG_FIELD_BOOL || spot.bits > 0 ? 1 : scalar.bits);
	return spot.shift + spot.bits <= 64 ? spot : nowhere;
}

static void add_unread(struct cg_items *items, struct cg_item item, enum cg_field_kind reason)
{
	const struct cg_item *last = &items->at[items->count - (items->count > 0)];
	item.scalar.kind = reason;
	if (items->count < CG_MOST_ITEMS && (items->count == 0 || last->scalar.kind != reason ||
					     strcmp(last->scalar.name, item.scalar.name) != 0))
		items->at[items->count++] = item;
}

/* Adds an item for each scalar of the draft's shape. */
static void add_items(struct value_plan_draft *draft, Dwarf_Die *parameter, uint8_t position,
		      struct cg_passing passing)
{
	const struct cg_shape *shape = &draft->shape;
	struct cg_items *items = parameter ? &draft->arguments : &draft->result;
	struct cg_item whole = { .position = position };
	const char *name = parameter ? cg_entry_name(parameter).at : "return";
	if (*name)
		snprintf(whole.scalar.name, sizeof(whole.scalar.name), "%s", name);
	else
		snprintf(whole.scalar.name, sizeof(whole.scalar.name), "#%d", position + 1);
	size_t readable = 0;
	for (size_t i = 0; i < shape->count; i++)
		readable += shape->scalars[i].kind != CG_FIELD_OF_OTHER_TYPE;
	if (!shape->is_known || shape->by_reference || shape->size > CG_LARGEST_SHAPE_BYTES ||
	    readable > CG_MOST_SCALARS) {
		add_unread(items, whole, CG_FIELD_OF_OTHER_TYPE);
		return;
	}
	for (size_t i = 0; i < shape->count && items->count < CG_MOST_ITEMS; i++) {
		const struct cg_scalar *scalar = &shape->scalars[i];
		const bool is_wide = scalar->bits > 64 && scalar->class == CG_SCALAR_INTEGER;
		struct cg_item item = { *scalar, position,
					find_spot(draft, parameter, passing, *scalar, 0),
					is_wide ? find_spot(draft, parameter, passing, *scalar, 64)
						: nowhere,
					shape->is_rust_text };
		snprintf(item.scalar.name, sizeof(item.scalar.name), "%.47s%.48s",
			 whole.scalar.name, shape->is_rust_text ? "" : scalar->name);
		if (scalar->is_reference)
			continue;
		const bool is_found = item.spot.base != CG_BASE_NONE &&
				      (!is_wide || item.upper_spot.base != CG_BASE_NONE);
		if (scalar->kind == CG_FIELD_OF_OTHER_TYPE || scalar->bits > 128 ||
		    (!is_found && !draft->is_optimised))
			add_unread(items, whole, CG_FIELD_OF_OTHER_TYPE);
		else if (!is_found)
			add_unread(items, item, CG_FIELD_NOT_LOCATED);
		else
			items->at[items->count++] = item;
	}
}

static void add_result(struct value_plan_draft *draft)
{
	const enum cg_language language = draft->unit->language;
	const struct cg_shape *shape = &draft->shape;
	Dwarf_Die type;
	if (!cg_entry_type(&draft->entry, &type) || (dwarf_peel_type(&type, &(Dwarf_Die){ 0 }) > 0))
		return;
	cg_find_shape(&type, language, &draft->shape);
	const struct cg_passing passing = draft->abi->pass_result(&draft->taken, shape);
	/* Rust returns a lone scalar and a &str as C would. */
	if (language == CG_LANGUAGE_RUST && !shape->is_rust_text)
		draft->shape.is_known &=
			shape->size == 0 ||
			(shape->count == 1 && shape->size <= sizeof(uint64_t) &&
			 shape->size * 8 == shape->scalars[0].bits &&
			 (!shape->is_aggregate || shape->scalars[0].class == CG_SCALAR_INTEGER));
	add_items(draft, NULL, CG_RESULT_POSITION,
		  draft->is_static_in_llvm || draft->is_clone ? CG_NOT_PASSED : passing);
}

static void add_argument(struct value_plan_draft *draft, Dwarf_Die *parameter, unsigned *position)
{
	struct cg_shape *shape = &draft->shape;
	Dwarf_Die type;
	if (dwarf_tag(parameter) != DW_TAG_formal_parameter || *position == CG_RESULT_POSITION)
		return;
	if (!cg_entry_type(parameter, &type)) {
		draft->taken.is_unknown = true;
		return;
	}
	cg_find_shape(&type, draft->unit->language, shape);
	/* Without a prototype, a float arrives as a double. */
	if (draft->unit->language == CG_LANGUAGE_C && !shape->is_aggregate && shape->count == 1 &&
	    shape->scalars[0].class == CG_SCALAR_FLOAT &&
	    !cg_entry_has(&draft->entry, DW_AT_prototyped))
		shape->scalars[0].bits =
			8 * (uint32_t)(shape->size = CG_MAX(shape->size, sizeof(double)));
	add_items(draft, parameter, (uint8_t)(*position)++,
		  draft->abi->pass_argument(&draft->taken, shape));
}

static void add_arguments(struct value_plan_draft *draft)
{
	Dwarf_Die child, packed;
	unsigned position = 0;
	draft->arguments.count = 0;
	CG_FOR_ENTRIES_IN (child, &draft->entry) {
		add_argument(draft, &child, &position);
		if (dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack)
			continue;
		CG_FOR_ENTRIES_IN (packed, &child) {
			add_argument(draft, &packed, &position);
		}
	}
}

static void draft_items(struct value_plan_draft *draft, Dwarf_CFI *frames)
{
	const struct cg_unit *unit = draft->unit;
	const bool is_rust = unit->language == CG_LANGUAGE_RUST;
	/* clang describes the calls of optimised functions only. */
	draft->is_optimised =
		is_rust || unit->by_gcc
			? unit->is_optimised || draft->is_clone
			: cg_entry_has(&draft->entry, DW_AT_call_all_calls) ||
				  cg_entry_has(&draft->entry, DW_AT_GNU_all_call_sites);
	draft->is_static_in_llvm = !unit->by_gcc && draft->is_optimised &&
				   !cg_entry_has(&draft->entry, DW_AT_external);
	add_result(draft);
	add_arguments(draft);
	if (unit->by_gcc || draft->is_optimised || !(is_rust || draft->taken.is_unknown))
		return;
	draft->frame =
		cg_find_frame(draft->abi, draft->unit, &draft->entry, draft->address, frames);
	add_arguments(draft);
}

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
	const struct cg_abi *abi = NULL;
	struct cg_unit *unit = cg_unit_holding(elf, address, err);
	Dwarf_Die entry;
	for (size_t i = 0; i < CG_COUNT(abis); i++)
		abi = abis[i]->machine == elf->machine ? abis[i] : abi;
	if (!abi && !elf->problem)
		elf->problem = "is for a processor whose values cannot be read";
	/* A part of a function is described as the whole, but starts after some of it has run. */
	if (!abi || !unit || !cg_find_function(unit, address, &entry, err) || !unit->has_types ||
	    has_suffix(elf, address, "part cold specialized argprom argelim") ||
	    cg_entry_number(&entry, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal)
		return !cg_failed(err);
	struct value_plan_draft *draft = cg_allocate(sizeof(*draft), err);
	if (!draft)
		return false;
	*draft =
		(struct value_plan_draft){ abi, unit, entry, address,
					   .is_clone = has_suffix(elf, address, "constprop isra") };
	draft_items(draft, dwfl_module_eh_cfi(elf->module, &(Dwarf_Addr){ 0 }));
	plan->kind = CG_PLAN_READ;
	plan->delay = draft->frame.is_known ? (unsigned)(draft->frame.address - address) : 0;
	const bool ok = cg_write_plan(&draft->arguments, &draft->result, plan, err);
	free(draft);
	return ok;
}
