/* The program view of a call graph: which functions are the program's, and which calls show. */
#include <stdlib.h>

#include "aspects/costs/graph.h"

#define LAZY_BINDING "(lazy binding)"
#define UNNAMED_CODE "(stubs and generated code)"

enum {
	HOOK_BYTES = 0xd0, /* The compiler's start-up file has four small functions. */
	LONGEST_STUB_CHAIN = 4,
};

/* Who calls a node. */
struct callers {
	uint64_t calls;
	unsigned roles; /* A bit for each enum cg_role. */
};

static const unsigned loader_roles = 1U << CG_ROLE_LOADER | 1U << CG_ROLE_RESOLVER,
		      stub_roles = 1U << CG_ROLE_PLT | 1U << CG_ROLE_STUB;

static bool has_role(const struct cg_node *node, unsigned roles)
{
	return (1U << node->role & roles) != 0;
}

static const struct cg_symbol *symbol_of(const struct cg_graph *graph, uint32_t node)
{
	return cg_symbol(&graph->trace->source.symbols, node);
}

static bool set_name(const struct cg_graph *graph, struct cg_node *node, const char *name)
{
	return cg_names_add(graph->context->names, cg_span_of(name), &node->name,
			    graph->context->err);
}

static bool name_nodes(struct cg_graph *graph)
{
	struct cg_text name = { 0 };
	bool ok = true;
	for (uint32_t id = 0; ok && id + 1 < graph->nodes.count; id++) {
		const struct cg_symbol *symbol = symbol_of(graph, id);
		const struct cg_span logged = cg_span_of(symbol->name);
		struct cg_node *node = &graph->nodes.at[id];
		node->target = id;
		struct cg_normal_form form;
		ok = cg_normal_form(symbol, CG_LATEST_VIEW, &form, &name, graph->context->err) &&
		     set_name(graph, node, name.at);
		node->role = form.role;
		node->unnamed = cg_is_unnamed(logged);
		graph->has_threads |= node->role == CG_ROLE_THREAD_START ||
				      cg_starts_with(logged, "pthread_create");
	}
	free(name.at);
	return ok;
}

/* Whether it has the name of a function of start-up code, but lies outside the runtime. */
static bool may_be_namesake(const struct cg_graph *graph, uint32_t id)
{
	const char *object = symbol_of(graph, id)->object;
	return has_role(&graph->nodes.at[id], 1U << CG_ROLE_STARTUP | 1U << CG_ROLE_THREAD_START) &&
	       cg_role_of(cg_span_of("main"), cg_span_of(object)) == CG_ROLE_PROGRAM;
}

/*
 * A program may have its own _init or start_thread. The real ones are called only by the loader and
 * other start-up code, and of the runtime they call only internals such as __cxa_finalize:
 *   main > _init      start_thread [libc.so.6] > start_thread [app]      _init > unlink
 */
static bool find_namesakes(struct cg_graph *graph)
{
	struct cg_node *nodes = graph->nodes.at;
	CG_ARRAY(uint32_t) found = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		const struct cg_node *from = &nodes[link->from];
		if (!has_role(from, loader_roles | 1U << CG_ROLE_STARTUP) &&
		    !(from->unnamed && from->role == CG_ROLE_PROGRAM) &&
		    may_be_namesake(graph, link->to))
			ok = CG_PUSH(found, link->to, graph->context->err);
		if (nodes[link->to].role == CG_ROLE_RUNTIME && !nodes[link->to].unnamed &&
		    !cg_starts_with(cg_span_of(link->callee), "__") &&
		    may_be_namesake(graph, link->from))
			ok = ok && CG_PUSH(found, link->from, graph->context->err);
	}
	while (ok && found.count > 0) {
		const uint32_t id = found.at[--found.count];
		if (!may_be_namesake(graph, id))
			continue;
		nodes[id].role = CG_ROLE_PROGRAM;
		for (size_t i = nodes[id].first_link; ok && i < nodes[id].end_link; i++)
			ok = CG_PUSH(found, graph->links.at[i].to, graph->context->err);
	}
	free(found.at);
	return ok;
}

