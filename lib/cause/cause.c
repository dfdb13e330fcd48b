#include "cause/chain.h"
#include "cause/dead_end.h"
#include "cause/leads.h"

enum {
	MOST_OTHERS = 3,
	NODES_BEFORE_CALL = 32,
	NODES_TO_NEW_CALLEE = 32,
	FIRST_ARGUMENT = 5, /* DWARF's number for rdi. */
};

/* A cause stands out if it has this share of the blame, and a runner-up is named from this one. */
#define CLEAR_SHARE 0.4
#define CLEAR_LEAD 1.25 /* Over the runner-up. */
#define NOTABLE_SHARE 0.02
#define WEAKEST_CLEAR_CAUSE 0.3F /* On a line that was not changed. */

static void find_parting(struct cg_slice *slice, const char *function, struct cg_written_byte at[2])
{
	for (size_t i = 0; i < slice->partners.runs[CGDIFF_A].count; i++) {
		const struct cg_paired_run *run = &slice->partners.runs[CGDIFF_A].at[i];
		const uint32_t nodes[] = { run->first + run->count - 1,
					   run->partner + run->count - 1 };
		const struct cg_site *site =
			cg_execution_of(&slice->graphs[CGDIFF_A], nodes[0]).site;
		if (strcmp(site->function, function) != 0 || !cg_part_ways(slice, nodes))
			continue;
		for (int side = 0; side < 2; side++)
			at[side] = (struct cg_written_byte){ nodes[side], CG_ALL_BYTES };
		return;
	}
}

/* Of the first few nodes after a run of paired ones, the call of that function, if its line was
 * edited; or 0. */
static uint32_t find_lone_call(struct cg_slice *slice, int side, uint32_t last_paired,
			       const char *callee)
{
	struct cg_flow_graph *graph = &slice->graphs[side];
	for (uint32_t node = last_paired + 1, call = 0;
	     node - last_paired < NODES_TO_NEW_CALLEE && !cg_partner_in(slice, side, node);
	     node++) {
		const struct cg_site *site = cg_execution_of(graph, node).site;
		if (call && strcmp(site->function, callee) == 0)
			return call;
		if (site->kind == CG_SITE_CALLS)
			call = cg_place_of_site(graph->sites, side, site).is_edited ? node : 0;
	}
	return 0;
}

/* An edit may add or drop a call without any branch going two ways. */
static void find_new_call(struct cg_slice *slice, const struct cg_symptom *symptom,
			  struct cg_written_byte at[2])
{
	for (int side = 2; side-- > 0;)
		for (size_t i = 0; symptom->callees[side] && i < slice->partners.runs[side].count;
		     i++) {
			const struct cg_paired_run *run = &slice->partners.runs[side].at[i];
			const uint32_t last = run->first + run->count - 1;
			if (strcmp(cg_execution_of(&slice->graphs[side], last + 1).site->function,
				   symptom->function) != 0)
				continue;
			at[side] = (struct cg_written_byte){ find_lone_call(slice, side, last,
									    symptom->callees[side]),
							     CG_ALL_BYTES };
			if (at[side].node)
				return;
		}
}

static void find_in_line(struct cg_flow_graph graphs[2], uint64_t column)
{
	const size_t shorter = CG_MIN(graphs[0].line.count, graphs[1].line.count);
	if (column == CG_FIRST_DIFFERENCE)
		for (column = 0; column < shorter && graphs[0].line.at[column].value ==
							     graphs[1].line.at[column].value;)
			column++;
	for (int side = 0; side < 2 && column < graphs[CGDIFF_B].line.count; side++)
		if (column < graphs[side].line.count)
			graphs[side].output = graphs[side].line.at[column].writer;
}

/* exit() keeps the status in a register while the loader, which has no flow, runs the destructors.
 * So the walk starts where the status was handed to it. */
static uint32_t find_status(struct cg_flow_graph *graph)
{
	uint32_t call = graph->last_node;
	while (call && strcmp(cg_execution_of(graph, call + 1).site->function, "exit") != 0)
		call = cg_execution_of(graph, call).node->caller;
	for (uint32_t node = call; node > 0 && call - node < NODES_BEFORE_CALL; node--) {
		const struct cg_execution own = cg_execution_of(graph, node);
		for (const struct cg_flow_value *value = own.values; value < own.end; value++)
			if (value->role == CG_IS_RESULT && value->writer == FIRST_ARGUMENT)
				return node;
	}
	return graph->last_node;
}

