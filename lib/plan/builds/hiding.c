#include "plan/builds/hiding.h"

/* A search of the graph. Zeroed is ready. */
struct edge_search {
	CG_ARRAY(uint32_t) visits; /* By node: the number of the last search that came there. */
	CG_ARRAY(struct cg_build_edge *) arrivals; /* By node: the edge by which it came. */
	CG_ARRAY(uint32_t) pending;
	uint32_t number;
};

static bool start_search(struct edge_search *search, const struct cg_build_graph *graph,
			 uint32_t from)
{
	search->number++;
	search->pending.count = 0;
	return CG_RESERVE(search->visits, graph->nodes.count, graph->err) &&
	       CG_RESERVE(search->arrivals, graph->nodes.count, graph->err) &&
	       CG_RESERVE(search->pending, graph->nodes.count + 1, graph->err) &&
	       CG_PUSH(search->pending, from, graph->err);
}

static bool follow(struct edge_search *search, struct cg_build_edge *edge)
{
	if (search->visits.at[edge->to] == search->number)
		return false;
	search->visits.at[edge->to] = search->number;
	search->arrivals.at[edge->to] = edge;
	search->pending.at[search->pending.count++] = edge->to;
	return true;
}

static void fill_rows(const struct cg_hidden_callees *hidden, const struct cg_build_graph *graph,
		      struct edge_search *search)
{
	for (uint32_t frame = 0; frame < hidden->called_nodes && start_search(search, graph, frame);
	     frame++) {
		uint64_t *row = hidden->rows + frame * hidden->row_words;
		while (search->pending.count > 0) {
			const uint32_t node = search->pending.at[--search->pending.count];
			CG_FOR_EDGES (edge, graph, graph->nodes.at[node].first_out, next_out)
				if (edge->is_hidden && follow(search, edge) &&
				    edge->to < hidden->called_nodes)
					row[edge->to / 64] |= UINT64_C(1) << edge->to % 64;
		}
	}
}

static bool has_dwarf(const struct cg_build_graph *graph, int side)
{
	return graph->toolchains[side].producers != 0;
}

static bool is_only_called_by(const struct cg_build_node *node, int side)
{
	return node->calls[side] > 0 && node->calls[!side] == 0 && !node->is_runtime;
}

/*
 * Without DWARF: a function that only one side ever calls, whose callees the other makes in its
 * place. The traces cannot show this for a function that calls nothing.
 *
 *     main > play > step        main > step
 */
static bool hide_wrappers_under(struct cg_build_graph *graph, struct edge_search *search,
				uint32_t frame, int side)
{
	bool found = false;
	for (bool ok = start_search(search, graph, frame); ok && search->pending.count > 0;) {
		const uint32_t node = search->pending.at[--search->pending.count];
		CG_FOR_EDGES (edge, graph, graph->nodes.at[node].first_out, next_out) {
			if (edge->calls[side] == 0)
				continue;
			if (is_only_called_by(&graph->nodes.at[edge->to], side)) {
				follow(search, edge);
				continue;
			}
			const struct cg_build_edge *direct =
				cg_edge_between(graph, frame, edge->to);
			if (!direct || direct->calls[!side] <= direct->calls[side])
				continue;
			for (uint32_t at = node; at != frame; at = search->arrivals.at[at]->from)
				found = search->arrivals.at[at]->is_hidden = true;
		}
	}
	return found;
}

static bool hide_wrappers(struct cg_build_graph *graph, struct edge_search *search, size_t nodes)
{
	bool found = false;
	for (int side = 0; side < 2; side++)
		for (uint32_t frame = 0; !has_dwarf(graph, !side) && frame < nodes; frame++)
			if (frame == CG_ROOT_NODE || (graph->nodes.at[frame].calls[0] > 0 &&
						      graph->nodes.at[frame].calls[1] > 0))
				found |= hide_wrappers_under(graph, search, frame, side);
	return found;
}

