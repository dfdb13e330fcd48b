#include "cause/dead_end.h"

#include "cause/leads.h"

struct cg_dead_end cg_describe_dead_end(struct cg_slice *slice, uint32_t state,
					const struct cg_written_byte symptom[2])
{
	const struct cg_written_byte *at = state ? slice->states.at[state].at : symptom;
	struct cg_leads leads = { .count = 0 };
	if (state)
		cg_find_leads(slice, at, &leads);
	else
		cg_find_first_leads(slice, at, &leads);
	const struct cg_outside_read *read = &leads.outside;
	const int side = read->address ? read->side : at[CGDIFF_B].node != 0;
	struct cg_execution own =
		cg_instruction_at(slice, side, read->load ? read->load : at[side].node);
	struct cg_dead_end end = { .kind = own.site->is_library ? CG_ENDS_IN_LIBRARY
								: CG_ENDS_IN_PROGRAM };
	if (!read->address && cg_reads_input(&own, at[side].byte))
		return (struct cg_dead_end){ .kind = CG_ENDS_AT_INPUT };
	/* The library is named by the function that the program called, not by its internals. */
	while (own.site->is_library) {
		end.library_function = own.site->function;
		if (!own.node->caller)
			break;
		own = cg_instruction_at(slice, side, own.node->caller);
	}
	struct cg_sites *sites = slice->graphs->sites;
	if (!own.site->is_library)
		end.place = cg_place_of_site(sites, side, own.site);
	if (!read->address)
		return end;
	const struct cg_binary_place data =
		cg_place_in_changed_binary(sites, side, own.site, read->address);
	end.variable = data.variable;
	if (read->is_overwritten || !data.is_inside)
		end.kind = CG_ENDS_IN_MEMORY;
	else /* A literal on an edited line needs no more explaining. */
		end.kind = end.place.is_edited && !data.variable ? CG_ENDS_IN_PROGRAM
								 : CG_ENDS_IN_BINARY;
	return end;
}

uint32_t cg_find_any_end(const struct cg_slice *slice)
{
	/* States are numbered as they were reached, so this cannot go round in a circle. */
	for (uint32_t at = 0;;) {
		const struct cg_slice_state *state = &slice->states.at[at];
		if (state->edge_count == 0 || slice->edges.at[state->first_edge].to <= at)
			return at;
		at = slice->edges.at[state->first_edge].to;
	}
}
