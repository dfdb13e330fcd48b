/* Named ranges of addresses, which may overlap, and may still be added to between look-ups. */
#ifndef CG_JIT_RANGES_H
#define CG_JIT_RANGES_H

#include "base/interner.h"

/* What V8 puts before the name of a function, and a colon. */
#define CG_V8_FUNCTION_KINDS "JS LazyCompile Function Script Eval"

struct cg_range {
	uint64_t start, last;
	uint32_t name;
	uint32_t order;    /* Of being added. */
	uint32_t furthest; /* Of the sorted ranges up to this one, the index of the last to end. */
};

/* Zeroed is empty. */
struct cg_ranges {
	CG_ARRAY(struct cg_range) list;
	size_t sorted; /* The ranges after these are searched one by one. */
	struct cg_interner names;
	struct cg_text scratch;
};

/* The name loses what differs between equal runs: addresses, and V8's marks for its tiers. */
bool cg_ranges_add(struct cg_ranges *ranges, uint64_t start, uint64_t size, struct cg_span name,
		   struct cgdiff_error *err);
/* The name of the covering range that starts nearest, or of the first of several such; NULL if none
 * covers the address. *disputed says that a range with another name covers it too. */
const char *cg_ranges_find(struct cg_ranges *ranges, uint64_t address, bool *disputed);
void cg_ranges_free(struct cg_ranges *ranges);

#endif
