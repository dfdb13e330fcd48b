#include "trace/symbols.h"

bool cg_symbols_add(struct cg_symbols *symbols, struct cg_span name, struct cg_span object,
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

void cg_symbols_free(struct cg_symbols *symbols)
{
	cg_interner_free(&symbols->names);
	cg_interner_free(&symbols->objects);
	cg_interner_free(&symbols->triples);
}
