/* The scalars of a function's arguments and result, once they have been found. */
#ifndef CG_ITEMS_H
#define CG_ITEMS_H

#include "binary/values/shape.h"

enum {
	CG_MOST_SCALARS = 12, /* Of one struct. */
	CG_MOST_ITEMS = 26,
};

struct cg_item {
	struct cg_scalar scalar; /* With its whole name. */
	uint8_t position;
	struct cg_value_location at;
	struct cg_value_location second; /* Of the bits beyond 64, or of a string's length. */
};

struct cg_items {
	size_t count;
	struct cg_item at[CG_MOST_ITEMS];
};

/* Fills in the plan's reads and its signature. */
bool cg_write_plan(const struct cg_items *arguments, const struct cg_items *result,
		   struct cg_plan *plan, struct cgdiff_error *err);

#endif
