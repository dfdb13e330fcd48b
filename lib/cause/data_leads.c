/* The leads that go to the writers of what an instruction has read. */
#include "cause/leads.h"
#include "cause/operands.h"

enum {
	MOST_COPIES = 32,
	MOST_ADDRESS_STEPS = 1024,
	FARTHEST_OFFSET = 1 << 16,
};

#define CHOSEN_BY_ADDRESS 0.7F
#define CHOSEN_BY_LONE_LOAD 0.35F
#define OVERWRITTEN 0.3F
#define PAIRED_OTHERWISE 0.2F
#define BESIDE_SAME_WAY 0.1F
#define MOVED_PLACE 0.3F

/* Whether two instructions without partners have the same operation or the same operands. */
static bool compute_one_value(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	const struct cg_site *a = cg_instruction_at(slice, 0, at[0].node).site,
			     *b = cg_instruction_at(slice, 1, at[1].node).site;
	if (a->operation == 0 || b->operation == 0)
		return false;
	if (a->operation == b->operation)
		return true;
	struct cg_operands differing;
	cg_find_differing(slice, at, false, &differing);
	return differing.count == 0;
}

/* How surely the two writers of one byte stand for each other. */
static float weigh_counterparts(struct cg_slice *slice, const struct cg_byte_source sources[2])
{
	const struct cg_written_byte at[] = { sources[0].writer, sources[1].writer };
	if (!at[0].node || !at[1].node)
		return 0;
	const struct cg_execution a = cg_instruction_at(slice, 0, at[0].node),
				  b = cg_instruction_at(slice, 1, at[1].node);
	const uint32_t partner = cg_partner_in(slice, 0, at[0].node);
	if (partner == at[1].node ||
	    (cg_reads_input(&a, at[0].byte) && cg_reads_input(&b, at[1].byte)))
		return 1;
	const bool are_paired[] = { partner != 0, cg_partner_in(slice, 1, at[1].node) != 0 };
	if ((are_paired[0] || are_paired[1]) && a.site->token != b.site->token)
		return 0;
	/* Unless a compiler has unrolled a loop, the lone one is in a round that only its run
	 * makes. */
	if (are_paired[0] != are_paired[1] &&
	    !cg_is_in_changed_function(slice->graphs->sites, 0, a.site))
		return PAIRED_OTHERWISE;
	if (are_paired[0] || are_paired[1])
		return sources[0].address && sources[1].address ? PAIRED_OTHERWISE : 1;
	return compute_one_value(slice, at) ? 1 : 0;
}

/* All copies on edited lines look alike, so they are paired by chance. */
static bool has_sure_partner(struct cg_slice *slice, int side, uint32_t node)
{
	return cg_partner_in(slice, side, node) &&
	       !cg_instruction_at(slice, side, node).site->is_edited;
}

/* Whether both runs have run one instruction twice, and the byte comes from one time in each. */
static bool are_two_rounds(struct cg_slice *slice, const struct cg_byte_source sources[2])
{
	const uint32_t partner = cg_partner_in(slice, 0, sources[0].writer.node),
		       own = sources[1].writer.node;
	return partner != own && cg_partner_in(slice, 1, own) &&
	       cg_instruction_at(slice, 1, partner).site->address ==
		       cg_instruction_at(slice, 1, own).site->address;
}

/* Compilers and edits move values about in their own ways. So the byte is followed through the
 * copies that have no sure partners, to see whether the two sides meet again. */
static bool meet_behind_copies(struct cg_slice *slice, struct cg_byte_source sources[2])
{
	for (size_t step = 0; step < MOST_COPIES && weigh_counterparts(slice, sources) < 1;
	     step++) {
		bool moved = false;
		for (int side = 0; side < 2; side++)
			moved |= !has_sure_partner(slice, side, sources[side].writer.node) &&
				 cg_pass_copy(&slice->graphs[side], &sources[side]);
		if (!moved)
			return false;
	}
	return weigh_counterparts(slice, sources) == 1 && !are_two_rounds(slice, sources);
}