/* The standard library's calls of the runtime become the program's where its code is inlined. */
static bool is_made_by_library(const struct cg_build_graph *graph, const struct cg_build_edge *edge)
{
	const struct cg_build_node *to = &graph->nodes.at[edge->to];
	return edge->calls[0] + edge->calls[1] > 0 && !to->must_be_called &&
	       (to->is_library || (graph->nodes.at[edge->from].is_library && to->is_runtime &&
				   to->calls_by_program[0] != to->calls_by_program[1]));
}

/*
 * The linker keeps one copy of a template, from whichever object file comes first. So even in two
 * builds that were made alike, a function of the library may be optimised in only one. Its source
 * has not changed, and so its use of the rest of the library is hidden.
 */
static void hide_in_resized_library(struct cg_build_graph *graph, struct edge_search *search,
				    size_t nodes)
{
	if (!start_search(search, graph, CG_ROOT_NODE))
		return;
	search->pending.count = 0;
	for (uint32_t node = 0; node < nodes; node++)
		if (graph->nodes.at[node].is_library && graph->nodes.at[node].is_resized) {
			search->visits.at[node] = search->number;
			search->pending.at[search->pending.count++] = node;
		}
	while (search->pending.count > 0) {
		const uint32_t node = search->pending.at[--search->pending.count];
		CG_FOR_EDGES (edge, graph, graph->nodes.at[node].first_out, next_out) {
			const struct cg_build_node *to = &graph->nodes.at[edge->to];
			if (to->must_be_called || !(to->is_library || to->is_runtime))
				continue;
			edge->is_hidden = true;
			follow(search, edge);
		}
	}
}

/* Whether the side makes the call, or has code for it, in the caller or where that was inlined. */
static bool keeps_call(const struct cg_hidden_callees *hidden, const struct cg_build_graph *graph,
		       const struct cg_build_edge *call, int side)
{
	CG_FOR_EDGES (edge, graph, graph->nodes.at[call->to].first_in, next_in)
		if ((edge->calls[side] > 0 || edge->is_call_site[side]) &&
		    (edge == call || (!edge->is_call_site[side] &&
				      cg_is_hidden_under(hidden, edge->from, call->from))))
			return true;
	return false;
}

/* A compiler that removes an allocation removes both its malloc and its free. If only one of them
 * is missing, that is a real difference. */
static bool lacks_both_calls(const struct cg_hidden_callees *hidden,
			     const struct cg_build_graph *graph, int side)
{
	uint64_t allocations[2] = { 0, 0 }, releases[2] = { 0, 0 };
	for (size_t id = 0; id < hidden->called_nodes; id++)
		for (int each = 0; each < 2; each++) {
			const uint64_t calls = graph->nodes.at[id].calls[each];
			allocations[each] +=
				graph->nodes.at[id].builtin == CG_BUILTIN_ALLOCATES ? calls : 0;
			releases[each] +=
				graph->nodes.at[id].builtin == CG_BUILTIN_RELEASES ? calls : 0;
		}
	return allocations[side] < allocations[!side] && releases[side] < releases[!side];
}

/*
 * Where nothing is left of an inlined call, DWARF may not list it. GCC still lists the function,
 * and LLVM not even that. A call inside an assert vanishes as well, but is a real difference.
 */
