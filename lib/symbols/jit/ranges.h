/* Named ranges of addresses, which may overlap, and may still be added to between look-ups. */
#ifndef CG_JIT_RANGES_H
#define CG_JIT_RANGES_H

#include "base/interner.h"

/* What V8 puts before the name of a function, and a colon. */
#define CG_V8_FUNCTION_KINDS "JS LazyCompile Function Script Eval"

struct cg_code_range {
	uint64_t start, last;
	uint32_t name;
	uint32_t order;    /* Of being added. */
	uint32_t furthest; /* Of the sorted ranges up to this one, the index of the last to end. */
};

/* Zeroed is empty. */
struct cg_code_ranges {
	CG_ARRAY(struct cg_code_range) list;
	size_t sorted; /* The ranges after these are searched one by one. */
	struct cg_interner names;
	struct cg_text scratch;
};

/* The name loses what differs between equal runs: addresses, and V8's marks for its tiers. */
bool cg_code_ranges_add(struct cg_code_ranges *ranges, uint64_t start, uint64_t size,
			struct cg_span name, struct cgdiff_error *err);
struct cg_code_name {
	const char *name; /* NULL if no range covers the address. */
	bool ambiguous;   /* A range with another name covers it too. */
};

/* Of the ranges that cover the address, the one that starts nearest wins, and then the first. */
struct cg_code_name cg_code_ranges_find(struct cg_code_ranges *ranges, uint64_t address);
void cg_code_ranges_free(struct cg_code_ranges *ranges);

#endif
