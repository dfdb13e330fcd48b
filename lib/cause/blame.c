#include "cause/blame.h"

#include <xxhash.h>

/* A share so small cannot change the ranking, and naming a function takes time. */
#define LEAST_SHARE 1e-6

int cg_shown_side(const struct cg_slice *slice, const struct cg_slice_state *state)
{
	if (!state->at[CGDIFF_A].node || !state->at[CGDIFF_B].node)
		return state->at[CGDIFF_B].node != 0;
	return cg_site_of_state(slice, state, CGDIFF_B)->is_edited ||
	       !cg_site_of_state(slice, state, CGDIFF_A)->is_edited;
}

/* Lists the states so that each comes after all that it has an edge to. Threads can make a cycle;
 * the edge that closes it then counts for nothing. */
static bool order_states(struct cg_slice *slice, struct cg_state_blame *blames, uint32_t *order)
{
	struct visit {
		uint32_t state, edge;
	};
	struct cgdiff_error *err = slice->graphs->sites->err;
	CG_ARRAY(struct visit) stack = { 0 };
	bool ok = CG_PUSH(stack, ((struct visit){ 0, 0 }), err);
	for (size_t i = 0; i < slice->states.count; i++)
		blames[i].own = UINT32_MAX;
	while (ok && stack.count > 0) {
		struct visit *visit = &stack.at[stack.count - 1];
		const struct cg_slice_state *state = &slice->states.at[visit->state];
		struct cg_slice_edge *edges = slice->edges.at + state->first_edge;
		blames[visit->state].own = 0;
		if (visit->edge < state->edge_count) {
			const uint32_t to = edges[visit->edge++].to;
			ok = blames[to].own == 0 || CG_PUSH(stack, ((struct visit){ to, 0 }), err);
			continue;
		}
		float best = state->as_cause;
		for (size_t i = 0; i < state->edge_count; i++) {
			/* Only an unlikely step weakens what lies beyond it; else no long way would
			 * count. */
			best = CG_MAX(best,
				      CG_MIN(2 * edges[i].weight, 1) * blames[edges[i].to].best);
			edges[i].weight *= blames[edges[i].to].best;
		}
		blames[visit->state].best = best;
		*order++ = visit->state;
		stack.count--;
	}
	free(stack.at);
	return ok;
}

static bool add_share(struct cg_blame *blame, struct cg_slice *slice, struct cg_map *indexes,
		      uint32_t index, double share)
{
	struct cg_sites *sites = slice->graphs->sites;
	const struct cg_slice_state *own = &slice->states.at[blame->states[index].own];
	const int side = cg_shown_side(slice, own);
	const struct cg_site *site = cg_site_of_state(slice, own, side);
	uint64_t known = cg_map_get(indexes, (uintptr_t)site);
	if (!known) {
		const struct cg_suspect fresh = {
			.function = cg_place_of_site(sites, side, site).function
		};
		/* Both builds, and every copy of an inlined function, count as one. */
		const uint64_t name = XXH3_64bits(fresh.function, strlen(fresh.function));
		known = cg_map_get(indexes, name);
		if ((!known &&
		     (!CG_PUSH(blame->suspects, fresh, sites->err) ||
		      !cg_map_set(indexes, name, known = blame->suspects.count, sites->err))) ||
		    !cg_map_set(indexes, (uintptr_t)site, known, sites->err))
			return false;
	}
	struct cg_suspect *suspect = &blame->suspects.at[known - 1];
	suspect->share += share;
	suspect->state = share > suspect->most ? index : suspect->state;
	suspect->most = CG_MAX(suspect->most, share);
	return true;
}

/* Squared, so that the many weak causes along a long way do not outweigh one that is strong. */
static double pull_of(float weight)
{
	return (double)weight * weight;
}

/* Returns the share that stays. */
static double send_on(struct cg_blame *blame, struct cg_slice *slice, uint32_t index)
{
	const struct cg_slice_state *state = &slice->states.at[index];
	const struct cg_slice_edge *edges = slice->edges.at + state->first_edge;
	struct cg_state_blame *own = &blame->states[index];
	const int side = state->at[CGDIFF_B].node != 0;
	double all = pull_of(state->as_cause);
	if (own->arrived == 0 || own->best == 0)
		return 0;
	own->own = index > 0 && !cg_site_of_state(slice, state, side)->is_library
			   ? index
			   : blame->states[own->effect].own;
	for (size_t i = 0; i < state->edge_count; i++)
		all += pull_of(edges[i].weight);
	for (size_t i = 0; i < state->edge_count; i++) {
		struct cg_state_blame *next = &blame->states[edges[i].to];
		const double share = own->arrived * pull_of(edges[i].weight) / all;
		next->arrived += share;
		next->effect = share > next->most ? index : next->effect;
		next->most = CG_MAX(next->most, share);
	}
	return own->arrived * pull_of(state->as_cause) / all;
}

static int by_share(const void *left, const void *right)
{
	const struct cg_suspect *a = left, *b = right;
	return a->share == b->share  ? strcmp(a->function, b->function)
	       : a->share < b->share ? 1
				     : -1;
}

bool cg_blame_states(struct cg_blame *blame, struct cg_slice *slice)
{
	struct cgdiff_error *err = slice->graphs->sites->err;
	uint32_t *order = cg_allocate(slice->states.count * sizeof(*order), err);
	struct cg_map indexes = { 0 };
	blame->states = cg_allocate(slice->states.count * sizeof(*blame->states), err);
	bool ok = order && blame->states && order_states(slice, blame->states, order);
	if (ok)
		blame->states[0].arrived = 1;
	for (size_t i = slice->states.count; ok && i-- > 0;) {
		const double share = send_on(blame, slice, order[i]);
		if (share >= LEAST_SHARE && blame->states[order[i]].own)
			ok = add_share(blame, slice, &indexes, order[i], share);
	}
	cg_sort(blame->suspects.at, blame->suspects.count, sizeof(*blame->suspects.at), by_share);
	free(order);
	free(indexes.slots);
	return ok && !cg_failed(err);
}

uint32_t cg_follow_likeliest(struct cg_blame *blame, const struct cg_slice *slice)
{
	for (uint32_t at = 0;;) {
		const struct cg_slice_state *state = &slice->states.at[at];
		struct cg_slice_edge best = { 0, state->as_cause };
		for (size_t i = state->first_edge; i < state->first_edge + state->edge_count; i++)
			best = slice->edges.at[i].weight > best.weight ? slice->edges.at[i] : best;
		if (best.to == 0)
			return at;
		blame->states[best.to].effect = at;
		at = best.to;
	}
}

void cg_blame_free(const struct cg_blame *blame)
{
	free(blame->states);
	free(blame->suspects.at);
}
