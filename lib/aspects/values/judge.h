/* Whether two values differ, and whether that counts. */
#ifndef CG_VALUE_JUDGE_H
#define CG_VALUE_JUDGE_H

#include "aspects/values/readings.h"

enum cg_ruling {
	CG_VALUES_EQUAL,
	CG_VALUES_DIFFER,
	/* They differ, but are: */
	CG_EXCUSED_AS_ADDRESSES,
	CG_EXCUSED_AS_PIDS,
	CG_EXCUSED_AS_TIMES,
	CG_EXCUSED_AS_NAMES, /* The program's own, or those of temporary files. */
	CG_EXCUSED_AS_DATA,  /* Behind a pointer to char, and no text. */
	CG_RULINGS,
};

/* Zeroed, with the last two set, is ready. */
struct cg_value_judge {
	struct cg_readings readings[2];
	struct cg_map excused; /* The rulings on pairs of numbers, which may be passed on later. */
	double tolerance;
	struct cgdiff_error *err;
};

bool cg_can_compare(const struct cg_field *a, const struct cg_field *b);
/* The fields can be compared. For texts that differ, *from is where they start to. */
enum cg_ruling cg_judge_values(struct cg_value_judge *judge, const char *function,
			       const struct cg_value *a, const struct cg_value *b, size_t *from);
void cg_value_judge_free(struct cg_value_judge *judge);

#endif
