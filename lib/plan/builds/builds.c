#include "plan/builds/builds.h"

#include <xxhash.h>

#include "symbols/qualified.h"
#include "trace/builds.h"

enum {
	MOST_FUNCTIONS = 30000, /* A bit for each pair of them is kept. */
	MOST_SAMPLED = 100000,  /* Of the functions of B, to tell two builds from one. */
};

static uint64_t hash_of(const char *text)
{
	return XXH3_64bits(text, strlen(text));
}

static bool is_programs(const struct cg_symbol *symbol)
{
	return cg_role_of(cg_span_of(symbol->name), cg_span_of(symbol->object)) ==
		       CG_ROLE_PROGRAM &&
	       cg_symbol_flags(symbol) == 0 && symbol->object[0] != '\0';
}

/* A log does not identify its files. Two logs are of two builds if some function is at different
 * addresses in them. */
bool cg_are_two_builds(struct cgdiff_trace *const traces[2], struct cgdiff_error *err)
{
	const struct cg_source *a = &traces[CGDIFF_A]->source, *b = &traces[CGDIFF_B]->source;
	if (cg_facts_get(&a->facts, CG_FACT_IDENTITY) && cg_facts_get(&b->facts, CG_FACT_IDENTITY))
		return !cg_are_one_build(&a->facts, &b->facts);
	/* `names` maps those of B to UINT64_MAX, or to the id of a namesake in A plus 1. */
	struct cg_map names = { 0 }, places = { 0 };
	const uint32_t sampled = CG_MIN(cg_symbols_count(&b->symbols), MOST_SAMPLED);
	bool differ = false;
	for (uint32_t id = 0; id < sampled; id++)
		cg_map_set(&names, hash_of(cg_symbol(&b->symbols, id)->name), UINT64_MAX, err);
	for (uint32_t id = 0; id < cg_symbols_count(&a->symbols); id++) {
		const struct cg_symbol *symbol = cg_symbol(&a->symbols, id);
		const uint64_t name = hash_of(symbol->name), known = cg_map_get(&names, name);
		if (known == UINT64_MAX || (known && is_programs(symbol)))
			cg_map_set(&names, name, (uint64_t)id + 1, err);
		if (known)
			cg_map_set(&places, cg_mix(name, symbol->offset), 1, err);
	}
	/* Telling a function's role is slow, so it comes last. */
	for (uint32_t id = 0; !differ && !cg_failed(err) && id < sampled; id++) {
		const struct cg_symbol *symbol = cg_symbol(&b->symbols, id);
		const uint64_t name = hash_of(symbol->name), namesake = cg_map_get(&names, name);
		differ = namesake != UINT64_MAX &&
			 !cg_map_get(&places, cg_mix(name, symbol->offset)) &&
			 is_programs(symbol) &&
			 is_programs(cg_symbol(&a->symbols, (uint32_t)namesake - 1));
	}
	free(names.slots);
	free(places.slots);
	return differ && !cg_failed(err);
}

static uint32_t judge_name(const void *context, const char *name, const char **renamed)
{
	const struct cg_builds *builds = context;
	const uint64_t id = cg_map_get(&builds->name_ids, hash_of(name));
	if (id == 0)
		return 0;
	*renamed = builds->treatments.at[id - 1].renamed;
	return builds->treatments.at[id - 1].actions;
}

static bool judge_call(const void *context, const char *caller, const char *name)
{
	const struct cg_builds *builds = context;
	const uint64_t id = cg_map_get(&builds->name_ids, hash_of(name));
	const uint32_t frame = cg_node_of(&builds->graph, caller);
	return id != 0 && (frame != CG_ROOT_NODE || !*caller) &&
	       cg_is_hidden_under(&builds->hidden, frame, builds->graph.names.at[id - 1].node);
}

static const char *name_at(const struct cg_builds *builds, size_t id)
{
	return cg_interned(&builds->graph.whole_names->interner, (uint32_t)id)->bytes;
}

static bool is_called(const struct cg_build_name *name)
{
	return name->calls[CGDIFF_A] + name->calls[CGDIFF_B] > 0;
}