/* Sets the outcome, and returns false, if the flow does not hold the symptom. */
static bool find_symptom(struct cg_cause *cause, struct cg_slice *slice,
			 const struct cg_symptom *symptom, struct cg_written_byte at[2])
{
	const struct cg_flow_graph *graphs = slice->graphs;
	if (symptom->line)
		find_in_line(slice->graphs, symptom->positions[CGDIFF_B]);
	if (symptom->kind == CG_SYMPTOM_PARTING) {
		find_parting(slice, symptom->function, at);
		if (!at[0].node)
			find_new_call(slice, symptom, at);
	}
	for (int side = 0; side < 2; side++) {
		if (symptom->kind == CG_SYMPTOM_OUTPUT)
			at[side] = graphs[side].output;
		else if (symptom->kind == CG_SYMPTOM_END && !graphs[side].is_cut &&
			 (symptom->died[side] || !symptom->died[!side]))
			at[side] = (struct cg_written_byte){
				symptom->died[side] ? graphs[side].last_node
						    : find_status(&slice->graphs[side]),
				CG_ALL_BYTES
			};
	}
	for (cause->side = 0; cause->side < 2; cause->side++)
		if (!at[cause->side].node && graphs[cause->side].is_cut) {
			cause->outcome = CG_CAUSE_BEYOND_FLOW;
			return false;
		}
	cause->outcome =
		symptom->kind == CG_SYMPTOM_OUTPUT ? CG_CAUSE_NO_SYMPTOM : CG_CAUSE_NO_PARTING;
	return at[0].node || at[1].node;
}

static bool list_others(struct cg_cause *cause, struct cg_slice *slice,
			const struct cg_blame *blame)
{
	for (size_t i = 1;
	     i < blame->suspects.count && i <= MOST_OTHERS &&
	     blame->suspects.at[i].share >= NOTABLE_SHARE * blame->suspects.at[0].share;
	     i++) {
		const struct cg_suspect *suspect = &blame->suspects.at[i];
		const struct cg_slice_state *state =
			&slice->states.at[blame->states[suspect->state].own];
		const int side = cg_shown_side(slice, state);
		const struct cgdiff_suspect other = {
			suspect->function,
			cg_place_of_site(&cause->sites, side, cg_site_of_state(slice, state, side))
				.line
		};
		if (!CG_PUSH(cause->others, other, cause->sites.err))
			return false;
	}
	return true;
}

/* The values of the chain may be made of whatever input the walk has reached. */
static bool list_inputs(struct cg_cause *cause, struct cg_slice *slice)
{
	for (size_t i = 1; i < slice->states.count; i++) {
		for (int side = 0; side < 2 && slice->states.at[i].edge_count == 0; side++) {
			const struct cg_written_byte at = slice->states.at[i].at[side];
			if (cg_site_of_state(slice, &slice->states.at[i], side)->kind !=
			    CG_SITE_READS)
				continue;
			const struct cg_execution own =
				cg_execution_of(&slice->graphs[side], at.node);
			if (!cg_reads_input(&own, at.byte))
				continue;
			const char *name = cg_channel_read_by(&slice->graphs[side], &own)->name;
			if ((cause->inputs.count == 0 ||
			     cause->inputs.at[cause->inputs.count - 1] != name) &&
			    !CG_PUSH(cause->inputs, name, cause->sites.err))
				return false;
		}
	}
	return true;
}

/* Whether only one run gets there, and a branch that went two ways before may be the reason. */
static bool may_follow_parting(const struct cg_slice *slice, const struct cg_slice_state *state)
{
	const bool is_alone = !state->at[CGDIFF_A].node || !state->at[CGDIFF_B].node;
	for (size_t i = 0; is_alone && i < state->edge_count; i++) {
		const struct cg_slice_state *to =
			&slice->states.at[slice->edges.at[state->first_edge + i].to];
		const enum cg_site_kind kind = cg_site_of_state(slice, to, CGDIFF_A)->kind;
		if (to->at[CGDIFF_A].node && to->at[CGDIFF_B].node && kind >= CG_SITE_BRANCHES &&
		    kind <= CG_SITE_CALLS)
			return true;
	}
	return false;
}

