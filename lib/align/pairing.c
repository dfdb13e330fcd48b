#include "align/pairing.h"

#include <stdlib.h>

#include "base/map.h"

enum {
	SKETCH_BUCKETS = 32,
	MOST_COMPARED = 256
};

/* From the strictest. The second is for threads whose depths the cap or a stub has changed. */
enum likeness {
	SAME_TREE,
	SAME_NAMES,
	SAME_ENTRY,
	LIKENESSES
};

struct thread {
	struct cg_lane *lane;
	uint64_t keys[LIKENESSES];
	uint64_t sketch[SKETCH_BUCKETS];
	struct thread *partner, *next_alike;
};

struct threads {
	struct thread *at;
	size_t count, capacity;
};

static bool describe_threads(const struct cg_side *side, struct threads *threads,
			     struct cgdiff_error *err)
{
	for (size_t i = 1; i < side->lanes.count; i++) {
		struct thread thread = { .lane = side->lanes.at[i] };
		size_t length;
		uint64_t at = 0;
		for (const struct cg_call *calls;
		     (calls = cg_tape_span(&thread.lane->calls, at, &length)); at += length) {
			if (at == 0)
				thread.keys[SAME_ENTRY] = calls[0].name;
			for (size_t k = 0; k < length; k++) {
				thread.keys[SAME_TREE] = cg_mix(
					thread.keys[SAME_TREE],
					(uint64_t)cg_call_depth(&calls[k]) << 32 | calls[k].name);
				thread.keys[SAME_NAMES] =
					cg_mix(thread.keys[SAME_NAMES] + 1, calls[k].name);
				thread.sketch[calls[k].name % SKETCH_BUCKETS]++;
			}
		}
		if (at > 0 && !CG_PUSH(*threads, thread, err))
			return false;
	}
	return !cg_failed(err);
}

static void join(struct thread *a, struct thread *b)
{
	a->partner = b;
	b->partner = a;
}

/* Pairs free threads with equal keys, in order. */
static bool pair_alike(const struct threads sides[2], enum likeness likeness,
		       struct cgdiff_error *err)
{
	struct cg_map first = {
		0
	}; /* From a key to B's first free thread with it: its index plus 2. */
	for (size_t i = sides[1].count; i-- > 0 && !cg_failed(err);) {
		struct thread *b = &sides[1].at[i];
		const uint64_t later = cg_map_get(&first, b->keys[likeness]);
		b->next_alike = later ? &sides[1].at[later - 2] : NULL;
		if (!b->partner)
			cg_map_set(&first, b->keys[likeness], i + 2, err);
	}
	for (size_t i = 0; i < sides[0].count && !cg_failed(err); i++) {
		struct thread *a = &sides[0].at[i];
		const uint64_t found = a->partner ? 0 : cg_map_get(&first, a->keys[likeness]);
		if (found < 2)
			continue;
		join(a, &sides[1].at[found - 2]);
		const struct thread *next = a->partner->next_alike;
		cg_map_set(&first, a->keys[likeness], next ? (uint64_t)(next - sides[1].at) + 2 : 1,
			   err);
	}
	free(first.slots);
	return !cg_failed(err);
}

/* Returns how many are free, and lists the first MOST_COMPARED. */
static size_t list_free(const struct threads *threads, struct thread **list)
{
	size_t count = 0;
	for (size_t i = 0; i < threads->count; i++)
		if (!threads->at[i].partner && count++ < MOST_COMPARED)
			list[count - 1] = &threads->at[i];
	return count;
}

static uint64_t distance(const struct thread *a, const struct thread *b)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < SKETCH_BUCKETS; i++)
		sum += cg_distance(a->sketch[i], b->sketch[i]);
	return sum;
}

