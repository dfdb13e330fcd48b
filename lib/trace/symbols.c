#include "trace/symbols.h"

#include <stdlib.h>

static bool add(struct cg_symbols *symbols, struct cg_span name, struct cg_span object,
		uint64_t offset, uint32_t *id, struct cgdiff_error *err)
{
	uint32_t name_id, object_id;
	if (!cg_intern(&symbols->names, name.at, name.length, &name_id, err) ||
	    !cg_intern(&symbols->objects, object.at, object.length, &object_id, err))
		return false;
	struct cg_symbol symbol;
	memset(&symbol, 0, sizeof(symbol)); /* Padding would be part of the key. */
	symbol.name = cg_interned(&symbols->names, name_id)->bytes;
	symbol.object = cg_interned(&symbols->objects, object_id)->bytes;
	symbol.offset = offset;
	symbol.object_id = object_id;
	return cg_intern(&symbols->triples, &symbol, sizeof(symbol), id, err);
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
	cg_interner_free(&symbols->names);
	cg_interner_free(&symbols->objects);
	cg_interner_free(&symbols->triples);
	free(symbols->asked.slots);
}
