/* Names the generated code of a trace, of any format, by the map that its process left. */
#ifndef CG_JIT_MAP_H
#define CG_JIT_MAP_H

#include "trace/facts.h"
#include "trace/symbols.h"

struct cg_jit_map;

/* Renames the symbols that are added from now on. The map of a `live` trace need not exist
 * yet, and is read on whenever it lacks an address. */
struct cg_jit_map *cg_jit_map_attach(struct cg_symbols *symbols, const char *path, bool live,
				     struct cgdiff_error *err);
/* At the end of the trace: adds warnings on how well the map fitted. `map` may be NULL. */
bool cg_jit_map_conclude(const struct cg_jit_map *map, struct cg_facts *facts,
			 struct cgdiff_error *err);
void cg_jit_map_free(struct cg_jit_map *map);

#endif
