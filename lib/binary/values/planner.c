/*
 * An argument is read only where the debug information says that it is. That says nothing of
 * results, so for those the calling convention decides, where the compiler must keep to it.
 */
#include "binary/values/planner.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>

#include "binary/values/buffers.h"
#include "binary/values/items.h"

static const struct cg_abi *const abis[] = { &cg_amd64_abi, &cg_arm64_abi };

struct value_plan_draft {
	struct cg_unit *unit;
	Dwarf_Die entry;
	struct cg_reading_point point;
	bool is_optimised; /* If not, only its type can keep a value from being found. */
	bool may_drop_result;
	bool is_of_standard_library;
	struct cg_items arguments, result;

	/* The parameter at hand, or with NULL the result. */
	Dwarf_Die *parameter;
	struct cg_shape shape;
	bool is_referent; /* The shape is that of what the value refers to. */
};

static struct cg_value_location locate_bits(const struct value_plan_draft *draft,
					    uint32_t first_bit, uint32_t bits)
{
	static const struct cg_shape pointer = { .size = 8,
						 .count = 1,
						 .scalars = { { .bits = 64 } } };
	if (draft->parameter)
		return cg_locate_parameter(&draft->point, draft->parameter, first_bit, bits);
	return draft->may_drop_result
		       ? CG_NOWHERE
		       : draft->point.abi->locate_result(
				 draft->is_referent ? &pointer : &draft->shape, first_bit);
}

/* At most 64 of the scalar's bits, after the `skipped` ones. */
static struct cg_value_location locate(const struct value_plan_draft *draft,
				       const struct cg_scalar *scalar, uint32_t skipped)
{
	const uint32_t first_bit = scalar->first_bit + skipped,
		       bits = CG_MIN(scalar->bits - skipped, 64);
	struct cg_value_location at =
		draft->is_referent ? cg_follow_pointer(locate_bits(draft, 0, 64), first_bit)
				   : locate_bits(draft, first_bit, bits);
	if (at.bits > 0 && scalar->kind == CG_FIELD_SIGNED)
		return CG_NOWHERE;
	at.bits = (uint8_t)(scalar->kind == CG_FIELD_BOOL || at.bits > 0 ? 1 : bits);
	return at.shift + at.bits <= 64 && (at.loads > 0 || !draft->shape.has_constructed_copies)
		       ? at
		       : CG_NOWHERE;
}

static void add_unread(struct cg_items *items, struct cg_item item, enum cg_field_kind reason)
{
	const struct cg_item *last = &items->at[items->count - (items->count > 0)];
	item.scalar.kind = reason;
	if (items->count < CG_MOST_ITEMS && (items->count == 0 || last->scalar.kind != reason ||
					     strcmp(last->scalar.name, item.scalar.name) != 0))
		items->at[items->count++] = item;
}

/* Returns whether all that the item needs was found. */
static bool locate_item(const struct value_plan_draft *draft, const struct cg_scalar *scalar,
			struct cg_item *item)
{
	item->at = item->second = locate(draft, scalar, 0);
	if (scalar->bits > 64 && scalar->class == CG_SCALAR_INTEGER)
		item->second = locate(draft, scalar, 64);
	else if (scalar->text_end == CG_ENDS_AT_LENGTH)
		item->second = locate(draft, scalar + 1, 0);
	/* Fortran passes every variable by its address, whether or not it has been set. */
	if (draft->unit->language == CG_LANGUAGE_FORTRAN && draft->parameter && item->at.loads > 0)
		item->scalar.read_flags |= CG_READ_MAY_BE_OUTPUT;
	return item->at.base != CG_BASE_NONE && item->second.base != CG_BASE_NONE;
}

/* In the C++ library, a pointer to characters points into a range, unless its name says otherwise.
 */
static bool is_iterator(const struct value_plan_draft *draft, const struct cg_scalar *scalar)
{
	return draft->is_of_standard_library && scalar->kind == CG_FIELD_TEXT &&
	       scalar->text_end == CG_ENDS_AT_ZERO &&
	       !cg_is_one_of(cg_span_of(scalar->name), "__s __str __s1 __s2 __lhs __rhs");
}

