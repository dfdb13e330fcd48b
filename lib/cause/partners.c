#include "cause/partners.h"

#include "base/patience.h"
#include "cause/replay.h"
#include "cause/sources.h"

enum {
	/* In nodes. The wide one is tried where much of the narrow one finds no partner. */
	NARROW_WINDOW = 1 << 18,
	WIDE_WINDOW = 1 << 21,
	FURTHEST_MOVE = 24,
};

/* The keys of a node. Anchors are sought by each in turn; the token decides what may be paired. */
enum key {
	CONTEXT_AND_VALUE,
	CONTEXT,
	UNIQUE_TOKEN, /* Before values, which may meet by chance in different rounds of a loop. */
	VALUE,
	TOKEN,
	KEYS
};

/* A node of a thread. */
struct place {
	uint32_t chunk, offset;
};

/* The first nodes of a thread that are yet to be paired. */
struct window {
	struct cg_flow_graph *graph;
	uint32_t thread;
	struct place start, end;
	size_t size; /* That it is to be filled to. */
	CG_ARRAY(uint32_t) nodes;
	CG_ARRAY(uint64_t) keys;
	CG_ARRAY(uint32_t) partners; /* An index in the other window, plus 1. */
	struct cg_chunk_contents contents;
	struct cg_word_array site_ranges;
	CG_ARRAY(uint32_t) tokens;
	uint32_t tokens_chunk; /* Plus 1. */
};

/* 0 for a node without a result, and for an address, which differs anyway. */
static uint64_t hash_result(const struct cg_flow_graph *graph, const struct cg_flow_value *value,
			    const struct cg_flow_value *end)
{
	value = cg_result_of(&(struct cg_execution){ .values = value, .end = end }, CG_ALL_BYTES);
	return !value || cg_is_pointer(graph, value) ? 0 : cg_mix(1, value->bits);
}

/* Moves the place on by that many nodes of the thread. False if it has then no more. */
static bool advance(const struct window *window, struct place *place, size_t count)
{
	const struct cg_flow_graph *graph = window->graph;
	for (count += place->offset; place->chunk < graph->chunks.count; place->chunk++) {
		const struct cg_flow_chunk *chunk = &graph->chunks.at[place->chunk];
		if (chunk->thread == window->thread && count < chunk->count)
			break;
		count -= chunk->thread == window->thread ? chunk->count : 0;
	}
	place->offset = (uint32_t)count;
	return place->chunk < graph->chunks.count;
}

static bool read_rest_of_chunk(struct window *window)
{
	struct cg_flow_graph *graph = window->graph;
	const struct cg_flow_chunk *chunk = &graph->chunks.at[window->end.chunk];
	const struct cg_chunk_contents *contents = &window->contents;
	const size_t count = window->nodes.count + chunk->count - window->end.offset;
	if (!cg_replay_chunk(graph, window->end.chunk, &window->contents) ||
	    !CG_RESERVE(window->nodes, count, graph->err) ||
	    !CG_RESERVE(window->partners, count, graph->err) ||
	    !CG_RESERVE(window->keys, count * KEYS, graph->err))
		return false;
	for (; window->end.offset < chunk->count; window->end.offset++) {
		const struct cg_flow_node *node = &contents->nodes.at[window->end.offset];
		const uint64_t result =
			hash_result(graph, contents->values.at + node[0].first_value,
				    contents->values.at + node[1].first_value);
		uint64_t *keys = window->keys.at + window->nodes.count * KEYS;
		keys[UNIQUE_TOKEN] = keys[TOKEN] = cg_mix(1, graph->tokens.at[node->site]);
		keys[CONTEXT] = cg_mix(keys[TOKEN], node->context);
		keys[VALUE] = result ? cg_mix(keys[TOKEN], result) : 0;
		keys[CONTEXT_AND_VALUE] = cg_mix(keys[CONTEXT], result);
		window->nodes.at[window->nodes.count++] = chunk->first + window->end.offset;
	}
	return true;
}

static void *fill(void *argument)
{
	struct window *window = argument;
	while (advance(window, &window->end, 0) && window->nodes.count < window->size &&
	       read_rest_of_chunk(window))
		continue;
	return NULL;
}

static bool is_whole(const struct window *window)
{
	return window->end.chunk == window->graph->chunks.count;
}

