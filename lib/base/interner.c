#include "base/interner.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
	ARENA_BYTES = 32768,
	FIRST_SLOTS = 256
};

static bool grow_slots(struct cg_interner *interner, struct cgdiff_error *err)
{
	const size_t count = interner->slot_count ? interner->slot_count * 2 : FIRST_SLOTS;
	uint32_t *slots = cg_allocate(count * sizeof(*slots), err);
	if (!slots)
		return false;
	for (uint32_t id = 0; id < interner->count; id++) {
		size_t slot = cg_interned(interner, id)->hash & (count - 1);
		while (slots[slot])
			slot = (slot + 1) & (count - 1);
		slots[slot] = id + 1;
	}
	free(interner->slots);
	interner->slots = slots;
	interner->slot_count = count;
	return true;
}

static const void *keep(struct cg_interner *interner, const void *bytes, size_t length,
			struct cgdiff_error *err)
{
	const size_t size = (length + sizeof(uint64_t)) & ~(sizeof(uint64_t) - 1);
	if (size > interner->spare_size) {
		const size_t arena_size = CG_MAX(size, (size_t)ARENA_BYTES);
		char *arena = cg_allocate(arena_size, err);
		if (!arena || !CG_PUSH(interner->arenas, arena, err)) {
			free(arena);
			return NULL;
		}
		interner->spare = arena;
		interner->spare_size = arena_size;
	}
	char *copy = interner->spare;
	memcpy(copy, bytes, length);
	interner->spare += size;
	interner->spare_size -= size;
	return copy;
}

bool cg_intern(struct cg_interner *interner, const void *bytes, size_t length, uint32_t *id,
	       struct cgdiff_error *err)
{
	if (interner->count >= interner->slot_count / 2 && !grow_slots(interner, err))
		return false;
	const uint32_t hash = (uint32_t)XXH3_64bits(bytes, length);
	const size_t mask = interner->slot_count - 1;
	size_t slot = hash & mask;
	for (; interner->slots[slot]; slot = (slot + 1) & mask) {
		*id = interner->slots[slot] - 1;
		const struct cg_interned *known = cg_interned(interner, *id);
		if (known->hash == hash && known->length == length &&
		    memcmp(known->bytes, bytes, length) == 0)
			return true;
	}
	if (interner->count == CG_MAX_IDS - 1)
		return cg_fail(err, CGDIFF_ERR_LIMIT,
			       "more than %s distinct names, which is the limit",
			       cgdiff_cardinal(interner->count).text);
	struct cg_interned **page = &interner->pages[interner->count / CG_PAGE_IDS];
	if (!*page)
		*page = malloc(CG_PAGE_IDS * sizeof(**page));
	if (!*page)
		return cg_fail_memory(err);
	const void *copy = keep(interner, bytes, length, err);
	if (!copy)
		return false;
	*id = interner->count++;
	(*page)[*id % CG_PAGE_IDS] = (struct cg_interned){ copy, (uint32_t)length, hash };
	interner->slots[slot] = *id + 1;
	return true;
}

void cg_interner_free(struct cg_interner *interner)
{
	for (size_t i = 0; i < CG_COUNT(interner->pages) && interner->pages[i]; i++)
		free(interner->pages[i]);
	for (size_t i = 0; i < interner->arenas.count; i++)
		free(interner->arenas.at[i]);
	free(interner->arenas.at);
	free(interner->slots);
}
