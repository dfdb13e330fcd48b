#include "align/rejoin.h"

#include <stdlib.h>

#include "base/map.h"

enum {
	NAME_RUN = 3,
	EQUAL_RUN = 128,
	/* The first runs of a list are all remembered, later ones ever more sparsely. */
	DENSE_RUNS = 1 << 15,
	RUNS_PER_STRIDE = 1 << 11,
	INSERTION_RATIO = 8,
};
#define ROLL_BASE 0x9e3779b97f4a7c15U
#define SEEN_TWICE UINT64_MAX

struct scan {
	struct cg_range rest;
	uint64_t tokens, past_end;
	uint64_t run_hash; /* Of the last tokens, rolled along. */
	uint64_t values[EQUAL_RUN], starts[EQUAL_RUN];
	struct cg_map runs; /* To where each starts, plus 1. */
	uint64_t stride;
};

struct rejoin_search {
	const struct cg_range *ranges;
	enum cg_rejoin_mode mode;
	size_t run;
	uint64_t oldest_weight;
	struct scan scans[2];
};

/* A list is followed by end marks, so that its last tokens form runs too. */
static void read_on(const struct rejoin_search *search, struct scan *scan)
{
	const size_t slot = scan->tokens++ % search->run;
	struct cg_token token;
	uint64_t value = 1;
	scan->starts[slot] = scan->rest.start;
	if (!scan->past_end && cg_read_token(&scan->rest, UINT64_MAX, &token)) {
		value = search->mode == CG_REJOIN_ANYWHERE ? cg_mix(2, token.name) : token.hash;
		scan->rest.start += token.size;
	} else {
		scan->past_end++;
	}
	scan->run_hash =
		scan->run_hash * ROLL_BASE + value - scan->values[slot] * search->oldest_weight;
	scan->values[slot] = value;
}

static bool remember(const struct rejoin_search *search, struct scan *scan, uint64_t start,
		     struct cgdiff_error *err)
{
	if (cg_map_get(&scan->runs, scan->run_hash))
		return search->mode == CG_REJOIN_ANYWHERE ||
		       cg_map_set(&scan->runs, scan->run_hash, SEEN_TWICE, err);
	if (scan->tokens % scan->stride != 0)
		return true;
	if (scan->runs.count >= DENSE_RUNS && scan->runs.count % RUNS_PER_STRIDE == 0)
		scan->stride *= 2;
	return cg_map_set(&scan->runs, scan->run_hash, start + 1, err);
}

/* A sparse index finds the meeting late: go back over whole siblings that are equal. */
static void back_up(const struct cg_range ranges[2], uint64_t at[2])
{
	const uint64_t most = CG_MIN(at[0] - ranges[0].start, at[1] - ranges[1].start);
	uint64_t whole = 0;
	struct cg_call a, b;
	for (uint64_t back = 1; back <= most && cg_lane_get(ranges[0].lane, at[0] - back, &a) &&
				cg_lane_get(ranges[1].lane, at[1] - back, &b);
	     back++) {
		const uint32_t level = cg_call_depth(&a) - ranges[0].floor;
		if (a.name != b.name || level != cg_call_depth(&b) - ranges[1].floor)
			break;
		if (level == 1)
			whole = back;
	}
	at[0] -= whole;
	at[1] -= whole;
}

static bool is_lopsided(const struct cg_range ranges[2], const uint64_t at[2])
{
	const uint64_t a = at[0] - ranges[0].start, b = at[1] - ranges[1].start;
	return CG_MIN(a, b) * INSERTION_RATIO < CG_MAX(a, b);
}

/* Takes one token from a side. Returns whether the search is over, with `at` set if it is found. */
static bool step(struct rejoin_search *search, int side, uint64_t at[2], bool *found,
		 struct cgdiff_error *err)
{
	struct scan *scan = &search->scans[side];
	read_on(search, scan);
	if (scan->tokens < search->run)
		return false;
	const uint64_t start = scan->starts[scan->tokens % search->run];
	const uint64_t there = cg_map_get(&search->scans[!side].runs, scan->run_hash);
	if (there == 0 || there == SEEN_TWICE ||
	    (search->mode == CG_REJOIN_AFTER_INSERTION && cg_map_get(&scan->runs, scan->run_hash)))
		return !remember(search, scan, start, err);
	at[side] = start;
	at[!side] = there - 1;
	back_up(search->ranges, at);
	/* A rare run on a nearby diagonal shows that nothing large was inserted. */
	*found = search->mode == CG_REJOIN_ANYWHERE || is_lopsided(search->ranges, at);
	return true;
}

bool cg_rejoin(const struct cg_range ranges[2], enum cg_rejoin_mode mode, uint64_t budget,
	       struct cg_rejoining *result, struct cgdiff_error *err)
{
	struct rejoin_search search = {
		.ranges = ranges,
		.mode = mode,
		.run = mode == CG_REJOIN_ANYWHERE ? NAME_RUN : EQUAL_RUN,
		.oldest_weight = 1,
		.scans = { { .rest = ranges[0], .stride = 1 }, { .rest = ranges[1], .stride = 1 } },
	};
	const struct scan *scans = search.scans;
	for (size_t i = 0; i < search.run; i++)
		search.oldest_weight *= ROLL_BASE;
	*result = (struct cg_rejoining){ 0 };
	uint64_t at[2] = { 0, 0 };
	for (bool over = false; !over && result->scanned < budget && !cg_failed(err);) {
		const uint64_t read[2] = { scans[0].rest.start - ranges[0].start,
					   scans[1].rest.start - ranges[1].start };
		const size_t marks = mode == CG_REJOIN_ANYWHERE ? search.run : 1;
		const bool done[2] = { scans[0].past_end >= marks, scans[1].past_end >= marks };
		result->scanned = read[0] + read[1];
		if (done[0] && done[1]) {
			at[0] = scans[0].rest.start;
			at[1] = scans[1].rest.start;
			back_up(ranges, at);
			result->found = mode == CG_REJOIN_ANYWHERE || is_lopsided(ranges, at);
			break;
		}
		over = step(&search, done[0] || (!done[1] && read[1] < read[0]), at, &result->found,
			    err);
	}
	for (int side = 0; side < 2; side++) {
		result->skipped[side] = result->found ? at[side] - ranges[side].start : 0;
		free(search.scans[side].runs.slots);
	}
	result->found &= result->skipped[0] + result->skipped[1] > 0;
	return !cg_failed(err);
}
