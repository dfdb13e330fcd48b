/* Pairs the links of two graphs by their names, over the whole run and then part by part. */
#include <stdlib.h>

#include "aspects/costs/diff.h"
#include "view/rules/value_rules.h"

/* A caller and a callee by name: what one or more links of each side add up to. */
struct pairing {
	struct cgdiff_edge edge;
	uint32_t depth;
	bool repeats_ignored, count_ignored;
	const struct cg_departure *departure;
	uint64_t in_part[2];
};

struct matching {
	struct cgdiff_profile_diff *diff;
	struct cgdiff_error *err;
	struct cg_map callerless; /* The callees whose caller one side cannot tell. */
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

static bool find_callerless(struct matching *matching, const struct cg_graph *graph)
{
	for (size_t i = 0; i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		if (is_counted(link) &&
		    graph->nodes.at[link->from].caller_name == graph->context->any_caller &&
		    !cg_map_set(&matching->callerless, graph->nodes.at[link->to].name, 1,
				matching->err))
			return false;
	}
	return true;
}

static bool add_link(struct matching *matching, int side, const struct cg_link *link)
{
	const struct cg_graph *graph = &matching->diff->graphs[side];
	const struct cg_graph_context *context = graph->context;
	const struct cg_node *from = &graph->nodes.at[link->from];
	const uint32_t callee = graph->nodes.at[link->to].name;
	const uint32_t caller =
		cg_map_get(&matching->callerless, callee) ? context->any_caller : from->caller_name;
	const struct pairing fresh = { .edge.caller = cg_name(context->names, caller),
				       .edge.callee = cg_name(context->names, callee),
				       .depth = UINT32_MAX };
	size_t id;
	if (!cg_index_pair(&matching->ids, caller, callee, &id, matching->err) ||
	    (id == matching->pairings.count && !CG_PUSH(matching->pairings, fresh, matching->err)))
		return false;
	struct pairing *pairing = &matching->pairings.at[id];
	if (from->depth < pairing->depth) {
		pairing->depth = from->depth;
		pairing->edge.place = from->place;
	}
	pairing->edge.calls[side] += link->calls;
	pairing->repeats_ignored |= (from->reach & CG_REACH_LOOP) != 0;
	matching->of_arc[side].at[link->arc] = id + 1;
	matching->diff->summary.compared[side] += link->calls;
	return true;
}

static bool pair_links(struct matching *matching)
{
	const struct cgdiff_profile_diff *diff = matching->diff;
	for (int side = 0; side < diff->sides; side++)
		if (!find_callerless(matching, &diff->graphs[side]))
			return false;
	for (int side = 0; side < diff->sides; side++) {
		const struct cg_graph *graph = &diff->graphs[side];
		if (!CG_RESERVE(matching->of_arc[side], graph->profile.arcs.count, matching->err))
			return false;
		for (size_t i = 0; i < graph->links.count; i++)
			if (is_counted(&graph->links.at[i]) &&
			    !add_link(matching, side, &graph->links.at[i]))
				return false;
	}
	return true;
}

static bool differ(const struct pairing *pairing, const uint64_t calls[2])
{
	return !pairing->count_ignored &&
	       (pairing->repeats_ignored ? (calls[0] > 0) != (calls[1] > 0) : calls[0] != calls[1]);
}

/* A learnt rule hides no departure. Returns whether there is one. */
static bool apply_count_rules(struct matching *matching)
{
	const struct cgdiff_profile_diff *diff = matching->diff;
	const bool has_parts = diff->summary.parts[0] > 1 && diff->summary.parts[1] > 1;
	bool any = false;
	for (size_t i = 0; i < matching->pairings.count; i++) {
		struct pairing *pairing = &matching->pairings.at[i];
		const struct cgdiff_edge *edge = &pairing->edge;
		const struct cg_ruled_value call = { edge->callee, edge->caller, "", "" };
		pairing->departure = cg_departures_find(diff->noise, edge->caller, edge->callee);
		pairing->count_ignored =
			!pairing->departure && (has_parts || edge->calls[0] != edge->calls[1]) &&
			cg_rules_cover_call(diff->context.view.rules, CGDIFF_ASPECT_COUNTS, &call,
					    matching->err);
		any |= pairing->departure != NULL;
	}
	return any;
}

/* A new edge leads, then a missing one. */
static uint64_t rank_of(const struct pairing *pairing)
{
	return pairing->departure ? pairing->departure->side == CGDIFF_A : 2;
}

static int outermost_first(const void *left, const void *right)
{
	const struct pairing *a = left, *b = right;
	int order = cg_order(rank_of(a), rank_of(b));
	if (order == 0)
		order = cg_order(a->depth, b->depth);
	if (order == 0)
		order = cg_order(cg_distance(b->edge.calls[0], b->edge.calls[1]),
				 cg_distance(a->edge.calls[0], a->edge.calls[1]));
	if (order == 0)
		order = strcmp(a->edge.caller, b->edge.caller);
	return order ? order : strcmp(a->edge.callee, b->edge.callee);
}

/* Empties `differing` into the list. */
static bool publish(struct matching *matching, struct cg_edges *edges)
{
	cg_sort(matching->differing.at, matching->differing.count, sizeof(struct pairing),
		outermost_first);
	for (size_t i = 0; i < matching->differing.count; i++)
		if (!CG_PUSH(*edges, matching->differing.at[i].edge, matching->err))
			return false;
	matching->differing.count = 0;
	return true;
}

static bool compare_wholes(struct matching *matching)
{
	for (size_t i = 0; i < matching->pairings.count; i++) {
		const struct pairing *pairing = &matching->pairings.at[i];
		if (differ(pairing, pairing->edge.calls) &&
		    !CG_PUSH(matching->differing, *pairing, matching->err))
			return false;
	}
	return publish(matching, &matching->diff->edges);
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
	       !cg_graph_has_rule(
		       graph, ~(uint32_t)(CG_IGNORE_VALUE | CG_RENAME | CG_UNORDERED | CG_TASK));
}

/* Counts the calls of the part that starts at *section, and moves on to the next. */
static bool take_part(struct matching *matching, int side, size_t *section)
{
	const struct cg_graph *graph = &matching->diff->graphs[side];
	const struct cg_profile *profile = &graph->profile;
	struct cgdiff_part *part = &matching->diff->part;
	part->number[side] =
		*section < profile->sections.count ? profile->sections.at[*section].part : 0;
	for (; *section < profile->sections.count; ++*section) {
		const struct cg_section *current = &profile->sections.at[*section];
		if (current->part != part->number[side])
			break;
		part->trigger = part->trigger ? part->trigger : current->trigger;
		if (!cg_graph_keeps_thread(graph, current->thread))
			continue;
		for (size_t i = current->first_count; i < current->end_count; i++) {
			/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): arcs have room. */
			const size_t id = matching->of_arc[side].at[profile->counts.at[i].arc];
			if (id == 0)
				continue;
			matching->pairings.at[id - 1].in_part[side] += profile->counts.at[i].calls;
			if (!CG_PUSH(matching->touched, id - 1, matching->err))
				return false;
		}
	}
	return true;
}

