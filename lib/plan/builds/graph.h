/*
 * The calls of two builds, by caller and callee: those that each run made, and what each binary's
 * DWARF says of them. A node is a simple name (see cg_simple_name), since DWARF has no other name
 * in common with a trace.
 */
#ifndef CG_BUILD_GRAPH_H
#define CG_BUILD_GRAPH_H

#include "binary/inlining.h"
#include "plan/builds/builtins.h"
#include "survey/runs.h"

#define CG_ROOT_NODE 0

struct cg_build_node {
	uint64_t calls[2];
	uint64_t calls_by_program[2]; /* Not by the standard library. */
	bool is_library, is_runtime, is_math;
	enum cg_builtin builtin;
	bool is_glue;        /* See cg_is_compilers_glue. */
	bool must_be_called; /* It is in the runtime, and no compiler drops or adds a call of it. */
	bool is_resized;     /* Both runs call it, and its machine code differs in size. */
	bool is_decoded;     /* Its machine code was read. */
	bool has_code[2], is_inlined[2], is_defined[2];
	bool may_have_effects;        /* Known only of those that were called. */
	bool always_stores;           /* To a variable that both builds have. */
	bool is_folded, is_asserted;  /* True of one of its names, or of an edge to it. */
	uint32_t first_out, first_in; /* Edges, plus 1. */
};

struct cg_build_edge {
	uint32_t from, to;
	uint32_t next_out, next_in;
	uint64_t calls[2];
	uint64_t own_parts[2]; /* Of those: where f calls f.part.0, which was split off it. */
	uint32_t inlined[2];   /* In how many places. */
	uint32_t sites[2];     /* In the caller's own machine code. */
	bool is_asserted;      /* It is made inside an assert, and only one build has those. */
	bool is_call_site[2];  /* The machine code has such a call, made or not. */
	bool is_hidden;        /* Some build does not keep the callee's frame there. */
};

/* A whole name as the view has it. */
struct cg_build_name {
	uint32_t node;
	uint32_t twin;       /* The name that one build has folded it into, plus 1. */
	uint32_t symbols[2]; /* Of its first call. */
	uint64_t calls[2];
};

/* Zeroed, with `err` set, is empty. */
struct cg_build_graph {
	struct cgdiff_error *err;
	struct cg_map node_ids, edge_ids; /* Plus 1. */
	CG_ARRAY(struct cg_build_node) nodes;
	CG_ARRAY(struct cg_build_edge) edges;
	struct cg_names *whole_names;
	CG_ARRAY(struct cg_build_name) names; /* By their ids in `whole_names`. */
	struct cg_toolchain toolchains[2];
	/* Of the functions that both runs call, those with the same size in both, and the others.
	 */
	uint32_t same_size, resized;
	bool asserts_unknown; /* One build alone has asserts, and it is not known what is in them.
			       */
};

/* Starts both runs, and reads them to their ends. */
bool cg_survey_calls(struct cg_build_graph *graph, struct cg_reopened_runs *runs);
/* Reads the DWARF of the files that the surveyed traces do not share. `given` may hold NULLs. */
bool cg_survey_binaries(struct cg_build_graph *graph, struct cgdiff_trace *const traces[2],
			const char *const given[2]);
void cg_build_graph_free(struct cg_build_graph *graph);

/* The node of a whole name that a run called; the root for any other name. */
uint32_t cg_node_of(const struct cg_build_graph *graph, const char *name);
/* NULL if there is none. */
struct cg_build_edge *cg_edge_between(const struct cg_build_graph *graph, uint32_t from,
				      uint32_t to);

#define CG_FOR_EDGES(edge, graph, first, next)                                                     \
	for (struct cg_build_edge *edge = (first) ? &(graph)->edges.at[(first)-1] : NULL; edge;    \
	     edge = edge->next ? &(graph)->edges.at[edge->next - 1] : NULL)

#endif