/* Among a few workers with one entry function, the most alike go together first. */
static void pair_nearest(const struct threads sides[2])
{
	struct thread *left[MOST_COMPARED], *right[MOST_COMPARED];
	for (;;) {
		const size_t lefts = list_free(&sides[0], left),
			     rights = list_free(&sides[1], right);
		struct thread *best[2] = { NULL, NULL };
		uint64_t least = UINT64_MAX;
		for (size_t i = 0; i < lefts && CG_MAX(lefts, rights) <= MOST_COMPARED; i++) {
			for (size_t j = 0; j < rights; j++) {
				if (left[i]->keys[SAME_ENTRY] == right[j]->keys[SAME_ENTRY] &&
				    distance(left[i], right[j]) < least) {
					least = distance(left[i], right[j]);
					best[0] = left[i];
					best[1] = right[j];
				}
			}
		}
		if (!best[0])
			return;
		join(best[0], best[1]);
	}
}

static void pair_in_order(const struct threads sides[2])
{
	size_t j = 0;
	for (size_t i = 0; i < sides[0].count; i++) {
		while (j < sides[1].count && sides[1].at[j].partner)
			j++;
		if (!sides[0].at[i].partner && j < sides[1].count)
			join(&sides[0].at[i], &sides[1].at[j]);
	}
}

static bool pair_all(const struct threads sides[2], enum cg_pairing pairing,
		     struct cgdiff_error *err)
{
	if (!pair_alike(sides, SAME_TREE, err) || !pair_alike(sides, SAME_NAMES, err))
		return false;
	struct thread *unused[MOST_COMPARED];
	if (pairing == CG_PAIR_BY_CONTENT) {
		pair_nearest(sides);
		if (!pair_alike(sides, SAME_ENTRY, err))
			return false;
	} else if (pairing == CG_PAIR_BY_POSITION ||
		   list_free(&sides[0], unused) + list_free(&sides[1], unused) > 0) {
		for (int side = 0; side < 2; side++)
			for (size_t i = 0; i < sides[side].count; i++)
				sides[side].at[i].partner = NULL;
	}
	pair_in_order(sides);
	return true;
}

bool cg_pair_threads(struct cg_side *const sides[2], enum cg_pairing pairing,
		     struct cg_lane_pairs *pairs, struct cgdiff_error *err)
{
	struct threads threads[2] = { { 0 }, { 0 } };
	bool ok = describe_threads(sides[0], &threads[0], err) &&
		  describe_threads(sides[1], &threads[1], err) && pair_all(threads, pairing, err);
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; ok && i < threads[side].count; i++) {
			const struct thread *thread = &threads[side].at[i];
			struct cg_lane_pair pair;
			pair.lanes[side] = thread->lane;
			pair.lanes[!side] = thread->partner ? thread->partner->lane : NULL;
			ok = (side == 1 && thread->partner) || CG_PUSH(*pairs, pair, err);
		}
	}
	free(threads[0].at);
	free(threads[1].at);
	return ok;
}

static bool starts_with(struct cg_lane *b, struct cg_lane *a, uint64_t count)
{
	struct cg_call calls[2];
	for (uint64_t at = 0; at < count; at++)
		if (!cg_tape_get(&a->calls, at, &calls[0]) ||
		    !cg_tape_get(&b->calls, at, &calls[1]) || calls[0].name != calls[1].name ||
		    cg_call_depth(&calls[0]) != cg_call_depth(&calls[1]))
			return false;
	return true;
}

bool cg_threads_agree_before(struct cg_side *const sides[2], uint64_t line)
{
	bool taken[MOST_COMPARED] = { false };
	const size_t candidates = CG_MIN(sides[1]->lanes.count, MOST_COMPARED);
	for (size_t i = 1; i < sides[0]->lanes.count; i++) {
		struct cg_lane *lane = sides[0]->lanes.at[i];
		const uint64_t count = cg_tape_find_line(&lane->calls, line);
		if (count == 0)
			continue;
		size_t j = 1;
		while (j < candidates &&
		       (taken[j] || !starts_with(sides[1]->lanes.at[j], lane, count)))
			j++;
		if (j >= candidates)
			return false;
		taken[j] = true;
	}
	return true;
}
