/*
 * The view's hot loop. Most calls go from one function of an object to another, and are simply
 * shown. For most others, the placement depends only on the symbol, on the two levels above it and
 * on what is known of the functions, so it is worked out once and then replayed.
 */
#ifndef CG_PLACEMENT_CACHE_H
#define CG_PLACEMENT_CACHE_H

#include "trace/chunk.h"
#include "view/nesting/program.h"

#define CG_PLACEMENT_BITS 10

/* Levels are kept as their differences from the base: the deepest one above the call that had a
 * line. So one entry serves at every depth. */
struct cg_placement_key {
	uint64_t rise; /* The base, less the level above it. */
	uint64_t call; /* The base's state, the symbol, and whether a level lies between. */
};

struct cg_cached_placement {
	struct cg_placement_key key;
	uint64_t parent, own;
	uint32_t generation; /* Of the functions, plus 1. */
	uint32_t flags;
	enum cg_fate fate;
};

/* Zeroed is empty. */
struct cg_placement_cache {
	struct cg_cached_placement entries[1 << CG_PLACEMENT_BITS];
};

/* Places calls, from `line` on, up to the first event that it knows nothing of. Returns how many.
 * The chunk has room for all. */
size_t cg_replay_placements(const struct cg_placement_cache *cache,
			    const struct cg_functions *functions, struct cg_levels *levels,
			    const struct cg_event *events, size_t count, uint64_t line,
			    struct cg_chunk *chunk);

/* A call's place before it is worked out. */
struct cg_cache_miss {
	struct cg_cached_placement *entry; /* NULL if the placement cannot be replayed. */
	struct cg_placement_key key;
	uint64_t base;
	uint32_t generation;
};

struct cg_cache_miss cg_note_miss(struct cg_placement_cache *cache,
				  const struct cg_functions *functions,
				  const struct cg_levels *levels, struct cg_event call);
/* `own` is the call's level on the stack. */
void cg_cache_placement(const struct cg_cache_miss *miss, const struct cg_level *own,
			const struct cg_placement *placed);

#endif
