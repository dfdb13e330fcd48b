#include <inttypes.h>
#include <stdio.h>

#include "binary/values/shape.h"
#include "binary/values/strings.h"

enum {
	DEEPEST_MEMBER = 32,
	MOST_STEPS = 4096,
	MOST_ALIASES = 64
};

/* A type at a place inside the whole. */
struct type_part {
	Dwarf_Die type;
	uint64_t first_bit, bits; /* `bits` is 0 but for a bit-field. */
	enum cg_meaning meaning;
	bool is_unread; /* It may be uninitialised, like a member of a union. */
	size_t name_length;
	size_t first_scalar; /* Of a class, in the shape. */

	/* The position among its members or elements. */
	Dwarf_Die member;
	uint64_t index, elements, stride;
	bool ended;
};

struct shape_search {
	struct cg_shape *shape;
	enum cg_language language;
	char name[CG_LONGEST_FIELD_NAME];
	size_t depth;
	struct type_part open[DEEPEST_MEMBER];
};

static enum cg_meaning meaning_of(struct cg_span alias)
{
	while (cg_take(&alias, "_"))
		continue;
	return cg_is_one_of(alias, "pid_t")                          ? CG_MEANS_PID
	       : cg_is_one_of(alias, "time_t clock_t suseconds_t")   ? CG_MEANS_TIME
	       : cg_is_one_of(alias, "uintptr_t intptr_t pthread_t") ? CG_MEANS_ADDRESS
	       : cg_is_one_of(alias, "off_t off64_t ssize_t")        ? CG_MEANS_AMOUNT
								     : CG_MEANS_ANYTHING;
}

/* Goes past typedefs and qualifiers. False for void. */
static bool peel(Dwarf_Die *type, enum cg_meaning *meaning, bool *is_const)
{
	for (int i = 0; i < MOST_ALIASES; i++) {
		const int tag = dwarf_tag(type);
		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
		    tag != DW_TAG_atomic_type)
			return true;
		if (meaning && *meaning == CG_MEANS_ANYTHING)
			*meaning = meaning_of(cg_entry_name(type));
		if (is_const)
			*is_const |= tag == DW_TAG_const_type;
		if (!cg_entry_type(type, type))
			break;
	}
	return false;
}

static bool peeled_type(Dwarf_Die *entry, Dwarf_Die *type)
{
	return cg_entry_type(entry, type) && peel(type, NULL, NULL);
}

static uint64_t size_of(Dwarf_Die *type)
{
	Dwarf_Die target;
	Dwarf_Word size;
	if (dwarf_aggregate_size(type, &size) == 0)
		return size;
	if (dwarf_tag(type) == DW_TAG_ptr_to_member_type && peeled_type(type, &target) &&
	    dwarf_tag(&target) == DW_TAG_subroutine_type)
		return 2 * sizeof(uint64_t);
	return dwarf_tag(type) == DW_TAG_array_type ? 0 : sizeof(uint64_t);
}

static struct cg_scalar *add_scalar(struct shape_search *search, const struct type_part *part,
				    enum cg_field_kind kind, uint64_t size)
{
	struct cg_shape *shape = search->shape;
	shape->alignment = CG_MAX(shape->alignment, size);
	if (shape->count == CG_COUNT(shape->scalars) || size > CG_LARGEST_SHAPE_BYTES ||
	    part->first_bit > shape->size * 8 ||
	    part->first_bit + (part->bits ? part->bits : size * 8) > shape->size * 8 ||
	    part->bits > size * 8) {
		shape->is_known = false;
		shape->count = 0;
	}
	struct cg_scalar *scalar = &shape->scalars[shape->count++];
	*scalar = (struct cg_scalar){ .kind = part->is_unread ? CG_FIELD_OF_OTHER_TYPE : kind,
				      .meaning = part->meaning,
				      .first_bit = (uint32_t)part->first_bit,
				      .bits = (uint32_t)(part->bits ? part->bits : size * 8),
				      .is_bit_field = part->bits > 0 };
	snprintf(scalar->name, sizeof(scalar->name), "%.*s", (int)part->name_length, search->name);
	return scalar;
}

/* Returns the length of the name with this at its end. */
static size_t extend_name(struct shape_search *search, const struct type_part *outer,
			  const char *joint, const char *more)
{
	snprintf(search->name + outer->name_length, sizeof(search->name) - outer->name_length,
		 "%s%s", joint, more);
	return strlen(search->name);
}

