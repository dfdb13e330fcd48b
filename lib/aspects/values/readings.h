/* What one run has learnt that differs between any two runs, and whether that explains two numbers.
 */
#ifndef CG_READINGS_H
#define CG_READINGS_H

#include "base/map.h"
#include "trace/signature.h"

enum {
	CG_KEPT_CLOCKS = 64,
	CG_KEPT_NAMES = 16
};

/* The latest names of one kind. */
struct cg_recent_names {
	struct cg_text at[CG_KEPT_NAMES];
	uint64_t count;
};

/* Zeroed is empty. */
struct cg_readings {
	struct cg_map pids;
	uint64_t clocks[CG_KEPT_CLOCKS], first_clocks[CG_KEPT_CLOCKS]; /* The latest, in a ring. */
	uint64_t clock_count;
	struct cg_recent_names programs, invented;
};

bool cg_add_reading(struct cg_readings *readings, struct cg_span payload, struct cgdiff_error *err);
void cg_readings_free(struct cg_readings *readings);

/* Each takes the readings and the numbers of both sides, which one explanation must fit. */
bool cg_are_pids(const struct cg_readings readings[2], const int64_t numbers[2]);
/* Small numbers fit some interval by chance, so they need to be `named` as times. */
bool cg_are_times(const struct cg_readings readings[2], const int64_t numbers[2], unsigned bits,
		  bool named);
bool cg_are_float_times(const struct cg_readings readings[2], const double numbers[2],
			unsigned bits);

#endif