/* Where the cuts may have moved, only an edge that differs over the whole run is aspects. */
static bool judge_part(struct matching *matching)
{
	for (size_t i = 0; i < matching->touched.count; i++) {
		struct pairing *pairing = &matching->pairings.at[matching->touched.at[i]];
		struct pairing found = *pairing;
		memcpy(found.edge.calls, pairing->in_part, sizeof(found.edge.calls));
		memset(pairing->in_part, 0, sizeof(pairing->in_part));
		if (differ(pairing, found.edge.calls) &&
		    (!matching->diff->part.approximate || differ(pairing, pairing->edge.calls)) &&
		    !CG_PUSH(matching->differing, found, matching->err))
			return false;
	}
	matching->touched.count = 0;
	return publish(matching, &matching->diff->part_edges);
}

static bool compare_parts(struct matching *matching)
{
	struct cgdiff_profile_diff *diff = matching->diff;
	const struct cg_profile *a = &diff->graphs[0].profile, *b = &diff->graphs[1].profile;
	/* The cuts must go by the same kind of trigger too. */
	const char *first = a->sections.at[0].trigger, *second = b->sections.at[0].trigger;
	diff->part.approximate = !is_cut_by_calls(&diff->graphs[0]) ||
				 !is_cut_by_calls(&diff->graphs[1]) ||
				 (first && second ? strcmp(first, second) != 0 : first != second);
	size_t next[2] = { 0, 0 };
	while (diff->part_edges.count == 0 &&
	       (next[0] < a->sections.count || next[1] < b->sections.count)) {
		diff->part.trigger = NULL;
		if (!take_part(matching, 0, &next[0]) || !take_part(matching, 1, &next[1]) ||
		    !judge_part(matching))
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
	struct matching matching = { .diff = diff, .err = &diff->fault };
	uint64_t *parts = diff->summary.parts;
	for (int side = 0; side < diff->sides; side++)
		parts[side] = count_parts(&diff->graphs[side].profile);
	bool ok = pair_links(&matching);
	const bool departs = ok && apply_count_rules(&matching);
	ok = ok && !cg_failed(&diff->fault) && compare_wholes(&matching) &&
	     (departs || parts[0] < 2 || parts[1] < 2 || compare_parts(&matching));
	sum_up(diff);
	free(matching.callerless.slots);
	free(matching.ids.slots);
	free(matching.pairings.at);
	free(matching.of_arc[0].at);
	free(matching.of_arc[1].at);
	free(matching.touched.at);
	free(matching.differing.at);
	return ok;
}
