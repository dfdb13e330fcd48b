/* Gathers the leads of a state, and weighs it as a cause. */
#include "cause/leads.h"

#include "cause/cause.h"
#include "cause/operands.h"

#define EDITED_LINE 1.F
#define NEAR_EDIT 0.5F
#define OTHER_CODE 0.05F
#define UNEXPLAINED 0.03F
#define EXPLAINED_OTHERWISE 0.1F /* A factor, as are the next two. */
#define BEFORE_INPUT 0.1F
#define ONLY_MOVES 0.05F
/* Where each build has code of its own, that of the one which goes wrong comes first. */
#define ONLY_IN_A 0.75F

static float weigh_input(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	uint64_t offsets[2], digests[2];
	uint8_t bytes[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_execution own = cg_instruction_at(slice, side, at[side].node);
		if (!cg_reads_input(&own, at[side].byte))
			return slice->graphs->sites->are_two_builds ? UNEXPLAINED
								    : CG_CHANGED_FUNCTION;
		const struct cg_flow_value *read = cg_result_of(&own, at[side].byte);
		bytes[side] = cg_byte_of(read, at[side].byte - read->offset);
		digests[side] = cg_channel_read_by(&slice->graphs[side], &own)->digest;
		offsets[side] =
			(own.values->bits + at[side].byte) % (UINT64_C(1) << CG_CHANNEL_SHIFT);
	}
	if (bytes[0] == bytes[1] || digests[0] == digests[1])
		return 0;
	/* The runs may have read different parts of one input. */
	return offsets[0] == offsets[1] || !slice->graphs->sites->are_two_builds ? 1 : UNEXPLAINED;
}

static float weigh_code(struct cg_slice *slice, int side, uint32_t node,
			const struct cg_leads *leads, bool is_alone)
{
	struct cg_sites *sites = slice->graphs->sites;
	const struct cg_execution own = cg_instruction_at(slice, side, node);
	const struct cg_site *site = own.site;
	/* What runs under a call that only one side makes is that call's doing. */
	const bool is_explained =
			   leads->is_explained || (is_alone && own.node->caller &&
						   !cg_partner_in(slice, side, own.node->caller)),
		   is_first = !is_explained && !site->is_library &&
			      (is_alone || leads->count == 0 || site->operation != 0);
	float weight = leads->count == 0 ? UNEXPLAINED : 0;
	if (site->is_edited || (is_first && cg_place_of_site(sites, side, site).is_edited))
		weight = is_explained ? EDITED_LINE * EXPLAINED_OTHERWISE : EDITED_LINE;
	else if (is_first && cg_place_of_site(sites, side, site).near_edit != CG_NEAR_NO_EDIT)
		weight = NEAR_EDIT;
	else if (is_alone && !leads->is_explained && !site->is_library)
		weight = OTHER_CODE;
	return node < slice->graphs[side].first_input ? weight * BEFORE_INPUT : weight;
}

static bool stays_in_frame(struct cg_slice *slice, const struct cg_written_byte at[2],
			   const struct cg_lead *lead)
{
	const int side = lead->at[0].node == 0;
	return cg_instruction_at(slice, side, lead->at[side].node).node->caller ==
	       cg_instruction_at(slice, side, at[side].node).node->caller;
}

/* A copy makes no difference of its own if what it copies came from elsewhere: from another
 * instruction, or from a constant that another compiler has put at the same address. But where one
 * compiler has vectorised a loop, the arithmetic on a double has no partners, and a copy in the
 * same call stands for it. */
static bool only_hands_on(struct cg_slice *slice, const struct cg_written_byte at[2],
			  const struct cg_leads *leads, bool is_double)
{
	for (size_t i = 0; i < leads->count; i++)
		if (!is_double || !stays_in_frame(slice, at, &leads->at[i]))
			return true;
	return leads->outside.address != 0;
}

