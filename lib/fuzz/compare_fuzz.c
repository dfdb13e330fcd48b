/*
 * Alignment and explanation, on two small call trees that share most of their calls. The first
 * byte holds options. Each further byte is a step: two bits for the sides that take it, three for
 * a name, three for what to do.
 */
#include <stdlib.h>

#include "base/text.h"
#include "support/fuzz.h"

enum tree_step {
	CHILD,
	CHILD_TOO,
	SIBLING,
	SIBLING_TOO,
	UNCLE,
	GREAT_UNCLE,
	REPEAT, /* The name says how many of the last calls come again. */
	SWITCH_THREAD,
};

enum {
	MOST_STEPS = 512,
	THREADS = 3,
	DEEPEST = 12,
	FIRST_RUNTIME_NAME = 6,
};

struct call {
	unsigned name, depth;
};

struct random_thread {
	CG_ARRAY(struct call) calls;
};

struct random_run {
	struct random_thread threads[THREADS];
	struct fuzz_file log;
};

static struct cgdiff_error err;

static void add_call(struct random_thread *thread, unsigned name, int change)
{
	const int last =
		thread->calls.count ? (int)thread->calls.at[thread->calls.count - 1].depth : 0;
	const struct call call = { name, (unsigned)CG_MIN(CG_MAX(last + change, 1), DEEPEST) };
	fuzz_require(CG_PUSH(thread->calls, call, &err));
}

static void repeat_calls(struct random_thread *thread, size_t count)
{
	for (size_t left = count; left > 0 && thread->calls.count >= count; left--) {
		const struct call *end = thread->calls.at + thread->calls.count;
		const struct call earlier = *(end - count);
		add_call(thread, earlier.name, CG_MIN((int)earlier.depth - (int)end[-1].depth, 1));
	}
}

static void follow_steps(struct random_run *run, const uint8_t *steps, size_t count, unsigned side)
{
	static const int changes[] = {
		[CHILD] = 1, [CHILD_TOO] = 1, [UNCLE] = -1, [GREAT_UNCLE] = -2
	};
	struct random_thread *thread = run->threads;
	add_call(thread, 0, 1);
	for (size_t i = 0; i < count; i++) {
		const unsigned step = steps[i] & 7, name = steps[i] >> 3 & 7;
		if (steps[i] >> 6 == 2 + !side)
			continue;
		if (step == SWITCH_THREAD)
			thread = &run->threads[name % THREADS];
		else if (step == REPEAT)
			repeat_calls(thread, name + 1);
		else
			add_call(thread, name, changes[step]);
	}
}

static void write_log(struct random_run *run)
{
	static const char *const names[] = { "main", "a", "b", "c", "d", "e", "malloc", "exit" };
	static const char indent[DEEPEST + 1] = "   .   .   .";
	struct cg_text log = { 0 };
	cg_text_printf(&log, &err, "==1== Callgrind, a call-graph generating cache profiler\n");
	for (int number = 0; number < THREADS; number++) {
		const struct random_thread *thread = &run->threads[number];
		if (number > 0 && thread->calls.count > 0)
			cg_text_printf(&log, &err, ">> thread %d (was 1)\n", number + 1);
		for (size_t i = 0; i < thread->calls.count; i++) {
			const struct call call = thread->calls.at[i];
			cg_text_printf(&log, &err, "%.*s> %s(0x0, 0x0, ...) [%s / 0x1000]\n",
				       (int)call.depth, indent, names[call.name],
				       call.name >= FIRST_RUNTIME_NAME ? "libc.so.6" : "demo");
		}
	}
	cg_text_printf(&log, &err, "==1== Events    : Ir\n==1== Collected : 1\n");
	fuzz_require(!cg_failed(&err));
	run->log = fuzz_file_open(log.at, log.count);
	free(log.at);
}

static size_t common_prefix(const struct random_thread *a, const struct random_thread *b)
{
	size_t length = 0;
	while (length < a->calls.count && length < b->calls.count &&
	       memcmp(&a->calls.at[length], &b->calls.at[length], sizeof(struct call)) == 0)
		length++;
	return length;
}

static bool are_equal(const struct random_thread *a, const struct random_thread *b)
{
	return a->calls.count == b->calls.count && common_prefix(a, b) == a->calls.count;
}

/* Threads other than the main one may have swapped their numbers. */
static bool are_same_runs(const struct random_thread *a, const struct random_thread *b)
{
	return are_equal(&a[0], &b[0]) && ((are_equal(&a[1], &b[1]) && are_equal(&a[2], &b[2])) ||
					   (are_equal(&a[1], &b[2]) && are_equal(&a[2], &b[1])));
}

/* How far the hunks so far have led through a pair of threads. */
struct patch {
	const struct random_thread *threads[2];
	size_t at[2];
};

/* Applying the hunks to A gives B if the calls between them are the same. Their depths may differ,
 * under a frame that only one side has. */
static void require_match_until(struct patch *patch, size_t end_a, size_t end_b)
{
	const struct random_thread *a = patch->threads[0], *b = patch->threads[1];
	fuzz_require(patch->at[0] <= end_a && end_a <= a->calls.count && end_b <= b->calls.count);
	fuzz_require(end_a - patch->at[0] == end_b - patch->at[1]);
	while (patch->at[0] < end_a)
		fuzz_require(a->calls.at[patch->at[0]++].name == b->calls.at[patch->at[1]++].name);
}

