/* Numbers distinct byte strings densely from 0, in order of first appearance. */
#ifndef CG_INTERNER_H
#define CG_INTERNER_H

#include "base/text.h"

#define CG_ID_BITS 24
#define CG_MAX_IDS (1U << CG_ID_BITS)
#define CG_PAGE_IDS 4096U

struct cg_interned {
	const void *bytes; /* NUL-terminated, and aligned for any of our structs. */
	uint32_t length;
	uint32_t hash; /* Of the bytes alone: the same in every run. */
};

/*
 * Zeroed is empty. Entries never move, so one thread may look up the ids that it was handed while
 * another adds more.
 */
struct cg_interner {
	struct cg_interned *pages[CG_MAX_IDS / CG_PAGE_IDS];
	uint32_t count;
	uint32_t *slots; /* Open addressing; id + 1, or 0 for free. */
	size_t slot_count;
	CG_ARRAY(char *) arenas;
	char *spare;
	size_t spare_size;
};

bool cg_intern(struct cg_interner *interner, const void *bytes, size_t length, uint32_t *id,
	       struct cgdiff_error *err);
void cg_interner_free(struct cg_interner *interner);

static inline const struct cg_interned *cg_interned(const struct cg_interner *interner, uint32_t id)
{
	return &interner->pages[id / CG_PAGE_IDS][id % CG_PAGE_IDS];
}

#endif