/* Whether the compiler may account for a difference in the calls of a builtin. An optimiser adds no
 * call of strcmp or sin, so a call that only the optimised build makes is a real difference. */
static bool compiler_may_change(const struct cg_builds *builds, const struct cg_build_node *node,
				enum cg_builtin builtin)
{
	const int silent = node->calls[CGDIFF_B] == 0;
	const struct cg_toolchain *own = &builds->graph.toolchains[silent],
				  *other = &builds->graph.toolchains[!silent];
	if (builtin != CG_BUILTIN_EXPANDABLE)
		return builtin == CG_BUILTIN_INSERTABLE;
	return node->calls[silent] > 0 || own->producers == 0 || cg_is_optimised(own) ||
	       own->is_llvm != other->is_llvm;
}

static uint32_t choose_actions(const struct cg_builds *builds, size_t id)
{
	const struct cg_span name = cg_span_of(name_at(builds, id));
	const struct cg_build_node *node = &builds->graph.nodes.at[builds->graph.names.at[id].node];
	const bool differ = builds->hidden.toolchains_differ;
	const bool is_helper =
		node->is_library && !(node->is_runtime && cg_has_effects(name, false));
	uint32_t own =
		differ || builds->own_view ? cg_own_view.actions(&cg_own_view, name.at, NULL) : 0;
	if (!builds->own_view) {
		own &= ~(uint32_t)(CG_HIDES_RUNTIME | CG_HAS_EFFECTS);
		own |= cg_has_effects(name, node->is_math) ? CG_HAS_EFFECTS : 0;
		if (differ && cg_starts_panic(name))
			return CG_LEAF;
	}
	if ((node->is_asserted || builds->graph.asserts_unknown) && cg_builtin_stores(name))
		return own | CG_DEPENDS_ON_CALLER;
	if (cg_is_compilers_glue(name) ||
	    (differ && !cg_substitutes_of(name) &&
	     (is_helper || compiler_may_change(builds, node, cg_builtin_of(name, node->is_math)))))
		return own | CG_HIDE;
	/* A compiler may replace printf by puts, but it keeps the call. It may drop a call of
	 * malloc or free altogether, so for those the caller decides. */
	return differ && cg_substitutes_of(name) && cg_builtin_of(name, false) == CG_NO_BUILTIN
		       ? CG_LEAF | (own & CG_HAS_EFFECTS)
		       : own | CG_DEPENDS_ON_CALLER;
}

/* Finds the name that a function shares with those that a compiler may have put in its place. */
static bool find_common_name(struct cg_builds *builds, size_t id, struct cg_text *scratch,
			     uint32_t *common)
{
	const struct cg_span name = cg_span_of(name_at(builds, id));
	struct cgdiff_error *err = builds->graph.err;
	const char *substitutes = builds->hidden.may_differ ? cg_substitutes_of(name) : NULL;
	if (substitutes)
		return cg_intern(&builds->new_names, substitutes, strlen(substitutes), common, err);
	return cg_neutral_name(cg_unfortified(name), scratch, err) &&
	       cg_intern(&builds->new_names, scratch->at, scratch->count, common, err);
}

/* The names that have one common name. */
struct name_group {
	bool differs[2]; /* That side alone calls one of them, or calls a substitute more often. */
	bool is_ruled;   /* A rule is about one of them, and would miss it under another name. */
};

static void join_group(const struct cg_builds *builds, size_t id, struct cg_matcher *rules,
		       struct name_group *group)
{
	const uint64_t *calls = builds->graph.names.at[id].calls;
	const bool is_substitute = cg_substitutes_of(cg_span_of(name_at(builds, id))) != NULL;
	for (int side = 0; side < 2; side++)
		group->differs[side] |=
			calls[side] > calls[!side] && (is_substitute || calls[!side] == 0);
	group->is_ruled |=
		is_substitute && (cg_matcher_judge_name(rules, (uint32_t)id << CG_NAME_HASH_BITS) &
				  ~(CG_JUDGED | rules->everywhere));
}

