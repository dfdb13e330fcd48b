/* Pairs the links of two graphs by their names, over the whole run and then part by part. */
#include <stdlib.h>

#include "profile/diff.h"

/* A caller and a callee by name: what one or more links of each side add up to. */
struct pairing {
	struct cgdiff_edge edge;
	uint32_t depth;
	bool repeats_ignored;
	uint64_t in_part[2];
};

struct tables {
	struct cgdiff_profile_diff *diff;
	struct cgdiff_error *err;
	struct cg_map pooled; /* The callees whose caller one side cannot tell. */
	struct cg_map ids;
	CG_ARRAY(struct pairing) pairings;
	CG_ARRAY(size_t) of_arc[2]; /* A pairing plus 1, or 0 outside the view. */
	CG_ARRAY(size_t) touched;   /* The pairings that the current part has counts for. */
	CG_ARRAY(struct pairing) differing;
};

static bool is_counted(const struct cg_link *link)
{
	return link->kept && link->calls > 0;
}

static bool find_pooled(struct tables *tables, const struct cg_graph *graph)
{
	for (size_t i = 0; i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		if (is_counted(link) &&
		    graph->nodes.at[link->from].owner == graph->lens->any_caller &&
		    !cg_map_set(&tables->pooled, graph->nodes.at[link->to].name, 1, tables->err))
			return false;
	}
	return true;
}

static bool add_link(struct tables *tables, int side, const struct cg_link *link)
{
	const struct cg_graph *graph = &tables->diff->graphs[side];
	const struct cg_graph_lens *lens = graph->lens;
	const struct cg_node *from = &graph->nodes.at[link->from];
	const uint32_t callee = graph->nodes.at[link->to].name;
	const uint32_t caller =
		cg_map_get(&tables->pooled, callee) ? lens->any_caller : from->owner;
	const uint64_t key = (uint64_t)caller << 32 | callee;
	size_t id = (size_t)cg_map_get(&tables->ids, key);
	if (id == 0) {
		const struct pairing fresh = { .edge.caller = cg_name(lens->names, caller),
					       .edge.callee = cg_name(lens->names, callee),
					       .depth = UINT32_MAX };
		id = tables->pairings.count + 1;
		if (!CG_PUSH(tables->pairings, fresh, tables->err) ||
		    !cg_map_set(&tables->ids, key, id, tables->err))
			return false;
	}
	struct pairing *pairing = &tables->pairings.at[id - 1];
	if (from->depth < pairing->depth) {
		pairing->depth = from->depth;
		pairing->edge.place = from->place;
	}
	pairing->edge.calls[side] += link->calls;
	pairing->repeats_ignored |= (from->reach & CG_REACH_LOOP) != 0;
	tables->of_arc[side].at[link->arc] = id;
	tables->diff->summary.compared[side] += link->calls;
	return true;
}

static bool pair_links(struct tables *tables)
{
	const struct cgdiff_profile_diff *diff = tables->diff;
	for (int side = 0; side < diff->sides; side++)
		if (!find_pooled(tables, &diff->graphs[side]))
			return false;
	for (int side = 0; side < diff->sides; side++) {
		const struct cg_graph *graph = &diff->graphs[side];
		if (!CG_RESERVE(tables->of_arc[side], graph->profile.arcs.count, tables->err))
			return false;
		for (size_t i = 0; i < graph->links.count; i++)
			if (is_counted(&graph->links.at[i]) &&
			    !add_link(tables, side, &graph->links.at[i]))
				return false;
	}
	return true;
}

static bool differ(const struct pairing *pairing, const uint64_t calls[2])
{
	return pairing->repeats_ignored ? (calls[0] > 0) != (calls[1] > 0) : calls[0] != calls[1];
}

static int outermost_first(const void *left, const void *right)
{
	const struct pairing *a = left, *b = right;
	int order = cg_order(a->depth, b->depth);
	if (order == 0)
		order = cg_order(cg_distance(b->edge.calls[0], b->edge.calls[1]),
				 cg_distance(a->edge.calls[0], a->edge.calls[1]));
	if (order == 0)
		order = strcmp(a->edge.caller, b->edge.caller);
	return order ? order : strcmp(a->edge.callee, b->edge.callee);
}

/* Empties `differing` into the list. */
static bool publish(struct tables *tables, struct cg_edges *edges)
{
	cg_sort(tables->differing.at, tables->differing.count, sizeof(struct pairing),
		outermost_first);
	for (size_t i = 0; i < tables->differing.count; i++)
		if (!CG_PUSH(*edges, tables->differing.at[i].edge, tables->err))
			return false;
	tables->differing.count = 0;
	return true;
}

static bool compare_wholes(struct tables *tables)
{
	for (size_t i = 0; i < tables->pairings.count; i++) {
		const struct pairing *pairing = &tables->pairings.at[i];
		if (differ(pairing, pairing->edge.calls) &&
		    !CG_PUSH(tables->differing, *pairing, tables->err))
			return false;
	}
	return publish(tables, &tables->diff->edges);
}

static uint64_t count_parts(const struct cg_profile *profile)
{
	uint64_t parts = 0;
	for (size_t i = 0; i < profile->sections.count; i++)
		parts += i == 0 || profile->sections.at[i].part != profile->sections.at[i - 1].part;
	return parts;
}

