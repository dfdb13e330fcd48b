#include "aspects/costs/graph.h"

#include <stdlib.h>

#include "aspects/costs/counts.h"

bool cg_graph_keeps_thread(const struct cg_graph *graph, uint32_t thread)
{
	return !graph->matcher || cg_matcher_keeps_thread(graph->matcher, thread);
}

static int by_caller(const void *left, const void *right)
{
	const struct cg_link *a = left, *b = right;
	if (a->from != b->from)
		return cg_order(a->from, b->from);
	const int order = strcmp(a->callee, b->callee);
	return order ? order : cg_order(a->to, b->to);
}

/* Makes a link of each arc, with its calls in all the threads that the rules keep. */
static bool add_links(struct cg_graph *graph)
{
	const struct cg_profile *profile = &graph->profile;
	struct cgdiff_error *err = graph->context->err;
	if (!CG_RESERVE(graph->links, profile->arcs.count, err))
		return false;
	for (size_t i = 0; i < profile->sections.count; i++) {
		const struct cg_section *section = &profile->sections.at[i];
		if (section->thread == 0 && cg_graph_has_rule(graph, CG_THREAD_RULE))
			return cg_fail(err, CGDIFF_ERR_USAGE,
				       "%s does not keep its threads apart; record it with "
				       "--separate-threads=yes --combine-dumps=yes",
				       graph->trace->source.label);
		const bool kept = cg_graph_keeps_thread(graph, section->thread);
		for (size_t at = section->first_count; at < section->end_count; at++) {
			const struct cg_arc_count count = profile->counts.at[at];
			const struct cg_arc arc = profile->arcs.at[count.arc];
			struct cg_link *link = &graph->links.at[count.arc];
			if (!kept) {
				graph->hidden.by_rules += count.calls;
				continue;
			}
			*link = (struct cg_link){
				.from = arc.caller,
				.to = arc.callee,
				.arc = count.arc,
				.calls = link->calls + count.calls,
				.callee =
					cg_symbol(&graph->trace->source.symbols, arc.callee)->name,
			};
		}
	}
	for (size_t arc = 0; arc < profile->arcs.count; arc++)
		if (graph->links.at[arc].callee)
			graph->links.at[graph->links.count++] = graph->links.at[arc];
	return true;
}

static bool connect(struct cg_graph *graph)
{
	const size_t count = (size_t)cg_symbols_count(&graph->trace->source.symbols) + 1;
	if (!add_links(graph) || !CG_RESERVE(graph->nodes, count, graph->context->err))
		return false;
	graph->nodes.count = count;
	cg_sort(graph->links.at, graph->links.count, sizeof(struct cg_link), by_caller);
	for (size_t i = 0; i < graph->links.count; i++) {
		struct cg_node *node = &graph->nodes.at[graph->links.at[i].from];
		if (node->end_link == 0)
			node->first_link = i;
		node->end_link = i + 1;
	}
	return true;
}

static bool read_profile(struct cg_graph *graph, struct cgdiff_error *err)
{
	struct cgdiff_trace *trace = graph->trace;
	struct cg_source *source = &trace->source;
	return cg_trace_claim(trace, err) &&
	       cg_profile_read(&graph->profile, source, trace->has_path ? source->label : NULL,
			       err) &&
	       cg_jit_map_conclude(trace->jit_map, &source->facts, err);
}

/* A trace that has been read has its counts, but rules also need to know who calls whom. */
static bool read_counts(struct cg_graph *graph, struct cgdiff_error *err)
{
	if (graph->trace->claimed &&
	    (!graph->trace->ended || cgdiff_rules_count(graph->context->view.rules) > 0)) {
		if (cgdiff_trace_reopen(&graph->reopened, graph->trace, NULL, err) != CGDIFF_OK)
			return false;
		graph->trace = graph->reopened;
	}
	return (graph->trace->claimed ||
		cg_profile_read_calls(&graph->profile, graph->trace, err)) &&
	       cg_profile_add_counts(&graph->profile, &graph->trace->source, err);
}

bool cg_graph_build(struct cg_graph *graph, struct cgdiff_trace *trace,
		    struct cg_graph_context *context)
{
	graph->trace = trace;
	graph->context = context;
	if (!(context->of_counts ? read_counts : read_profile)(graph, context->err))
		return false;
	if (cgdiff_rules_count(context->view.rules) > 0 || context->view.own)
		graph->matcher = cg_matcher_of_judge(
			context->view.own ? &cg_own_view : NULL, context->view.rules,
			&graph->trace->source.symbols, context->names, context->err);
	return !cg_failed(context->err) && connect(graph) && cg_graph_classify(graph) &&
	       cg_graph_walk(graph);
}

void cg_graph_free(struct cg_graph *graph)
{
	cg_profile_free(&graph->profile);
	cg_matcher_free(graph->matcher);
	free(graph->nodes.at);
	free(graph->links.at);
	cgdiff_trace_close(graph->reopened);
}