static bool rename_to(struct cg_builds *builds, size_t id, const char *common)
{
	struct cgdiff_error *err = builds->graph.err;
	const char *substitutes = cg_substitutes_of(cg_span_of(name_at(builds, id)));
	builds->treatments.at[id].renamed = common;
	/* A matcher goes on to ask about the new name. */
	return cg_map_get(&builds->name_ids, hash_of(common)) ||
	       (cg_map_set(&builds->name_ids, hash_of(common), id + 1, err) &&
		(!substitutes || strcmp(substitutes, common) != 0 ||
		 CG_PUSH(builds->substitute_groups, common, err)));
}

/* Names are merged only where the two runs use those of one group differently. */
static bool choose_names(struct cg_builds *builds, const struct cgdiff_view *view)
{
	const struct cg_build_graph *graph = &builds->graph;
	struct name_group *groups = cg_allocate(graph->names.count * sizeof(*groups), graph->err);
	uint32_t *group_of = cg_allocate(graph->names.count * sizeof(*group_of), graph->err);
	struct cg_matcher *rules =
		cg_matcher_of_judge(NULL, view->rules, NULL, graph->whole_names, graph->err);
	struct cg_text scratch = { 0 };
	for (size_t id = 0; id < graph->names.count && !cg_failed(graph->err); id++)
		if (find_common_name(builds, id, &scratch, &group_of[id]))
			join_group(builds, id, rules, &groups[group_of[id]]);
	for (size_t id = 0; id < graph->names.count && !cg_failed(graph->err); id++) {
		const struct name_group *group = &groups[group_of[id]];
		if (group->differs[CGDIFF_A] && group->differs[CGDIFF_B] && !group->is_ruled &&
		    !(builds->treatments.at[id].actions & CG_HIDE))
			rename_to(builds, id, cg_interned(&builds->new_names, group_of[id])->bytes);
	}
	for (size_t id = 0; id < graph->names.count; id++) {
		const uint32_t twin = graph->names.at[id].twin;
		if (twin) {
			const char *common = builds->treatments.at[twin - 1].renamed;
			builds->treatments.at[id].renamed =
				common ? common : name_at(builds, twin - 1);
		}
	}
	cg_matcher_free(rules);
	free(groups);
	free(group_of);
	free(scratch.at);
	return !cg_failed(graph->err);
}

static bool choose_treatments(struct cg_builds *builds)
{
	const struct cg_build_graph *graph = &builds->graph;
	if (!CG_RESERVE(builds->treatments, graph->names.count, graph->err))
		return false;
	for (size_t id = 0; id < graph->names.count; id++) {
		if (!is_called(&graph->names.at[id]))
			continue;
		builds->treatments.at[id].actions = choose_actions(builds, id);
		if (!cg_map_set(&builds->name_ids, hash_of(name_at(builds, id)), id + 1,
				graph->err))
			return false;
	}
	return true;
}

/* Whether any call that it hides or renames is one in which the runs differ. */
static bool changes_anything(const struct cg_builds *builds)
{
	const struct cg_build_graph *graph = &builds->graph;
	for (size_t id = 0; id < graph->names.count; id++) {
		const struct cg_treatment *treatment = &builds->treatments.at[id];
		if (treatment->renamed ||
		    ((treatment->actions & CG_HIDE) &&
		     graph->names.at[id].calls[0] != graph->names.at[id].calls[1]))
			return true;
	}
	for (size_t i = 0; i < graph->edges.count; i++)
		if (graph->edges.at[i].is_hidden &&
		    graph->edges.at[i].calls[0] != graph->edges.at[i].calls[1])
			return true;
	return false;
}

static bool has_seen_code(const struct cg_build_graph *graph)
{
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.at[i].has_code[CGDIFF_A] || graph->nodes.at[i].has_code[CGDIFF_B])
			return true;
	return false;
}

