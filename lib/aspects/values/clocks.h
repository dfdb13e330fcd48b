/* The times that one run has read, and whether those of both explain two numbers. */
#ifndef CG_CLOCKS_H
#define CG_CLOCKS_H

#include "trace/signature.h"

enum {
	CG_KEPT_CLOCKS = 64
};

/* Zeroed is empty. */
struct cg_clock_readings {
	uint64_t clocks[CG_KEPT_CLOCKS], first_clocks[CG_KEPT_CLOCKS]; /* The latest, in a ring. */
	uint64_t clock_count;
};

/* Takes the payload of any reading, and keeps it if it is of a clock. */
void cg_add_reading(struct cg_clock_readings *readings, struct cg_span payload);

/* Each takes the readings and the numbers of both sides, which one explanation must fit. */
/* Small numbers fit some interval by chance, so they need to be `named` as times. */
bool cg_are_times(const struct cg_clock_readings readings[2], const int64_t numbers[2],
		  unsigned bits, bool named);
bool cg_are_float_times(const struct cg_clock_readings readings[2], const double numbers[2],
			unsigned bits);

#endif
