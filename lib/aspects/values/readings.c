#include "aspects/values/readings.h"

#include <float.h>

#include "base/bytes.h"

enum {
	MOST_PIDS = 1 << 16,
	LATEST_ENDS = 4,  /* An interval ends at one of the latest readings, */
	FIRST_STARTS = 4, /* and starts at any that is kept, or at one of the first. */
	SMALL = 10000
};

#define NS_PER_SECOND INT64_C(1000000000)

static const int64_t units[] = { 1, 1000, 1000000, NS_PER_SECOND };

static bool add_name(struct cg_recent_names *names, struct cg_span name, struct cgdiff_error *err)
{
	struct cg_text *text = &names->at[names->count++ % CG_KEPT_NAMES];
	text->count = 0;
	return cg_text_append(text, name, err);
}

bool cg_add_reading(struct cg_readings *readings, struct cg_span payload, struct cgdiff_error *err)
{
	if (payload.length < sizeof(uint64_t))
		return true;
	const uint64_t kind = cg_load_u64(payload.at);
	const struct cg_span data = cg_span_from(payload, sizeof(kind));
	if (kind == CG_READING_PROGRAM || kind == CG_READING_INVENTED_NAME)
		return add_name(kind == CG_READING_PROGRAM ? &readings->programs
							   : &readings->invented,
				data, err);
	if (data.length != sizeof(uint64_t))
		return true;
	const uint64_t number = cg_load_u64(data.at);
	if (kind == CG_READING_CLOCK) {
		if (readings->clock_count < FIRST_STARTS)
			readings->first_clocks[readings->clock_count] = number;
		readings->clocks[readings->clock_count++ % CG_KEPT_CLOCKS] = number;
	}
	return kind != CG_READING_PID || readings->pids.count == MOST_PIDS ||
	       cg_map_set(&readings->pids, number, 1, err);
}

void cg_readings_free(struct cg_readings *readings)
{
	free(readings->pids.slots);
	for (size_t i = 0; i < CG_KEPT_NAMES; i++) {
		free(readings->programs.at[i].at);
		free(readings->invented.at[i].at);
	}
}

static uint64_t magnitude(int64_t number)
{
	return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* A negative one stands for a process group. */
bool cg_are_pids(const struct cg_readings readings[2], const int64_t numbers[2])
{
	return (numbers[0] < 0) == (numbers[1] < 0) &&
	       cg_map_get(&readings[0].pids, magnitude(numbers[0])) &&
	       cg_map_get(&readings[1].pids, magnitude(numbers[1]));
}

/* The same reading of both sides, in nanoseconds. */
struct instant {
	int64_t of[2];
};

/* Lists the kept readings, latest first, then the first ones. Returns how many there are. */
static size_t list_instants(const struct cg_readings readings[2], struct instant *instants)
{
	const uint64_t count = CG_MIN(readings[0].clock_count, readings[1].clock_count);
	const size_t latest = (size_t)CG_MIN(count, CG_KEPT_CLOCKS),
		     all = latest + (size_t)CG_MIN(count - latest, FIRST_STARTS);
	for (int side = 0; side < 2; side++) {
		const struct cg_readings *own = &readings[side];
		for (size_t i = 0; i < all; i++)
			instants[i].of[side] =
				(int64_t)((i < latest ? own->clocks[(own->clock_count - 1 - i) %
								    CG_KEPT_CLOCKS]
						      : own->first_clocks[i - latest]) &
					  INT64_MAX >> 1);
	}
	return all;
}

struct suspects {
	const int64_t *numbers;
	uint64_t mask; /* The bits that their type has. */
};

static bool fit(const struct suspects *suspects, int64_t a, int64_t b)
{
	return (((uint64_t)suspects->numbers[0] ^ (uint64_t)a) & suspects->mask) == 0 &&
	       (((uint64_t)suspects->numbers[1] ^ (uint64_t)b) & suspects->mask) == 0;
}

/* The time itself, its part of a second, or a deadline a fixed time away. */
static bool fit_instant(const struct suspects *suspects, struct instant now, int64_t unit)
{
	const int64_t a = now.of[0] / unit, b = now.of[1] / unit;
	const int64_t ahead = (int64_t)((uint64_t)suspects->numbers[0] - (uint64_t)a);
	return fit(suspects, a, b) ||
	       fit(suspects, now.of[0] % NS_PER_SECOND / unit, now.of[1] % NS_PER_SECOND / unit) ||
	       (magnitude(ahead) < (uint64_t)a / 100 && fit(suspects, a + ahead, b + ahead));
}

static bool fit_interval(const struct suspects *suspects, struct instant start, struct instant end,
			 int64_t unit)
{
	const int64_t a = end.of[0] - start.of[0], b = end.of[1] - start.of[1];
	return fit(suspects, a / unit, b / unit) ||
	       fit(suspects, (a + unit / 2) / unit, (b + unit / 2) / unit) ||
	       fit(suspects, a % NS_PER_SECOND / unit, b % NS_PER_SECOND / unit) ||
	       fit(suspects, end.of[0] / unit - start.of[0] / unit,
		   end.of[1] / unit - start.of[1] / unit);
}

bool cg_are_times(const struct cg_readings readings[2], const int64_t numbers[2], unsigned bits,
		  bool named)
{
	const struct suspects suspects = { numbers, bits < 64 ? UINT32_MAX : UINT64_MAX };
	struct instant instants[CG_KEPT_CLOCKS + FIRST_STARTS];
	if (bits < 32 || (!named && magnitude(numbers[0]) < SMALL && magnitude(numbers[1]) < SMALL))
		return false;
	const size_t count = list_instants(readings, instants);
	for (size_t end = 0; end < count; end++)
		for (size_t i = 0; i < CG_COUNT(units); i++) {
			if (fit_instant(&suspects, instants[end], units[i]))
				return true;
			for (size_t start = end + 1; end < LATEST_ENDS && start < count; start++)
				if (fit_interval(&suspects, instants[start], instants[end],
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

bool cg_are_float_times(const struct cg_readings readings[2], const double numbers[2],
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
