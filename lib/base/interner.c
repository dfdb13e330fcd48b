#include "base/interner.h"

#include <xxhash.h>

/* Leaves *slot where the bytes would go. */
static bool search(const struct cg_interner *interner, const struct cg_interned *wanted,
		   size_t *slot, uint32_t *id)
{
	for (*slot = wanted->hash; cg_table_probe(&interner->table, slot, id); ++*slot) {
		const struct cg_interned *known = cg_interned(interner, *id);
		if (known->hash == wanted->hash && known->length == wanted->length &&
		    memcmp(known->bytes, wanted->bytes, known->length) == 0)
			return true;
	}
	return false;
}

bool cg_find_interned(const struct cg_interner *interner, const void *bytes, size_t length,
		      uint32_t *id)
{
	const struct cg_interned entry = { bytes, (uint32_t)length,
					   (uint32_t)XXH3_64bits(bytes, length) };
	size_t slot;
	return interner->table.count > 0 && search(interner, &entry, &slot, id);
}

bool cg_intern(struct cg_interner *interner, const void *bytes, size_t length, uint32_t *id,
	       struct cgdiff_error *err)
{
	struct cg_interned entry = { bytes, (uint32_t)length,
				     (uint32_t)XXH3_64bits(bytes, length) };
	size_t slot;
	if (!cg_table_make_room(&interner->table, sizeof(entry), err))
		return false;
	if (search(interner, &entry, &slot, id))
		return true;
	entry.bytes = cg_table_keep(&interner->table, bytes, length, sizeof(uint64_t), err);
	if (entry.bytes)
		*id = cg_table_add(&interner->table, slot, &entry, sizeof(entry));
	return entry.bytes != NULL;
}

void cg_interner_free(struct cg_interner *interner)
{
	cg_table_free(&interner->table);
}
