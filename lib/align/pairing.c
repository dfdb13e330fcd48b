#include "align/pairing.h"

#include <stdlib.h>

#include <xxhash.h>

#include "base/map.h"

enum {
	SKETCH_BUCKETS = 32,
	MOST_COMPARED = 256
};

/* From the strictest. The second is for threads whose depths the cap or a stub has changed. */
enum thread_likeness {
	SAME_TREE,
	SAME_NAMES,
	SAME_COMMAND, /* For a thread, as the next. */
	SAME_ENTRY,   /* For a process, its program. */
	LIKENESSES
};

/* A thread, or a process as the sum of its threads. */
struct member {
	struct cg_lane *lane;
	struct member *threads; /* A process's, in the order of their first calls. */
	size_t thread_count;
	uint64_t keys[LIKENESSES];
	uint64_t sketch[SKETCH_BUCKETS];
	uint64_t birth; /* Grows in the order of creation. */
	struct member *partner, *next_alike;
};

struct members {
	struct member *at;
	size_t count, capacity;
};

static int by_process(const void *left, const void *right)
{
	const struct member *a = left, *b = right;
	return a->lane->process != b->lane->process ? cg_order(a->lane->process, b->lane->process)
						    : cg_order(a->thread_count, b->thread_count);
}

/* A thread gets the lowest free number when it is made, but the scheduler decides which runs first.
 * So the numbers give the order, until one is used again. */
static bool find_births(const struct members *threads, struct cgdiff_error *err)
{
	struct cg_map waves = { 0 }; /* From a number to the last wave that had it. */
	uint64_t wave = 0;
	for (size_t i = 0; i < threads->count && !cg_failed(err); i++) {
		const struct cg_lane *lane = threads->at[i].lane;
		wave += i == 0 || lane->process != threads->at[i - 1].lane->process ||
			cg_map_get(&waves, lane->thread.number) == wave;
		cg_map_set(&waves, lane->thread.number, wave, err);
		threads->at[i].birth = wave << 32 | lane->thread.number;
	}
	free(waves.slots);
	return !cg_failed(err);
}

static bool describe_threads(const struct cg_side *side, bool children, struct members *threads,
			     struct cgdiff_error *err)
{
	for (size_t i = 1; i < side->lanes.count; i++) {
		struct member thread = { .lane = side->lanes.at[i], .thread_count = i };
		size_t length;
		uint64_t at = 0;
		for (const struct cg_call *calls;
		     (children || thread.lane->process == 0) &&
		     (calls = cg_tape_span(&thread.lane->calls, at, &length));
		     at += length) {
			if (at == 0)
				thread.keys[SAME_COMMAND] = thread.keys[SAME_ENTRY] = calls[0].name;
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
	cg_sort(threads->at, threads->count, sizeof(*threads->at), by_process);
	return find_births(threads, err);
}

/* How a process ended is part of its content. */
static struct member start_process(struct member *first_thread)
{
	const struct cg_process process = cg_lane_ending(first_thread->lane, NULL);
	const uint64_t signal =
		process.signal ? XXH3_64bits(process.signal, strlen(process.signal)) : 0;
	struct cg_span program = { process.command, strcspn(process.command, " ") };
	program = cg_span_from(program, cg_find_last(program, "/") + 1);
	return (struct member){ .lane = first_thread->lane,
				.threads = first_thread,
				.birth = first_thread->birth,
				.keys = { signal + (uint64_t)process.exit_status, signal,
					  XXH3_64bits(process.command, strlen(process.command)),
					  XXH3_64bits(program.at, program.length) } };
}

/* Leaves the threads of the first process in `first`. */
static bool describe_children(const struct members *threads, struct member *first,
			      struct members *children, struct cgdiff_error *err)
{
	struct member *process = first;
	*first = (struct member){ .threads = threads->at };
	for (size_t i = 0; i < threads->count; i++, process->thread_count++) {
		struct member *thread = &threads->at[i];
		if (thread->lane->process != (process->lane ? process->lane->process : 0)) {
			if (!CG_PUSH(*children, start_process(thread), err))
				return false;
			process = &children->at[children->count - 1];
		}
		process->keys[SAME_TREE] += cg_mix(1, thread->keys[SAME_TREE]);
		process->keys[SAME_NAMES] += cg_mix(1, thread->keys[SAME_NAMES]);
		for (size_t bucket = 0; bucket < SKETCH_BUCKETS; bucket++)
			process->sketch[bucket] += thread->sketch[bucket];
	}
	return true;
}

static void join(struct member *a, struct member *b)
{
	a->partner = b;
	b->partner = a;
}

/* Pairs free threads with equal keys, in order. */
static bool pair_alike(const struct members sides[2], enum thread_likeness likeness,
		       struct cgdiff_error *err)
{
	struct cg_map first = {
		0
	}; /* From a key to B's first free thread with it: its index plus 2. */
	for (size_t i = sides[1].count; i-- > 0 && !cg_failed(err);) {
		struct member *b = &sides[1].at[i];
		const uint64_t later = cg_map_get(&first, b->keys[likeness]);
		b->next_alike = later ? &sides[1].at[later - 2] : NULL;
		if (!b->partner)
			cg_map_set(&first, b->keys[likeness], i + 2, err);
	}
	for (size_t i = 0; i < sides[0].count && !cg_failed(err); i++) {
		struct member *a = &sides[0].at[i];
		const uint64_t found = a->partner ? 0 : cg_map_get(&first, a->keys[likeness]);
		if (found < 2)
			continue;
		join(a, &sides[1].at[found - 2]);
		const struct member *next = a->partner->next_alike;
		cg_map_set(&first, a->keys[likeness], next ? (uint64_t)(next - sides[1].at) + 2 : 1,
			   err);
	}
	free(first.slots);
	return !cg_failed(err);
}

/* Returns how many are free, and lists the first MOST_COMPARED. */
static size_t list_free(const struct members *threads, struct member **list)
{
	size_t count = 0;
	for (size_t i = 0; i < threads->count; i++)
		if (!threads->at[i].partner && count++ < MOST_COMPARED)
			list[count - 1] = &threads->at[i];
	return count;
}

static uint64_t distance(const struct member *a, const struct member *b)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < SKETCH_BUCKETS; i++)
		sum += cg_distance(a->sketch[i], b->sketch[i]);
	return sum;
}

