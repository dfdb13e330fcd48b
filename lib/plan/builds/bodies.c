#include "plan/builds/bodies.h"

#include "binary/binaries.h"
#include "binary/effects.h"

struct function_code {
	struct cg_elf *elf;
	const struct cg_elf_function *function; /* NULL if it did not run, or was not found. */
};

/* The functions that ran on one side. */
struct side_code {
	struct function_code *by_name;
	struct cg_map name_ids; /* From a file and an address to a name's id, plus 1. */
	CG_ARRAY(struct cg_elf *) files;
};

/* The id of the name that ran at the address, plus 1; or 0. */
static uint32_t name_at(const struct side_code *bodies, const struct cg_elf *elf, uint64_t address)
{
	return (uint32_t)cg_map_get(&bodies->name_ids, cg_mix((uintptr_t)elf, address));
}

static void add_file(struct side_code *bodies, struct cg_elf *elf, struct cgdiff_error *err)
{
	for (size_t i = 0; i < bodies->files.count; i++)
		if (bodies->files.at[i] == elf)
			return;
	(void)CG_PUSH(bodies->files, elf, err);
}

static bool find_bodies(struct side_code *bodies, struct cg_build_graph *graph,
			const struct cg_symbols *symbols, struct cgdiff_binaries *binaries,
			int side)
{
	bodies->by_name = cg_allocate(graph->names.count * sizeof(*bodies->by_name), graph->err);
	for (size_t id = 0; id < graph->names.count && !cg_failed(graph->err); id++) {
		const struct cg_build_name *name = &graph->names.at[id];
		if (name->calls[side] == 0 || name->symbols[side] == CG_NO_SYMBOL ||
		    graph->nodes.at[name->node].is_runtime)
			continue;
		const struct cg_symbol *symbol = cg_symbol(symbols, name->symbols[side]);
		struct cg_elf *elf = cg_binaries_elf(binaries, symbol->object);
		const struct cg_elf_function *function = cg_elf_function_at(elf, symbol->offset);
		if (!function)
			continue;
		bodies->by_name[id] = (struct function_code){ elf, function };
		graph->toolchains[side].has_asserts |=
			elf->calls_assert && !graph->toolchains[side].producers;
		if (!cg_elf_layout(elf, graph->err))
			continue;
		cg_map_set(&bodies->name_ids, cg_mix((uintptr_t)elf, symbol->offset), id + 1,
			   graph->err);
		add_file(bodies, elf, graph->err);
	}
	return !cg_failed(graph->err);
}

/* Whether the next call of __assert_fail is on the same line as this call. */
static bool is_in_assert(struct function_code body, struct cg_call_site site)
{
	const struct cgdiff_line line = cg_elf_line(body.elf, site.address, false);
	while (cg_next_call_site(body.elf, body.function, &site))
		if (site.import && strcmp(site.import, "__assert_fail") == 0)
			return line.number != 0 &&
			       cg_elf_line(body.elf, site.address, false).number == line.number;
	return false;
}

static void count_sites(struct cg_build_graph *graph, const struct side_code *bodies, size_t id,
			int side)
{
	const struct function_code body = bodies->by_name[id];
	const bool only_side_with_asserts =
		graph->toolchains[side].has_asserts && !graph->toolchains[!side].has_asserts;
	for (struct cg_call_site site = { 0 }; cg_next_call_site(body.elf, body.function, &site);) {
		const uint32_t callee = name_at(bodies, body.elf, site.target);
		const uint32_t to = callee        ? graph->names.at[callee - 1].node
				    : site.import ? cg_node_of(graph, site.import)
						  : CG_ROOT_NODE;
		struct cg_build_edge *edge = cg_edge_between(graph, graph->names.at[id].node, to);
		if (!edge)
			continue;
		edge->sites[side]++;
		if (only_side_with_asserts && edge->calls[side] > 0 && is_in_assert(body, site))
			edge->is_asserted = graph->nodes.at[to].is_asserted = true;
	}
}

/* A compiler drops a variable that nothing reads, and the stores to it. */
static bool has_variable(const struct side_code *bodies, const char *name)
{
	for (size_t i = 0; name && i < bodies->files.count; i++) {
		const struct cg_elf_objects *variables = &bodies->files.at[i]->layout->variables;
		for (size_t j = 0; j < variables->count; j++)
			if (cg_same_symbol(variables->at[j].name, name))
				return true;
	}
	return false;
}

/* Identical functions that were folded into one are symbols at one address. */
static uint32_t find_folded(const struct side_code *bodies, const char *symbol)
{
	for (size_t i = 0; i < bodies->files.count; i++) {
		const struct cg_elf *elf = bodies->files.at[i];
		const struct cg_elf_function *only = NULL, *next;
		size_t count = 0;
		for (size_t at = 0; (next = cg_next_namesake(elf, symbol, &at)); count++)
			only = next;
		if (count == 1)
			return name_at(bodies, elf, only->lent.address);
	}
	return 0;
}

static void examine(struct cg_build_graph *graph, const struct side_code bodies[2], size_t id)
{
	struct cg_build_name *name = &graph->names.at[id];
	struct cg_build_node *node = &graph->nodes.at[name->node];
	const struct cg_elf_function *a = bodies[CGDIFF_A].by_name[id].function,
				     *b = bodies[CGDIFF_B].by_name[id].function;
	bool is_pure = false;
	if (a && b) {
		node->is_resized |= a->lent.size != b->lent.size;
		++*(a->lent.size != b->lent.size ? &graph->resized : &graph->same_size);
	}
	for (int side = 0; side < 2; side++) {
		const struct function_code body = bodies[side].by_name[id];
		if (!body.function || node->is_library || !body.elf->layout)
			continue;
		node->is_decoded = true;
		count_sites(graph, &bodies[side], id, side);
		is_pure = is_pure || cg_is_pure(body.elf, body.function);
		node->always_stores |=
			has_variable(&bodies[!side], cg_always_stores_to(body.elf, body.function));
		const uint32_t folded =
			name->calls[!side] == 0
				? find_folded(&bodies[!side], body.function->lent.name)
				: 0;
		if (folded && graph->names.at[folded - 1].node != name->node) {
			name->twin = folded;
			node->is_folded = true;
		}
	}
	node->may_have_effects |= !is_pure;
}

bool cg_survey_bodies(struct cg_build_graph *graph, struct cgdiff_trace *const traces[2],
		      struct cgdiff_binaries *const binaries[2])
{
	struct side_code bodies[2] = { 0 };
	bool ok = true;
	for (int side = 0; ok && side < 2; side++)
		ok = find_bodies(&bodies[side], graph, &traces[side]->source.symbols,
				 binaries[side], side);
	for (size_t id = 0; ok && id < graph->names.count; id++)
		if (graph->names.at[id].calls[0] + graph->names.at[id].calls[1] > 0)
			examine(graph, bodies, id);
	for (int side = 0; side < 2; side++) {
		const struct cg_toolchain *own = &graph->toolchains[side];
		graph->asserts_unknown |= own->has_asserts &&
					  !graph->toolchains[!side].has_asserts &&
					  (own->producers == 0 || bodies[side].files.count == 0);
		free(bodies[side].by_name);
		free(bodies[side].name_ids.slots);
		free(bodies[side].files.at);
	}
	return ok;
}
