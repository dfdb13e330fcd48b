#include "trace/names.h"

#include <stdlib.h>

struct cg_names *cg_names_new(struct cgdiff_error *err)
{
	struct cg_names *names = cg_allocate(sizeof(*names), err);
	if (names)
		pthread_mutex_init(&names->lock, NULL);
	return names;
}

void cg_names_free(struct cg_names *names)
{
	if (!names)
		return;
	pthread_mutex_destroy(&names->lock);
	cg_interner_free(&names->interner);
	free(names->addresses.slots);
	free(names);
}

bool cg_names_add(struct cg_names *names, struct cg_span name, uint32_t *key,
		  struct cgdiff_error *err)
{
	uint32_t id;
	pthread_mutex_lock(&names->lock);
	const bool ok = cg_intern(&names->interner, name.at, name.length, &id, err);
	pthread_mutex_unlock(&names->lock);
	if (ok)
		*key = id << CG_NAME_HASH_BITS |
		       cg_interned(&names->interner, id)->hash >> (32 - CG_NAME_HASH_BITS);
	return ok;
}

/* Past 255 functions of one name, the later ones share keys by their addresses' hashes. */
bool cg_names_qualify(struct cg_names *names, uint32_t *key, uint64_t address,
		      struct cgdiff_error *err)
{
	const uint32_t plain = *key, variants = (1U << CG_NAME_HASH_BITS) - 1,
		       first = (uint32_t)(cg_mix(1, address) % variants);
	uint64_t owner = 0;
	pthread_mutex_lock(&names->lock);
	for (uint32_t tried = 0; tried <= variants; tried++) {
		*key = plain ^ (1 + (first + tried) % variants);
		owner = cg_map_get(&names->addresses, *key);
		if (owner == 0 || owner == address + 1)
			break;
	}
	const bool ok = owner != 0 || address == UINT64_MAX ||
			cg_map_set(&names->addresses, *key, address + 1, err);
	pthread_mutex_unlock(&names->lock);
	return ok;
}

uint32_t cg_names_count(struct cg_names *names)
{
	pthread_mutex_lock(&names->lock);
	const uint32_t count = names->interner.table.count;
	pthread_mutex_unlock(&names->lock);
	return count;
}
