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

uint32_t cg_names_count(struct cg_names *names)
{
	pthread_mutex_lock(&names->lock);
	const uint32_t count = names->interner.count;
	pthread_mutex_unlock(&names->lock);
	return count;
}
