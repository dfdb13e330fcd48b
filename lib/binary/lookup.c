/* Searches in the tables that have been read from a file. */
#include "binary/layout.h"

#include <xxhash.h>

size_t cg_count_up_to(const void *items, size_t count, size_t item_size, size_t key_offset,
		      uint64_t key)
{
	size_t low = 0, high = count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (*(const uint64_t *)((const char *)items + middle * item_size + key_offset) <=
		    key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct cg_elf_function *cg_elf_function_before(const struct cg_elf *elf, uint64_t address)
{
	const struct cg_elf_function *functions = elf->functions.at;
	size_t count = CG_COUNT_UP_TO(elf->functions, lent.address, address);
	while (count > 1 && functions[count - 2].lent.address == functions[count - 1].lent.address)
		count--;
	return count > 0 ? &functions[count - 1] : NULL;
}

const struct cg_elf_function *cg_elf_function_at(const struct cg_elf *elf, uint64_t address)
{
	const struct cg_elf_function *function = cg_elf_function_before(elf, address);
	return function && function->lent.address == address ? function : NULL;
}

const struct cg_elf_function *cg_elf_function_holding(const struct cg_elf *elf, uint64_t address)
{
	const struct cg_elf_function *function = cg_elf_function_before(elf, address);
	return function && address - function->lent.address < CG_MAX(function->lent.size, 1)
		       ? function
		       : NULL;
}

const struct cg_elf_section *cg_section_at(const struct cg_layout *layout, uint64_t address)
{
	for (size_t i = 0; i < layout->sections.count; i++)
		if (address - layout->sections.at[i].address < layout->sections.at[i].size)
			return &layout->sections.at[i];
	return NULL;
}

struct cg_span cg_bytes_at(const struct cg_layout *layout, uint64_t address)
{
	const struct cg_elf_section *section = cg_section_at(layout, address);
	if (!section || !section->bytes)
		return cg_span_of("");
	return cg_span_from((struct cg_span){ (const char *)section->bytes, (size_t)section->size },
			    (size_t)(address - section->address));
}

const struct cg_elf_object *cg_object_holding(const struct cg_elf_objects *objects,
					      uint64_t address)
{
	const size_t count = CG_COUNT_UP_TO(*objects, address, address);
	const struct cg_elf_object *last = count > 0 ? &objects->at[count - 1] : NULL;
	return last && address - last->address < last->size ? last : NULL;
}

/* "scale.part" of "scale.part.3". */
static struct cg_span without_suffixes(const char *name)
{
	const size_t rust_hash = strlen("17h0123456789abcdefE");
	struct cg_span plain = { name, strcspn(name, "@") };
	for (size_t dot; (dot = cg_find_last(plain, ".")) != CG_NOT_FOUND;) {
		const struct cg_span suffix = cg_span_from(plain, dot + 1);
		if (!cg_is_one_of(suffix, "llvm lto_priv") &&
		    strspn(suffix.at, "0123456789") < suffix.length)
			break;
		plain.length = dot;
	}
	if (cg_starts_with(plain, "_ZN") && plain.length > rust_hash && cg_ends_with(plain, "E") &&
	    cg_starts_with(cg_span_from(plain, plain.length - rust_hash), "17h"))
		plain.length -= rust_hash;
	return plain;
}

bool cg_same_symbol(const char *a, const char *b)
{
	const struct cg_span left = without_suffixes(a), right = without_suffixes(b);
	return left.length == right.length && memcmp(left.at, right.at, left.length) == 0;
}

uint64_t cg_hash_symbol(const char *name)
{
	const struct cg_span plain = without_suffixes(name);
	return XXH3_64bits(plain.at, plain.length);
}

const struct cg_elf_function *cg_next_namesake(const struct cg_elf *elf, const char *name,
					       size_t *position)
{
	const struct cg_named_function *all = elf->layout->by_name.at;
	const size_t count = elf->layout->by_name.count;
	const uint64_t hash = cg_hash_symbol(name);
	if (*position == 0 && hash > 0)
		*position = CG_COUNT_UP_TO(elf->layout->by_name, hash, hash - 1);
	while (*position < count && all[*position].hash == hash) {
		const struct cg_elf_function *function =
			&elf->functions.at[all[(*position)++].index];
		if (cg_same_symbol(function->lent.name, name))
			return function;
	}
	return NULL;
}