/* Whether the machine code of a pair on an unchanged line may be what makes it differ. */
static bool differs_by_itself(struct cg_slice *slice, const struct cg_written_byte at[2],
			      const struct cg_leads *leads)
{
	const struct cg_execution own = cg_instruction_at(slice, 0, at[0].node);
	const struct cg_flow_value *result = cg_result_of(&own, at[0].byte);
	const bool is_double = result && cg_looks_like_double(result->bits);
	if (own.site->operation == 0 && only_hands_on(slice, at, leads, is_double))
		return false;
	for (size_t i = 0; i < leads->count; i++)
		if (cg_lead_explains(&leads->at[i], !is_double))
			return false;
	return !own.site->is_library && own.site->kind == CG_SITE_COMPUTES &&
	       cg_is_in_changed_function(slice->graphs->sites, 0, own.site);
}

/* The two may be different rounds of one loop, each of which the other run has made alike. */
static bool agrees_with_partner(struct cg_slice *slice, const struct cg_written_byte at[2],
				int side)
{
	const uint32_t partner = cg_partner_in(slice, side, at[side].node);
	return partner && partner != at[!side].node &&
	       !cg_results_differ(slice, side, at[side], partner);
}

static bool makes_address(struct cg_slice *slice, int side, uint32_t node)
{
	const struct cg_execution own = cg_instruction_at(slice, side, node);
	const struct cg_flow_value *result = cg_result_of(&own, CG_ALL_BYTES);
	return result && cg_is_pointer(&slice->graphs[side], result);
}

/* A compiler is free to move a value from one register to another in one build alone. */
static bool only_moves_common_value(struct cg_slice *slice, int side, struct cg_written_byte at)
{
	const struct cg_execution own = cg_instruction_at(slice, side, at.node);
	const struct cg_flow_value *from = cg_copied_from(&own, at.byte);
	return from && !own.site->loads && !own.site->stores &&
	       cg_partner_in(slice, side, cg_writer_of(&own, from, at.byte - from->offset));
}

bool cg_make_addresses(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	return makes_address(slice, 0, at[0].node) && makes_address(slice, 1, at[1].node);
}

float cg_find_leads(struct cg_slice *slice, const struct cg_written_byte at[2],
		    struct cg_leads *leads)
{
	const int side = at[0].node == 0;
	const bool is_alone = !at[!side].node;
	const struct cg_execution own = cg_instruction_at(slice, side, at[side].node);
	leads->count = 0;
	leads->is_explained = leads->is_owed_to_seed = false;
	leads->outside.address = leads->outside.load = 0;
	if (own.site->is_allocator)
		return 0;
	if (cg_reads_input(&own, at[side].byte))
		return weigh_input(slice, at);
	if (is_alone)
		cg_follow_control(slice, leads, side, at[side].node);
	cg_follow_data(slice, leads, at, leads->is_explained ? CG_BESIDE_BRANCH : 1);
	if (leads->is_owed_to_seed) {
		leads->count = 0;
		return 1;
	}
	if (!is_alone && at[side].byte == CG_ONLY_PLACE)
		return 0;
	/* Both made the same bytes, and the runs have picked different ones. */
	if (!is_alone && at[0].byte != at[1].byte && leads->count == 0 &&
	    !cg_results_differ(slice, 0, (struct cg_written_byte){ at[0].node, CG_ALL_BYTES },
			       at[1].node))
		return UNEXPLAINED;
	if (!is_alone && agrees_with_partner(slice, at, 0) && agrees_with_partner(slice, at, 1))
		return 0;
	const bool has_operands = leads->count > 0;
	if (!is_alone && !has_operands && !leads->outside.address)
		cg_follow_control_of_pair(slice, leads, at);
	float weight = weigh_code(slice, side, at[side].node, leads, is_alone);
	if (is_alone)
		return weight * (side == CGDIFF_A ? ONLY_IN_A : 1) *
		       (only_moves_common_value(slice, side, at[side]) ? ONLY_MOVES : 1);
	weight = CG_MAX(weight, weigh_code(slice, 1, at[1].node, leads, false));
	if (weight < CG_CHANGED_FUNCTION && differs_by_itself(slice, at, leads))
		weight = at[0].node < slice->graphs[0].first_input
				 ? CG_CHANGED_FUNCTION * BEFORE_INPUT
				 : CG_CHANGED_FUNCTION;
	/* That code or data lies elsewhere in another build is no cause. */
	const bool only_moved =
		cg_make_addresses(slice, at) &&
		(has_operands || !cg_instruction_at(slice, 0, at[0].node).site->is_edited);
	return only_moved ? weight * CG_POINTER_BESIDE_DATA : weight;
}