/* Counts a node's links that do not lead into the loader, and gives the last of them. */
static size_t count_onward(const struct cg_graph *graph, const struct cg_node *node,
			   const struct cg_link **last)
{
	size_t count = 0;
	for (size_t i = node->first_link; i < node->end_link; i++) {
		if (!has_role(&graph->nodes.at[graph->links.at[i].to], loader_roles)) {
			*last = &graph->links.at[i];
			count++;
		}
	}
	return count;
}

/*
 * A stub passes each of its calls on to one function. Generated code does anything else.
 *   main > 0x1030 [???] 3 times, 0x1030 > puts 3 times
 * In Valgrind 3.17 a function's first call is the resolver's, whoever made it:
 *   main > _dl_runtime_resolve_xsave > puts
 */
static void place_node(struct cg_graph *graph, struct cg_node *node, struct callers callers)
{
	const struct cg_link *onward = NULL;
	const size_t count = count_onward(graph, node, &onward);
	node->kind = node->role == CG_ROLE_PROGRAM   ? CG_NODE_PROGRAM
		     : node->role == CG_ROLE_RUNTIME ? CG_NODE_RUNTIME
						     : CG_NODE_OUTSIDE;
	if (node->role == CG_ROLE_RESOLVER && count > 0 &&
	    (callers.roles & (1U << CG_ROLE_PROGRAM | stub_roles))) {
		node->kind = CG_NODE_PROGRAM;
		set_name(graph, node, LAZY_BINDING);
	}
	if (!has_role(node, stub_roles))
		return;
	set_name(graph, node, UNNAMED_CODE);
	if (count == 1 && (node->role == CG_ROLE_PLT || onward->calls == callers.calls)) {
		node->kind = CG_NODE_STUB;
		node->target = onward->to;
	} else if (callers.roles & 1U << CG_ROLE_PROGRAM) {
		node->kind = CG_NODE_GENERATED;
	}
}

static uint32_t past_stubs(const struct cg_graph *graph, uint32_t node)
{
	for (int hops = 0; hops < LONGEST_STUB_CHAIN; hops++)
		node = graph->nodes.at[node].target;
	return node;
}

static bool is_hook_helper(const struct cg_graph *graph, const struct cg_link *link)
{
	const struct cg_node *callee = &graph->nodes.at[link->to];
	return callee->unnamed && callee->role == CG_ROLE_PROGRAM && callee->end_link == 0 &&
	       symbol_of(graph, link->from)->offset - symbol_of(graph, link->to)->offset <=
		       HOOK_BYTES;
}

/*
 * The start-up file's functions have no names even in a program with symbols, and they move with
 * every build. Unlike a stripped program's main or constructor, they do next to nothing:
 *   _dl_fini > 0x1120, 0x1120 > __cxa_finalize, 0x1120 > 0x10b0
 */
static bool is_startup_hook(const struct cg_graph *graph, const struct cg_node *node,
			    struct callers callers)
{
	if (callers.roles == 0 || (callers.roles & ~(loader_roles | 1U << CG_ROLE_STARTUP)))
		return false;
	for (size_t i = node->first_link; i < node->end_link; i++) {
		const struct cg_link *link = &graph->links.at[i];
		const struct cg_node *callee = &graph->nodes.at[link->to];
		const bool harmless = has_role(callee, loader_roles | stub_roles) ||
				      is_hook_helper(graph, link) ||
				      cg_starts_with(cg_span_of(symbol_of(graph, link->to)->name),
						     "__cxa_finalize");
		if (!harmless || (callers.roles & ~loader_roles) || link->calls > callers.calls)
			return false;
	}
	return true;
}

/* An unnamed _start is known by its callee: 0x1060 > (below main). */
static bool is_entry_point(const struct cg_graph *graph, const struct cg_node *node,
			   struct callers callers)
{
	for (size_t i = node->first_link; i < node->end_link; i++)
		if (graph->nodes.at[graph->links.at[i].to].role == CG_ROLE_STARTUP)
			return !(callers.roles & ~loader_roles);
	return false;
}

