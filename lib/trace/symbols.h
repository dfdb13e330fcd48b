/* The distinct (name, object, offset) triples of one trace. All string work is done per symbol. */
#ifndef CG_SYMBOLS_H
#define CG_SYMBOLS_H

#include "base/interner.h"

/* Valgrind's name for code outside any text section: stubs and generated code. */
#define CG_NO_OBJECT "???"

struct cg_symbol {
	const char *name;
	const char *object;
	uint64_t offset;
	uint64_t object_id; /* Dense. As wide as its neighbours, so that the struct is its own key.
			     */
};

/* Zeroed is empty. One thread adds; others may look up the ids that they were handed. */
struct cg_symbols {
	struct cg_interner names, objects, triples;
};

bool cg_symbols_add(struct cg_symbols *symbols, struct cg_span name, struct cg_span object,
		    uint64_t offset, uint32_t *id, struct cgdiff_error *err);
void cg_symbols_free(struct cg_symbols *symbols);

static inline const struct cg_symbol *cg_symbol(const struct cg_symbols *symbols, uint32_t id)
{
	return cg_interned(&symbols->triples, id)->bytes;
}

static inline uint32_t cg_symbols_count(const struct cg_symbols *symbols)
{
	return symbols->triples.count;
}

#endif