static bool may_vanish(const struct cg_build_graph *graph, const struct cg_build_edge *edge,
		       bool is_unneeded_block, int side)
{
	const struct cg_build_node *node = &graph->nodes.at[edge->to];
	if (edge->is_asserted || node->is_folded || !(node->is_decoded || node->is_runtime) ||
	    (node->always_stores && (node->is_inlined[side] || node->has_code[side])))
		return false;
	if (!has_dwarf(graph, side) || !cg_is_optimised(&graph->toolchains[side]))
		return false;
	/* A pure call is dropped if its result is unused or can be worked out. That explains only a
	 * direct call, as one through a pointer may simply have gone elsewhere. */
	const struct cg_build_node *caller = &graph->nodes.at[edge->from];
	if (!node->may_have_effects && !cg_is_optimised(&graph->toolchains[!side]) &&
	    (edge->sites[!side] > 0 || (caller->is_runtime && caller->calls[side] == 0)))
		return edge->sites[side] == 0;
	if (graph->toolchains[!side].has_asserts && !graph->toolchains[side].has_asserts)
		return node->is_defined[side] && !node->is_inlined[side] && !node->has_code[side];
	if (node->is_runtime)
		return is_unneeded_block;
	return node->is_defined[side] || node->is_inlined[side] ||
	       (graph->toolchains[side].is_llvm && node->has_code[!side] && !node->has_code[side]);
}

/* A function that ends by calling itself becomes a loop, and a loop that goes back to a function's
 * first byte looks like such a call. */
static bool may_be_loop(const struct cg_build_graph *graph, const struct cg_build_edge *edge,
			int fewer)
{
	return !has_dwarf(graph, fewer) || cg_is_optimised(&graph->toolchains[fewer]) ||
	       (cg_is_optimised(&graph->toolchains[!fewer]) && !edge->is_call_site[!fewer]);
}

/*
 * Whether the side has fewer calls of a pure function since it makes each only once for a call of
 * the caller, or has fewer places that make it. A loop that ends early shows neither sign.
 */
static bool is_hoisted_or_merged(const struct cg_build_graph *graph,
				 const struct cg_build_node *node, int side)
{
	uint64_t sites[2] = { 0, 0 };
	bool is_hoisted = true;
	if (node->may_have_effects || node->calls[side] == 0 ||
	    node->calls[side] >= node->calls[!side] ||
	    (has_dwarf(graph, side) && !cg_is_optimised(&graph->toolchains[side])))
		return false;
	CG_FOR_EDGES (edge, graph, node->first_in, next_in) {
		const uint64_t *entries = graph->nodes.at[edge->from].calls;
		is_hoisted &= edge->calls[side] == edge->sites[side] * entries[side] &&
			      (edge->calls[side] == 0 || entries[side] >= entries[!side]);
		sites[side] += edge->sites[side];
		sites[!side] += edge->sites[!side];
	}
	return is_hoisted || (sites[side] > 0 &&
			      node->calls[side] * sites[!side] == node->calls[!side] * sites[side]);
}

static void hide_pure(const struct cg_hidden_callees *hidden, struct cg_build_graph *graph)
{
	for (size_t id = CG_ROOT_NODE + 1; id < hidden->called_nodes; id++) {
		const struct cg_build_node *node = &graph->nodes.at[id];
		if (is_hoisted_or_merged(graph, node, CGDIFF_A) ||
		    is_hoisted_or_merged(graph, node, CGDIFF_B))
			CG_FOR_EDGES (edge, graph, node->first_in, next_in)
				edge->is_hidden |= edge->calls[0] != edge->calls[1];
	}
}

static void hide_vanished(const struct cg_hidden_callees *hidden, struct cg_build_graph *graph)
{
	const bool lacks_blocks[] = { lacks_both_calls(hidden, graph, CGDIFF_A),
				      lacks_both_calls(hidden, graph, CGDIFF_B) };
	for (size_t i = 0; i < graph->edges.count; i++) {
		struct cg_build_edge *edge = &graph->edges.at[i];
		const int fewer = edge->calls[CGDIFF_B] < edge->calls[CGDIFF_A];
		if (edge->calls[0] + edge->calls[1] == 0 || edge->is_hidden)
			continue;
		const enum cg_builtin builtin = graph->nodes.at[edge->to].builtin;
		/* Calls of memcpy and the like are compared only where they are inside an assert.
		 */
		if (graph->nodes.at[edge->to].is_asserted &&
		    (builtin == CG_BUILTIN_EXPANDABLE || builtin == CG_BUILTIN_INSERTABLE)) {
			edge->is_hidden = !edge->is_asserted;
			continue;
		}
		if (edge->calls[0] == edge->calls[1])
			continue;
		const bool is_unneeded_block =
			lacks_blocks[fewer] &&
			(builtin == CG_BUILTIN_ALLOCATES || builtin == CG_BUILTIN_RELEASES);
		if (edge->from == edge->to)
			edge->is_hidden = may_be_loop(graph, edge, fewer);
		else if (edge->calls[fewer] == 0)
			edge->is_hidden = may_vanish(graph, edge, is_unneeded_block, fewer) &&
					  !keeps_call(hidden, graph, edge, fewer);
	}
}