/* Addresses differ between any two builds, also on an edited line. */
static bool is_only_an_address(struct cg_slice *slice, const struct cg_slice_state *state)
{
	return state->as_cause <= CG_POINTER_BESIDE_DATA && cg_make_addresses(slice, state->at);
}

static bool conclude(struct cg_cause *cause, struct cg_slice *slice, struct cg_blame *blame,
		     const struct cg_written_byte symptom[2])
{
	cause->is_partial = slice->is_partial;
	cause->outcome = CG_CAUSE_FOUND;
	const bool has_suspect = blame->suspects.count > 0, has_way = blame->states[0].best > 0;
	/* With one build there is no changed line to rank by, and the way from the input is the
	 * answer. It need not pass through any code of the program's own. */
	const uint32_t end = has_suspect ? blame->suspects.at[0].state
			     : has_way   ? cg_follow_likeliest(blame, slice)
					 : cg_find_any_end(slice);
	if (has_way && (cause->sites.is_varied || ((!cause->sites.are_two_builds || !has_suspect) &&
						   slice->states.at[end].as_cause >= 1))) {
		cause->stands_out = true;
		return cg_describe_chain(cause, slice, blame,
					 has_suspect ? cg_follow_likeliest(blame, slice) : end) &&
		       list_inputs(cause, slice);
	}
	cause->dead_end = cg_describe_dead_end(slice, end, symptom);
	if (!has_suspect) {
		cause->outcome = CG_CAUSE_LOST;
		return true;
	}
	const struct cg_suspect *first = &blame->suspects.at[0];
	if (!cg_describe_chain(cause, slice, blame, first->state) ||
	    !list_others(cause, slice, blame))
		return false;
	const struct cg_slice_state *state = &slice->states.at[first->state];
	const bool has_rival =
		cause->others.count > 0 &&
		(first[0].share < CLEAR_LEAD * first[1].share || may_follow_parting(slice, state));
	cause->stands_out =
		first->share >= CLEAR_SHARE && !has_rival && cause->links.count > 0 &&
		cause->dead_end.kind != CG_ENDS_IN_MEMORY &&
		(cause->links.at[0].lent.is_edited ? !is_only_an_address(slice, state)
						   : state->as_cause >= WEAKEST_CLEAR_CAUSE);
	return list_inputs(cause, slice);
}

bool cg_find_cause(struct cg_cause *cause, struct cg_flow_log *const logs[2],
		   const struct cg_symptom *symptom)
{
	struct cg_flow_graph *graphs = cg_allocate(2 * sizeof(*graphs), cause->sites.err);
	struct cg_slice slice = { .graphs = graphs };
	struct cg_blame blame = { 0 };
	struct cg_written_byte at[2] = { { 0 } };
	bool ok = graphs != NULL;
	for (int side = 0; ok && side < 2; side++) {
		graphs[side].sites = &cause->sites;
		graphs[side].side = side;
		graphs[side].log = logs[side];
		graphs[side].wanted = (struct cg_output_byte){ symptom->names[side], symptom->line,
							       symptom->positions[side] };
	}
	ok = ok && cg_flow_graphs_build(graphs);
	for (int side = 0; ok && side < 2; side++) {
		ok = !graphs[side].is_damaged;
		if (!ok) {
			cause->outcome = CG_CAUSE_DAMAGED_FLOW;
			cause->side = side;
		}
	}
	/* Pairing takes the longest, and only a parting cannot be found without it. */
	const bool pairs_first = symptom->kind == CG_SYMPTOM_PARTING;
	ok = ok && (!pairs_first || cg_pair_nodes(&slice.partners, graphs));
	if (ok && find_symptom(cause, &slice, symptom, at) &&
	    (pairs_first || cg_pair_nodes(&slice.partners, graphs)) && cg_slice_from(&slice, at) &&
	    cg_blame_states(&blame, &slice))
		conclude(cause, &slice, &blame, at);
	cg_blame_free(&blame);
	cg_slice_free(&slice);
	for (int side = 0; graphs && side < 2; side++)
		cg_flow_graph_free(&graphs[side]);
	free(graphs);
	return !cg_failed(cause->sites.err);
}

void cg_cause_free(struct cg_cause *cause)
{
	for (size_t i = 0; i < cause->links.count; i++)
		for (int side = 0; side < 2; side++)
			free(cause->links.at[i].of[side].frames.at);
	free(cause->links.at);
	free(cause->others.at);
	free(cause->inputs.at);
	cg_sites_free(&cause->sites);
}