/* Whether the calls alone decide where the parts end, so that equal runs have equal parts. */
static bool is_cut_by_calls(const struct cg_graph *graph)
{
	for (size_t i = 0; i < graph->profile.sections.count; i++) {
		const char *trigger = graph->profile.sections.at[i].trigger;
		const struct cg_span text = cg_span_of(trigger ? trigger : "");
		if (trigger && !cg_equals(text, "Program termination") &&
		    !cg_starts_with(text, "--dump-before") &&
		    !cg_starts_with(text, "--dump-after") &&
		    !cg_starts_with(text, "Client Request"))
			return false;
	}
	/* A rule may drop the very calls that make the cuts. */
	return !graph->has_threads &&
	       !cg_graph_has_rule(graph, ~(uint32_t)(CG_RENAME | CG_UNORDERED));
}

/* Counts the calls of the part that starts at *section, and moves on to the next. */
static bool take_part(struct tables *tables, int side, size_t *section)
{
	const struct cg_graph *graph = &tables->diff->graphs[side];
	const struct cg_profile *profile = &graph->profile;
	struct cgdiff_part *part = &tables->diff->part;
	part->number[side] =
		*section < profile->sections.count ? profile->sections.at[*section].part : 0;
	for (; *section < profile->sections.count; ++*section) {
		const struct cg_section *current = &profile->sections.at[*section];
		if (current->part != part->number[side])
			break;
		part->trigger = part->trigger ? part->trigger : current->trigger;
		if (!cg_graph_keeps_thread(graph, current->thread))
			continue;
		for (size_t i = current->first_tally; i < current->end_tally; i++) {
			/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): arcs have room. */
			const size_t id = tables->of_arc[side].at[profile->tallies.at[i].arc];
			if (id == 0)
				continue;
			tables->pairings.at[id - 1].in_part[side] += profile->tallies.at[i].calls;
			if (!CG_PUSH(tables->touched, id - 1, tables->err))
				return false;
		}
	}
	return true;
}

/* Where the cuts may have moved, only an edge that differs over the whole run is evidence. */
static bool judge_part(struct tables *tables)
{
	for (size_t i = 0; i < tables->touched.count; i++) {
		struct pairing *pairing = &tables->pairings.at[tables->touched.at[i]];
		struct pairing found = *pairing;
		memcpy(found.edge.calls, pairing->in_part, sizeof(found.edge.calls));
		memset(pairing->in_part, 0, sizeof(pairing->in_part));
		if (differ(pairing, found.edge.calls) &&
		    (!tables->diff->part.approximate || differ(pairing, pairing->edge.calls)) &&
		    !CG_PUSH(tables->differing, found, tables->err))
			return false;
	}
	tables->touched.count = 0;
	return publish(tables, &tables->diff->part_edges);
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool compare_parts(struct tables *tables)
{
	struct cgdiff_profile_diff *diff = tables->diff;
	const struct cg_profile *a = &diff->graphs[0].profile, *b = &diff->graphs[1].profile;
	diff->part.approximate = !is_cut_by_calls(&diff->graphs[0]) ||
				 !is_cut_by_calls(&diff->graphs[1]) ||
				 !same_text(a->sections.at[0].trigger, b->sections.at[0].trigger);
	size_t next[2] = { 0, 0 };
	while (diff->part_edges.count == 0 &&
	       (next[0] < a->sections.count || next[1] < b->sections.count)) {
		diff->part.trigger = NULL;
		if (!take_part(tables, 0, &next[0]) || !take_part(tables, 1, &next[1]) ||
		    !judge_part(tables))
			return false;
	}
	return true;
}

static void sum_up(struct cgdiff_profile_diff *diff)
{
	struct cgdiff_profile_summary *summary = &diff->summary;
	const struct cg_edges *listed = diff->edges.count > 0 ? &diff->edges : &diff->part_edges;
	summary->edges = listed->at;
	summary->edge_count = listed->count;
	summary->part = diff->part_edges.count > 0 ? &diff->part : NULL;
	summary->first = summary->part ? diff->part_edges.at : diff->edges.at;
	for (size_t i = 0; i < listed->count; i++) {
		const uint64_t *calls = listed->at[i].calls;
		summary->only[calls[1] > calls[0]] += cg_distance(calls[0], calls[1]);
	}
}

bool cg_compare_edges(struct cgdiff_profile_diff *diff)
{
	struct tables tables = { .diff = diff, .err = &diff->fault };
	uint64_t *parts = diff->summary.parts;
	for (int side = 0; side < diff->sides; side++)
		parts[side] = count_parts(&diff->graphs[side].profile);
	const bool ok = pair_links(&tables) && compare_wholes(&tables) &&
			(parts[0] < 2 || parts[1] < 2 || compare_parts(&tables));
	sum_up(diff);
	free(tables.pooled.slots);
	free(tables.ids.slots);
	free(tables.pairings.at);
	free(tables.of_arc[0].at);
	free(tables.of_arc[1].at);
	free(tables.touched.at);
	free(tables.differing.at);
	return ok;
}
