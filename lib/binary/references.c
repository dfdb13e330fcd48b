#include "binary/references.h"

#include "base/bytes.h"

enum {
	WORD_BYTES = 8,
	LONGEST_STUB = 6, /* In instructions. */
	NEIGHBOURS = 3
};

/* The slot that a stub of the procedure linkage table jumps through; 0 if there is none. */
static uint64_t slot_of_stub(const struct cg_layout *layout, uint64_t address)
{
	struct cg_instruction next;
	for (int i = 0; i < LONGEST_STUB && cg_decode_at(layout, address, &next); i++) {
		if (next.memory.is_address && !next.memory.is_taken)
			return next.memory.value;
		if (next.flow != CG_FLOW_NEXT)
			break;
		address += next.size;
	}
	return 0;
}

/* What an address stands for, once a stub and a slot have been followed. */
struct reference_target {
	const char *import;
	uint64_t address;
	const struct cg_elf_section *section;
};

static struct reference_target resolve(const struct cg_layout *layout, uint64_t address)
{
	const struct cg_elf_section *section = cg_section_at(layout, address);
	/* Code may point just past the last variable. */
	section = section ? section : cg_section_at(layout, address - 1);
	if (!section || (section->kind != CG_SECTION_STUBS && section->kind != CG_SECTION_SLOTS))
		return (struct reference_target){ NULL, address, section };
	const struct cg_elf_object *slot = cg_object_holding(
		&layout->slots,
		section->kind == CG_SECTION_STUBS ? slot_of_stub(layout, address) : address);
	if (!slot)
		return (struct reference_target){ NULL, address, section };
	const struct cg_elf_section *behind =
		slot->name ? NULL : cg_section_at(layout, slot->contents);
	return (struct reference_target){ slot->name, slot->contents, behind ? behind : section };
}

/* Whether a function of A, under any of its names, is this one of B. */
static bool have_a_name_in_common(struct cg_elf *const builds[2],
				  const struct cg_elf_function *const functions[2])
{
	const struct cg_elf_function *end = builds[0]->functions.at + builds[0]->functions.count;
	for (const struct cg_elf_function *alias = functions[0];
	     alias < end && alias->lent.address == functions[0]->lent.address; alias++) {
		const struct cg_elf_function *other;
		if (cg_same_symbol(alias->lent.name, functions[1]->lent.name))
			return true;
		for (size_t at = 0; (other = cg_next_namesake(builds[1], alias->lent.name, &at));)
			if (other->lent.address == functions[1]->lent.address)
				return true;
	}
	return false;
}

static enum cg_reference_match match_functions(struct cg_elf *const builds[2],
					       const struct reference_target to[2])
{
	const struct cg_elf_function *const functions[] = {
		cg_elf_function_holding(builds[0], to[0].address),
		cg_elf_function_holding(builds[1], to[1].address)
	};
	if (!functions[0] || !functions[1])
		return CG_MAY_BE_THE_SAME;
	const bool are_entries = functions[0]->lent.address == to[0].address &&
				 functions[1]->lent.address == to[1].address;
	if (have_a_name_in_common(builds, functions))
		return are_entries ? CG_MAY_BE_THE_SAME : CG_UNLIKELY_ADDRESSES;
	return CG_OTHER_SYMBOLS;
}

/* Code may point past the end of an array, or before its start. So any variable nearby will do. */
static bool moved_with_a_variable(const struct cg_elf_objects *a, const struct cg_elf_objects *b,
				  const uint64_t addresses[2])
{
	const size_t near_a = CG_COUNT_UP_TO(*a, address, addresses[0]);
	for (size_t i = near_a - CG_MIN(near_a, NEIGHBOURS);
	     i < CG_MIN(near_a + NEIGHBOURS, a->count); i++) {
		const uint64_t wanted = a->at[i].address + addresses[1] - addresses[0];
		for (size_t j = CG_COUNT_UP_TO(*b, address, wanted);
		     j > 0 && b->at[j - 1].address == wanted; j--)
			if (cg_same_symbol(a->at[i].name, b->at[j - 1].name))
				return true;
	}
	return false;
}

bool cg_same_thread_variable(struct cg_elf *const builds[2], const uint64_t offsets[2])
{
	const struct cg_elf_objects *a = &builds[0]->layout->thread_variables,
				    *b = &builds[1]->layout->thread_variables;
	return cg_object_holding(a, offsets[0]) && moved_with_a_variable(a, b, offsets);
}

/* Its length with the zero byte; 0 if it is no text. */
static size_t length_of_string(const struct cg_layout *layout, uint64_t address)
{
	const struct cg_span bytes = cg_bytes_at(layout, address);
	/* A table of jumps holds distances to code, which may read as "4A". */
	const struct cg_elf_section *as_jump =
		bytes.length >= sizeof(int32_t)
			? cg_section_at(layout, address + (uint64_t)(int32_t)cg_load_u32(bytes.at))
			: NULL;
	if (as_jump && as_jump->kind == CG_SECTION_CODE)
		return 0;
	for (size_t i = 0; i < bytes.length; i++) {
		const uint8_t byte = (uint8_t)bytes.at[i];
		if (byte == 0)
			return i + 1;
		if (byte >= 0xf8 || (byte < ' ' && !strchr("\t\n\r\033", byte)))
			break;
	}
	return 0;
}

