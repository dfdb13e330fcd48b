#include "base/map.h"

#include <stdlib.h>

static struct cg_map_slot *slot_for(const struct cg_map *map, uint64_t key)
{
	const size_t mask = map->slot_count - 1;
	size_t at = (size_t)cg_mix(cg_mix(0, key), 0) & mask;
	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & mask;
	return &map->slots[at];
}

uint64_t cg_map_get(const struct cg_map *map, uint64_t key)
{
	return map->count ? slot_for(map, key)->value : 0;
}

bool cg_map_reset(struct cg_map *map, size_t expected, struct cgdiff_error *err)
{
	size_t slot_count = 16;
	while (slot_count / 2 <= expected)
		slot_count *= 2;
	struct cg_map_slot *slots = cg_allocate(slot_count * sizeof(*slots), err);
	if (!slots)
		return false;
	free(map->slots);
	*map = (struct cg_map){ .slots = slots, .slot_count = slot_count };
	return true;
}

static bool grow(struct cg_map *map, struct cgdiff_error *err)
{
	struct cg_map grown = { 0 };
	if (!cg_map_reset(&grown, map->count, err))
		return false;
	for (size_t i = 0; i < map->slot_count; i++)
		if (map->slots[i].value)
			*slot_for(&grown, map->slots[i].key) = map->slots[i];
	grown.count = map->count;
	free(map->slots);
	*map = grown;
	return true;
}

bool cg_map_set(struct cg_map *map, uint64_t key, uint64_t value, struct cgdiff_error *err)
{
	if (map->count >= map->slot_count / 2 && !grow(map, err))
		return false;
	struct cg_map_slot *slot = slot_for(map, key);
	map->count += slot->value == 0;
	*slot = (struct cg_map_slot){ key, value };
	return true;
}