static void add_float(struct shape_search *search, struct type_part *part, uint64_t size)
{
	const bool is_long =
		size > sizeof(double) && cg_find(cg_entry_name(&part->type), "128") == CG_NOT_FOUND;
	const bool is_read = is_long || size == sizeof(float) || size == sizeof(double);
	add_scalar(search, part, is_read ? CG_FIELD_FLOAT : CG_FIELD_OF_OTHER_TYPE, size)->class =
		is_long ? CG_SCALAR_LONG_DOUBLE : CG_SCALAR_FLOAT;
}

static void add_complex(struct shape_search *search, const struct type_part *whole, uint64_t size)
{
	search->shape->is_known &= size <= 2 * sizeof(double);
	for (uint64_t half = 0; half < 2; half++) {
		struct type_part part = *whole;
		part.first_bit += half * size * 4;
		part.name_length = extend_name(search, whole, ".", half ? "imag" : "real");
		add_float(search, &part, size / 2);
	}
}

static void add_number(struct shape_search *search, struct type_part *part, uint64_t size)
{
	Dwarf_Die base = part->type;
	if (dwarf_tag(&base) == DW_TAG_enumeration_type) {
		part->meaning = CG_MEANS_ENUMERATOR;
		peeled_type(&part->type, &base);
	}
	const uint64_t encoding = cg_entry_number(&base, DW_AT_encoding, DW_ATE_signed);
	const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	if (part->meaning == CG_MEANS_ANYTHING && cg_equals(cg_entry_name(&base), "char"))
		part->meaning = CG_MEANS_CHARACTER;
	/* As with gcc's scalar_storage_order. */
	part->is_unread |=
		cg_entry_has(&base, DW_AT_endianity) || cg_entry_has(&part->type, DW_AT_endianity);
	if (encoding == DW_ATE_float)
		add_float(search, part, size);
	else if (encoding == DW_ATE_complex_float)
		add_complex(search, part, size);
	else if (encoding == DW_ATE_boolean)
		add_scalar(search, part, CG_FIELD_BOOL, size)->enumeration = part->type;
	else if (is_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
		 encoding == DW_ATE_UTF)
		add_scalar(search, part, is_signed ? CG_FIELD_SIGNED : CG_FIELD_UNSIGNED, size)
			->enumeration = part->type;
	else
		search->shape->is_known = false;
}

static bool is_reference(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_reference_type ||
	       dwarf_tag(type) == DW_TAG_rvalue_reference_type ||
	       (dwarf_tag(type) == DW_TAG_pointer_type && cg_starts_with(cg_entry_name(type), "&"));
}

static void add_pointer(struct shape_search *search, struct type_part *part)
{
	Dwarf_Die target;
	bool is_const = false;
	const bool has_target =
		cg_entry_type(&part->type, &target) && peel(&target, NULL, &is_const);
	const struct cg_span name = has_target ? cg_entry_name(&target) : cg_span_of("");
	const bool is_text = !is_reference(&part->type) &&
			     (cg_is_one_of(name, "char char8_t") ||
			      cg_equals(name, "unsigned char") || cg_equals(name, "signed char"));
	/* rustc describes a function's name, which takes no room, just as a pointer to it. */
	part->is_unread |= has_target && search->language == CG_LANGUAGE_RUST &&
			   dwarf_tag(&target) == DW_TAG_subroutine_type;
	struct cg_scalar *scalar = add_scalar(
		search, part, is_text ? CG_FIELD_TEXT : CG_FIELD_POINTER, sizeof(uint64_t));
	scalar->is_hidden =
		is_reference(&part->type) || dwarf_tag(&part->type) != DW_TAG_pointer_type;
	if (is_text && !is_const)
		scalar->read_flags = CG_READ_MAY_BE_OUTPUT | CG_READ_MAY_BE_BINARY;
	else if (is_text && !cg_equals(name, "char"))
		scalar->read_flags = CG_READ_MAY_BE_BINARY;
}

