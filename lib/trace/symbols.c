#include "trace/symbols.h"

#include <xxhash.h>

#include <stdlib.h>

static bool add(struct cg_symbols *symbols, struct cg_span name, struct cg_span object,
		uint64_t offset, uint32_t *id, struct cgdiff_error *err)
{
	struct cg_symbol symbol = { .offset = offset };
	if (!cg_intern(&symbols->objects, object.at, object.length, &symbol.object_id, err) ||
	    !cg_table_make_room(&symbols->table, sizeof(symbol), err))
		return false;
	symbol.object = cg_interned(&symbols->objects, symbol.object_id)->bytes;
	symbol.hash = (uint32_t)XXH3_64bits_withSeed(name.at, name.length,
						     offset * 31 + symbol.object_id);
	size_t slot = symbol.hash;
	for (; cg_table_probe(&symbols->table, &slot, id); slot++) {
		const struct cg_symbol *known = cg_symbol(symbols, *id);
		if (known->hash == symbol.hash && known->offset == offset &&
		    known->object_id == symbol.object_id && cg_equals(name, known->name))
			return true;
	}
	symbol.name = cg_table_keep(&symbols->table, name.at, name.length, 1, err);
	if (symbol.name)
		*id = cg_table_add(&symbols->table, slot, &symbol, sizeof(symbol));
	return symbol.name != NULL;
}

static bool is_bare_address(struct cg_span name, struct cg_span object)
{
	uint64_t address;
	return cg_equals(object, CG_NO_OBJECT) && cg_take(&name, "0x") &&
	       cg_take_number(&name, 16, &address) && name.length == 0;
}

bool cg_symbols_add(struct cg_symbols *symbols, struct cg_span name, struct cg_span object,
		    uint64_t offset, uint32_t *id, struct cgdiff_error *err)
{
	if (!symbols->namer.name || !is_bare_address(name, object))
		return add(symbols, name, object, offset, id, err);
	const uint64_t known = cg_map_get(&symbols->asked, offset);
	*id = (uint32_t)known - 1;
	if (known)
		return true;
	const char *given = symbols->namer.name(symbols->namer.context, offset);
	return add(symbols, given ? cg_span_of(given) : name,
		   given ? cg_span_of(CG_GENERATED_OBJECT) : object, offset, id, err) &&
	       cg_map_set(&symbols->asked, offset, (uint64_t)*id + 1, err);
}

void cg_symbols_free(struct cg_symbols *symbols)
{
	cg_interner_free(&symbols->objects);
	cg_table_free(&symbols->table);
	free(symbols->asked.slots);
}

uint64_t cg_alias_key(const char *object, uint64_t offset)
{
	return XXH3_64bits_withSeed(object, strlen(object), offset);
}

struct cg_alias cg_alias_of(const struct cg_symbols *symbols, uint32_t id)
{
	const struct cg_symbol *symbol = cg_symbol(symbols, id);
	const uint64_t index = symbols->aliases
				       ? cg_map_get(&symbols->aliases->indexes,
						    cg_alias_key(symbol->object, symbol->offset))
				       : 0;
	return index ? symbols->aliases->all.at[index - 1] : (struct cg_alias){ 0 };
}
