/* The call graph of one profile, as a view sees it. cgdiff-profile(5) gives the rules. */
#ifndef CG_GRAPH_H
#define CG_GRAPH_H

#include "formats/profile/profile.h"
#include "formats/trace.h"
#include "symbols/normalise.h"
#include "view/rules/matcher.h"

/* What stands for a caller that is no one function of the program. */
#define CG_RUNTIME_CALLER "(runtime)"
#define CG_ANY_CALLER "(any caller)"

enum cg_node_kind {
	CG_NODE_PROGRAM,
	CG_NODE_RUNTIME,   /* In the view where the program calls it. */
	CG_NODE_OUTSIDE,   /* The loader and start-up code. */
	CG_NODE_GENERATED, /* Unnamed code, whose calls count as its caller's. */
	CG_NODE_STUB,      /* Links lead past it, to `target`. */
};

/* Ways in which a node can be reached. */
enum cg_reach {
	CG_REACH_ANY = 1,
	CG_REACH_FOCUS = 2,   /* Within the focus, and not through an ignored call. */
	CG_REACH_VIEW = 4,    /* Nor through a leaf, nor below the greatest depth. */
	CG_REACH_DROPPED = 8, /* Through a call that the rules drop. */
	CG_REACH_LOOP = 16,   /* Under a function whose repeats do not matter. */
};

/* One symbol. The last node is the root: it calls whatever has no other caller. */
struct cg_node {
	uint32_t name;        /* A key of the context's names, after any renaming. */
	uint32_t target;      /* Itself, unless it is a stub. */
	uint32_t caller_name; /* The name that its calls go under, once `has_caller_name`. */
	uint32_t actions;
	uint32_t depth;
	enum cg_role role;
	enum cg_node_kind kind;
	unsigned reach;
	bool unnamed, has_caller_name;
	size_t first_link, end_link;
	size_t place; /* The innermost frame of a shortest way to it. */
};

struct cg_link {
	uint32_t from, to;
	uint32_t arc; /* CG_NO_ARC from the root. */
	uint32_t actions;
	uint64_t calls;
	const char *callee; /* As logged. It orders the links the same in every run. */
	bool shown;         /* In the view, rules aside. */
	bool kept;          /* By the rules too. */
};

#define CG_NO_ARC UINT32_MAX

/* A call on the way to a function. Frame 0 stands for the outside. */
struct cg_graph_frame {
	const char *name;
	size_t parent;
	uint32_t depth;
};

/* What the graphs of one comparison share. */
struct cg_graph_context {
	struct cgdiff_view view;
	bool of_counts; /* The traces are recordings, of which only the counts are compared. */
	struct cg_names *names;
	uint32_t runtime_caller, any_caller;
	CG_ARRAY(struct cg_graph_frame) frames;
	struct cgdiff_error *err;
};

/* Zeroed is empty. */
struct cg_graph {
	struct cgdiff_trace *trace;
	struct cgdiff_trace *reopened; /* The trace, if it is the graph's own. */
	struct cg_graph_context *context;
	struct cg_profile profile;
	struct cg_matcher *matcher; /* NULL without rules. */
	CG_ARRAY(struct cg_node) nodes;
	CG_ARRAY(struct cg_link) links; /* By caller. */
	struct cgdiff_hidden hidden;
	bool has_threads;
};

/* Reads the trace, unless its counts are at hand, and applies the view. Free the graph either way.
 */
bool cg_graph_build(struct cg_graph *graph, struct cgdiff_trace *trace,
		    struct cg_graph_context *context);
void cg_graph_free(struct cg_graph *graph);
bool cg_graph_keeps_thread(const struct cg_graph *graph, uint32_t thread);

/* roles.c: names the nodes, gives each its kind, and marks the links that are shown. */
bool cg_graph_classify(struct cg_graph *graph);
/* walk.c: adds the root's links, applies the rules, and finds each node's caller name and place. */
bool cg_graph_walk(struct cg_graph *graph);

static inline bool cg_graph_has_rule(const struct cg_graph *graph, uint32_t actions)
{
	return graph->matcher && (graph->matcher->present & actions);
}

#endif