static void follow_loads(const struct cg_slice *slice, struct cg_leads *leads, int side,
			 const struct cg_byte_source *source, float weight)
{
	for (size_t i = 0; i < CG_KEPT_LOADS && source->loads[i]; i++)
		cg_add_lead_to(slice, leads, side,
			       (struct cg_written_byte){ source->loads[i], CG_ONLY_PLACE },
			       weight * (cg_partner_in(slice, side, source->loads[i])
						 ? CHOSEN_BY_ADDRESS
						 : CHOSEN_BY_LONE_LOAD));
}

/* Whether the other run wrote the byte later. This one's value may have been there too, until then.
 */
static bool is_earlier_writer(const struct cg_slice *slice, int side,
			      const struct cg_byte_source sources[2])
{
	const uint32_t other =
		cg_last_paired_node(&slice->partners, !side, sources[!side].writer.node);
	return sources[0].address && sources[1].address &&
	       sources[side].writer.node < cg_partner_in(slice, !side, other);
}

/* Another build may keep a table elsewhere. */
static bool read_one_place(struct cg_slice *slice, const struct cg_byte_source sources[2])
{
	struct cg_binary_place places[2];
	if (sources[0].address == sources[1].address)
		return true;
	for (int side = 0; side < 2; side++)
		places[side] = cg_place_in_changed_binary(
			slice->graphs->sites, side,
			cg_instruction_at(slice, side, sources[side].loads[0]).site,
			sources[side].address);
	return cg_are_one_place(places);
}

/* Where two runs read different places of one table, the addresses are the lead instead. */
static struct cg_outside_read find_outside_read(struct cg_slice *slice,
						const struct cg_byte_source sources[2])
{
	const bool is_untouched = !sources[0].writer.node && !sources[1].writer.node &&
				  read_one_place(slice, sources);
	for (int side = 2; side-- > 0;)
		if (is_untouched || (sources[side].writer.node &&
				     cg_is_unwritten(&slice->graphs[side], &sources[side])))
			return (struct cg_outside_read){ sources[side].address,
							 sources[side].loads[0], side,
							 !is_untouched };
	return (struct cg_outside_read){ 0 };
}

/* The writer of the operand that points at or shortly before the address; or 0. */
static uint32_t writer_of_pointer(const struct cg_execution *own, uint64_t address)
{
	for (const struct cg_flow_value *value = own->values; value < own->end; value++)
		if ((cg_is_operand(value) || value->role == CG_IS_INDEX) &&
		    value->size == CG_WORD && cg_distance(address, value->bits) < FARTHEST_OFFSET)
			return cg_writer_of(own, value, 0);
	return 0;
}

/* A literal that was edited may keep its address, so that nothing differs on the way to the line
 * that names it. */
static void follow_literal(struct cg_slice *slice, struct cg_leads *leads, float weight)
{
	const struct cg_outside_read *read = &leads->outside;
	uint32_t node = read->load;
	for (size_t step = 0; node && step < MOST_ADDRESS_STEPS; step++) {
		const struct cg_execution own = cg_instruction_at(slice, read->side, node);
		if (own.site->is_edited) {
			if (step > 0)
				cg_add_lead_to(slice, leads, read->side,
					       (struct cg_written_byte){ node, CG_ALL_BYTES },
					       weight);
			return;
		}
		node = writer_of_pointer(&own, read->address);
	}
}

