#include "binary/values/strings.h"

enum {
	WORD_BITS = 64
};

static bool is_string(struct cg_span name, enum cg_language language)
{
	return language == CG_LANGUAGE_RUST
		       ? cg_is_one_of(name, "&str String") || cg_equals(name, "&mut str")
		       : cg_starts_with(name, "basic_string_view<char,");
}

static bool is_length(const struct cg_scalar *scalar)
{
	const char *dot = strrchr(scalar->name, '.');
	return dot && scalar->kind == CG_FIELD_UNSIGNED &&
	       cg_is_one_of(cg_span_of(dot + 1), "len length _M_len __size __size_");
}

bool cg_join_string(Dwarf_Die *class, enum cg_language language, struct cg_shape *shape,
		    size_t first)
{
	struct cg_scalar *members = shape->scalars + first, *pointer = NULL, *length = NULL;
	if (!is_string(cg_entry_name(class), language))
		return false;
	for (struct cg_scalar *member = members; member < shape->scalars + shape->count; member++) {
		if (member->kind == CG_FIELD_POINTER || member->kind == CG_FIELD_TEXT)
			pointer = member;
		else if (is_length(member))
			length = member;
	}
	if (!pointer || !length)
		return false;
	const struct cg_scalar pair[] = { *pointer, *length };
	memcpy(members, pair, sizeof(pair));
	members[0].kind = CG_FIELD_TEXT;
	members[0].text_end = CG_ENDS_AT_LENGTH;
	members[1].is_hidden = true;
	shape->count = first + CG_COUNT(pair);
	return true;
}

/* An entry has no link to its parent, but lies between the parent and that one's next sibling. */
static struct cg_span name_of_parent(Dwarf_Die *entry)
{
	Dwarf_Die parent, child, holder;
	if (!dwarf_diecu(entry, &parent, NULL, NULL))
		return cg_span_of("");
	for (;;) {
		holder = parent;
		CG_FOR_ENTRIES_IN (child, &parent) {
			if (dwarf_dieoffset(&child) > dwarf_dieoffset(entry))
				break;
			holder = child;
		}
		if (holder.addr == entry->addr || holder.addr == parent.addr)
			return cg_entry_name(&parent);
		parent = holder;
	}
}

/* The class is compiled into the library, so its members are often not described. The namespace
 * names the library's ABI, which fixes them. */
bool cg_describe_std_string(Dwarf_Die *class, struct cg_shape *shape)
{
	if (!cg_starts_with(cg_entry_name(class), "basic_string<char,"))
		return false;
	const struct cg_span space = name_of_parent(class);
	const bool is_libcxx = cg_equals(space, "__1");
	shape->is_known = is_libcxx || cg_equals(space, "__cxx11");
	shape->is_aggregate = shape->is_string = shape->has_constructed_copies = true;
	shape->count = 2;
	shape->scalars[0] = (struct cg_scalar){ .kind = CG_FIELD_TEXT,
						.text_end = is_libcxx ? CG_ENDS_AS_IN_LIBCXX
								      : CG_ENDS_AT_LENGTH,
						.bits = WORD_BITS };
	shape->scalars[1] = (struct cg_scalar){ .kind = CG_FIELD_UNSIGNED,
						.first_bit = WORD_BITS,
						.bits = WORD_BITS,
						.is_hidden = true };
	return true;
}