static void hide_startup(struct cg_graph *graph, struct cg_node *node, struct callers callers)
{
	if (is_entry_point(graph, node, callers)) {
		node->kind = CG_NODE_OUTSIDE;
	} else if (is_startup_hook(graph, node, callers)) {
		node->kind = CG_NODE_OUTSIDE;
		for (size_t i = node->first_link; i < node->end_link; i++)
			if (is_hook_helper(graph, &graph->links.at[i]))
				graph->nodes.at[graph->links.at[i].to].kind = CG_NODE_OUTSIDE;
	}
}

static bool place_nodes(struct cg_graph *graph)
{
	const size_t count = graph->nodes.count - 1;
	struct callers *callers = cg_allocate((count + 1) * sizeof(*callers), graph->context->err);
	if (!callers)
		return false;
	for (size_t i = 0; i < graph->links.count; i++) {
		const struct cg_link *link = &graph->links.at[i];
		callers[link->to].calls += link->calls;
		callers[link->to].roles |= 1U << graph->nodes.at[link->from].role;
	}
	for (size_t id = 0; id < count; id++)
		place_node(graph, &graph->nodes.at[id], callers[id]);
	for (size_t i = 0; i < graph->links.count; i++) {
		struct cg_link *link = &graph->links.at[i];
		link->to = past_stubs(graph, link->to);
	}
	for (size_t id = 0; id < count; id++)
		if (graph->nodes.at[id].unnamed && graph->nodes.at[id].role == CG_ROLE_PROGRAM)
			hide_startup(graph, &graph->nodes.at[id], callers[id]);
	free(callers);
	return !cg_failed(graph->context->err);
}

static void judge_link(struct cg_graph *graph, struct cg_link *link)
{
	const struct cg_node *from = &graph->nodes.at[link->from], *to = &graph->nodes.at[link->to];
	const bool by_program = from->kind == CG_NODE_PROGRAM || from->kind == CG_NODE_GENERATED;
	const bool to_program =
		to->kind == CG_NODE_PROGRAM &&
		(graph->context->view.all || by_program || to->role != CG_ROLE_RESOLVER);
	link->shown = from->kind != CG_NODE_STUB &&
		      (to_program || (by_program && to->kind == CG_NODE_RUNTIME));
	if (by_program && to->kind == CG_NODE_GENERATED)
		graph->hidden.generated += link->calls;
	else if (!link->shown)
		graph->hidden.runtime += link->calls;
}

static bool warn_of_view(const struct cg_graph *graph)
{
	if (graph->context->of_counts)
		return true;
	bool has_own_libc = false, has_loader = false, is_lazy = false;
	for (uint32_t id = 0; id + 1 < graph->nodes.count; id++) {
		const struct cg_node *node = &graph->nodes.at[id];
		const struct cg_symbol *symbol = symbol_of(graph, id);
		/* The C library calls _setjmp before main. Cachegrind names no objects at all. */
		has_own_libc |= node->role == CG_ROLE_PROGRAM && *symbol->object &&
				strcmp(symbol->name, "_setjmp") == 0;
		has_loader |= has_role(node, loader_roles);
		is_lazy |= node->role == CG_ROLE_RESOLVER && node->kind == CG_NODE_PROGRAM;
	}
	struct cg_facts *facts = &graph->trace->source.facts;
	return (!has_own_libc || has_loader ||
		cg_store_limit(facts, graph->context->err, CG_LIMIT_STATIC_PROGRAM)) &&
	       (!is_lazy || cg_store_limit(facts, graph->context->err, CG_LIMIT_LAZY_BINDING,
					   .texts = { LAZY_BINDING }));
}

bool cg_graph_classify(struct cg_graph *graph)
{
	graph->nodes.at[graph->nodes.count - 1].kind = CG_NODE_OUTSIDE;
	if (!name_nodes(graph) ||
	    (!graph->context->view.all &&
	     !(find_namesakes(graph) && place_nodes(graph) && warn_of_view(graph))))
		return false;
	for (size_t i = 0; i < graph->links.count; i++)
		judge_link(graph, &graph->links.at[i]);
	return true;
}
