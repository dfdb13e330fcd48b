#include "plan/builds/graph.h"

#include <xxhash.h>

#include "binary/binaries.h"
#include "plan/builds/bodies.h"
#include "symbols/qualified.h"
#include "trace/builds.h"

static uint64_t key_of(struct cg_span name, bool is_library)
{
	const struct cg_span simple = cg_simple_name(name);
	return XXH3_64bits_withSeed(simple.at, simple.length, is_library);
}

uint32_t cg_node_of(const struct cg_build_graph *graph, const char *name)
{
	const struct cg_span whole = cg_span_of(name);
	const uint64_t id =
		cg_map_get(&graph->node_ids, key_of(whole, cg_is_standard_library(whole)));
	return id ? (uint32_t)id - 1 : CG_ROOT_NODE;
}

static bool add_node(struct cg_build_graph *graph, struct cg_span name, bool is_library,
		     uint32_t *node)
{
	const uint64_t key = key_of(name, is_library), known = cg_map_get(&graph->node_ids, key);
	*node = (uint32_t)(known ? known - 1 : graph->nodes.count);
	return known || (CG_PUSH(graph->nodes, (struct cg_build_node){ .is_library = is_library },
				 graph->err) &&
			 cg_map_set(&graph->node_ids, key, graph->nodes.count, graph->err));
}

static uint64_t edge_key(uint32_t from, uint32_t to)
{
	return (uint64_t)from << 32 | to;
}

struct cg_build_edge *cg_edge_between(const struct cg_build_graph *graph, uint32_t from,
				      uint32_t to)
{
	const uint64_t id = cg_map_get(&graph->edge_ids, edge_key(from, to));
	return id ? &graph->edges.at[id - 1] : NULL;
}

static struct cg_build_edge *add_edge(struct cg_build_graph *graph, uint32_t from, uint32_t to)
{
	const uint64_t known = cg_map_get(&graph->edge_ids, edge_key(from, to));
	struct cg_build_node *nodes = graph->nodes.at;
	if (known)
		return &graph->edges.at[known - 1];
	const struct cg_build_edge edge = { .from = from,
					    .to = to,
					    .next_out = nodes[from].first_out,
					    .next_in = nodes[to].first_in };
	if (!CG_PUSH(graph->edges, edge, graph->err) ||
	    !cg_map_set(&graph->edge_ids, edge_key(from, to), graph->edges.count, graph->err))
		return NULL;
	nodes[from].first_out = nodes[to].first_in = (uint32_t)graph->edges.count;
	return &graph->edges.at[graph->edges.count - 1];
}

struct survey {
	struct cg_build_graph *graph;
	const struct cg_symbols *symbols;
	int side;
	CG_ARRAY(CG_ARRAY(uint32_t)) stacks; /* For each lane, the nodes by depth. */
};

static struct cg_build_name *meet_name(const struct survey *survey, const struct cg_call *call)
{
	struct cg_build_graph *graph = survey->graph;
	const uint32_t id = cg_name_id(call->name);
	if (!CG_RESERVE(graph->names, (size_t)id + 1, graph->err))
		return NULL;
	struct cg_build_name *name = &graph->names.at[id];
	if (name->calls[survey->side] > 0)
		return name;
	const struct cg_span text = cg_span_of(cg_name(graph->setup.names, call->name));
	if (!add_node(graph, text, cg_is_standard_library(text), &name->node))
		return NULL;
	struct cg_build_node *node = &graph->nodes.at[name->node];
	name->symbols[survey->side] = cg_call_symbol(call);
	graph->names.count = CG_MAX(graph->names.count, (size_t)id + 1);
	node->is_runtime |= cg_call_is(call, CG_CALL_RUNTIME);
	node->is_math |=
		cg_call_is(call, CG_CALL_RUNTIME) && cg_call_symbol(call) != CG_NO_SYMBOL &&
		cg_is_math_library(
			cg_span_of(cg_symbol(survey->symbols, cg_call_symbol(call))->object));
	return name;
}

