/*
 * The rules on a call graph. A profile adds up a function's calls over all its callers, so a rule
 * drops a function's callees only if every way to that function is dropped.
 */
#include <stdlib.h>

#include "aspects/costs/graph.h"

struct walk {
	struct cg_graph *graph;
	struct cgdiff_error *err;
	struct cg_node *root;
	CG_ARRAY(uint32_t) queue;
	CG_ARRAY(size_t) deeper; /* The links that lead to the next depth. */
};

static struct cg_node *node_at(const struct walk *walk, uint32_t id)
{
	return &walk->graph->nodes.at[id];
}

static bool reach(struct walk *walk, uint32_t id, enum cg_reach way)
{
	struct cg_node *node = node_at(walk, id);
	if (node->reach & way)
		return true;
	node->reach |= way;
	return CG_PUSH(walk->queue, id, walk->err);
}

/* Marks all that the queued nodes lead to, but through links with one of the `stops`. */
static bool spread(struct walk *walk, enum cg_reach way, uint32_t stops)
{
	while (walk->queue.count > 0) {
		const struct cg_node *node = node_at(walk, walk->queue.at[--walk->queue.count]);
		for (size_t i = node->first_link; i < node->end_link; i++) {
			const struct cg_link *link = &walk->graph->links.at[i];
			if (!(link->actions & stops) && !reach(walk, link->to, way))
				return false;
		}
	}
	return true;
}

static bool add_entry(struct walk *walk, uint32_t id)
{
	struct cg_graph *graph = walk->graph;
	const struct cg_link link = { .from = (uint32_t)graph->nodes.count - 1,
				      .to = id,
				      .arc = CG_NO_ARC,
				      .shown = node_at(walk, id)->kind == CG_NODE_PROGRAM };
	return CG_PUSH(graph->links, link, walk->err) && reach(walk, id, CG_REACH_ANY) &&
	       spread(walk, CG_REACH_ANY, 0);
}

/* The root calls what nothing else does, then one function of each cycle that is left. */
static bool add_entries(struct walk *walk)
{
	struct cg_graph *graph = walk->graph;
	const uint32_t count = (uint32_t)graph->nodes.count - 1;
	bool *called = cg_allocate(graph->nodes.count * sizeof(bool), walk->err);
	if (!called)
		return false;
	for (size_t i = 0; i < graph->links.count; i++)
		called[graph->links.at[i].to] |= graph->links.at[i].to != graph->links.at[i].from;
	walk->root->first_link = graph->links.count;
	bool ok = true;
	for (int cycles = 0; cycles < 2; cycles++)
		for (uint32_t id = 0; ok && id < count; id++)
			if (!node_at(walk, id)->reach && node_at(walk, id)->kind != CG_NODE_STUB &&
			    (cycles ? node_at(walk, id)->end_link > 0 : !called[id]))
				ok = add_entry(walk, id);
	walk->root->end_link = graph->links.count;
	free(called);
	return ok;
}

static bool judge_links(struct walk *walk)
{
	struct cg_graph *graph = walk->graph;
	struct cg_matcher *matcher = graph->matcher;
	for (size_t i = 0; i < graph->links.count; i++) {
		struct cg_node *to = node_at(walk, graph->links.at[i].to);
		if (!graph->links.at[i].shown || to->actions)
			continue;
		const struct cg_call call = cg_call(to->name, 1, 0, graph->links.at[i].to, 0);
		to->actions = cg_matcher_judge(matcher, &call);
		if (to->actions == 0)
			return false;
		to->name = cg_matcher_renamed(matcher, to->name);
	}
	for (size_t i = 0; i < graph->links.count; i++) {
		struct cg_link *link = &graph->links.at[i];
		const struct cg_node *from = node_at(walk, link->from),
				     *to = node_at(walk, link->to);
		link->actions = link->shown ? to->actions : 0;
		if (link->shown &&
		    ((to->role == CG_ROLE_RUNTIME ? from : to)->actions & CG_LIBRARY))
			link->actions |= CG_HIDE;
		if ((link->actions & CG_DEPENDS_ON_CALLER) && from != walk->root)
			link->actions |= cg_matcher_judge_caller(matcher, from->name, to->name);
		if (link->shown && cg_matcher_hides(matcher, link->actions))
			link->actions |= CG_HIDE;
	}
	return !cg_failed(walk->err);
}

