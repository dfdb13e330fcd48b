/* Seeded random call trees with edits planted in them. */
#include <stdio.h>
#include <stdlib.h>

#include "support/tree.h"

#ifndef SEEDS
#define SEEDS 300
#endif

enum edit {
	INSERT,
	REMOVE,
	REPEAT,
	WRAP,
	RENAME,
	SWAP,
	YIELD,
	WRAP_EACH,
	EDIT_KINDS
};

struct sample {
	uint64_t seed, random;
	uint32_t names;
	struct tree a, b;
	uint64_t planted; /* Calls without a partner, if the edits are read as they were made. */
};

static void insert_random_calls(struct sample *sample, struct tree *tree, size_t index,
				size_t count, uint32_t depth)
{
	uint32_t last = depth - 1;
	for (size_t i = 0; i < count; i++) {
		char name[16];
		snprintf(name, sizeof(name), "f%u", random_below(&sample->random, sample->names));
		last = last < depth + 6 && random_below(&sample->random, 5) < 2
			       ? last + 1
			       : last - random_below(&sample->random, 2);
		last = i == 0 || last < depth ? depth : last;
		tree_insert(tree, index + i, name, last);
	}
}

static void copy_calls(struct tree *tree, size_t from, size_t count, size_t to)
{
	for (size_t i = 0; i < count; i++)
		tree_insert(tree, to + i, tree->at[from + i].name, tree->at[from + i].depth);
}

static void remove_calls(struct tree *tree, size_t from, size_t count)
{
	tree->count -= count;
	memmove(tree->at + from, tree->at + from + count, (tree->count - from) * sizeof(*tree->at));
}

/* Edits the call at `index` of B. Returns what that costs. */
static size_t plant(struct sample *sample, size_t index, enum edit edit)
{
	struct tree *tree = &sample->b;
	const size_t end = tree_end(tree, index), size = end - index;
	const uint32_t depth = tree->at[index].depth;
	if (edit == REMOVE) {
		remove_calls(tree, index, size);
		return size;
	}
	if (edit == REPEAT) {
		copy_calls(tree, index, size, end);
		return size;
	}
	if (edit == WRAP) {
		for (size_t i = index; i < end; i++)
			tree->at[i].depth++;
		tree_insert(tree, index, "wrapper", depth);
		return 1;
	}
	if (edit == WRAP_EACH && size > 1) {
		size_t wrappers = 0;
		for (size_t at = index + 1; at < end + wrappers; wrappers++) {
			size_t stop = tree_end(tree, at);
			if (stop < end + wrappers)
				stop = tree_end(tree, stop);
			for (size_t i = at; i < stop; i++)
				tree->at[i].depth++;
			tree_insert(tree, at, "wrapper", depth + 1);
			at = stop + 1;
		}
		return wrappers;
	}
	if (edit == RENAME) {
		snprintf(tree->at[index].name, sizeof(tree->at[index].name), "renamed");
		return 2;
	}
	if (edit == SWAP && end < tree->count && tree->at[end].depth == depth) {
		const size_t other = tree_end(tree, end) - end;
		copy_calls(tree, index, size, end + other);
		remove_calls(tree, index, size);
		return 2 * (size < other ? size : other);
	}
	if (edit == YIELD && size > 2 && tree_end(tree, index + 1) < end) {
		const struct tree_call frame = tree->at[index];
		size_t at = tree_end(tree, index + 1);
		while (tree_end(tree, at) < end && random_below(&sample->random, 2))
			at = tree_end(tree, at);
		tree_insert(tree, at, frame.name, depth);
		tree_insert(tree, at, "between", depth);
		/* A short visit is rightly read as calls lost in one frame and gained in the next.
		 */
		return 2 + 2 * (end - at);
	}
	const size_t count = 1 + random_below(&sample->random, 12);
	insert_random_calls(sample, tree, index, count, depth);
	return count;
}