/* Adds an item for each scalar of the draft's shape. */
static void add_items(struct value_plan_draft *draft, uint8_t position)
{
	const struct cg_shape *shape = &draft->shape;
	struct cg_items *items = draft->parameter ? &draft->arguments : &draft->result;
	struct cg_item whole = { .position = position };
	const char *name = draft->parameter ? cg_entry_name(draft->parameter).at : "return";
	if (*name)
		snprintf(whole.scalar.name, sizeof(whole.scalar.name), "%s", name);
	else
		snprintf(whole.scalar.name, sizeof(whole.scalar.name), "#%d", position + 1);
	size_t readable = 0;
	for (size_t i = 0; i < shape->count; i++)
		readable += shape->scalars[i].kind != CG_FIELD_OF_OTHER_TYPE;
	if (!shape->is_known || readable > CG_MOST_SCALARS) {
		add_unread(items, whole, CG_FIELD_OF_OTHER_TYPE);
		return;
	}
	for (size_t i = 0; i < shape->count && items->count < CG_MOST_ITEMS; i++) {
		const struct cg_scalar *scalar = &shape->scalars[i];
		struct cg_item item = { .scalar = *scalar, .position = position };
		if (scalar->is_hidden)
			continue;
		snprintf(item.scalar.name, sizeof(item.scalar.name), "%.47s%.48s",
			 whole.scalar.name, scalar->name);
		if (is_iterator(draft, &item.scalar))
			item.scalar.kind = CG_FIELD_POINTER;
		const bool is_found = locate_item(draft, scalar, &item);
		if (!is_found)
			item.at = CG_NOWHERE;
		if (scalar->kind == CG_FIELD_OF_OTHER_TYPE || scalar->bits > 128 ||
		    (!is_found && !draft->is_optimised))
			add_unread(items, whole, CG_FIELD_OF_OTHER_TYPE);
		else if (!is_found)
			add_unread(items, item, CG_FIELD_NOT_LOCATED);
		else
			items->at[items->count++] = item;
	}
}

static void find_shape(struct value_plan_draft *draft, Dwarf_Die *parameter, Dwarf_Die *type)
{
	const enum cg_language language = draft->unit->language;
	draft->parameter = parameter;
	/* A number that is returned by reference may be one past the end of something. */
	draft->is_referent = !draft->is_of_standard_library &&
			     cg_find_referent_shape(type, language, &draft->shape) &&
			     (parameter || draft->shape.is_string);
	if (!draft->is_referent)
		cg_find_shape(type, language, &draft->shape);
}

/* Outside C and C++, only a string or a lone scalar is returned as C would. */
static bool is_returned_as_in_c(const struct cg_shape *shape, enum cg_language language)
{
	return language == CG_LANGUAGE_C || language == CG_LANGUAGE_CXX || shape->is_string ||
	       shape->size == 0 ||
	       (shape->count == 1 && shape->size <= sizeof(uint64_t) &&
		shape->size * 8 == shape->scalars[0].bits &&
		(!shape->is_aggregate || shape->scalars[0].class == CG_SCALAR_INTEGER));
}

static void add_result(struct value_plan_draft *draft)
{
	Dwarf_Die type;
	if (!cg_entry_type(&draft->entry, &type) || (dwarf_peel_type(&type, &(Dwarf_Die){ 0 }) > 0))
		return;
	find_shape(draft, NULL, &type);
	draft->shape.is_known &= is_returned_as_in_c(&draft->shape, draft->unit->language);
	add_items(draft, CG_RESULT_POSITION);
}

