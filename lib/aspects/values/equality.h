/* Whether two values differ, and whether that counts. */
#ifndef CG_VALUE_EQUALITY_H
#define CG_VALUE_EQUALITY_H

#include "aspects/masks.h"
#include "aspects/values/clocks.h"

enum cg_equality {
	CG_VALUES_EQUAL, /* Perhaps but for what the masks cover. Those report themselves. */
	CG_VALUES_DIFFER,
	/* They differ, but only as: */
	CG_DIFFER_AS_ADDRESSES,
	CG_DIFFER_AS_PIDS,
	CG_DIFFER_AS_TIMES,
	CG_DIFFER_AS_LINES,
	CG_DIFFER_AS_STALE_BYTES,
	CG_TEXTS_START_ALIKE, /* Their rests cannot be compared. */
	CG_EQUALITIES,
};

/* Zeroed, with the last three set, is ready. Free `excused.slots`. */
struct cg_value_comparer {
	struct cg_clock_readings clocks[2];
	struct cg_map
		excused; /* Why pairs of numbers did not count. They may be passed on later. */
	struct cg_masks *masks;
	double tolerance;
	struct cgdiff_error *err;
};

bool cg_can_compare(const struct cg_field *a, const struct cg_field *b);
/* The fields can be compared. For texts that differ, *from is where they start to. */
enum cg_equality cg_compare_values(struct cg_value_comparer *comparer, const char *function,
				   const struct cg_value *a, const struct cg_value *b,
				   size_t *from);

#endif
