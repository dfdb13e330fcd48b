/*
 * Sums up two runs by calling context: one node for each distinct stack of names. Sums of hashes
 * stand for multisets, so nothing here depends on how the runs would align.
 */
#ifndef CG_CENSUS_H
#define CG_CENSUS_H

#include "base/interner.h"
#include "base/map.h"

#define CG_MAX_CONTEXTS 4000000U

/* A sum tells multisets apart only if its terms are far from linear. */
static inline uint64_t cg_scatter(uint64_t value)
{
	return cg_mix(cg_mix(value, 1), value);
}

/* Numbers a name. `ids` remembers it by its address, which is fixed while one trace is read. */
static inline bool cg_number_name(struct cg_interner *names, struct cg_map *ids, const char *name,
				  uint32_t *id, struct cgdiff_error *err)
{
	const uint64_t known = cg_map_get(ids, (uintptr_t)name);
	*id = (uint32_t)known - 1;
	return known || (cg_intern(names, name, strlen(name), id, err) &&
			 cg_map_set(ids, (uintptr_t)name, *id + 1, err));
}

/* Each figure is B's sum less A's, so 0 says that the runs agree. */
struct cg_context {
	uint32_t name; /* An id of the census's names. */
	uint32_t parent, first_child, next_sibling;
	bool repeats;        /* Some call of the parent makes it more than once. */
	uint8_t sides;       /* A bit for each side that gets here. */
	uint64_t callers;    /* Calls of the parent that make this call at all. */
	uint64_t batches;    /* Of how often each of them makes it. */
	uint64_t subtrees;   /* Of all that happens under each call. */
	uint64_t places;     /* The same, with the call's position among its siblings. */
	uint64_t child_sets; /* Of each call's children, in any order. */
	uint64_t open_visit; /* While counting: the parent's call that `open_batch` is of. */
	uint64_t open_batch;
};

/* A call between jobs that only one run makes, as two contexts. The caller may be 0. */
struct cg_lone_chore {
	uint32_t caller, callee;
};

/* Zeroed is empty. Context 0 is the root, which each thread is one call of. */
struct cg_census {
	struct cg_interner names;
	CG_ARRAY(struct cg_context) contexts;
	struct cg_map by_parent;
	CG_ARRAY(struct cg_lone_chore) lone_chores;
	bool named_generated[2], unnamed_generated[2]; /* Each side calls such code. */
};

/* Counts one side. The trace is read to its end. */
bool cg_census_add(struct cg_census *census, enum cgdiff_side side, struct cgdiff_trace *trace,
		   const struct cgdiff_view *view, struct cgdiff_error *err);
/* Counts both sides under a task rule: the calls that have an order, and each odd job as a thread.
 */
bool cg_census_add_pools(struct cg_census *census, struct cgdiff_trace *const traces[2],
			 const struct cgdiff_view *view, struct cgdiff_error *err);
void cg_census_free(struct cg_census *census);

#endif