/* Whether it is a constructor whose first parameter refers to a class of the same name. */
static bool may_copy(Dwarf_Die *method, Dwarf_Die *class)
{
	const struct cg_span name = cg_entry_name(class);
	Dwarf_Die child, type;
	if (!cg_equals(cg_span_head(name, CG_MIN(cg_find(name, "<"), name.length)),
		       cg_entry_name(method).at))
		return false;
	CG_FOR_ENTRIES_IN (child, method) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
		    !cg_entry_has(&child, DW_AT_artificial))
			return peeled_type(&child, &type) && is_reference(&type) &&
			       peeled_type(&type, &type) &&
			       cg_equals(cg_entry_name(&type), name.at);
	}
	return false;
}

/* Whether copying the class's bytes may not do, its members aside. Only clang says so outright. To
 * err on this side costs only a value, since such a class is not read. */
static bool may_construct_copies(Dwarf_Die *class)
{
	const uint64_t convention = cg_entry_number(class, DW_AT_calling_convention, 0);
	Dwarf_Die child;
	if (convention != 0)
		return convention == DW_CC_pass_by_reference;
	CG_FOR_ENTRIES_IN (child, class) {
		if (cg_entry_number(&child, DW_AT_virtuality, DW_VIRTUALITY_none) !=
			    DW_VIRTUALITY_none ||
		    (dwarf_tag(&child) == DW_TAG_subprogram &&
		     !cg_entry_has(&child, DW_AT_artificial) &&
		     cg_entry_number(&child, DW_AT_defaulted, 0) != DW_DEFAULTED_in_class &&
		     (cg_starts_with(cg_entry_name(&child), "~") || may_copy(&child, class))))
			return true;
	}
	return false;
}

static void open_class(struct shape_search *search, struct type_part *part)
{
	if (dwarf_hasattr(&part->type, DW_AT_declaration) ||
	    (search->language == CG_LANGUAGE_CXX && may_construct_copies(&part->type)))
		search->shape->is_known = false;
	part->is_unread |= dwarf_tag(&part->type) == DW_TAG_union_type;
	part->ended = dwarf_child(&part->type, &part->member) != 0;
	part->first_scalar = search->shape->count;
	search->open[search->depth++] = *part;
}

static void close_part(struct shape_search *search)
{
	struct type_part *part = &search->open[--search->depth];
	if (search->shape->is_known && !part->is_unread &&
	    cg_join_string(&part->type, search->language, search->shape, part->first_scalar)) {
		search->shape->scalars[part->first_scalar].name[part->name_length] = '\0';
		search->shape->is_string = search->depth == 0;
	}
}

/* Only the start of an array of characters may be in use. */
static void open_array(struct shape_search *search, struct type_part *part, uint64_t size)
{
	if (cg_entry_has(&part->type, DW_AT_GNU_vector)) {
		add_scalar(search, part, CG_FIELD_OF_OTHER_TYPE, size)->class = CG_SCALAR_FLOAT;
		search->shape->is_known &= size <= 2 * sizeof(double);
	} else if (peeled_type(&part->type, &part->member) &&
		   (part->stride = size_of(&part->member)) > 0) {
		part->elements = size / part->stride;
		part->is_unread |= part->stride == 1;
		part->ended = part->elements == 0;
		search->open[search->depth++] = *part;
	}
}

static void enter(struct shape_search *search, struct type_part part)
{
	struct cg_shape *shape = search->shape;
	if (!peel(&part.type, &part.meaning, NULL) || search->depth == DEEPEST_MEMBER) {
		shape->is_known = false;
		return;
	}
	const uint64_t size = size_of(&part.type);
	shape->alignment =
		CG_MAX(shape->alignment, cg_entry_number(&part.type, DW_AT_alignment, 1));
	switch (dwarf_tag(&part.type)) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		if (size > 0)
			add_number(search, &part, size);
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
	case DW_TAG_unspecified_type:
		add_pointer(search, &part);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		open_class(search, &part);
		break;
	case DW_TAG_array_type:
		open_array(search, &part, size);
		break;
	default:
		shape->is_known = false;
	}
}

static void enter_element(struct shape_search *search, struct type_part *array)
{
	char index[32];
	struct type_part part = { .type = array->member,
				  .first_bit = array->first_bit + array->index * array->stride * 8,
				  .is_unread = array->is_unread };
	snprintf(index, sizeof(index), "%" PRIu64 "]", array->index);
	part.name_length = extend_name(search, array, "[", index);
	array->ended = ++array->index == array->elements;
	enter(search, part);
}

