/* Numbers the threads of all processes densely, for those who keep something for each. */
#ifndef CG_THREADS_H
#define CG_THREADS_H

#include "base/map.h"
#include "trace/emitter.h"

/* Zeroed knows of no thread; free `slots` to release it. *index counts from 0. */
static inline bool cg_thread_index(struct cg_map *indexes, struct cg_emitter place, size_t *index,
				   struct cgdiff_error *err)
{
	const uint64_t key = (uint64_t)place.process << 32 | place.thread,
		       known = cg_map_get(indexes, key);
	*index = known ? (size_t)known - 1 : indexes->count;
	return known || cg_map_set(indexes, key, *index + 1, err);
}

#endif