/* Most calls come from where the last one of their name did, which saves a look-up. */
static struct cg_build_edge *edge_of_call(struct cg_build_graph *graph, uint32_t from,
					  struct cg_build_name *name)
{
	if (name->last_edge != 0 && graph->edges.at[name->last_edge - 1].from == from)
		return &graph->edges.at[name->last_edge - 1];
	struct cg_build_edge *edge = add_edge(graph, from, name->node);
	name->last_edge = edge ? (uint32_t)(edge - graph->edges.at) + 1 : 0;
	return edge;
}

static bool is_part(const struct survey *survey, const struct cg_call *call)
{
	return cg_call_symbol(call) != CG_NO_SYMBOL &&
	       strstr(cg_symbol(survey->symbols, cg_call_symbol(call))->name, ".part.");
}

static bool count_calls(struct survey *survey, const struct cg_chunk *chunk)
{
	struct cg_build_graph *graph = survey->graph;
	size_t at = 0;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		const struct cg_segment *segment = &chunk->segments.at[i];
		if (!CG_RESERVE(survey->stacks, (size_t)segment->lane + 1, graph->err))
			return false;
		for (; at < segment->calls_end; at++) {
			const uint32_t depth = cg_call_depth(&chunk->calls.at[at]);
			struct cg_build_name *name = meet_name(survey, &chunk->calls.at[at]);
			if (!name || !CG_RESERVE(survey->stacks.at[segment->lane],
						 (size_t)depth + 1, graph->err))
				return false;
			uint32_t *stack = survey->stacks.at[segment->lane].at;
			struct cg_build_edge *edge = edge_of_call(graph, stack[depth - 1], name);
			if (!edge)
				return false;
			stack[depth] = name->node;
			edge->calls[survey->side]++;
			edge->own_parts[survey->side] +=
				edge->from == edge->to && is_part(survey, &chunk->calls.at[at]);
			name->calls[survey->side]++;
		}
	}
	return true;
}

static bool survey_side(struct cg_build_graph *graph, struct cgdiff_trace *trace, int side)
{
	struct survey survey = { graph, &trace->source.symbols, side, { 0 } };
	struct cg_pipeline *pipeline = cg_pipeline_new(trace, &graph->setup, graph->err);
	struct cg_chunk chunk = { 0 };
	for (bool more = pipeline != NULL; more;) {
		more = cg_pipeline_step(pipeline, &chunk);
		more = count_calls(&survey, &chunk) && more;
	}
	for (size_t i = 0; i < survey.stacks.capacity; i++)
		free(survey.stacks.at[i].at);
	free(survey.stacks.at);
	cg_chunk_free(&chunk);
	cg_pipeline_free(pipeline);
	for (size_t i = 0; i < graph->edges.count; i++) {
		const struct cg_build_edge *edge = &graph->edges.at[i];
		graph->nodes.at[edge->to].calls[side] += edge->calls[side];
		if (!graph->nodes.at[edge->from].is_library)
			graph->nodes.at[edge->to].calls_by_program[side] += edge->calls[side];
	}
	return !cg_failed(graph->err);
}

bool cg_survey_calls(struct cg_build_graph *graph, struct cgdiff_trace *const traces[2],
		     const struct cgdiff_view *view)
{
	struct cgdiff_view unruled = *view;
	uint32_t root;
	unruled.rules = NULL;
	if (!cg_view_setup_init(&graph->setup, &unruled, traces, 2, graph->err))
		return false;
	graph->setup.judge = NULL;
	return add_node(graph, cg_span_of(""), false, &root) &&
	       survey_side(graph, traces[CGDIFF_A], CGDIFF_A) &&
	       survey_side(graph, traces[CGDIFF_B], CGDIFF_B);
}

