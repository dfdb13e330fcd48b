#include "cause/slice.h"

#include "cause/leads.h"

enum {
	MOST_STATES = 3 << 20,
	/* From this many states on, only the likeliest edge is followed, and most states on the way
	 * are not kept. Those that are kept are chosen by their nodes, so that paths still meet. */
	MANY_STATES = 1 << 20,
	KEPT_ONE_IN = 1024,
	/* Likewise once this share of the chunks, and a few more, had to be replayed. The walk ends
	 * when it has cost as much as replaying them all. */
	MANY_REPLAYS_ONE_IN = 8,
	FREE_REPLAYS = 1 << 14,
};

static uint64_t key_of(const struct cg_written_byte at[2])
{
	return cg_mix(cg_mix(1, (uint64_t)at[0].node << 32 | at[1].node),
		      (uint64_t)at[0].byte << 8 | at[1].byte);
}

/* Later states come first, which keeps the chunks that are needed few. */
static bool enqueue(struct cg_slice *slice, const struct cg_written_byte at[2], uint32_t index)
{
	const struct cg_flow_graph *graphs = slice->graphs;
	const uint64_t time =
		at[0].node ? at[0].node
			   : (uint64_t)at[1].node * graphs[0].node_count / graphs[1].node_count;
	const uint64_t entry = time << 32 | index;
	size_t place = slice->queue.count;
	if (!CG_PUSH(slice->queue, entry, graphs->sites->err))
		return false;
	for (; place > 0 && slice->queue.at[(place - 1) / 2] < entry; place = (place - 1) / 2)
		slice->queue.at[place] = slice->queue.at[(place - 1) / 2];
	slice->queue.at[place] = entry;
	return true;
}

static uint32_t dequeue(struct cg_slice *slice)
{
	uint64_t *heap = slice->queue.at;
	const uint64_t first = heap[0], last = heap[--slice->queue.count];
	size_t place = 0;
	for (size_t child; (child = 2 * place + 1) < slice->queue.count; place = child) {
		child += child + 1 < slice->queue.count && heap[child + 1] > heap[child];
		if (heap[child] <= last)
			break;
		heap[place] = heap[child];
	}
	heap[place] = last;
	return (uint32_t)first;
}

static bool add_edge(struct cg_slice *slice, uint32_t from, const struct cg_lead *lead)
{
	struct cgdiff_error *err = slice->graphs->sites->err;
	const struct cg_slice_state fresh = { .at = { lead->at[0], lead->at[1] } };
	uint64_t index = cg_map_get(&slice->indexes, key_of(lead->at));
	if (!index &&
	    (!CG_PUSH(slice->states, fresh, err) ||
	     !cg_map_set(&slice->indexes, key_of(lead->at), index = slice->states.count, err) ||
	     !enqueue(slice, lead->at, (uint32_t)index - 1)))
		return false;
	struct cg_slice_state *state = &slice->states.at[from];
	for (size_t i = state->first_edge; i < slice->edges.count; i++) {
		if (slice->edges.at[i].to == index - 1) {
			slice->edges.at[i].weight = CG_MAX(slice->edges.at[i].weight, lead->weight);
			return true;
		}
	}
	state->edge_count++;
	return CG_PUSH(slice->edges, ((struct cg_slice_edge){ (uint32_t)index - 1, lead->weight }),
		       err);
}

static struct cg_lead likeliest(const struct cg_leads *leads)
{
	const struct cg_lead *best = leads->at;
	for (size_t i = 1; i < leads->count; i++)
		best = leads->at[i].weight > best->weight ? &leads->at[i] : best;
	return *best;
}

static bool has_replayed(const struct cg_slice *slice, uint64_t one_in)
{
	const struct cg_flow_graph *graphs = slice->graphs;
	return graphs[0].replays + graphs[1].replays >
	       (graphs[0].chunks.count + graphs[1].chunks.count + FREE_REPLAYS) / one_in +
		       FREE_REPLAYS;
}

static void stride(struct cg_slice *slice, struct cg_leads *leads)
{
	struct cg_lead lead = likeliest(leads);
	for (size_t steps = 0;
	     steps < 16 * (size_t)KEPT_ONE_IN && key_of(lead.at) % KEPT_ONE_IN != 0 &&
	     !cg_map_get(&slice->indexes, key_of(lead.at)) &&
	     cg_find_leads(slice, lead.at, leads) < CG_CHANGED_FUNCTION && leads->count > 0;
	     steps++)
		memcpy(lead.at, likeliest(leads).at, sizeof(lead.at));
	leads->at[0] = lead;
	leads->count = 1;
}

static bool add_edges(struct cg_slice *slice, uint32_t from, const struct cg_leads *leads)
{
	slice->states.at[from].first_edge = (uint32_t)slice->edges.count;
	for (size_t i = 0; i < leads->count; i++)
		if (!add_edge(slice, from, &leads->at[i]))
			return false;
	return true;
}

bool cg_slice_from(struct cg_slice *slice, const struct cg_written_byte symptom[2])
{
	struct cgdiff_error *err = slice->graphs->sites->err;
	struct cg_leads leads = { .count = 0 };
	cg_find_first_leads(slice, symptom, &leads);
	if (!CG_PUSH(slice->states, (struct cg_slice_state){ 0 }, err) ||
	    !add_edges(slice, 0, &leads))
		return false;
	slice->graphs[0].replays = slice->graphs[1].replays = 0;
	while (slice->queue.count > 0 && slice->states.count < MOST_STATES &&
	       !has_replayed(slice, 1) && !cg_failed(err)) {
		const uint32_t index = dequeue(slice);
		const struct cg_slice_state state = slice->states.at[index];
		for (int side = 0; side < 2; side++)
			slice->states.at[index].sites[side] =
				cg_instruction_at(slice, side, state.at[side].node).node->site;
		slice->states.at[index].as_cause = cg_find_leads(slice, state.at, &leads);
		slice->is_partial = slice->states.count > MANY_STATES ||
				    has_replayed(slice, MANY_REPLAYS_ONE_IN);
		if (slice->is_partial && leads.count > 0)
			stride(slice, &leads);
		add_edges(slice, index, &leads);
	}
	return !cg_failed(err);
}

void cg_slice_free(const struct cg_slice *slice)
{
	cg_partners_free(&slice->partners);
	free(slice->states.at);
	free(slice->edges.at);
	free(slice->indexes.slots);
	free(slice->queue.at);
	free(slice->ways.at);
	free(slice->way_indexes.slots);
	free(slice->lone_branches.at);
}