static void require_match_to_end(struct patch *patch)
{
	require_match_until(patch, patch->threads[0]->calls.count, patch->threads[1]->calls.count);
}

static void apply_hunk(struct patch *patch, const struct random_run runs[2],
		       const struct cgdiff_hunk_side sides[2])
{
	static const struct random_thread absent;
	struct patch start = { 0 };
	for (int side = 0; side < 2; side++) {
		const uint32_t number = sides[side].thread.number;
		fuzz_require(number <= THREADS && sides[side].calls <= sides[side].span);
		start.threads[side] = number ? &runs[side].threads[number - 1] : &absent;
	}
	if (start.threads[0] != patch->threads[0] || start.threads[1] != patch->threads[1]) {
		require_match_to_end(patch);
		*patch = start;
	}
	fuzz_require(sides[0].calls + sides[1].calls > 0);
	require_match_until(patch, sides[0].index, sides[1].index);
	patch->at[0] += sides[0].span;
	patch->at[1] += sides[1].span;
}

static void check_hunks(struct cgdiff_comparison *comparison, const struct random_run runs[2])
{
	struct patch patch = { .threads = { runs[0].threads, runs[1].threads } };
	const struct cgdiff_hunk *hunk;
	const struct cgdiff_summary *summary;
	uint64_t only[2] = { 0, 0 };
	while (cgdiff_comparison_next(comparison, &hunk, &err) == CGDIFF_OK) {
		apply_hunk(&patch, runs, hunk->side);
		only[0] += hunk->side[0].calls;
		only[1] += hunk->side[1].calls;
	}
	require_match_to_end(&patch);
	fuzz_require(cgdiff_comparison_finish(comparison, &summary, &err) == CGDIFF_OK);
	fuzz_require(summary->only[0] == only[0] && summary->only[1] == only[1]);
	fuzz_require(summary->same == (summary->hunks == 0));
	if (!are_equal(runs[0].threads, runs[1].threads) &&
	    summary->first->side[0]->thread.number == 1)
		fuzz_require(summary->first->matched ==
			     common_prefix(runs[0].threads, runs[1].threads));
}

static void check_pairs(struct cgdiff_comparison *comparison, const struct random_run runs[2])
{
	size_t seen[2][THREADS] = { 0 };
	struct cgdiff_pair pair;
	while (cgdiff_comparison_next_pair(comparison, &pair, &err) == CGDIFF_OK) {
		for (int side = 0; side < 2; side++) {
			if (!pair.call[side].name)
				continue;
			const uint32_t number = pair.thread[side].number - 1;
			const struct random_thread *thread = &runs[side].threads[number];
			const size_t index = seen[side][number]++;
			fuzz_require(index < thread->calls.count);
			fuzz_require(thread->calls.at[index].depth == pair.call[side].depth);
		}
	}
	for (int side = 0; side < 2; side++)
		for (int number = 0; number < THREADS; number++)
			fuzz_require(seen[side][number] == runs[side].threads[number].calls.count);
}

static void check(void (*how)(struct cgdiff_comparison *, const struct random_run[2]),
		  const struct random_run runs[2], const struct cgdiff_compare_options *options)
{
	struct cgdiff_trace *a, *b;
	struct cgdiff_comparison *comparison;
	fuzz_require(cgdiff_trace_open(&a, runs[0].log.path, NULL, &err) == CGDIFF_OK);
	fuzz_require(cgdiff_trace_open(&b, runs[1].log.path, NULL, &err) == CGDIFF_OK);
	fuzz_require(cgdiff_comparison_new(&comparison, a, b, options, &err) == CGDIFF_OK);
	how(comparison, runs);
	fuzz_require(!cg_failed(&err));
	cgdiff_comparison_free(comparison);
	cgdiff_trace_close(a);
	cgdiff_trace_close(b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t windows[] = { 0, 1, 3, 8 };
	if (size == 0)
		return 0;
	const struct cgdiff_view view = { .size = sizeof(view), .all = !(data[0] & 4) };
	const struct cgdiff_compare_options options = {
		.size = sizeof(options),
		.view = &view,
		.window = windows[data[0] & 3],
		.extent = (enum cgdiff_extent)((data[0] >> 4) % 3),
		.context = 3,
	};
	struct random_run runs[2] = { 0 };
	for (unsigned side = 0; side < 2; side++) {
		follow_steps(&runs[side], data + 1, CG_MIN(size - 1, MOST_STEPS), side);
		write_log(&runs[side]);
	}
	const int verdict = fuzz_compare(runs[0].log.path, runs[1].log.path, &options);
	const bool same = are_same_runs(runs[0].threads, runs[1].threads);
	/* The program's view hides calls, so it may find fewer differences. */
	fuzz_require(verdict == !same || (verdict == 0 && !view.all));
	if (view.all && options.extent == CGDIFF_EXTENT_WHOLE)
		check(data[0] & 8 ? check_pairs : check_hunks, runs, &options);
	for (int side = 0; side < 2; side++) {
		fuzz_file_close(&runs[side].log);
		for (int number = 0; number < THREADS; number++)
			free(runs[side].threads[number].calls.at);
	}
	return 0;
}