/* Among a few with equal keys, the most alike go together first. */
static void pair_nearest(const struct members sides[2], enum thread_likeness likeness)
{
	struct member *left[MOST_COMPARED], *right[MOST_COMPARED];
	for (;;) {
		const size_t lefts = list_free(&sides[0], left),
			     rights = list_free(&sides[1], right);
		struct member *best[2] = { NULL, NULL };
		uint64_t least = UINT64_MAX;
		for (size_t i = 0; i < lefts && CG_MAX(lefts, rights) <= MOST_COMPARED; i++) {
			for (size_t j = 0; j < rights; j++) {
				if (left[i]->keys[likeness] == right[j]->keys[likeness] &&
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

static void pair_in_order(const struct members sides[2])
{
	size_t j = 0;
	for (size_t i = 0; i < sides[0].count; i++) {
		while (j < sides[1].count && sides[1].at[j].partner)
			j++;
		if (!sides[0].at[i].partner && j < sides[1].count)
			join(&sides[0].at[i], &sides[1].at[j]);
	}
}

static int by_birth(const void *left, const void *right)
{
	const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
	return a && b ? cg_order(a->birth, b->birth) : !a - !b;
}

static int by_tree_and_birth(const void *left, const void *right)
{
	const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
	return a->keys[SAME_TREE] != b->keys[SAME_TREE]
		       ? cg_order(a->keys[SAME_TREE], b->keys[SAME_TREE])
		       : by_birth(left, right);
}

/* Identical members can trade partners at no cost, so the oldest gets the oldest. Otherwise, of
 * three twins of which the first changes, the last would be blamed. */
static bool order_twins(const struct members *side, struct cgdiff_error *err)
{
	struct member **twins = cg_allocate((2 * side->count + 1) * sizeof(struct member *), err);
	if (!twins)
		return false;
	struct member **partners = twins + side->count;
	for (size_t i = 0; i < side->count; i++)
		twins[i] = &side->at[i];
	cg_sort(twins, side->count, sizeof(struct member *), by_tree_and_birth);
	for (size_t start = 0, end = 0; start < side->count; start = end) {
		for (; end < side->count &&
		       twins[end]->keys[SAME_TREE] == twins[start]->keys[SAME_TREE];
		     end++)
			partners[end] = twins[end]->partner;
		cg_sort(partners + start, end - start, sizeof(struct member *), by_birth);
	}
	for (size_t i = 0; i < side->count; i++) {
		twins[i]->partner = NULL;
		if (partners[i])
			join(twins[i], partners[i]);
	}
	free(twins);
	return true;
}

static bool pair_all(const struct members sides[2], enum cg_thread_pairing pairing,
		     struct cgdiff_error *err)
{
	if (!pair_alike(sides, SAME_TREE, err) || !pair_alike(sides, SAME_NAMES, err))
		return false;
	struct member *unused[MOST_COMPARED];
	if (pairing == CG_PAIR_BY_CONTENT) {
		for (enum thread_likeness likeness = SAME_COMMAND; likeness < LIKENESSES;
		     likeness++) {
			pair_nearest(sides, likeness);
			if (!pair_alike(sides, likeness, err))
				return false;
		}
	} else if (pairing == CG_PAIR_BY_POSITION ||
		   list_free(&sides[0], unused) + list_free(&sides[1], unused) > 0) {
		for (int side = 0; side < 2; side++)
			for (size_t i = 0; i < sides[side].count; i++)
				sides[side].at[i].partner = NULL;
	}
	pair_in_order(sides);
	return pairing != CG_PAIR_BY_CONTENT ||
	       (order_twins(&sides[0], err) && order_twins(&sides[1], err));
}

/* Either process may be NULL. A child's main thread is its first, and goes with the other's. */
static bool pair_threads_of(struct member *const processes[2], enum cg_thread_pairing pairing,
			    struct cg_lane_pairs *pairs, struct cgdiff_error *err)
{
	struct members threads[2] = { { 0 }, { 0 } };
	const bool lone = !processes[0] || !processes[1];
	for (int side = 0; side < 2; side++)
		if (processes[side])
			threads[side] = (struct members){ .at = processes[side]->threads,
							  .count = processes[side]->thread_count };
	if (!lone && processes[0]->lane && processes[0]->lane->thread.number == 1 &&
	    processes[1]->lane->thread.number == 1) {
		if (!CG_PUSH(*pairs,
			     ((struct cg_lane_pair){ { processes[0]->lane, processes[1]->lane },
						     .are_main = true }),
			     err))
			return false;
		for (int side = 0; side < 2; side++)
			threads[side] = (struct members){ .at = threads[side].at + 1,
							  .count = threads[side].count - 1 };
	}
	bool ok = pair_all(threads, pairing, err);
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; ok && i < threads[side].count; i++) {
			const struct member *thread = &threads[side].at[i];
			struct cg_lane_pair pair = { .lone_process = lone };
			pair.lanes[side] = thread->lane;
			pair.lanes[!side] = thread->partner ? thread->partner->lane : NULL;
			ok = (side == 1 && thread->partner) || CG_PUSH(*pairs, pair, err);
		}
	}
	return ok;
}

bool cg_pair_threads(struct cg_side *const sides[2], enum cg_thread_pairing pairing,
		     struct cg_lane_pairs *pairs, struct cgdiff_error *err)
{
	struct members threads[2] = { { 0 }, { 0 } }, children[2] = { { 0 }, { 0 } };
	struct member first[2];
	const bool both_have_all = !cg_lacks_children(&sides[0]->trace->source) &&
				   !cg_lacks_children(&sides[1]->trace->source);
	bool ok = true;
	for (int side = 0; ok && side < 2; side++)
		ok = describe_threads(sides[side], both_have_all, &threads[side], err) &&
		     describe_children(&threads[side], &first[side], &children[side], err);
	ok = ok &&
	     pair_threads_of((struct member *const[]){ &first[0], &first[1] }, pairing, pairs,
			     err) &&
	     pair_all(children, pairing, err);
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; ok && i < children[side].count; i++) {
			struct member *child = &children[side].at[i], *processes[2];
			processes[side] = child;
			processes[!side] = child->partner;
			ok = (side == 1 && child->partner) ||
			     pair_threads_of(processes, pairing, pairs, err);
		}
	}
	for (int side = 0; side < 2; side++) {
		free(threads[side].at);
		free(children[side].at);
	}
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
		       (taken[j] || (sides[1]->lanes.at[j]->process > 0) != (lane->process > 0) ||
			!starts_with(sides[1]->lanes.at[j], lane, count)))
			j++;
		if (j >= candidates)
			return false;
		taken[j] = true;
	}
	return true;
}
