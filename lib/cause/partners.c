#include "cause/partners.h"

#include "base/patience.h"
#include "cause/sources.h"

enum {
	WINDOW = 1 << 21, /* Nodes. */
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

/* The nodes of one thread that have been read and not yet paired. */
struct window {
	struct cg_flow_graph *graph;
	uint32_t thread, next_chunk;
	CG_ARRAY(uint32_t) nodes;
	CG_ARRAY(uint64_t) keys;
	CG_ARRAY(uint32_t) partners; /* An index in the other window, plus 1. */
};

/* 0 for a node without a result, and for an address, which differs anyway. */
static uint64_t hash_result(const struct cg_flow_graph *graph, const struct cg_flow_value *value,
			    const struct cg_flow_value *end)
{
	value = cg_result_of(&(struct cg_execution){ .values = value, .end = end }, CG_ALL_BYTES);
	return !value || cg_is_pointer(graph, value) ? 0 : cg_mix(1, value->bits);
}

static bool read_chunk(struct window *window, uint32_t index)
{
	struct cg_flow_graph *graph = window->graph;
	struct cgdiff_error *err = graph->sites->err;
	const struct cg_site *sites = graph->sites->of[graph->side].list.at;
	const struct cg_chunk_contents *contents = cg_flow_graph_chunk(graph, index);
	const size_t count = window->nodes.count + graph->chunks.at[index].count;
	if (!contents || !CG_RESERVE(window->nodes, count, err) ||
	    !CG_RESERVE(window->partners, count, err) ||
	    !CG_RESERVE(window->keys, count * KEYS, err))
		return false;
	for (uint32_t i = 0; window->nodes.count < count; i++) {
		const struct cg_flow_node *node = &contents->nodes.at[i];
		const uint64_t result =
			hash_result(graph, contents->values.at + node[0].first_value,
				    contents->values.at + node[1].first_value);
		uint64_t *keys = window->keys.at + window->nodes.count * KEYS;
		keys[TOKEN] = cg_mix(1, sites[node->site].token);
		keys[UNIQUE_TOKEN] = keys[TOKEN];
		keys[CONTEXT] = cg_mix(keys[TOKEN], node->context);
		keys[VALUE] = result ? cg_mix(keys[TOKEN], result) : 0;
		keys[CONTEXT_AND_VALUE] = cg_mix(keys[CONTEXT], result);
		window->nodes.at[window->nodes.count++] = graph->chunks.at[index].first + i;
	}
	return true;
}

/* Returns whether the window reaches the thread's end. */
static bool fill(struct window *window)
{
	const struct cg_flow_graph *graph = window->graph;
	for (; window->next_chunk < graph->chunks.count; window->next_chunk++)
		if (graph->chunks.at[window->next_chunk].thread == window->thread &&
		    (window->nodes.count >= WINDOW || !read_chunk(window, window->next_chunk)))
			return false;
	return true;
}

static void drop(struct window *window, size_t count)
{
	window->nodes.count -= count;
	memmove(window->nodes.at, window->nodes.at + count,
		window->nodes.count * sizeof(*window->nodes.at));
	memmove(window->keys.at, window->keys.at + count * KEYS,
		window->nodes.count * KEYS * sizeof(*window->keys.at));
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

static bool keep_pairs(struct cg_partners *partners, const struct window windows[2], int side,
		       size_t end)
{
	const struct window *own = &windows[side];
	for (size_t i = 0; i < end; i++) {
		if (!own->partners.at[i])
			continue;
		const struct cg_paired_run pair = {
			own->nodes.at[i], windows[!side].nodes.at[own->partners.at[i] - 1], 1
		};
		struct cg_paired_run *last =
			partners->runs[side].count > 0
				? &partners->runs[side].at[partners->runs[side].count - 1]
				: NULL;
		if (last && last->first + last->count == pair.first &&
		    last->partner + last->count == pair.partner)
			last->count++;
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room is memory. */
		else if (!CG_PUSH(partners->runs[side], pair, own->graph->sites->err))
			return false;
	}
	return true;
}

/* Near the end of a window that the thread goes on from, pairs are bent by the edge. So those are
 * left for the next round. */
static void choose_ends(const struct window windows[2], const bool is_whole[2], size_t ends[2])
{
	size_t sure[2];
	for (int side = 0; side < 2; side++) {
		sure[side] = is_whole[side] ? windows[side].nodes.count
					    : windows[side].nodes.count / 8 * 7;
		ends[side] = sure[side];
	}
	if (is_whole[0] && is_whole[1])
		return;
	const uint32_t *partners = windows[0].partners.at;
	size_t a = sure[0];
	while (a > 0 && (!partners[a - 1] || partners[a - 1] > sure[1]))
		a--;
	if (a > 0 && a + partners[a - 1] >= WINDOW / 4) {
		ends[0] = a;
		ends[1] = partners[a - 1];
	}
}

static bool pair_threads(struct cg_partners *partners, struct window windows[2])
{
	struct cgdiff_error *err = windows[0].graph->sites->err;
	for (;;) {
		const bool is_whole[] = { fill(&windows[0]), fill(&windows[1]) };
		const struct cg_sequences sequences = { { windows[0].keys.at, windows[1].keys.at },
							{ (uint32_t)windows[0].nodes.count,
							  (uint32_t)windows[1].nodes.count },
							KEYS };
		uint32_t *of_a = windows[0].partners.at, *of_b = windows[1].partners.at;
		size_t ends[2];
		if (cg_failed(err) || sequences.count[0] == 0 || sequences.count[1] == 0 ||
		    !cg_match_sequences(&sequences, of_a, err))
			return !cg_failed(err);
		choose_ends(windows, is_whole, ends);
		memset(of_b, 0, ends[1] * sizeof(*of_b));
		for (size_t a = 0; a < ends[0]; a++) {
			of_a[a] = of_a[a] <= ends[1] ? of_a[a] : 0;
			if (of_a[a])
				of_b[of_a[a] - 1] = (uint32_t)a + 1;
		}
		pair_moved(windows, ends);
		if (!keep_pairs(partners, windows, 0, ends[0]) ||
		    !keep_pairs(partners, windows, 1, ends[1]))
			return false;
		drop(&windows[0], ends[0]);
		drop(&windows[1], ends[1]);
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
			windows[side].next_chunk = 0;
			windows[side].nodes.count = 0;
		}
		pair_threads(partners, windows);
	}
	for (int side = 0; side < 2; side++) {
		if (graphs[0].threads.count > 1)
			cg_sort(partners->runs[side].at, partners->runs[side].count,
				sizeof(struct cg_paired_run), by_first);
		free(windows[side].nodes.at);
		free(windows[side].keys.at);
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