static void add_argument(struct value_plan_draft *draft, Dwarf_Die *parameter, unsigned *position)
{
	struct cg_shape *shape = &draft->shape;
	Dwarf_Die type;
	if (dwarf_tag(parameter) != DW_TAG_formal_parameter || *position == CG_RESULT_POSITION ||
	    !cg_entry_type(parameter, &type))
		return;
	const uint8_t own_position = (uint8_t)(*position)++;
	find_shape(draft, parameter, &type);
	/* Fortran's arrays are mere addresses, and the lengths of its texts are extra parameters.
	 */
	if (draft->unit->language == CG_LANGUAGE_FORTRAN &&
	    (dwarf_tag(&type) == DW_TAG_array_type || cg_entry_has(parameter, DW_AT_artificial)))
		return;
	/* Without a prototype, a float arrives as a double. */
	if (draft->unit->language == CG_LANGUAGE_C && draft->point.is_entry &&
	    !shape->is_aggregate && shape->count == 1 &&
	    shape->scalars[0].class == CG_SCALAR_FLOAT && shape->size < sizeof(double) &&
	    !cg_entry_has(&draft->entry, DW_AT_prototyped))
		shape->is_known = false;
	add_items(draft, own_position);
}

static void add_arguments(struct value_plan_draft *draft)
{
	Dwarf_Die child, packed;
	unsigned position = 0;
	CG_FOR_ENTRIES_IN (child, &draft->entry) {
		add_argument(draft, &child, &position);
		if (dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack)
			continue;
		CG_FOR_ENTRIES_IN (packed, &child) {
			add_argument(draft, &packed, &position);
		}
	}
}

static bool is_optimised(struct cg_unit *unit, Dwarf_Die *function)
{
	const struct cg_span producer = cg_span_of(cg_entry_text(&unit->entry, DW_AT_producer));
	const size_t level = cg_find_last(producer, " -O");
	/* gcc lists its options, unless it is told not to. */
	if (unit->by_gcc && cg_find(producer, " -g") != CG_NOT_FOUND)
		return level != CG_NOT_FOUND && producer.at[level + strlen(" -O")] != '0';
	if (unit->by_gcc || unit->language == CG_LANGUAGE_RUST)
		return unit->is_optimised;
	/* clang describes the calls of optimised functions only. */
	return cg_entry_has(function, DW_AT_call_all_calls) ||
	       cg_entry_has(function, DW_AT_GNU_all_call_sites);
}

/* LLVM removes a result that no caller uses, and leaves no sign of it. It can do so only where it
 * sees all callers, which with LTO it may although the source exports the function. */
static bool is_local(const struct cg_elf *elf, Dwarf_Die *function, uint64_t address)
{
	GElf_Sym symbol;
	return !cg_entry_has(function, DW_AT_external) ||
	       !dwfl_module_addrinfo(elf->module, address, &(GElf_Off){ 0 }, &symbol, NULL, NULL,
				     NULL) ||
	       GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
}

/* The standard library passes references to objects that it has yet to construct. */
static bool is_of_standard_library(Dwarf_Die *function)
{
	struct cg_span name = cg_span_of(cg_entry_text(function, DW_AT_linkage_name));
	if (!cg_take(&name, "_Z"))
		return false;
	while (name.length > 0 && strchr("ZNKRO", name.at[0]))
		name = cg_span_from(name, 1);
	return cg_starts_with(name, "S") || cg_starts_with(name, "9__gnu_cxx");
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
	    cg_entry_number(&entry, DW_AT_calling_convention, DW_CC_normal) > DW_CC_program)
		return !cg_failed(err);
	struct value_plan_draft *draft = cg_allocate(sizeof(*draft), err);
	if (!draft)
		return false;
	/* Such a copy by gcc may have other parameters than the source, and no result. */
	const bool is_clone = has_suffix(elf, address, "constprop isra");
	draft->unit = unit;
	draft->entry = entry;
	draft->is_optimised = is_clone || is_optimised(unit, &entry);
	draft->may_drop_result = is_clone || (!unit->by_gcc && draft->is_optimised &&
					      is_local(elf, &entry, address));
	draft->is_of_standard_library = is_of_standard_library(&entry);
	draft->point = cg_find_reading_point(abi, unit, &entry, address, draft->is_optimised,
					     dwfl_module_eh_cfi(elf->module, &(Dwarf_Addr){ 0 }));
	add_result(draft);
	add_arguments(draft);
	cg_plan_buffers(&draft->point, &entry, unit->language, plan);
	plan->kind = CG_PLAN_READ;
	plan->delay = (unsigned)(draft->point.address - address);
	const bool ok = cg_write_plan(&draft->arguments, &draft->result, plan, err);
	free(draft);
	return ok;
}