/* Before DWARF 3 it is an expression. */
static uint64_t offset_of(Dwarf_Die *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	if (dwarf_attr(member, DW_AT_data_member_location, &attribute) &&
	    dwarf_formblock(&attribute, &(Dwarf_Block){ 0 }) == 0)
		return dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1 &&
				       operations->atom == DW_OP_plus_uconst
			       ? operations->number
			       : UINT32_MAX;
	return cg_entry_number(member, DW_AT_data_member_location, 0);
}

/* Before DWARF 4, and later too with gcc, bits count from the top of the word that holds them. */
static uint64_t first_bit_of(Dwarf_Die *member, Dwarf_Die *type, uint64_t bits)
{
	const uint64_t word = offset_of(member) * 8;
	if (!cg_entry_has(member, DW_AT_bit_offset))
		return cg_entry_number(member, DW_AT_data_bit_offset, word);
	return word + cg_entry_number(member, DW_AT_byte_size, size_of(type)) * 8 -
	       cg_entry_number(member, DW_AT_bit_offset, 0) - bits;
}

static void enter_member(struct shape_search *search, struct type_part *class)
{
	Dwarf_Die member = class->member;
	const int tag = dwarf_tag(&member);
	const struct cg_span name = cg_entry_name(&member);
	struct type_part part = { .bits = cg_entry_number(&member, DW_AT_bit_size, 0),
				  .is_unread = class->is_unread };
	class->ended = dwarf_siblingof(&member, &class->member) != 0;
	search->shape->is_known &= tag != DW_TAG_variant_part;
	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    cg_entry_has(&member, DW_AT_declaration) || !cg_entry_type(&member, &part.type))
		return;
	part.first_bit = class->first_bit + first_bit_of(&member, &part.type, part.bits);
	/* Padding is usually left uninitialised. */
	part.is_unread |= cg_find(name, "reserved") != CG_NOT_FOUND ||
			  cg_find(name, "unused") != CG_NOT_FOUND ||
			  cg_is_one_of(name, "pad _pad __pad padding _padding");
	part.name_length = extend_name(search, class, name.length > 0 ? "." : "", name.at);
	enter(search, part);
}

void cg_find_shape(Dwarf_Die *type, enum cg_language language, struct cg_shape *shape)
{
	struct shape_search search = { .shape = shape, .language = language };
	Dwarf_Die peeled = *type;
	shape->is_known = peel(&peeled, NULL, NULL);
	shape->has_constructed_copies = shape->is_string = false;
	shape->size = size_of(&peeled);
	shape->alignment = 1;
	shape->count = 0;
	if (language == CG_LANGUAGE_CXX && cg_describe_std_string(&peeled, shape))
		return;
	shape->is_known &= shape->size <= CG_LARGEST_SHAPE_BYTES;
	enter(&search, (struct type_part){ .type = *type });
	shape->is_aggregate = search.depth > 0;
	for (int steps = 0; search.depth > 0 && steps < MOST_STEPS && shape->is_known; steps++) {
		struct type_part *part = &search.open[search.depth - 1];
		if (part->ended)
			close_part(&search);
		else if (part->elements > 0)
			enter_element(&search, part);
		else
			enter_member(&search, part);
	}
	shape->is_known &= search.depth == 0;
}

bool cg_find_referent_shape(Dwarf_Die *type, enum cg_language language, struct cg_shape *shape)
{
	Dwarf_Die reference = *type, referent;
	if (!peel(&reference, NULL, NULL) || !is_reference(&reference) ||
	    !cg_entry_type(&reference, &referent))
		return false;
	Dwarf_Die peeled = referent;
	bool is_const = language == CG_LANGUAGE_RUST;
	if (!peel(&peeled, NULL, &is_const))
		return false;
	cg_find_shape(&referent, language, shape);
	return shape->is_known &&
	       (shape->is_string || (is_const && !shape->is_aggregate && shape->count == 1 &&
				     shape->scalars[0].kind <= CG_FIELD_FLOAT));
}

uint64_t cg_size_of_byte_array(Dwarf_Die *type)
{
	Dwarf_Die array = *type, element;
	return peel(&array, NULL, NULL) && dwarf_tag(&array) == DW_TAG_array_type &&
			       peeled_type(&array, &element) && size_of(&element) == 1
		       ? size_of(&array)
		       : 0;
}