/* Where addresses are fixed, a table of constants may hold them. */
static bool may_hold_addresses(const struct cg_layout *layout, struct cg_span bytes)
{
	for (size_t at = 0; layout->has_fixed_addresses && at + WORD_BYTES <= bytes.length;
	     at += WORD_BYTES)
		if (cg_section_at(layout, cg_load_u64(bytes.at + at)))
			return true;
	return false;
}

/* Rust packs its strings with no zero byte between them. */
static bool has_terminated_strings(const struct cg_elf *elf)
{
	return !cg_next_namesake(elf, "rust_begin_unwind", &(size_t){ 0 }) &&
	       !cg_next_namesake(elf, "rust_eh_personality", &(size_t){ 0 });
}

/* The last part of the path of a C or C++ source; NULL for any other string. */
static const char *source_file_name(const char *text)
{
	const char *dot = strrchr(text, '.'), *slash = strrchr(text, '/');
	if (!dot || strchr(text, ' ') ||
	    !cg_is_one_of(cg_span_of(dot + 1), "c cc cpp cxx h hh hpp hxx"))
		return NULL;
	return slash ? slash + 1 : text;
}

/* An assert holds __FILE__, which differs between two checkouts of the same code. */
static bool name_one_source_file(const char *a, const char *b)
{
	const char *name_a = source_file_name(a), *name_b = source_file_name(b);
	return name_a && name_b && strcmp(name_a, name_b) == 0;
}

static bool constants_differ(struct cg_elf *const builds[2], const struct reference_target to[2],
			     struct cg_reference reference)
{
	const struct cg_elf_object *const variables[] = {
		cg_object_holding(&builds[0]->layout->variables, to[0].address),
		cg_object_holding(&builds[1]->layout->variables, to[1].address)
	};
	struct cg_span bytes[2];
	size_t lengths[2];
	/* The end of one table is the start of whichever comes next. */
	if (reference.is_taken && (variables[0] || variables[1]) &&
	    !(variables[0] && variables[1] &&
	      cg_same_symbol(variables[0]->name, variables[1]->name)))
		return false;
	for (int side = 0; side < 2; side++) {
		const struct cg_layout *layout = builds[side]->layout;
		const struct cg_elf_object *named = variables[side];
		bytes[side] = cg_bytes_at(layout, to[side].address);
		if (!reference.is_taken)
			lengths[side] = reference.bytes_read;
		else if (named)
			lengths[side] =
				named->address == to[side].address ? (size_t)named->size : 0;
		else
			lengths[side] = has_terminated_strings(builds[side])
						? length_of_string(layout, to[side].address)
						: 0;
		if (lengths[side] == 0 || lengths[side] > bytes[side].length ||
		    may_hold_addresses(
			    layout,
			    cg_span_head(bytes[side], CG_MIN(bytes[side].length,
							     CG_MAX(lengths[side], WORD_BYTES)))))
			return false;
	}
	const bool are_strings = reference.is_taken && !variables[0];
	return memcmp(bytes[0].at, bytes[1].at, CG_MIN(lengths[0], lengths[1])) != 0 &&
	       !(are_strings && name_one_source_file(bytes[0].at, bytes[1].at));
}

enum cg_reference_match cg_match_reference(struct cg_elf *const builds[2],
					   struct cg_reference reference)
{
	const struct cg_layout *a = builds[0]->layout, *b = builds[1]->layout;
	const struct reference_target to[] = { resolve(a, reference.addresses[0]),
					       resolve(b, reference.addresses[1]) };
	if (!to[0].section || !to[1].section)
		return CG_UNLIKELY_ADDRESSES;
	if (to[0].import && to[1].import)
		return cg_same_symbol(to[0].import, to[1].import) ? CG_MAY_BE_THE_SAME
								  : CG_OTHER_CONTENTS;
	const enum cg_elf_section_kind kind = to[0].section->kind;
	if (kind == CG_SECTION_CODE || to[1].section->kind == CG_SECTION_CODE)
		return kind == to[1].section->kind ? match_functions(builds, to) : CG_OTHER_SYMBOLS;
	const uint64_t addresses[] = { to[0].address, to[1].address };
	if (kind == CG_SECTION_CONSTANTS && kind == to[1].section->kind)
		return constants_differ(builds, to, reference) ? CG_OTHER_CONTENTS
							       : CG_MAY_BE_THE_SAME;
	return cg_object_holding(&a->variables, addresses[0]) &&
			       cg_object_holding(&b->variables, addresses[1]) &&
			       !moved_with_a_variable(&a->variables, &b->variables, addresses)
		       ? CG_OTHER_SYMBOLS
		       : CG_MAY_BE_THE_SAME;
}

const char *cg_import_at(const struct cg_layout *layout, uint64_t address)
{
	return resolve(layout, address).import;
}