static bool plan(struct cg_builds *builds, struct cg_reopened_runs *runs,
		 const struct cgdiff_compare_options *options, const struct cgdiff_view *view)
{
	struct cg_build_graph *graph = &builds->graph;
	struct cgdiff_trace *const *traces = runs->traces;
	if (!cg_survey_calls(graph, runs) || !cg_are_two_builds(traces, graph->err))
		return false;
	builds->hidden.called_nodes = graph->nodes.count;
	if (graph->nodes.count > MOST_FUNCTIONS)
		return cg_fail(graph->err, CGDIFF_ERR_LIMIT,
			       "the runs call over %s functions, which is the limit for looking "
			       "past the compiler",
			       cgdiff_cardinal(MOST_FUNCTIONS).text);
	if (!cg_survey_binaries(graph, traces, options->binaries) ||
	    !cg_hide_edges(&builds->hidden, graph) || !choose_treatments(builds) ||
	    !choose_names(builds, view) || !changes_anything(builds))
		return false;
	/* Without the files, a frame that only one side has may as well be a new function. */
	return options->ignore_inlining || has_seen_code(graph) ||
	       cg_fail(graph->err, CGDIFF_ERR_LIMIT,
		       "no debug information was found; give the programs with --binary-a and "
		       "--binary-b, or let --ignore-inlining guess from the traces");
}

struct cg_builds *cg_builds_new(struct cgdiff_trace *const traces[2],
				const struct cgdiff_compare_options *options,
				const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct cg_builds *builds = cg_allocate(sizeof(*builds), err);
	if (!builds)
		return NULL;
	builds->judge = (struct cg_judge){ builds, judge_name, judge_call };
	builds->graph.err = err;
	builds->own_view = view->own;
	struct cg_reopened_runs runs;
	struct cgdiff_view unruled = *view;
	unruled.rules = NULL;
	const bool is_needed =
		cg_runs_reopen(&runs, traces[CGDIFF_A], traces[CGDIFF_B], &unruled, err) &&
		plan(builds, &runs, options, view);
	cg_runs_close(&runs);
	if (is_needed)
		return builds;
	cg_builds_free(builds);
	return NULL;
}

bool cg_builds_apply(const struct cg_builds *builds, struct cg_view_setup *setup,
		     struct cgdiff_error *err)
{
	uint32_t key;
	setup->judge = &builds->judge;
	for (size_t i = 0; i < builds->substitute_groups.count; i++)
		if (!cg_names_add(setup->names, cg_span_of(builds->substitute_groups.at[i]), &key,
				  err))
			return false;
	setup->names->groups = cg_names_count(setup->names);
	return true;
}

void cg_builds_free(struct cg_builds *builds)
{
	if (!builds)
		return;
	cg_build_graph_free(&builds->graph);
	cg_interner_free(&builds->new_names);
	free(builds->hidden.rows);
	free(builds->name_ids.slots);
	free(builds->substitute_groups.at);
	free(builds->treatments.at);
	free(builds->set_aside.at);
	free(builds);
}

static int by_interest(const void *left, const void *right)
{
	const struct cgdiff_count *a = left, *b = right;
	const int order = cg_order(cg_distance(b->calls[0], b->calls[1]),
				   cg_distance(a->calls[0], a->calls[1]));
	const int libraries = cg_is_standard_library(cg_span_of(a->name)) -
			      cg_is_standard_library(cg_span_of(b->name));
	return libraries ? libraries : order ? order : strcmp(a->name, b->name);
}

bool cg_list_set_aside(struct cg_builds *builds, struct cg_side *const sides[2],
		       struct cgdiff_summary *summary, struct cgdiff_error *err)
{
	struct cg_names *names = sides[CGDIFF_A]->names;
	for (uint32_t id = 0; id < cg_names_count(names); id++) {
		struct cgdiff_count count = { cg_interned(&names->interner, id)->bytes, { 0, 0 } };
		for (int side = 0; side < 2; side++)
			count.calls[side] = cg_pruner_set_aside(
				sides[side]->pipeline->pruners[CG_JUDGED_VIEW], id);
		if (count.calls[0] + count.calls[1] > 0 && !CG_PUSH(builds->set_aside, count, err))
			return false;
	}
	cg_sort(builds->set_aside.at, builds->set_aside.count, sizeof(*builds->set_aside.at),
		by_interest);
	summary->set_aside = builds->set_aside.at;
	summary->set_aside_count = builds->set_aside.count;
	return true;
}
