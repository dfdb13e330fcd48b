/* A hash table of numbered entries, and of the bytes that they point to. Nothing in it ever moves,
 * so one thread may look up the ids that it was handed while another adds more. */
#ifndef CG_TABLE_H
#define CG_TABLE_H

#include "base/text.h"

#define CG_ID_BITS 24
#define CG_MAX_IDS (1U << CG_ID_BITS)
#define CG_PAGE_IDS 4096U

/* Zeroed is empty. All entries have one size, and end in their 32-bit hash. */
struct cg_table {
	char *pages[CG_MAX_IDS / CG_PAGE_IDS];
	uint32_t count;
	uint32_t *slots; /* Open addressing; id + 1, or 0 for free. */
	size_t slot_count;
	CG_ARRAY(char *) arenas;
	char *spare;
	size_t spare_size;
};

static inline const void *cg_table_entry(const struct cg_table *table, uint32_t id, size_t size)
{
	return table->pages[id / CG_PAGE_IDS] + id % CG_PAGE_IDS * size;
}

/* Comes before a search, so that it can end in cg_table_add. */
bool cg_table_make_room(struct cg_table *table, size_t size, struct cgdiff_error *err);

/* A search starts at the hash, and goes on until the slot is free. */
static inline bool cg_table_probe(const struct cg_table *table, size_t *slot, uint32_t *id)
{
	*slot &= table->slot_count - 1;
	*id = table->slots[*slot] - 1;
	return table->slots[*slot] != 0;
}

uint32_t cg_table_add(struct cg_table *table, size_t slot, const void *entry, size_t size);
/* A lasting copy with a NUL after it, or NULL. A table's copies all have one alignment. */
const void *cg_table_keep(struct cg_table *table, const void *bytes, size_t length,
			  size_t alignment, struct cgdiff_error *err);
void cg_table_free(struct cg_table *table);

#endif