/* Compilers schedule instructions differently, which leaves some without a partner in order. */
static void pair_moved(struct window windows[2], const size_t ends[2])
{
	uint32_t *of_a = windows[0].partners.at, *of_b = windows[1].partners.at;
	for (size_t a = 0, near = 0; a < ends[0]; a++) {
		near = of_a[a] ? of_a[a] : near;
		for (size_t step = 0; !of_a[a] && step < 2 * (size_t)FURTHEST_MOVE; step++) {
			const size_t b = step % 2 ? near - 1 - step / 2 : near + step / 2;
			if (b < ends[1] && !of_b[b] &&
			    windows[0].keys.at[a * KEYS + CONTEXT] ==
				    windows[1].keys.at[b * KEYS + CONTEXT]) {
				of_a[a] = (uint32_t)b + 1;
				of_b[b] = (uint32_t)a + 1;
			}
		}
	}
}

static bool add_run(struct cg_partners *partners, int side, struct cg_paired_run run,
		    struct cgdiff_error *err)
{
	const size_t count = partners->runs[side].count;
	struct cg_paired_run *last = count > 0 ? &partners->runs[side].at[count - 1] : NULL;
	if (!last || last->first + last->count != run.first ||
	    last->partner + last->count != run.partner)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room is memory. */
		return CG_PUSH(partners->runs[side], run, err);
	last->count += run.count;
	return true;
}

static bool keep_pairs(struct cg_partners *partners, const struct window windows[2], int side,
		       size_t end)
{
	const struct window *own = &windows[side];
	for (size_t i = 0; i < end; i++)
		if (own->partners.at[i] &&
		    !add_run(partners, side,
			     (struct cg_paired_run){
				     own->nodes.at[i],
				     windows[!side].nodes.at[own->partners.at[i] - 1], 1 },
			     own->graph->err))
			return false;
	return true;
}

static bool list_tokens(struct window *window, uint32_t chunk)
{
	struct cg_flow_graph *graph = window->graph;
	if (!cg_blobs_read_words(&graph->site_ranges, chunk, &window->site_ranges, graph->err) ||
	    !CG_RESERVE(window->tokens, graph->chunks.at[chunk].count, graph->err))
		return false;
	uint32_t *next = window->tokens.at;
	for (size_t i = 0; i < window->site_ranges.count; i++) {
		const uint64_t range = window->site_ranges.at[i];
		const size_t count = range % (1 << CG_SITE_RANGE_SHIFT);
		CG_COPY(next, graph->tokens.at + (range >> CG_SITE_RANGE_SHIFT), count);
		next += count;
	}
	window->tokens_chunk = chunk + 1;
	return true;
}

/* From the window's start to the end of that chunk. NULL on failure. */
static const uint32_t *read_tokens(struct window *window, uint32_t *count)
{
	struct cg_flow_graph *graph = window->graph;
	const struct place at = window->start;
	if (window->tokens_chunk != at.chunk + 1 && !list_tokens(window, at.chunk))
		return NULL;
	*count = graph->chunks.at[at.chunk].count - at.offset;
	return window->tokens.at + at.offset;
}

/* Most of two long runs is alike, and their tokens show that without a replay. Returns whether both
 * threads go on. */
static bool pair_equal_start(struct cg_partners *partners, struct window windows[2])
{
	for (uint32_t same = 0, most = 0;;) {
		if (!advance(&windows[0], &windows[0].start, same) ||
		    !advance(&windows[1], &windows[1].start, same))
			return false;
		if (same < most)
			return true;
		uint32_t counts[2] = { 0, 0 }, nodes[2];
		const uint32_t *a = read_tokens(&windows[0], &counts[0]),
			       *b = read_tokens(&windows[1], &counts[1]);
		if (!a || !b)
			return false;
		for (same = 0, most = CG_MIN(counts[0], counts[1]);
		     same < most && a[same] == b[same];)
			same++;
		for (int side = 0; side < 2; side++)
			nodes[side] =
				windows[side].graph->chunks.at[windows[side].start.chunk].first +
				windows[side].start.offset;
		for (int side = 0; side < 2 && same > 0; side++)
			if (!add_run(partners, side,
				     (struct cg_paired_run){ nodes[side], nodes[!side], same },
				     windows[side].graph->err))
				return false;
	}
}

/* Near the end of a window that the thread goes on from, pairs are bent by the edge. So those are
 * left for the next round. */
static void choose_ends(const struct window windows[2], size_t ends[2])
{
	for (int side = 0; side < 2; side++)
		ends[side] = is_whole(&windows[side]) ? windows[side].nodes.count
						      : windows[side].nodes.count / 8 * 7;
	if (is_whole(&windows[0]) && is_whole(&windows[1]))
		return;
	const uint32_t *partners = windows[0].partners.at;
	size_t a = ends[0];
	while (a > 0 && (!partners[a - 1] || partners[a - 1] > ends[1]))
		a--;
	if (a > 0 && a + partners[a - 1] >= windows[0].size / 4) {
		ends[0] = a;
		ends[1] = partners[a - 1];
	}
}

