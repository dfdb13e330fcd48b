#include "plan/builds/graph.h"

#include <xxhash.h>

#include "binary/binaries.h"
#include "plan/builds/bodies.h"
#include "survey/survey.h"
#include "symbols/qualified.h"
#include "trace/builds.h"

static uint64_t key_of(struct cg_span name, bool is_library)
{
	const char *member = cg_closure_member(name);
	const struct cg_span simple = member ? cg_span_of(member) : cg_simple_name(name);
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

static bool add_function(struct cg_build_graph *graph, const struct cg_survey *survey, uint32_t id,
			 const struct cg_symbols *symbols, int side)
{
	const struct cg_surveyed_function *function = &survey->functions.at[id];
	const struct cg_span text = cg_span_of(cg_function_name(survey, id));
	struct cg_build_name *name = &graph->names.at[id];
	if (!add_node(graph, text, cg_is_standard_library(text), &name->node))
		return false;
	name->calls[side] = function->spread.calls;
	name->symbols[side] = function->symbol;
	struct cg_build_node *node = &graph->nodes.at[name->node];
	node->is_runtime |= function->is_runtime;
	node->is_math |=
		function->is_runtime && function->symbol != CG_NO_SYMBOL &&
		cg_is_math_library(cg_span_of(cg_symbol(symbols, function->symbol)->object));
	node->is_glue |= cg_is_compilers_glue(text);
	node->builtin = cg_builtin_of(text, false);
	node->must_be_called |= function->is_runtime && cg_has_effects(text, node->is_math);
	return true;
}

/* Adds the run that the survey has just read. Functions with one simple name become one node. */
static bool add_run(struct cg_build_graph *graph, const struct cg_survey *survey,
		    const struct cg_symbols *symbols, int side)
{
	if (!CG_RESERVE(graph->names, survey->functions.count, graph->err))
		return false;
	graph->names.count = survey->functions.count;
	for (uint32_t id = 0; id < survey->functions.count; id++)
		if ((id == CG_ROOT_FUNCTION || survey->functions.at[id].spread.calls > 0) &&
		    !add_function(graph, survey, id, symbols, side))
			return false;
	for (size_t i = 0; i < survey->edges.count; i++) {
		const struct cg_surveyed_edge *made = &survey->edges.at[i];
		struct cg_build_edge *edge = add_edge(graph, graph->names.at[made->caller].node,
						      graph->names.at[made->callee].node);
		if (!edge)
			return false;
		edge->calls[side] += made->calls;
		edge->own_parts[side] += made->part_calls;
		graph->nodes.at[edge->to].calls[side] += made->calls;
		if (!graph->nodes.at[edge->from].is_library)
			graph->nodes.at[edge->to].calls_by_program[side] += made->calls;
	}
	return true;
}

bool cg_survey_calls(struct cg_build_graph *graph, struct cg_reopened_runs *runs)
{
	struct cg_survey survey = { .err = graph->err, .parts = CG_SURVEY_EDGES };
	runs->setup.judge = NULL; /* The standard library is needed, even if the view hides it. */
	bool ok = cg_runs_start(runs, graph->err);
	for (int side = 0; ok && side < 2; side++)
		ok = cg_survey_side(&survey, runs->sides[side], NULL) &&
		     add_run(graph, &survey, &runs->traces[side]->source.symbols, side);
	graph->whole_names = survey.names;
	survey.names = NULL;
	cg_survey_free(&survey);
	return ok;
}

/* One side's files, whose DWARF is being read. */
struct build_side {
	struct cg_build_graph *graph;
	const struct cg_symbols *symbols;
	int side;
};

static bool take_compiled(void *context, enum cg_compiled how,
			  const struct cg_source_function *caller,
			  const struct cg_source_function *function)
{
	const struct build_side *build = context;
	struct cg_build_graph *graph = build->graph;
	uint32_t from = CG_ROOT_NODE, to;
	if (!add_node(graph, cg_span_of(function->name), function->is_library, &to) ||
	    (caller && !add_node(graph, cg_span_of(caller->name), caller->is_library, &from)))
		return false;
	struct cg_build_node *node = &graph->nodes.at[to];
	/* _FORTIFY_SOURCE wraps read in an inline function of that name, which then calls it. */
	if (node->is_runtime && function->is_artificial && how != CG_COMPILED_AS_CALL)
		return true;
	node->has_code[build->side] |= how == CG_COMPILED_WHOLE;
	node->is_defined[build->side] |= how == CG_COMPILED_AWAY;
	node->is_inlined[build->side] |= how == CG_COMPILED_INLINE;
	struct cg_build_edge *edge = caller ? add_edge(graph, from, to) : NULL;
	if (edge) {
		edge->inlined[build->side] += how == CG_COMPILED_INLINE;
		edge->is_call_site[build->side] |= how == CG_COMPILED_AS_CALL;
	}
	return !cg_failed(graph->err);
}

static bool read_files(struct build_side *build, struct cgdiff_binaries *binaries,
		       const struct cg_strings *shared)
{
	struct cg_build_graph *graph = build->graph;
	const struct cg_inlining_visitor visitor = { build, take_compiled };
	for (uint32_t id = 0; id < build->symbols->objects.table.count; id++) {
		const char *object = cg_interned(&build->symbols->objects, id)->bytes;
		if (!cg_strings_have(shared, object) &&
		    cg_role_of(cg_span_of(""), cg_span_of(object)) == CG_ROLE_PROGRAM &&
		    !cg_visit_inlining(cg_binaries_elf(binaries, object), &visitor,
				       &graph->toolchains[build->side], graph->err))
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
		struct build_side build = { graph, &traces[side]->source.symbols, side };
		struct cg_strings shared = { 0 };
		struct cg_text guess = { 0 };
		const char *program = given[side] ? given[side]
						  : guess_program(&traces[side]->source.facts,
								  &guess, graph->err);
		if (cg_list_common_objects(&traces[side]->source.facts,
					   &traces[!side]->source.facts, &shared, graph->err) &&
		    cgdiff_binaries_new(&binaries[side], traces[side], program, graph->err) ==
			    CGDIFF_OK)
			read_files(&build, binaries[side], &shared);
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
	cg_names_free(graph->whole_names);
	free(graph->node_ids.slots);
	free(graph->edge_ids.slots);
	free(graph->nodes.at);
	free(graph->edges.at);
	free(graph->names.at);
}
