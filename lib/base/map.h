/* An insert-only map from one integer to another. */
#ifndef CG_MAP_H
#define CG_MAP_H

#include "base/array.h"

struct cg_map_slot {
	uint64_t key;
	uint64_t value; /* 0 marks a free slot. */
};

/* Zeroed is empty; free `slots` to release it. */
struct cg_map {
	struct cg_map_slot *slots;
	size_t count, slot_count;
};

/* 0 if the key is absent. */
uint64_t cg_map_get(const struct cg_map *map, uint64_t key);
/* `value` is not 0. */
bool cg_map_set(struct cg_map *map, uint64_t key, uint64_t value, struct cgdiff_error *err);
/* Empties the map and sizes it for `expected` keys. */
bool cg_map_reset(struct cg_map *map, size_t expected, struct cgdiff_error *err);

#endif
