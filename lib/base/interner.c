#include "base/interner.h"

#include <xxhash.h>

bool cg_intern(struct cg_interner *interner, const void *bytes, size_t length, uint32_t *id,
	       struct cgdiff_error *err)
{
	struct cg_interned entry = { NULL, (uint32_t)length, (uint32_t)XXH3_64bits(bytes, length) };
	size_t slot = entry.hash;
	if (!cg_table_make_room(&interner->table, sizeof(entry), err))
		return false;
	for (; cg_table_probe(&interner->table, &slot, id); slot++) {
		const struct cg_interned *known = cg_interned(interner, *id);
		if (known->hash == entry.hash && known->length == length &&
		    memcmp(known->bytes, bytes, length) == 0)
			return true;
	}
	entry.bytes = cg_table_keep(&interner->table, bytes, length, sizeof(uint64_t), err);
	if (entry.bytes)
		*id = cg_table_add(&interner->table, slot, &entry, sizeof(entry));
	return entry.bytes != NULL;
}

void cg_interner_free(struct cg_interner *interner)
{
	cg_table_free(&interner->table);
}
