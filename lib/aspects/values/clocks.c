#include "aspects/values/clocks.h"

#include <float.h>

#include "base/bytes.h"

enum {
	LATEST_ENDS = 4,  /* An interval ends at one of the latest readings, */
	FIRST_STARTS = 4, /* and starts at any that is kept, or at one of the first. */
	SMALL = 10000
};

#define NS_PER_SECOND INT64_C(1000000000)

static const int64_t units[] = { 1, 1000, 1000000, NS_PER_SECOND };

void cg_add_reading(struct cg_clock_readings *readings, struct cg_span payload)
{
	if (payload.length != 2 * sizeof(uint64_t) || cg_load_u64(payload.at) != CG_READING_CLOCK)
		return;
	const uint64_t ns = cg_load_u64(payload.at + sizeof(uint64_t));
	if (readings->clock_count < FIRST_STARTS)
		readings->first_clocks[readings->clock_count] = ns;
	readings->clocks[readings->clock_count++ % CG_KEPT_CLOCKS] = ns;
}

static uint64_t magnitude(int64_t number)
{
	return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* The same reading of both sides, in nanoseconds. */
struct instant {
	int64_t of[2];
};

/* Lists the kept readings, latest first, then the first ones. Returns how many there are. */
static size_t list_instants(const struct cg_clock_readings readings[2], struct instant *instants)
{
	const uint64_t count = CG_MIN(readings[0].clock_count, readings[1].clock_count);
	const size_t latest = (size_t)CG_MIN(count, CG_KEPT_CLOCKS),
		     all = latest + (size_t)CG_MIN(count - latest, FIRST_STARTS);
	for (int side = 0; side < 2; side++) {
		const struct cg_clock_readings *own = &readings[side];
		for (size_t i = 0; i < all; i++)
			instants[i].of[side] =
				(int64_t)((i < latest ? own->clocks[(own->clock_count - 1 - i) %
								    CG_KEPT_CLOCKS]
						      : own->first_clocks[i - latest]) &
					  INT64_MAX >> 1);
	}
	return all;
}

struct candidates {
	const int64_t *numbers;
	uint64_t mask; /* The bits that their type has. */
};

static bool fit(const struct candidates *candidates, int64_t a, int64_t b)
{
	return (((uint64_t)candidates->numbers[0] ^ (uint64_t)a) & candidates->mask) == 0 &&
	       (((uint64_t)candidates->numbers[1] ^ (uint64_t)b) & candidates->mask) == 0;
}

/* The time itself, its part of a second, or a deadline a fixed time away. */
static bool fit_instant(const struct candidates *candidates, struct instant now, int64_t unit)
{
	const int64_t a = now.of[0] / unit, b = now.of[1] / unit;
	const int64_t ahead = (int64_t)((uint64_t)candidates->numbers[0] - (uint64_t)a);
	return fit(candidates, a, b) ||
	       fit(candidates, now.of[0] % NS_PER_SECOND / unit,
		   now.of[1] % NS_PER_SECOND / unit) ||
	       (magnitude(ahead) < (uint64_t)a / 100 && fit(candidates, a + ahead, b + ahead));
}

static bool fit_interval(const struct candidates *candidates, struct instant start,
			 struct instant end, int64_t unit)
{
	const int64_t a = end.of[0] - start.of[0], b = end.of[1] - start.of[1];
	return fit(candidates, a / unit, b / unit) ||
	       fit(candidates, (a + unit / 2) / unit, (b + unit / 2) / unit) ||
	       fit(candidates, a % NS_PER_SECOND / unit, b % NS_PER_SECOND / unit) ||
	       fit(candidates, end.of[0] / unit - start.of[0] / unit,
		   end.of[1] / unit - start.of[1] / unit);
}

bool cg_are_times(const struct cg_clock_readings readings[2], const int64_t numbers[2],
		  unsigned bits, bool named)
{
	const struct candidates candidates = { numbers, bits < 64 ? UINT32_MAX : UINT64_MAX };
	struct instant instants[CG_KEPT_CLOCKS + FIRST_STARTS];
	if (bits < 32 || (!named && magnitude(numbers[0]) < SMALL && magnitude(numbers[1]) < SMALL))
		return false;
	const size_t count = list_instants(readings, instants);
	for (size_t end = 0; end < count; end++)
		for (size_t i = 0; i < CG_COUNT(units); i++) {
			if (fit_instant(&candidates, instants[end], units[i]))
				return true;
			for (size_t start = end + 1; end < LATEST_ENDS && start < count; start++)
				if (fit_interval(&candidates, instants[start], instants[end],
						 units[i]))
					return true;
		}
	return false;
}

static double gap(double a, double b)
{
	return a > b ? a - b : b - a;
}

/* The program may have cut each reading to microseconds, and has rounded it to its type. */
static bool fit_floats(const double numbers[2], struct instant start, struct instant end,
		       double epsilon)
{
	for (size_t i = 0; i < CG_COUNT(units); i++) {
		double errors[2], lengths[2];
		for (int side = 0; side < 2; side++) {
			lengths[side] = (double)(end.of[side] - start.of[side]);
			errors[side] = gap(numbers[side] * (double)units[i], lengths[side]);
		}
		const double slack =
			2000 + gap(lengths[0], 0) * epsilon + (double)end.of[0] * 2 * DBL_EPSILON;
		/* What differs by less than the slack does not differ because of these readings. */
		if (errors[0] <= slack && errors[1] <= slack && lengths[0] != lengths[1] &&
		    gap(numbers[0], numbers[1]) * (double)units[i] >= 0.5 && numbers[0] > 0 &&
		    numbers[1] > 0 && (units[i] > 1000 || lengths[0] > slack))
			return true;
	}
	return false;
}

bool cg_are_float_times(const struct cg_clock_readings readings[2], const double numbers[2],
			unsigned bits)
{
	const double epsilon = 2 * (bits == 32 ? (double)FLT_EPSILON : DBL_EPSILON);
	struct instant instants[CG_KEPT_CLOCKS + FIRST_STARTS];
	const size_t count = list_instants(readings, instants);
	for (size_t end = 0; end < count; end++) {
		if (fit_floats(numbers, (struct instant){ 0 }, instants[end], epsilon))
			return true;
		for (size_t start = end + 1; end < LATEST_ENDS && start < count; start++)
			if (fit_floats(numbers, instants[start], instants[end], epsilon))
				return true;
	}
	return false;
}