/* Whether the link starts the view. Outside the focus, CG_REACH_DROPPED has been spread. */
static bool is_entry(const struct walk *walk, const struct cg_link *link)
{
	if (link->actions & CG_IGNORE)
		return false;
	if (!cg_graph_has_rule(walk->graph, CG_FOCUS))
		return node_at(walk, link->from) == walk->root;
	return (link->actions & CG_FOCUS) && (node_at(walk, link->from)->reach & CG_REACH_DROPPED);
}

static bool find_focus(struct walk *walk)
{
	const struct cg_graph *graph = walk->graph;
	if (cg_graph_has_rule(graph, CG_FOCUS) &&
	    !(reach(walk, (uint32_t)graph->nodes.count - 1, CG_REACH_DROPPED) &&
	      spread(walk, CG_REACH_DROPPED, CG_FOCUS | CG_IGNORE)))
		return false;
	for (size_t i = 0; i < graph->links.count; i++)
		if (is_entry(walk, &graph->links.at[i]) &&
		    !reach(walk, graph->links.at[i].to, CG_REACH_FOCUS))
			return false;
	return spread(walk, CG_REACH_FOCUS, CG_IGNORE);
}

static bool makes_frame(const struct cg_link *link)
{
	return link->shown && !(link->actions & CG_HIDE);
}

/* Goes along a link that the rules keep, to a node at the depth that is being walked. */
static bool arrive(struct walk *walk, const struct cg_link *link, uint32_t depth)
{
	struct cg_graph *graph = walk->graph;
	const struct cg_node *from = node_at(walk, link->from);
	struct cg_node *to = node_at(walk, link->to);
	if (to->reach & CG_REACH_VIEW)
		return true;
	if ((link->actions & CG_LEAF) || (graph->matcher && depth >= graph->matcher->max_depth))
		return true;
	to->depth = depth;
	to->place = from->place;
	if (makes_frame(link)) {
		const struct cg_graph_frame frame = { cg_name(graph->context->names, to->name),
						      from->place,
						      graph->context->frames.at[from->place].depth +
							      1 };
		to->place = graph->context->frames.count;
		if (!CG_PUSH(graph->context->frames, frame, walk->err))
			return false;
	}
	return reach(walk, link->to, CG_REACH_VIEW);
}

static bool follow(struct walk *walk, size_t index, uint32_t depth)
{
	struct cg_link *link = &walk->graph->links.at[index];
	if (link->actions & CG_IGNORE)
		return true;
	link->kept = makes_frame(link);
	return link->kept ? CG_PUSH(walk->deeper, index, walk->err) : arrive(walk, link, depth);
}

/* Breadth first, where only a call in the view adds to the depth. */
static bool find_view(struct walk *walk)
{
	const struct cg_graph *graph = walk->graph;
	bool ok = true;
	for (size_t i = 0; ok && i < graph->links.count; i++)
		ok = !is_entry(walk, &graph->links.at[i]) || follow(walk, i, 0);
	for (uint32_t depth = 0; ok && walk->queue.count + walk->deeper.count > 0; depth++) {
		for (size_t at = 0; ok && at < walk->queue.count; at++) {
			const struct cg_node *node = node_at(walk, walk->queue.at[at]);
			for (size_t i = node->first_link; ok && i < node->end_link; i++)
				ok = follow(walk, i, depth);
		}
		walk->queue.count = 0;
		for (size_t at = 0; ok && at < walk->deeper.count; at++)
			ok = arrive(walk, &graph->links.at[walk->deeper.at[at]], depth + 1);
		walk->deeper.count = 0;
	}
	return ok;
}

static bool is_followed(const struct walk *walk, const struct cg_link *link)
{
	return !(link->actions & CG_IGNORE) &&
	       ((node_at(walk, link->from)->reach & CG_REACH_VIEW) || is_entry(walk, link));
}

/* The name can change twice: from none to one, and from one to any. */
static bool offer_caller_name(struct walk *walk, uint32_t id, uint32_t caller_name)
{
	struct cg_node *node = node_at(walk, id);
	if (node->has_caller_name && node->caller_name != caller_name)
		caller_name = walk->graph->context->any_caller;
	if (node->has_caller_name && node->caller_name == caller_name)
		return true;
	node->caller_name = caller_name;
	node->has_caller_name = true;
	return CG_PUSH(walk->queue, id, walk->err);
}