static bool take_compiled(void *context, enum cg_compiled how,
			  const struct cg_source_function *caller,
			  const struct cg_source_function *function)
{
	const struct survey *survey = context;
	struct cg_build_graph *graph = survey->graph;
	uint32_t from = CG_ROOT_NODE, to;
	if (!add_node(graph, cg_span_of(function->name), function->is_library, &to) ||
	    (caller && !add_node(graph, cg_span_of(caller->name), caller->is_library, &from)))
		return false;
	struct cg_build_node *node = &graph->nodes.at[to];
	/* _FORTIFY_SOURCE wraps read in an inline function of that name, which then calls it. */
	if (node->is_runtime && function->is_artificial && how != CG_COMPILED_AS_CALL)
		return true;
	node->has_code[survey->side] |= how == CG_COMPILED_WHOLE;
	node->is_defined[survey->side] |= how == CG_COMPILED_AWAY;
	node->is_inlined[survey->side] |= how == CG_COMPILED_INLINE;
	struct cg_build_edge *edge = caller ? add_edge(graph, from, to) : NULL;
	if (edge) {
		edge->inlined[survey->side] += how == CG_COMPILED_INLINE;
		edge->is_call_site[survey->side] |= how == CG_COMPILED_AS_CALL;
	}
	return !cg_failed(graph->err);
}

static bool survey_files(struct survey *survey, struct cgdiff_binaries *binaries,
			 const struct cg_strings *shared)
{
	struct cg_build_graph *graph = survey->graph;
	const struct cg_inlining_visitor visitor = { survey, take_compiled };
	for (uint32_t id = 0; id < survey->symbols->objects.table.count; id++) {
		const char *object = cg_interned(&survey->symbols->objects, id)->bytes;
		if (!cg_strings_have(shared, object) &&
		    cg_role_of(cg_span_of(""), cg_span_of(object)) == CG_ROLE_PROGRAM &&
		    !cg_visit_inlining(cg_binaries_elf(binaries, object), &visitor,
				       &graph->toolchains[survey->side], graph->err))
			return false;
	}
	return true;
}

/* A log names no files unless -v was given, but its command may. It is used only if it matches. */
static const char *guess_program(const struct cg_facts *facts, struct cg_text *path,
				 struct cgdiff_error *err)
{
	const char *command = cg_facts_get(facts, CG_FACT_COMMAND);
	return command && !cg_facts_get(facts, CG_FACT_OBJECT) &&
			       cg_text_append(path,
					      (struct cg_span){ command, strcspn(command, " ") },
					      err)
		       ? path->at
		       : NULL;
}

bool cg_survey_binaries(struct cg_build_graph *graph, struct cgdiff_trace *const traces[2],
			const char *const given[2])
{
	struct cgdiff_binaries *binaries[2] = { NULL, NULL };
	for (int side = 0; side < 2 && !cg_failed(graph->err); side++) {
		struct survey survey = { graph, &traces[side]->source.symbols, side, { 0 } };
		struct cg_strings shared = { 0 };
		struct cg_text guess = { 0 };
		const char *program = given[side] ? given[side]
						  : guess_program(&traces[side]->source.facts,
								  &guess, graph->err);
		if (cg_list_common_objects(&traces[side]->source.facts,
					   &traces[!side]->source.facts, &shared, graph->err) &&
		    cgdiff_binaries_new(&binaries[side], traces[side], program, graph->err) ==
			    CGDIFF_OK)
			survey_files(&survey, binaries[side], &shared);
		cg_strings_free(&shared);
		free(guess.at);
	}
	if (!cg_failed(graph->err))
		cg_survey_bodies(graph, traces, binaries);
	cgdiff_binaries_free(binaries[CGDIFF_A]);
	cgdiff_binaries_free(binaries[CGDIFF_B]);
	return !cg_failed(graph->err);
}

void cg_build_graph_free(struct cg_build_graph *graph)
{
	cg_view_setup_free(&graph->setup);
	free(graph->node_ids.slots);
	free(graph->edge_ids.slots);
	free(graph->nodes.at);
	free(graph->edges.at);
	free(graph->names.at);
}
