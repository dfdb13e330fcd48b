/*
 * The normalised names of one comparison. Both reader threads number them here, so two calls are
 * compared as integers, with no hash standing in for a name. Which side meets a name first is a
 * race: nothing that is reported may depend on the order of ids.
 */
#ifndef CG_NAMES_H
#define CG_NAMES_H

#include <pthread.h>

#include "base/interner.h"
#include "base/map.h"

/* A name's key is its id above this many bits of its hash, which are the same in every run.
 * Functions of one build that share a name differ in these bits alone. */
#define CG_NAME_HASH_BITS 8

/* A handler's name comes after its calls, so it is compared as the last of them. */
#define CG_HANDLER_PREFIX "end of handler "
/* In place of the parameters of a frame that a coroutine goes on with. */
#define CG_RESUMED_SUFFIX "(resumed)"

struct cg_names {
	pthread_mutex_t lock;
	struct cg_interner interner;
	uint32_t groups; /* This many of the first names each stand for several functions. */
	struct cg_map addresses; /* From the key of a function to its address plus 1. */
};

struct cg_names *cg_names_new(struct cgdiff_error *err);
void cg_names_free(struct cg_names *names);
bool cg_names_add(struct cg_names *names, struct cg_span name, uint32_t *key,
		  struct cgdiff_error *err);
/* Turns a name's key into that of the function of this name at `address`. */
bool cg_names_qualify(struct cg_names *names, uint32_t *key, uint64_t address,
		      struct cgdiff_error *err);
uint32_t cg_names_count(struct cg_names *names);

static inline uint32_t cg_name_id(uint32_t key)
{
	return key >> CG_NAME_HASH_BITS;
}

static inline const char *cg_name(const struct cg_names *names, uint32_t key)
{
	return cg_interned(&names->interner, cg_name_id(key))->bytes;
}

static inline uint32_t cg_name_hash(const struct cg_names *names, uint32_t key)
{
	const uint32_t hash = cg_interned(&names->interner, cg_name_id(key))->hash;
	return hash ^ (uint8_t)(key ^ hash >> (32 - CG_NAME_HASH_BITS));
}

#endif