static bool match_windows(struct window windows[2], size_t size)
{
	windows[0].size = windows[1].size = size;
	return cg_work_on_graphs(windows[0].graph, fill, &windows[0], &windows[1]) &&
	       cg_match_sequences(
		       &(struct cg_sequences){ { windows[0].keys.at, windows[1].keys.at },
					       { (uint32_t)windows[0].nodes.count,
						 (uint32_t)windows[1].nodes.count },
					       KEYS },
		       windows[0].partners.at, windows[0].graph->err);
}

static bool is_wide_enough(const struct window windows[2])
{
	size_t paired = 0;
	for (size_t a = 0; a < windows[0].nodes.count; a++)
		paired += windows[0].partners.at[a] != 0;
	return (is_whole(&windows[0]) && is_whole(&windows[1])) ||
	       paired * 8 >= CG_MAX(windows[0].nodes.count, windows[1].nodes.count) * 7;
}

static void pair_threads(struct cg_partners *partners, struct window windows[2])
{
	while (pair_equal_start(partners, windows)) {
		for (int side = 0; side < 2; side++) {
			windows[side].end = windows[side].start;
			windows[side].nodes.count = 0;
		}
		if (!match_windows(windows, NARROW_WINDOW) ||
		    (!is_wide_enough(windows) && !match_windows(windows, WIDE_WINDOW)))
			return;
		uint32_t *of_a = windows[0].partners.at, *of_b = windows[1].partners.at;
		size_t ends[2];
		choose_ends(windows, ends);
		memset(of_b, 0, ends[1] * sizeof(*of_b));
		for (size_t a = 0; a < ends[0]; a++) {
			of_a[a] = of_a[a] <= ends[1] ? of_a[a] : 0;
			if (of_a[a])
				of_b[of_a[a] - 1] = (uint32_t)a + 1;
		}
		pair_moved(windows, ends);
		for (int side = 0; side < 2; side++)
			if (!keep_pairs(partners, windows, side, ends[side]))
				return;
		for (int side = 0; side < 2; side++)
			advance(&windows[side], &windows[side].start, ends[side]);
	}
}

static int by_first(const void *left, const void *right)
{
	return cg_order(((const struct cg_paired_run *)left)->first,
			((const struct cg_paired_run *)right)->first);
}

bool cg_pair_nodes(struct cg_partners *partners, struct cg_flow_graph graphs[2])
{
	struct cgdiff_error *err = graphs[0].sites->err;
	struct window windows[] = { { .graph = &graphs[0] }, { .graph = &graphs[1] } };
	struct cg_map threads_of_b = { 0 };
	for (size_t i = 0; i < graphs[1].threads.count; i++)
		cg_map_set(&threads_of_b, graphs[1].threads.at[i], i + 1, err);
	for (uint32_t i = 0; i < graphs[0].threads.count && !cg_failed(err); i++) {
		const uint32_t threads[] = {
			i, (uint32_t)cg_map_get(&threads_of_b, graphs[0].threads.at[i]) - 1
		};
		for (int side = 0; side < 2; side++) {
			windows[side].thread = threads[side];
			windows[side].start = (struct place){ 0 };
		}
		pair_threads(partners, windows);
	}
	for (int side = 0; side < 2; side++) {
		if (graphs[0].threads.count > 1)
			cg_sort(partners->runs[side].at, partners->runs[side].count,
				sizeof(struct cg_paired_run), by_first);
		free(windows[side].nodes.at);
		free(windows[side].keys.at);
		free(windows[side].tokens.at);
		free(windows[side].site_ranges.at);
		cg_chunk_contents_free(&windows[side].contents);
		free(windows[side].partners.at);
	}
	free(threads_of_b.slots);
	return !cg_failed(err);
}

/* The last that starts at or before the node; or NULL. */
static const struct cg_paired_run *find_run(const struct cg_partners *partners, int side,
					    uint32_t node)
{
	const struct cg_paired_run *runs = partners->runs[side].at;
	size_t low = 0, high = partners->runs[side].count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (runs[middle].first <= node)
			low = middle + 1;
		else
			high = middle;
	}
	return low > 0 ? &runs[low - 1] : NULL;
}

uint32_t cg_partner_of_node(const struct cg_partners *partners, int side, uint32_t node)
{
	const struct cg_paired_run *run = find_run(partners, side, node);
	return run && node - run->first < run->count ? run->partner + (node - run->first) : 0;
}

uint32_t cg_last_paired_node(const struct cg_partners *partners, int side, uint32_t node)
{
	const struct cg_paired_run *run = find_run(partners, side, node);
	return run ? CG_MIN(node, run->first + run->count - 1) : 0;
}

void cg_partners_free(const struct cg_partners *partners)
{
	free(partners->runs[0].at);
	free(partners->runs[1].at);
}
