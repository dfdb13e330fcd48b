#include "base/table.h"

enum {
	ARENA_BYTES = 32768,
	FIRST_SLOTS = 256
};

static bool grow_slots(struct cg_table *table, size_t size, struct cgdiff_error *err)
{
	const size_t count = table->slot_count ? table->slot_count * 2 : FIRST_SLOTS;
	uint32_t *slots = cg_allocate(count * sizeof(*slots), err);
	if (!slots)
		return false;
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
	for (uint32_t id = 0, hash, taken; id < table->count; id++) {
		memcpy(&hash, (const char *)cg_table_entry(table, id, size) + size - sizeof(hash),
		       sizeof(hash));
		size_t slot = hash;
		while (cg_table_probe(table, &slot, &taken))
			slot++;
		slots[slot] = id + 1;
	}
	return true;
}

bool cg_table_make_room(struct cg_table *table, size_t size, struct cgdiff_error *err)
{
	if (table->count == CG_MAX_IDS - 1)
		return cg_fail(err, CGDIFF_ERR_LIMIT,
			       "more than %s distinct names, which is the limit",
			       cgdiff_cardinal(table->count).text);
	char **page = &table->pages[table->count / CG_PAGE_IDS];
	if (!*page && !(*page = malloc(CG_PAGE_IDS * size)))
		return cg_fail_memory(err);
	return table->count < table->slot_count / 2 || grow_slots(table, size, err);
}

uint32_t cg_table_add(struct cg_table *table, size_t slot, const void *entry, size_t size)
{
	memcpy(table->pages[table->count / CG_PAGE_IDS] + table->count % CG_PAGE_IDS * size, entry,
	       size);
	table->slots[slot] = table->count + 1;
	return table->count++;
}

const void *cg_table_keep(struct cg_table *table, const void *bytes, size_t length,
			  size_t alignment, struct cgdiff_error *err)
{
	const size_t size = (length / alignment + 1) * alignment;
	if (size > table->spare_size) {
		const size_t arena_size = CG_MAX(size, (size_t)ARENA_BYTES);
		char *arena = cg_allocate(arena_size, err);
		if (!arena || !CG_PUSH(table->arenas, arena, err)) {
			free(arena);
			return NULL;
		}
		table->spare = arena;
		table->spare_size = arena_size;
	}
	table->spare += size;
	table->spare_size -= size;
	return memcpy(table->spare - size, bytes, length);
}

void cg_table_free(struct cg_table *table)
{
	for (size_t i = 0; i < CG_COUNT(table->pages) && table->pages[i]; i++)
		free(table->pages[i]);
	for (size_t i = 0; i < table->arenas.count; i++)
		free(table->arenas.at[i]);
	free(table->arenas.at);
	free(table->slots);
}