/* The two runs read one byte, and found different values. */
static void follow_both(struct cg_slice *slice, struct cg_leads *leads,
			const struct cg_byte_source sources[2], float weight)
{
	const struct cg_written_byte a = sources[0].writer, b = sources[1].writer;
	const struct cg_outside_read outside = find_outside_read(slice, sources);
	if (outside.address) {
		leads->outside = outside;
		if (!outside.is_overwritten)
			follow_literal(slice, leads, weight);
		return;
	}
	const float sureness = weigh_counterparts(slice, sources);
	struct cg_byte_source earlier[] = { sources[0], sources[1] };
	if (sureness > 0)
		cg_add_lead(leads, a, b, weight * sureness);
	if (sureness == 1 && a.byte == b.byte && cg_partner_in(slice, 0, a.node) == b.node)
		return;
	if (sureness < 1 && meet_behind_copies(slice, earlier)) {
		cg_add_lead(leads, earlier[0].writer, earlier[1].writer, weight);
		weight *= BESIDE_SAME_WAY;
	}
	for (int side = 0; side < 2; side++) {
		const struct cg_written_byte own = sources[side].writer;
		const uint32_t partner = cg_partner_in(slice, side, own.node);
		follow_loads(slice, leads, side, &sources[side], weight);
		/* Both may have copied the same constant, but to different places. */
		if (!own.node && cg_partner_in(slice, side, sources[side].store))
			cg_add_lead_to(
				slice, leads, side,
				(struct cg_written_byte){ sources[side].store, CG_ONLY_PLACE },
				weight * CHOSEN_BY_ADDRESS);
		if (!own.node || sureness == 1)
			continue;
		if (!partner || cg_results_differ(slice, side, own, partner))
			cg_add_lead_to(slice, leads, side, own,
				       is_earlier_writer(slice, side, sources)
					       ? weight * OVERWRITTEN
					       : weight);
		/* Both may have stored the same value, but to different places. */
		if (partner && sources[side].address)
			cg_add_lead_to(slice, leads, side,
				       (struct cg_written_byte){ own.node, CG_ONLY_PLACE },
				       weight * CHOSEN_BY_ADDRESS);
	}
}

/* Only one run read it, so there is nothing to compare it with but its writer's partner. */
static void follow_alone(struct cg_slice *slice, struct cg_leads *leads, int side,
			 const struct cg_byte_source *source, float weight)
{
	const struct cg_written_byte own = source->writer;
	const uint32_t partner = cg_partner_in(slice, side, own.node);
	if (!partner || cg_results_differ(slice, side, own, partner))
		cg_add_lead_to(slice, leads, side, own, weight);
}

/* A seed can fill unset memory, and let another thread be the last to write. */
static bool is_owed_to_seed(struct cg_slice *slice, const struct cg_byte_source sources[2])
{
	if (!slice->graphs->sites->is_varied || !sources[0].address ||
	    sources[0].address != sources[1].address)
		return false;
	uint64_t writers[2];
	for (int side = 0; side < 2; side++) {
		if (cg_is_unwritten(&slice->graphs[side], &sources[side]))
			return true;
		writers[side] =
			slice->graphs[side].threads.at
				[cg_instruction_at(slice, side, sources[side].writer.node).thread];
	}
	return writers[0] != writers[1];
}

static void follow_operand(struct cg_slice *slice, struct cg_leads *leads,
			   struct cg_operand operand, float weight)
{
	bool has[2];
	if (is_owed_to_seed(slice, operand.sources)) {
		leads->is_owed_to_seed = true;
		return;
	}
	for (int side = 0; side < 2; side++) {
		has[side] = operand.sources[side].writer.node || operand.sources[side].address;
		cg_skip_copies(&slice->graphs[side], &operand.sources[side]);
	}
	if (has[0] && has[1])
		follow_both(slice, leads, operand.sources, weight);
	else
		follow_alone(slice, leads, has[1], &operand.sources[has[1]], weight);
}

static void follow_operands(struct cg_slice *slice, struct cg_leads *leads,
			    const struct cg_written_byte at[2], const struct cg_operands *operands,
			    float weight)
{
	bool has_data = false;
	for (size_t i = 0; i < operands->count; i++)
		has_data |= !operands->at[i].is_pointer;
	/* That two builds load from different addresses is no news. */
	const bool may_have_moved =
		at[0].byte == CG_ONLY_PLACE && at[1].node && slice->graphs->sites->are_two_builds;
	const float of_pointers = has_data         ? CG_POINTER_BESIDE_DATA
				  : may_have_moved ? MOVED_PLACE
						   : 1;
	for (size_t i = 0; i < operands->count; i++) {
		const size_t before = leads->count;
		const bool is_pointer = operands->at[i].is_pointer;
		follow_operand(slice, leads, operands->at[i],
			       is_pointer ? weight * of_pointers : weight);
		for (size_t added = before; added < leads->count && !is_pointer; added++)
			leads->is_explained |=
				cg_lead_explains(&leads->at[added], at[0].node && at[1].node);
	}
}