/* With `apart`, no two edits touch the same call of main's, and an unedited one lies between. */
static struct sample make_sample(uint64_t seed, bool apart)
{
	struct sample sample = {
		.seed = seed, .random = seed, .a = tree_of("main"), .b = tree_of("main")
	};
	sample.names = 2 + random_below(&sample.random, 40);
	for (uint32_t parts = 1 + random_below(&sample.random, 8), part = 0; part < parts; part++) {
		char text[32];
		snprintf(text, sizeof(text), "fence%u part", part);
		const size_t start = sample.a.count, edited = sample.b.count + 2;
		const uint32_t count = 1 + random_below(&sample.random, 60);
		tree_append(&sample.a, apart ? text : "fence part", 1);
		insert_random_calls(&sample, &sample.a, sample.a.count, count, 3);
		for (size_t i = start; i < sample.a.count; i++)
			tree_insert(&sample.b, sample.b.count, sample.a.at[i].name,
				    sample.a.at[i].depth);
		for (uint32_t edits = random_below(&sample.random, apart ? 2 : 4);
		     edits > 0 && edited < sample.b.count; edits--)
			sample.planted +=
				plant(&sample,
				      edited + random_below(&sample.random,
							    (uint32_t)(sample.b.count - edited)),
				      (enum edit)random_below(&sample.random, EDIT_KINDS));
	}
	return sample;
}

static void require(bool holds, const struct sample *sample, const char *claim)
{
	if (holds)
		return;
	fprintf(stderr, "A: %s\nB: %s\n", tree_text(&sample->a), tree_text(&sample->b));
	fail_msg("seed %u: not so that %s", (unsigned)sample->seed, claim);
}

static void free_sample(const struct sample *sample)
{
	free(sample->a.at);
	free(sample->b.at);
}

static size_t common_prefix(const struct tree *a, const struct tree *b)
{
	size_t i = 0;
	while (i < a->count && i < b->count && a->at[i].depth == b->at[i].depth &&
	       strcmp(a->at[i].name, b->at[i].name) == 0)
		i++;
	return i;
}

/*
 * Builds a tree from A and the hunks. A call outside the hunks keeps its parent, but for frames
 * that a hunk adds, takes away or enters again; only for added frames does B say which calls they
 * hold.
 */
struct patcher {
	const struct sample *sample;
	struct tree result;
	size_t at;             /* In A. */
	uint32_t depth_of[64]; /* By depth in A: the open frame's depth in the result, or its
				  parent's. */
	size_t added_end[64];  /* By depth in the result: where an added frame ends, or 0. */
};

static void keep_call(struct patcher *patcher, const char *name)
{
	const uint32_t in_a = patcher->sample->a.at[patcher->at++].depth;
	uint32_t depth = patcher->depth_of[in_a - 1] + 1;
	while (patcher->added_end[depth] > patcher->result.count)
		depth++;
	patcher->depth_of[in_a] = depth;
	patcher->added_end[depth] = 0;
	tree_insert(&patcher->result, patcher->result.count, name, depth);
}

static void keep_until(struct patcher *patcher, size_t end)
{
	require(patcher->at <= end, patcher->sample, "hunks come in order");
	while (patcher->at < end)
		keep_call(patcher, patcher->sample->a.at[patcher->at].name);
}

/* The last call before `end` that is at `depth`. */
static size_t open_frame(const struct tree *tree, size_t end, uint32_t depth)
{
	while (end > 0 && tree->at[--end].depth != depth)
		continue;
	return end;
}

/* Whether a hunk that is no wrapper ends inside a call. That call and its callers must then take
 * the place of frames of their names: "f(a) g f(b)" is "f(a b)" without "g f". */
static bool resumes(const struct sample *sample, const struct cgdiff_hunk *hunk, int side)
{
	const struct tree *tree = side == CGDIFF_A ? &sample->a : &sample->b;
	const size_t start = hunk->side[side].index, end = start + hunk->side[side].span;
	if (hunk->kind != (side == CGDIFF_A ? CGDIFF_REMOVED : CGDIFF_INSERTED) ||
	    tree_end(tree, end - 1) == end)
		return false;
	for (uint32_t depth = tree->at[end - 1].depth; depth > 0; depth--) {
		const struct tree_call *left = &tree->at[open_frame(tree, start, depth)],
				       *entered = &tree->at[open_frame(tree, end, depth)];
		require(left->depth == depth && strcmp(left->name, entered->name) == 0, sample,
			"the frames entered again are those that were left");
	}
	return true;
}

