/* A callgrind profile, less what no comparison needs: source files, positions and jumps. */
#ifndef CG_PROFILE_H
#define CG_PROFILE_H

#include "base/map.h"
#include "formats/reader.h"

#define CG_MAX_PROFILE_EVENTS 64

/* Two symbols, of which one calls the other. */
struct cg_arc {
	uint32_t caller, callee;
};

/* The count is 0 for a call that began in an earlier part, and in a sampled profile. */
struct cg_arc_count {
	uint64_t calls;
	uint32_t arc;
};

/* One header and its body: a part, or one thread's share of it. */
struct cg_section {
	uint64_t part;
	uint32_t thread;     /* 0 if threads are not kept apart. */
	const char *trigger; /* NULL if it names none. */
	size_t first_count, end_count;
};

/* A function in one thread. */
struct cg_cost_centre {
	uint32_t symbol, thread;
};

struct cg_cost_column {
	const char *name, *description;
	CG_ARRAY(int64_t) own; /* By centre. Any beyond its capacity are 0. */
	int64_t sum;
	int64_t stated;   /* By summary lines. */
	int64_t uncalled; /* Under arcs with a count of 0. */
};

/* Zeroed is empty. */
struct cg_profile {
	struct cg_interner texts;
	CG_ARRAY(struct cg_arc) arcs;
	CG_ARRAY(struct cg_arc_count) counts;
	CG_ARRAY(struct cg_section) sections; /* In order of their parts. */
	CG_ARRAY(struct cg_cost_centre) centres;
	struct cg_map arc_ids, centre_ids;
	struct cg_cost_column columns[CG_MAX_PROFILE_EVENTS];
	size_t column_count;
	bool has_summary;
	uint64_t pid; /* 0 if it names none. */
};

/* Reads the source to its end, and the earlier parts that lie beside a file at `path`, which may be
 * NULL. Free the profile even on failure. */
bool cg_profile_read(struct cg_profile *profile, struct cg_source *source, const char *path,
		     struct cgdiff_error *err);
void cg_profile_free(struct cg_profile *profile);
/* NULL if the profile lacks that event. */
const struct cg_cost_column *cg_profile_column(const struct cg_profile *profile,
					       struct cg_span name);

/* The index in an array for a pair of ids. A new pair gets the next, which is the array's count. */
static inline bool cg_index_pair(struct cg_map *indices, uint32_t first, uint32_t second,
				 size_t *index, struct cgdiff_error *err)
{
	const uint64_t key = (uint64_t)first << 32 | second, known = cg_map_get(indices, key);
	*index = known ? (size_t)known - 1 : indices->count;
	return known || cg_map_set(indices, key, *index + 1, err);
}

/* Costs may be negative, as freed memory is. Keeping them in this range lets any two be subtracted.
 * False if the sum leaves it. */
static inline bool cg_add_cost(int64_t *sum, int64_t cost)
{
	const int64_t most = INT64_MAX / 2;
	if (cost > most || cost < -most || *sum + cost > most || *sum + cost < -most)
		return false;
	*sum += cost;
	return true;
}

static inline int64_t cg_own_cost(const struct cg_cost_column *column, size_t centre)
{
	return centre < column->own.capacity ? column->own.at[centre] : 0;
}

#endif
