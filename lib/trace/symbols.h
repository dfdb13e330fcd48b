/* The distinct (name, object, offset) triples of one trace. All string work is done per symbol. */
#ifndef CG_SYMBOLS_H
#define CG_SYMBOLS_H

#include "base/interner.h"
#include "base/map.h"

/* Valgrind's name for code outside any text section: stubs and generated code. */
#define CG_NO_OBJECT "???"
/* Ours for such code once a JIT map has named it. */
#define CG_GENERATED_OBJECT "(generated)"

struct cg_symbol {
	const char *name;
	const char *object;
	uint64_t offset;
	uint32_t object_id; /* Dense. */
	uint32_t hash;
};

/* Zeroed is none. */
struct cg_namer {
	void *context;
	/* The name of the generated code at an address, or NULL. Asked once for each address. */
	const char *(*name)(void *context, uint64_t address);
};

/* How a function is told from its namesakes, or matched with its partner, in another build. */
struct cg_alias {
	const char *name; /* NULL to keep its own. */
	uint64_t source;  /* A hash of its source file's name; 0 if that does not matter. */
};

/* Zeroed is none. See diff/aliases.h. */
struct cg_aliases {
	struct cg_map indexes; /* From cg_alias_key to an index plus 1. */
	CG_ARRAY(struct cg_alias) all;
};

/* Zeroed is empty. One thread adds; others may look up the ids that they were handed. */
struct cg_symbols {
	struct cg_interner objects;
	struct cg_table table; /* Of struct cg_symbol. */
	struct cg_namer namer;
	struct cg_map asked; /* For each address that the namer was asked about, its id plus 1. */
	const struct cg_aliases *aliases; /* Borrowed; NULL for none. */
};

bool cg_symbols_add(struct cg_symbols *symbols, struct cg_span name, struct cg_span object,
		    uint64_t offset, uint32_t *id, struct cgdiff_error *err);
void cg_symbols_free(struct cg_symbols *symbols);
uint64_t cg_alias_key(const char *object, uint64_t offset);
/* Zeroed if it has none. */
struct cg_alias cg_alias_of(const struct cg_symbols *symbols, uint32_t id);

static inline const struct cg_symbol *cg_symbol(const struct cg_symbols *symbols, uint32_t id)
{
	return cg_table_entry(&symbols->table, id, sizeof(struct cg_symbol));
}

static inline uint32_t cg_symbols_count(const struct cg_symbols *symbols)
{
	return symbols->table.count;
}

#endif