static void apply_hunk(struct patcher *patcher, const struct cgdiff_hunk *hunk)
{
	const struct tree *a = &patcher->sample->a, *b = &patcher->sample->b;
	const struct cgdiff_hunk_side *old = &hunk->side[CGDIFF_A], *added = &hunk->side[CGDIFF_B];
	keep_until(patcher, old->index);
	require(added->index == patcher->result.count, patcher->sample,
		"both sides match equally many calls");
	/* A renamed frame keeps its callees. */
	if (hunk->kind == CGDIFF_REPLACED && old->span == 1 && added->span == 1 &&
	    tree_end(a, old->index) + tree_end(b, added->index) > old->index + added->index + 2) {
		keep_call(patcher, added->name);
		return;
	}
	if (resumes(patcher->sample, hunk, CGDIFF_A)) {
		patcher->at += old->span;
		return;
	}
	if (resumes(patcher->sample, hunk, CGDIFF_B)) {
		for (size_t i = added->index; i < added->index + added->span; i++)
			tree_insert(&patcher->result, i, b->at[i].name, b->at[i].depth);
		for (uint32_t depth = 1; depth <= b->at[patcher->result.count - 1].depth; depth++)
			if (patcher->added_end[depth] > 0)
				patcher->added_end[depth] =
					tree_end(b, open_frame(b, patcher->result.count, depth));
		return;
	}
	for (; patcher->at < old->index + old->span; patcher->at++)
		patcher->depth_of[a->at[patcher->at].depth] =
			patcher->depth_of[a->at[patcher->at].depth - 1];
	for (size_t i = added->index; i < added->index + added->span; i++) {
		tree_insert(&patcher->result, i, b->at[i].name, b->at[i].depth);
		patcher->added_end[b->at[i].depth] =
			hunk->kind == CGDIFF_WRAPPED ? tree_end(b, i) : 0;
	}
}

static void check_patch(const struct sample *sample, uint32_t window)
{
	const struct tree_comparison run = tree_compare(
		&sample->a, &sample->b, (struct cgdiff_compare_options){ .window = window });
	struct patcher patcher = { .sample = sample };
	const struct cgdiff_hunk *hunk;
	while (cgdiff_comparison_next(run.comparison, &hunk, NULL) == CGDIFF_OK)
		apply_hunk(&patcher, hunk);
	keep_until(&patcher, sample->a.count);
	require(patcher.result.count == sample->b.count &&
			common_prefix(&patcher.result, &sample->b) == sample->b.count,
		sample, "the hunks turn A into B");
	const struct cgdiff_summary *summary = tree_summary(&run);
	require(sample->a.count - summary->only[CGDIFF_A] ==
			sample->b.count - summary->only[CGDIFF_B],
		sample, "the totals add up");
	tree_comparison_free(&run);
	free(patcher.result.at);
}

static void hunks_applied_to_a_give_b(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		const struct sample sample = make_sample(seed, false);
		check_patch(&sample, 0);
		check_patch(&sample, 1 + (uint32_t)seed % 4);
		free_sample(&sample);
	}
}

static void first_divergence_is_the_same_in_any_window(void **state)
{
	(void)state;
	static const struct cgdiff_compare_options variants[] = {
		{ .window = 1 },
		{ .window = 3 },
		{ .window = 0 },
		{ .window = 2, .extent = CGDIFF_EXTENT_FIRST },
	};
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		const struct sample sample = make_sample(seed, false);
		const size_t prefix = common_prefix(&sample.a, &sample.b);
		const bool same = prefix == sample.a.count && prefix == sample.b.count;
		for (size_t i = 0; i < ROW_COUNT(variants); i++) {
			const struct tree_comparison run =
				tree_compare(&sample.a, &sample.b, variants[i]);
			const struct cgdiff_summary *summary = tree_summary(&run);
			require(summary->same == same, &sample, "the verdict is right");
			require(same || summary->first->matched == prefix, &sample,
				"the runs diverge where the common prefix ends");
			tree_comparison_free(&run);
		}
		free_sample(&sample);
	}
}

static void exact_hunks_are_no_larger_than_the_edits(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		const struct sample sample = make_sample(seed, true);
		const struct tree_comparison run =
			tree_compare(&sample.a, &sample.b, (struct cgdiff_compare_options){ 0 });
		const struct cgdiff_summary *summary = tree_summary(&run);
		require(summary->approximate_hunks == 0, &sample, "small trees align exactly");
		require(summary->only[CGDIFF_A] + summary->only[CGDIFF_B] <= sample.planted,
			&sample, "the hunks are no larger than the edits");
		tree_comparison_free(&run);
		free_sample(&sample);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hunks_applied_to_a_give_b),
		cmocka_unit_test(first_divergence_is_the_same_in_any_window),
		cmocka_unit_test(exact_hunks_are_no_larger_than_the_edits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