/* Addresses move with the build, but the distance between two that are compared does not. */
static bool compare_other_distance(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	uint64_t distances[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_execution own = cg_instruction_at(slice, side, at[side].node);
		uint64_t addresses[2];
		size_t count = 0;
		for (const struct cg_flow_value *value = own.values; value < own.end && count < 2;
		     value++)
			if (cg_is_operand(value) && cg_is_pointer(&slice->graphs[side], value))
				addresses[count++] = value->bits;
		if (count < 2 ||
		    (own.site->kind != CG_SITE_BRANCHES && own.site->kind != CG_SITE_COMPARES))
			return false;
		distances[side] = addresses[0] - addresses[1];
	}
	return distances[0] != distances[1] && distances[0] != -distances[1];
}

/* memcpy finds the end of its data by their length, and so chooses no byte by that. A table of
 * digits does, and nothing in the run has written such a table. */
static bool copies_in_library(struct cg_slice *slice, uint32_t node)
{
	const struct cg_execution own = cg_instruction_at(slice, 0, node);
	for (const struct cg_flow_value *value = own.values; value < own.end; value++)
		if (value->role == CG_IS_LOADED && cg_writer_of(&own, value, 0) != 0)
			return own.site->is_library;
	return false;
}

static void keep_pointers(struct cg_operands *operands)
{
	size_t kept = 0;
	for (size_t i = 0; i < operands->count; i++)
		if (operands->at[i].is_pointer)
			operands->at[kept++] = operands->at[i];
	operands->count = kept;
}

void cg_follow_data(struct cg_slice *slice, struct cg_leads *leads,
		    const struct cg_written_byte at[2], float weight)
{
	struct cg_operands operands = { .count = 0 };
	const bool is_pair = at[0].node && at[1].node;
	if (at[at[0].node == 0].byte != CG_ONLY_PLACE && !cg_find_copied(slice, at, &operands))
		cg_find_differing(slice, at, false, &operands);
	follow_operands(slice, leads, at, &operands, weight);
	if (is_pair && at[0].byte != CG_ONLY_PLACE) {
		leads->is_explained |= leads->count > 0 && compare_other_distance(slice, at);
		return;
	}
	cg_find_differing(slice, at, true, &operands);
	if (is_pair && copies_in_library(slice, at[0].node))
		keep_pointers(&operands);
	follow_operands(slice, leads, at, &operands,
			at[at[0].node == 0].byte == CG_ONLY_PLACE ? weight
								  : weight * CG_BESIDE_BRANCH);
}

void cg_find_first_leads(struct cg_slice *slice, const struct cg_written_byte symptom[2],
			 struct cg_leads *leads)
{
	struct cg_byte_source sources[] = { { .writer = symptom[0] }, { .writer = symptom[1] } };
	for (int side = 0; side < 2; side++)
		cg_skip_copies(&slice->graphs[side], &sources[side]);
	if (symptom[0].node && symptom[1].node)
		follow_both(slice, leads, sources, 1);
	for (int side = 0; side < 2; side++) {
		if (symptom[!side].node)
			continue;
		/* Why only this run has fetched the byte, or else has written it. */
		const uint32_t fetch = sources[side].loads[0];
		cg_add_lead_to(slice, leads, side, sources[side].writer, 1);
		cg_add_lead_to(slice, leads, side,
			       (struct cg_written_byte){ fetch ? fetch : symptom[side].node,
							 CG_ONLY_PLACE },
			       1);
	}
}