/* Whether the callee's own calls go under the caller's name. */
static bool inherits_caller_name(const struct walk *walk, const struct cg_link *link)
{
	const enum cg_node_kind kind = node_at(walk, link->to)->kind;
	return kind == CG_NODE_GENERATED || (kind == CG_NODE_PROGRAM && (link->actions & CG_HIDE));
}

static bool find_caller_names(struct walk *walk)
{
	const struct cg_graph *graph = walk->graph;
	bool ok = true;
	for (uint32_t id = 0; ok && id < graph->nodes.count; id++) {
		const struct cg_node *node = node_at(walk, id);
		if (cg_graph_has_rule(graph, CG_FOCUS) && !(node->reach & CG_REACH_VIEW))
			ok = offer_caller_name(walk, id, graph->context->any_caller);
		else if (node->kind != CG_NODE_PROGRAM && node->kind != CG_NODE_GENERATED)
			ok = offer_caller_name(walk, id, graph->context->runtime_caller);
	}
	for (size_t i = 0; ok && i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		const struct cg_node *to = node_at(walk, link->to);
		if (to->kind == CG_NODE_PROGRAM && (to->reach & CG_REACH_VIEW) &&
		    is_followed(walk, link) && !inherits_caller_name(walk, link))
			ok = offer_caller_name(walk, link->to, to->name);
	}
	while (ok && walk->queue.count > 0) {
		const struct cg_node *node = node_at(walk, walk->queue.at[--walk->queue.count]);
		for (size_t i = node->first_link; ok && i < node->end_link; i++) {
			const struct cg_link *link = &graph->links.at[i];
			if (is_followed(walk, link) && inherits_caller_name(walk, link))
				ok = offer_caller_name(walk, link->to, node->caller_name);
		}
	}
	return ok;
}

static bool find_loops(struct walk *walk)
{
	const struct cg_graph *graph = walk->graph;
	if ((graph->matcher->everywhere & CG_IGNORE_REPEATS) &&
	    !reach(walk, (uint32_t)graph->nodes.count - 1, CG_REACH_LOOP))
		return false;
	for (size_t i = 0; i < graph->links.count; i++)
		if ((graph->links.at[i].actions & CG_IGNORE_REPEATS) &&
		    !reach(walk, graph->links.at[i].to, CG_REACH_LOOP))
			return false;
	return spread(walk, CG_REACH_LOOP, 0);
}

/* Warns if a function in the view also runs where the rules drop calls. */
static bool warn_of_shared_functions(struct walk *walk)
{
	const struct cg_graph *graph = walk->graph;
	for (size_t i = 0; i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		const bool cut = (link->actions & (CG_IGNORE | CG_LEAF)) ||
				 (link->kept && node_at(walk, link->from)->depth + 1 >=
							graph->matcher->max_depth);
		if (cut && !reach(walk, link->to, CG_REACH_DROPPED))
			return false;
	}
	if (!spread(walk, CG_REACH_DROPPED, CG_FOCUS))
		return false;
	const char *mixed = NULL;
	for (size_t i = 0; i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		const struct cg_node *from = node_at(walk, link->from);
		if (link->kept && from->kind == CG_NODE_PROGRAM && (from->reach & CG_REACH_VIEW) &&
		    (from->reach & CG_REACH_DROPPED)) {
			const char *name = cg_name(graph->context->names, from->name);
			mixed = !mixed || strcmp(name, mixed) < 0 ? name : mixed;
		}
	}

	return !mixed || cg_store_limit(&graph->trace->source.facts, walk->err,
					CG_LIMIT_PARTLY_DROPPED, .texts = { mixed });
}

bool cg_graph_walk(struct cg_graph *graph)
{
	struct walk walk = { .graph = graph,
			     .err = graph->context->err,
			     .root = &graph->nodes.at[graph->nodes.count - 1] };
	const bool ok = add_entries(&walk) && (!graph->matcher || judge_links(&walk)) &&
			find_focus(&walk) && find_view(&walk) && find_caller_names(&walk) &&
			(!graph->matcher || (find_loops(&walk) && warn_of_shared_functions(&walk)));
	for (size_t i = 0; i < graph->links.count; i++)
		if (graph->links.at[i].shown && !graph->links.at[i].kept)
			graph->hidden.by_rules += graph->links.at[i].calls;
	free(walk.queue.at);
	free(walk.deeper.at);
	return ok;
}