/* A small program may show no sign of optimising in its own functions. Then it is one that a build
 * has inlined a function of the library which the other calls in that place. */
static void find_optimised_library(struct cg_build_graph *graph)
{
	struct cg_toolchain *toolchains = graph->toolchains;
	if (cg_is_optimised(&toolchains[CGDIFF_A]) || cg_is_optimised(&toolchains[CGDIFF_B]))
		return;
	for (size_t i = 0; i < graph->edges.count; i++) {
		const struct cg_build_edge *edge = &graph->edges.at[i];
		const struct cg_build_node *to = &graph->nodes.at[edge->to];
		const int side = edge->inlined[CGDIFF_B] > 0;
		if (to->is_library && edge->inlined[side] > 0 && edge->inlined[!side] == 0 &&
		    edge->calls[!side] > 0 && to->calls[side] == 0)
			toolchains[side].signs_of_optimising =
				toolchains[side].parameters_in_frame + 1;
	}
}

static bool differs_by_split(const struct cg_build_edge *edge)
{
	return edge->calls[0] != edge->calls[1] &&
	       edge->calls[0] - edge->own_parts[0] == edge->calls[1] - edge->own_parts[1];
}

bool cg_hide_edges(struct cg_hidden_callees *hidden, struct cg_build_graph *graph)
{
	const struct cg_toolchain *a = &graph->toolchains[CGDIFF_A],
				  *b = &graph->toolchains[CGDIFF_B];
	struct edge_search search = { 0 };
	hidden->row_words = hidden->called_nodes / 64 + 1;
	hidden->rows = cg_allocate(hidden->called_nodes * hidden->row_words * sizeof(uint64_t),
				   graph->err);
	if (!hidden->rows)
		return false;
	find_optimised_library(graph);
	const bool has_wrappers = hide_wrappers(graph, &search, hidden->called_nodes);
	const bool is_suggested = has_wrappers || cg_is_optimised(a) || cg_is_optimised(b);
	/* Without DWARF, only the sizes of the functions tell another compiler from an edit. */
	hidden->toolchains_differ =
		has_dwarf(graph, CGDIFF_A) && has_dwarf(graph, CGDIFF_B)
			? a->producers != b->producers || cg_is_optimised(a) != cg_is_optimised(b)
			: is_suggested && graph->resized > graph->same_size;
	hidden->may_differ = hidden->toolchains_differ || has_wrappers;
	if (!hidden->toolchains_differ)
		hide_in_resized_library(graph, &search, hidden->called_nodes);
	for (size_t i = 0; i < graph->edges.count; i++) {
		struct cg_build_edge *edge = &graph->edges.at[i];
		edge->is_hidden |= differs_by_split(edge) || graph->nodes.at[edge->to].is_glue;
		edge->is_hidden |= hidden->toolchains_differ
					   ? edge->inlined[0] + edge->inlined[1] > 0 ||
						     is_made_by_library(graph, edge)
					   : edge->inlined[0] != edge->inlined[1];
	}
	fill_rows(hidden, graph, &search);
	if (hidden->toolchains_differ) {
		hide_vanished(hidden, graph);
		hide_pure(hidden, graph);
		fill_rows(hidden, graph, &search);
	}
	free(search.visits.at);
	free(search.arrivals.at);
	free(search.pending.at);
	return !cg_failed(graph->err);
}
