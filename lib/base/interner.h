/* Numbers distinct byte strings densely from 0, in order of first appearance. */
#ifndef CG_INTERNER_H
#define CG_INTERNER_H

#include "base/table.h"

struct cg_interned {
	const void *bytes; /* NUL-terminated, and aligned for any of our structs. */
	uint32_t length;
	uint32_t hash; /* Of the bytes alone: the same in every run. */
};

/* Zeroed is empty. */
struct cg_interner {
	struct cg_table table;
};

bool cg_intern(struct cg_interner *interner, const void *bytes, size_t length, uint32_t *id,
	       struct cgdiff_error *err);
/* False if the bytes have no number yet. */
bool cg_find_interned(const struct cg_interner *interner, const void *bytes, size_t length,
		      uint32_t *id);
void cg_interner_free(struct cg_interner *interner);

static inline const struct cg_interned *cg_interned(const struct cg_interner *interner, uint32_t id)
{
	return cg_table_entry(&interner->table, id, sizeof(struct cg_interned));
}

#endif
