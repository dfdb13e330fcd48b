#include "cause/replay.h"
#include "cause/shadow.h"

/* Below this, a number is no address even where the program lies low in memory. */
#define LOWEST_POINTER 0x100000

const struct cg_chunk_contents *cg_flow_graph_chunk(struct cg_flow_graph *graph, uint32_t index)
{
	struct cg_flow_chunk *chunk = &graph->chunks.at[index];
	if (!chunk->cached) {
		struct cg_chunk_contents *oldest = graph->cache;
		for (size_t i = 1; i < CG_CACHED_CHUNKS; i++)
			oldest = graph->cache[i].last_use < oldest->last_use ? &graph->cache[i]
									     : oldest;
		if (oldest->last_use)
			graph->chunks.at[oldest->chunk].cached = 0;
		oldest->last_use = 0;
		if (cg_failed(graph->err) || !cg_replay_chunk(graph, index, oldest))
			return NULL;
		graph->replays++;
		oldest->chunk = index;
		chunk->cached = (uint32_t)(oldest - graph->cache) + 1;
	}
	graph->cache[chunk->cached - 1].last_use = ++graph->uses;
	return &graph->cache[chunk->cached - 1];
}

static uint32_t find_chunk(struct cg_flow_graph *graph, uint32_t node)
{
	const struct cg_flow_chunk *chunks = graph->chunks.at,
				   *recent = &chunks[graph->recent_chunk];
	if (node - recent->first < recent->count)
		return graph->recent_chunk;
	uint32_t low = 0, high = (uint32_t)graph->chunks.count - 1;
	while (low < high) {
		const uint32_t middle = high - (high - low) / 2;
		if (chunks[middle].first <= node)
			low = middle;
		else
			high = middle - 1;
	}
	return graph->recent_chunk = low;
}

struct cg_execution cg_execution_of(struct cg_flow_graph *graph, uint32_t node)
{
	static const struct cg_flow_node nothing;
	const struct cg_site *sites = graph->sites->of[graph->side].list.at;
	const struct cg_chunk_contents *contents =
		node - 1 < graph->node_count ? cg_flow_graph_chunk(graph, find_chunk(graph, node))
					     : NULL;
	if (!contents)
		return (struct cg_execution){ .site = sites, .node = &nothing };
	const struct cg_flow_chunk *chunk = &graph->chunks.at[contents->chunk];
	const struct cg_flow_node *found = &contents->nodes.at[node - chunk->first];
	return (struct cg_execution){ &sites[found->site],
				      found,
				      contents->values.at + found[0].first_value,
				      contents->values.at + found[1].first_value,
				      contents->mixed_writers.at,
				      chunk->thread };
}

bool cg_work_on_graphs(struct cg_flow_graph graphs[2], void *(*work)(void *), void *of_a,
		       void *of_b)
{
	struct cgdiff_error *err = graphs->sites->err;
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	for (struct cg_flow_graph *graph = graphs; graph < graphs + 2; graph++) {
		graph->sites_lock = &lock;
		graph->err = &graph->fault;
	}
	cg_do_both(work, of_a, of_b, err);
	for (struct cg_flow_graph *graph = graphs; graph < graphs + 2; graph++) {
		graph->sites_lock = NULL;
		graph->err = err;
		if (cg_failed(&graph->fault))
			cg_set_error(err, graph->fault.status, "%s", graph->fault.message);
	}
	return !cg_failed(err);
}

/* Interpreters often keep an address in the payload of a NaN. */
bool cg_is_pointer(const struct cg_flow_graph *graph, const struct cg_flow_value *value)
{
	const bool is_nan = (value->bits >> 51 & 0xfff) == 0xfff;
	const uint64_t address = is_nan ? value->bits << 16 >> 16 : value->bits;
	return value->size == CG_WORD && address >= LOWEST_POINTER && address >> 47 == 0 &&
	       cg_map_get(&graph->regions, cg_region_of(address));
}

void cg_chunk_contents_free(const struct cg_chunk_contents *contents)
{
	free(contents->nodes.at);
	free(contents->values.at);
	free(contents->mixed_writers.at);
}

void cg_flow_graph_free(struct cg_flow_graph *graph)
{
	for (size_t i = 0; i < CG_CACHED_CHUNKS; i++)
		cg_chunk_contents_free(&graph->cache[i]);
	for (size_t i = 0; i < graph->images.count; i++)
		free(graph->images.at[i].blocks.at);
	cg_blobs_free(&graph->notes);
	cg_blobs_free(&graph->site_ranges);
	free(graph->chunks.at);
	free(graph->threads.at);
	free(graph->line.at);
	free(graph->images.at);
	free(graph->blocks.at);
	free(graph->effects.at);
	free(graph->lasting_effects.at);
	free(graph->tokens.at);
	free(graph->channels.at);
	free(graph->regions.slots);
	free(graph->shortcuts.slots);
	free(graph->shortcut_ends.at);
	free(graph->piece.at);
	free(graph->note.at);
}
