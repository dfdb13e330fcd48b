#include "cause/leads.h"

#include "cause/cause.h"

enum {
	MOST_OPERANDS = 16,
	BRANCHES_SEARCHED = 1 << 12,
	PAIRS_SEARCHED = 32,
	NEAR_NODES = 32,
	MOST_COPIES = 32,
};

/* The weights of edges, */
#define POINTER_BESIDE_DATA 0.05F /* Addresses differ between any two builds. */
#define CHOSEN_BY_ADDRESS 0.7F
#define CHOSEN_BY_LONE_LOAD 0.35F
#define UNPAIRED_OPERAND 0.9F
#define FROM_ANOTHER_FRAME 0.45F
#define BESIDE_BRANCH 0.3F /* The data of an instruction that a branch accounts for. */
#define UNPAIRED_BRANCH 0.9F
#define EARLIER_BRANCH 0.25F
#define OVERWRITTEN 0.3F
#define PAIRED_OTHERWISE 0.2F
#define BESIDE_SAME_WAY 0.1F
/* and those of causes. */
#define EDITED_LINE 1.F
#define NEAR_EDIT 0.5F
#define OTHER_CODE 0.05F
#define UNEXPLAINED 0.03F
#define EXPLAINED_OTHERWISE 0.1F /* A factor, as is the next. */
#define BEFORE_INPUT 0.1F

/* Two operands, or a lone one, with the first byte that differs. */
struct operand {
	struct cg_byte_source sources[2];
	bool is_pointer;
};

struct operands {
	struct operand at[MOST_OPERANDS];
	size_t count;
};

static struct cg_execution instruction_at(struct cg_slice *slice, int side, uint32_t node)
{
	return cg_execution_of(&slice->graphs[side], node);
}

static uint32_t partner_of(const struct cg_slice *slice, int side, uint32_t node)
{
	return cg_partner_of_node(&slice->partners, side, node);
}

static void add_lead(struct cg_leads *leads, struct cg_written_byte a, struct cg_written_byte b,
		     float weight)
{
	if (leads->count < CG_MOST_LEADS && (a.node || b.node))
		leads->at[leads->count++] = (struct cg_lead){ { a, b }, weight };
}

/* A node together with its partner, if it has one. */
static void add_node(const struct cg_slice *slice, struct cg_leads *leads, int side,
		     struct cg_written_byte own, float weight)
{
	const uint32_t partner = partner_of(slice, side, own.node);
	const struct cg_written_byte other = { partner, partner ? own.byte : 0 };
	add_lead(leads, side ? other : own, side ? own : other, weight);
}

static bool have_equal_bits(const struct cg_flow_value *a, const struct cg_flow_value *b)
{
	return a->offset == b->offset &&
	       (a->bits ^ b->bits) << 8 * (sizeof(a->bits) - CG_MIN(a->size, b->size)) == 0;
}

/* An address and a number other than null do not stand for each other. */
static bool are_unlike(const struct cg_slice *slice, int side, const struct cg_flow_value *own,
		       const struct cg_flow_value *other)
{
	return own->bits != 0 && other->bits != 0 &&
	       cg_is_pointer(&slice->graphs[side], own) !=
		       cg_is_pointer(&slice->graphs[!side], other);
}

static bool is_wanted(const struct cg_flow_value *value, bool for_address, uint8_t byte,
		      bool is_wide)
{
	if (for_address)
		return value->role == CG_IS_INDEX;
	/* Vector instructions mostly work lane by lane. */
	return cg_is_operand(value) && (!is_wide || byte >= CG_ONLY_PLACE ||
					(size_t)(byte - value->offset) < sizeof(value->bits));
}

static bool is_wide(const struct cg_execution *instruction)
{
	return cg_result_of(instruction, sizeof(uint64_t)) != NULL;
}

static size_t first_difference(const struct cg_flow_value *const values[2], uint8_t preferred)
{
	const size_t size = CG_MIN(values[0]->size, values[1]->size),
		     wanted = preferred % sizeof(uint64_t);
	if (preferred < CG_ONLY_PLACE && wanted < size &&
	    cg_byte_of(values[0], wanted) != cg_byte_of(values[1], wanted))
		return wanted;
	size_t byte = 0;
	while (byte + 1 < size && cg_byte_of(values[0], byte) == cg_byte_of(values[1], byte))
		byte++;
	return byte;
}

/* A compiler may order operands as it likes, but those in the same place go first. */
static void set_twins_aside(const struct cg_flow_value *left[2][MOST_OPERANDS], size_t counts[2],
			    bool in_place)
{
	for (size_t b = counts[1]; b-- > 0;) {
		size_t a = 0;
		while (a < counts[0] &&
		       ((in_place && a != b) || !have_equal_bits(left[0][a], left[1][b])))
			a++;
		if (a == counts[0])
			continue;
		memmove(left[0] + a, left[0] + a + 1, (--counts[0] - a) * sizeof(*left[0]));
		memmove(left[1] + b, left[1] + b + 1, (--counts[1] - b) * sizeof(*left[1]));
	}
}

static void find_differing(struct cg_slice *slice, const struct cg_written_byte at[2],
			   bool for_address, struct operands *found)
{
	const struct cg_execution pair[] = { instruction_at(slice, 0, at[0].node),
					     instruction_at(slice, 1, at[1].node) };
	const struct cg_flow_value *left[2][MOST_OPERANDS];
	size_t counts[2] = { 0, 0 };
	for (int side = 0; side < 2; side++) {
		const bool wide = is_wide(&pair[side]);
		for (const struct cg_flow_value *value = pair[side].values; value < pair[side].end;
		     value++)
			if (is_wanted(value, for_address, at[side].byte, wide) &&
			    counts[side] < MOST_OPERANDS)
				left[side][counts[side]++] = value;
	}
	set_twins_aside(left, counts, true);
	set_twins_aside(left, counts, false);
	for (found->count = 0; found->count < CG_MAX(counts[0], counts[1]); found->count++) {
		const size_t i = found->count;
		const struct cg_flow_value *const values[] = { i < counts[0] ? left[0][i] : NULL,
							       i < counts[1] ? left[1][i] : NULL };
		const size_t byte =
			values[0] && values[1] ? first_difference(values, at[0].byte) : 0;
		found->at[i] = (struct operand){ .is_pointer = true };
		const bool is_mismatch =
			values[0] && values[1] && are_unlike(slice, 0, values[0], values[1]);
		for (int side = 0; side < 2; side++) {
			if (!values[side])
				continue;
			found->at[i].sources[side] =
				cg_source_of_byte(&pair[side], at[side].node, values[side], byte);
			found->at[i].is_pointer &=
				is_mismatch || cg_is_pointer(&slice->graphs[side], values[side]);
		}
	}
}

static bool results_differ(struct cg_slice *slice, int side, struct cg_written_byte own,
			   uint32_t partner)
{
	const struct cg_execution a = instruction_at(slice, side, own.node),
				  b = instruction_at(slice, !side, partner);
	const struct cg_flow_value *first = cg_result_of(&a, own.byte),
				   *second = cg_result_of(&b, own.byte);
	if (first && second && are_unlike(slice, side, first, second))
		return false;
	if (first && second && own.byte != CG_ALL_BYTES && a.site->operation == 0)
		return cg_byte_of(first, own.byte - first->offset) !=
		       cg_byte_of(second, own.byte - second->offset);
	return !first || !second || !have_equal_bits(first, second);
}

/* How surely the two writers of one byte stand for each other. */
static float weigh_counterparts(struct cg_slice *slice, const struct cg_byte_source sources[2])
{
	const struct cg_written_byte at[] = { sources[0].writer, sources[1].writer };
	if (!at[0].node || !at[1].node)
		return 0;
	const struct cg_execution a = instruction_at(slice, 0, at[0].node),
				  b = instruction_at(slice, 1, at[1].node);
	const uint32_t partner = partner_of(slice, 0, at[0].node);
	if (partner == at[1].node ||
	    (cg_reads_input(&a, at[0].byte) && cg_reads_input(&b, at[1].byte)))
		return 1;
	/* If only one has a partner, the other may be in a round that only its run makes. */
	const bool are_paired[] = { partner != 0, partner_of(slice, 1, at[1].node) != 0 };
	if (are_paired[0] || are_paired[1])
		return a.site->token != b.site->token ? 0
		       : are_paired[0] != are_paired[1] ||
				       (sources[0].address && sources[1].address)
			       ? PAIRED_OTHERWISE
			       : 1;
	return a.site->token == b.site->token ||
			       (a.site->operation != 0 && a.site->operation == b.site->operation)
		       ? 1
		       : 0;
}

/* Compilers move values about in their own ways. So the byte is followed through the copies that
 * have no partners, to see whether the two sides meet again. */
static bool meet_behind_copies(struct cg_slice *slice, struct cg_byte_source sources[2])
{
	for (size_t step = 0; step < MOST_COPIES && weigh_counterparts(slice, sources) < 1;
	     step++) {
		bool moved = false;
		for (int side = 0; side < 2; side++)
			moved |= !partner_of(slice, side, sources[side].writer.node) &&
				 cg_pass_copy(&slice->graphs[side], &sources[side]);
		if (!moved)
			return false;
	}
	return weigh_counterparts(slice, sources) == 1;
}

static void follow_loads(const struct cg_slice *slice, struct cg_leads *leads, int side,
			 const struct cg_byte_source *source, float weight)
{
	for (size_t i = 0; i < CG_KEPT_LOADS && source->loads[i]; i++)
		add_node(slice, leads, side,
			 (struct cg_written_byte){ source->loads[i], CG_ONLY_PLACE },
			 weight * (partner_of(slice, side, source->loads[i])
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
	       sources[side].writer.node < partner_of(slice, !side, other);
}

/* The two runs read one byte, and found different values. */
static void follow_both(struct cg_slice *slice, struct cg_leads *leads,
			const struct cg_byte_source sources[2], float weight)
{
	const struct cg_written_byte a = sources[0].writer, b = sources[1].writer;
	const float sureness = weigh_counterparts(slice, sources);
	struct cg_byte_source earlier[] = { sources[0], sources[1] };
	if (sureness > 0)
		add_lead(leads, a, b, weight * sureness);
	if (sureness == 1 && a.byte == b.byte && partner_of(slice, 0, a.node) == b.node)
		return;
	if (sureness < 1 && meet_behind_copies(slice, earlier)) {
		add_lead(leads, earlier[0].writer, earlier[1].writer, weight);
		weight *= BESIDE_SAME_WAY;
	}
	for (int side = 0; side < 2; side++) {
		const struct cg_written_byte own = sources[side].writer;
		const uint32_t partner = partner_of(slice, side, own.node);
		follow_loads(slice, leads, side, &sources[side], weight);
		/* Both may have copied the same constant, but to different places. */
		if (!own.node && partner_of(slice, side, sources[side].store))
			add_node(slice, leads, side,
				 (struct cg_written_byte){ sources[side].store, CG_ONLY_PLACE },
				 weight * CHOSEN_BY_ADDRESS);
		if (!own.node || sureness == 1)
			continue;
		if (!partner || results_differ(slice, side, own, partner))
			add_node(slice, leads, side, own,
				 is_earlier_writer(slice, side, sources) ? weight * OVERWRITTEN
									 : weight);
		/* Both may have stored the same value, but to different places. */
		if (partner && sources[side].address)
			add_node(slice, leads, side,
				 (struct cg_written_byte){ own.node, CG_ONLY_PLACE },
				 weight * CHOSEN_BY_ADDRESS);
	}
}

/* Only one run read it, so there is nothing to compare it with but its writer's partner. */
static void follow_alone(struct cg_slice *slice, struct cg_leads *leads, int side, uint32_t reader,
			 const struct cg_byte_source *source, float weight)
{
	const struct cg_written_byte own = source->writer;
	const uint32_t partner = partner_of(slice, side, own.node);
	if (partner && results_differ(slice, side, own, partner)) {
		add_node(slice, leads, side, own, weight);
	} else if (own.node && !partner) {
		const uint32_t frame = instruction_at(slice, side, reader).node->caller;
		const bool is_near = !source->address ||
				     instruction_at(slice, side, own.node).node->caller == frame;
		add_node(slice, leads, side, own,
			 weight * (is_near ? UNPAIRED_OPERAND : FROM_ANOTHER_FRAME));
	}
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
			slice->graphs[side]
				.threads
				.at[instruction_at(slice, side, sources[side].writer.node).thread];
	}
	return writers[0] != writers[1];
}

static void follow_operand(struct cg_slice *slice, struct cg_leads *leads,
			   const struct cg_written_byte at[2], struct operand operand, float weight)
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
		follow_alone(slice, leads, has[1], at[has[1]].node, &operand.sources[has[1]],
			     weight);
}

/* For a pair, a writer that differs is an explanation. A lone instruction needs a pair for one. */
static bool explains(const struct cg_lead *lead, bool is_of_pair)
{
	const bool is_pair = lead->at[0].node && lead->at[1].node;
	return lead->at[lead->at[0].node == 0].byte != CG_ONLY_PLACE && (is_of_pair || is_pair);
}

static void follow_operands(struct cg_slice *slice, struct cg_leads *leads,
			    const struct cg_written_byte at[2], const struct operands *operands,
			    float weight)
{
	bool has_data = false;
	for (size_t i = 0; i < operands->count; i++)
		has_data |= !operands->at[i].is_pointer;
	for (size_t i = 0; i < operands->count; i++) {
		const size_t before = leads->count;
		const bool is_pointer = operands->at[i].is_pointer;
		follow_operand(slice, leads, at, operands->at[i],
			       is_pointer && has_data ? weight * POINTER_BESIDE_DATA : weight);
		for (size_t added = before; added < leads->count && !is_pointer; added++)
			leads->is_explained |=
				explains(&leads->at[added], at[0].node && at[1].node);
	}
}

/* Through a copy, only the byte in question is followed. */
static bool find_copied(struct cg_slice *slice, const struct cg_written_byte at[2],
			struct operands *found)
{
	struct operand operand = { .is_pointer = true };
	for (int side = 0; side < 2; side++) {
		if (!at[side].node)
			continue;
		const struct cg_execution own = instruction_at(slice, side, at[side].node);
		const struct cg_flow_value *from = cg_copied_from(&own, at[side].byte);
		if (!from)
			return false;
		operand.sources[side] =
			cg_source_of_byte(&own, at[side].node, from, at[side].byte - from->offset);
		operand.is_pointer &= cg_is_pointer(&slice->graphs[side], from);
	}
	found->at[0] = operand;
	found->count = 1;
	return true;
}

/* Addresses move with the build, but the distance between two that are compared does not. */
static bool compare_other_distance(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	uint64_t distances[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_execution own = instruction_at(slice, side, at[side].node);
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
	const struct cg_execution own = instruction_at(slice, 0, node);
	for (const struct cg_flow_value *value = own.values; value < own.end; value++)
		if (value->role == CG_IS_LOADED && cg_writer_of(&own, value, 0) != 0)
			return own.site->is_library;
	return false;
}

static void keep_pointers(struct operands *operands)
{
	size_t kept = 0;
	for (size_t i = 0; i < operands->count; i++)
		if (operands->at[i].is_pointer)
			operands->at[kept++] = operands->at[i];
	operands->count = kept;
}

static void follow_data(struct cg_slice *slice, struct cg_leads *leads,
			const struct cg_written_byte at[2], float weight)
{
	struct operands operands = { .count = 0 };
	const bool is_pair = at[0].node && at[1].node;
	if (at[at[0].node == 0].byte != CG_ONLY_PLACE && !find_copied(slice, at, &operands))
		find_differing(slice, at, false, &operands);
	follow_operands(slice, leads, at, &operands, weight);
	if (is_pair && at[0].byte != CG_ONLY_PLACE) {
		leads->is_explained |= leads->count > 0 && compare_other_distance(slice, at);
		return;
	}
	find_differing(slice, at, true, &operands);
	if (is_pair && copies_in_library(slice, at[0].node))
		keep_pointers(&operands);
	follow_operands(slice, leads, at, &operands,
			at[at[0].node == 0].byte == CG_ONLY_PLACE ? weight
								  : weight * BESIDE_BRANCH);
}

static bool leaves_block(const struct cg_execution *branch)
{
	return branch->values < branch->end && branch->end[-1].role == CG_IS_FLAGS &&
	       branch->end[-1].bits;
}

/* Whether a computed jump got its target by another number, as from a table. */
static bool has_other_index(struct cg_slice *slice, const uint32_t nodes[2])
{
	struct cg_written_byte at[] = { { nodes[0], CG_ALL_BYTES }, { nodes[1], CG_ALL_BYTES } };
	struct operands operands;
	for (int step = 0; step < 3; step++) {
		find_differing(slice, at, true, &operands);
		for (size_t i = 0; i < operands.count; i++)
			if (!operands.at[i].is_pointer)
				return true;
		find_differing(slice, at, false, &operands);
		if (operands.count == 0)
			return false;
		const struct operand *next =
			&operands.at[operands.count > 1 && operands.at[0].is_pointer];
		for (int side = 0; side < 2; side++)
			at[side].node = next->sources[side].writer.node;
	}
	return false;
}

/* Whether both come to one line within a few instructions, which compilers may order as they like.
 */
static bool meet_at_once(struct cg_slice *slice, const uint32_t nodes[2])
{
	for (uint32_t a = 1; a <= 4; a++)
		for (uint32_t b = 1; b <= 4; b++)
			if (instruction_at(slice, 0, nodes[0] + a).site->line_token ==
			    instruction_at(slice, 1, nodes[1] + b).site->line_token)
				return true;
	return false;
}

/* A compiler may turn a test round, so two outcomes tell only where the operands differ too. */
bool cg_part_ways(struct cg_slice *slice, const uint32_t nodes[2])
{
	const struct cg_execution a = instruction_at(slice, 0, nodes[0]),
				  b = instruction_at(slice, 1, nodes[1]);
	const bool outcomes_differ =
		a.site->kind == CG_SITE_BRANCHES && leaves_block(&a) != leaves_block(&b);
	if ((a.site->kind != CG_SITE_BRANCHES && a.site->kind != CG_SITE_CALLS &&
	     !a.site->is_indirect) ||
	    (!outcomes_differ && partner_of(slice, 0, nodes[0] + 1) == nodes[1] + 1))
		return false;
	const struct cg_site *const next[] = { instruction_at(slice, 0, nodes[0] + 1).site,
					       instruction_at(slice, 1, nodes[1] + 1).site };
	if (a.site->kind == CG_SITE_CALLS)
		return next[0]->function != next[1]->function &&
		       next[0]->line_token != next[1]->line_token &&
		       !slice->are_one_function(slice->context, next);
	struct operands operands;
	find_differing(slice,
		       (struct cg_written_byte[]){ { nodes[0], CG_ALL_BYTES },
						   { nodes[1], CG_ALL_BYTES } },
		       false, &operands);
	if (a.site->is_indirect)
		return next[0]->line_token != next[1]->line_token &&
		       ((!next[0]->is_edited && !next[1]->is_edited) ||
			has_other_index(slice, nodes));
	if (operands.count == 0)
		return a.site->is_edited && next[0]->line_token != next[1]->line_token;
	return next[0]->line_token == next[1]->line_token
		       ? outcomes_differ && !a.site->is_edited
		       : outcomes_differ ||
				 (!operands.at[0].is_pointer && !meet_at_once(slice, nodes));
}

/* The other run may have a test that this one lacks, just where the two come apart. */
static void follow_other_branch(struct cg_slice *slice, struct cg_leads *leads, int side,
				uint32_t node)
{
	const uint32_t partner =
		partner_of(slice, side, cg_last_paired_node(&slice->partners, side, node));
	for (uint32_t other = partner + 1;
	     partner && other <= partner + NEAR_NODES && !partner_of(slice, !side, other);
	     other++) {
		const struct cg_site *site = instruction_at(slice, !side, other).site;
		if (site->kind == CG_SITE_BRANCHES && site->is_edited) {
			add_node(slice, leads, !side,
				 (struct cg_written_byte){ other, CG_ALL_BYTES }, 1);
			return;
		}
	}
}

/*
 * An instruction without a partner may have run because a branch went two ways. That is likeliest
 * for the last branch of its frames that has a partner. But pairing goes by looks, and may have
 * paired later ones by chance.
 */
static void follow_control(struct cg_slice *slice, struct cg_leads *leads, int side, uint32_t node)
{
	const uint32_t nearest = instruction_at(slice, side, node).node->control;
	uint32_t nodes[2] = { 0, 0 }, passed = 0, outermost = node, edited = 0;
	nodes[side] = nearest;
	for (size_t steps = 0; nodes[side] && steps < BRANCHES_SEARCHED && passed < PAIRS_SEARCHED;
	     steps++) {
		const struct cg_execution control = instruction_at(slice, side, nodes[side]);
		nodes[!side] = partner_of(slice, side, nodes[side]);
		if (nodes[!side] && cg_part_ways(slice, nodes)) {
			leads->is_explained = passed == 0;
			add_node(slice, leads, side,
				 (struct cg_written_byte){ nodes[side], CG_ALL_BYTES },
				 passed == 0 ? 1 : EARLIER_BRANCH);
			break;
		}
		passed += nodes[!side] != 0;
		outermost = passed == 0 ? nodes[side] : outermost;
		edited = passed == 0 && control.site->is_edited ? nodes[side] : edited;
		nodes[side] = control.node->control;
	}
	const float weight = leads->is_explained ? BESIDE_BRANCH : UNPAIRED_BRANCH;
	add_node(slice, leads, side, (struct cg_written_byte){ edited, CG_ALL_BYTES }, weight);
	if (outermost != node)
		add_node(slice, leads, side, (struct cg_written_byte){ nearest, CG_ALL_BYTES },
			 weight);
	if (!leads->is_explained)
		follow_other_branch(slice, leads, side, outermost);
}

/* Two arms of one line look alike, and so their instructions may have been paired. */
static void follow_control_of_pair(struct cg_slice *slice, struct cg_leads *leads,
				   const struct cg_written_byte at[2])
{
	const uint32_t controls[] = { instruction_at(slice, 0, at[0].node).node->control,
				      instruction_at(slice, 1, at[1].node).node->control };
	if (controls[0] && partner_of(slice, 0, controls[0]) == controls[1] &&
	    !cg_part_ways(slice, controls)) {
		const struct cg_site *site = instruction_at(slice, 0, at[0].node).site;
		/* Calls of two functions are proof enough that the branch before them went two
		 * ways. */
		leads->is_explained = site->kind == CG_SITE_CALLS && !site->is_edited;
		if (leads->is_explained)
			add_node(slice, leads, 0,
				 (struct cg_written_byte){ controls[0], CG_ALL_BYTES }, 1);
		return;
	}
	for (int side = 0; side < 2 && !leads->is_explained; side++)
		follow_control(slice, leads, side, at[side].node);
}

static float weigh_input(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	uint64_t offsets[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_execution own = instruction_at(slice, side, at[side].node);
		if (!cg_reads_input(&own, at[side].byte))
			return slice->graphs->sites->are_two_builds ? UNEXPLAINED
								    : CG_CHANGED_FUNCTION;
		offsets[side] =
			(own.values->bits + at[side].byte) % (UINT64_C(1) << CG_CHANNEL_SHIFT);
	}
	/* The runs may have read different parts of one input. */
	return offsets[0] == offsets[1] || !slice->graphs->sites->are_two_builds ? 1 : UNEXPLAINED;
}

static float weigh_code(struct cg_slice *slice, int side, uint32_t node,
			const struct cg_leads *leads, bool is_alone)
{
	struct cg_sites *sites = slice->graphs->sites;
	const struct cg_execution own = instruction_at(slice, side, node);
	const struct cg_site *site = own.site;
	/* What runs under a call that only one side makes is that call's doing. */
	const bool is_explained =
			   leads->is_explained || (is_alone && own.node->caller &&
						   !partner_of(slice, side, own.node->caller)),
		   is_first = !is_explained && !site->is_library &&
			      (is_alone || leads->count == 0 || site->operation != 0);
	float weight = leads->count == 0 ? UNEXPLAINED : 0;
	if (site->is_edited || (is_first && cg_place_of_site(sites, side, site).is_edited))
		weight = is_explained ? EDITED_LINE * EXPLAINED_OTHERWISE : EDITED_LINE;
	else if (is_first && cg_place_of_site(sites, side, site).is_near_edit)
		weight = NEAR_EDIT;
	else if (is_first && is_alone && leads->count == 0 && site->kind == CG_SITE_COMPUTES &&
		 cg_is_in_changed_function(sites, side, site))
		weight = 2 * OTHER_CODE;
	else if (is_alone && !leads->is_explained && !site->is_library)
		weight = OTHER_CODE;
	return node < slice->graphs[side].first_input ? weight * BEFORE_INPUT : weight;
}

/* Between compilers, partners may do unrelated work. Those that do the same stand on one line, and
 * make the same kind of value. */
static bool do_the_same_work(struct cg_slice *slice, const struct cg_written_byte at[2])
{
	const struct cg_execution a = instruction_at(slice, 0, at[0].node),
				  b = instruction_at(slice, 1, at[1].node);
	const struct cg_flow_value *first = cg_result_of(&a, at[0].byte),
				   *second = cg_result_of(&b, at[1].byte);
	return a.site->line_token == b.site->line_token && first && second &&
	       cg_is_pointer(&slice->graphs[0], first) ==
		       cg_is_pointer(&slice->graphs[1], second) &&
	       (a.site->token == b.site->token ||
		(cg_looks_like_double(first->bits) && cg_looks_like_double(second->bits)));
}

/* Whether the machine code of a pair, on a line that was not changed, may be what makes it differ.
 * Where one compiler has vectorised a loop, the writers of a double's operands have no partners. */
static bool differs_by_itself(struct cg_slice *slice, const struct cg_written_byte at[2],
			      const struct cg_leads *leads)
{
	const struct cg_execution own = instruction_at(slice, 0, at[0].node);
	const struct cg_flow_value *result = cg_result_of(&own, at[0].byte);
	const bool is_double = result && cg_looks_like_double(result->bits);
	for (size_t i = 0; i < leads->count; i++)
		if (explains(&leads->at[i], !is_double) || (!is_double && own.site->operation == 0))
			return false;
	return !own.site->is_library && own.site->kind == CG_SITE_COMPUTES &&
	       do_the_same_work(slice, at) &&
	       cg_is_in_changed_function(slice->graphs->sites, 0, own.site);
}

static bool makes_address(struct cg_slice *slice, int side, uint32_t node)
{
	const struct cg_execution own = instruction_at(slice, side, node);
	const struct cg_flow_value *result = cg_result_of(&own, CG_ALL_BYTES);
	return result && cg_is_pointer(&slice->graphs[side], result);
}

float cg_find_leads(struct cg_slice *slice, const struct cg_written_byte at[2],
		    struct cg_leads *leads)
{
	const int side = at[0].node == 0;
	const bool is_alone = !at[!side].node;
	const struct cg_execution own = instruction_at(slice, side, at[side].node);
	leads->count = 0;
	leads->is_explained = leads->is_owed_to_seed = false;
	if (own.site->is_allocator)
		return 0;
	if (cg_reads_input(&own, at[side].byte))
		return weigh_input(slice, at);
	if (is_alone)
		follow_control(slice, leads, side, at[side].node);
	const size_t of_control = leads->count;
	const bool by_branch = leads->is_explained;
	follow_data(slice, leads, at, by_branch ? BESIDE_BRANCH : 1);
	if (leads->is_owed_to_seed && at[side].byte != CG_ONLY_PLACE) {
		leads->count = 0;
		return 1;
	}
	for (size_t i = 0; i < of_control && leads->is_explained && !by_branch; i++)
		leads->at[i].weight *= BESIDE_BRANCH;
	if (!is_alone && at[side].byte == CG_ONLY_PLACE)
		return 0;
	const bool has_operands = leads->count > 0;
	if (!is_alone && !has_operands)
		follow_control_of_pair(slice, leads, at);
	float weight = weigh_code(slice, side, at[side].node, leads, is_alone);
	if (is_alone)
		return weight;
	weight = CG_MAX(weight, weigh_code(slice, 1, at[1].node, leads, false));
	if (weight < CG_CHANGED_FUNCTION && differs_by_itself(slice, at, leads))
		weight = at[0].node < slice->graphs[0].first_input
				 ? CG_CHANGED_FUNCTION * BEFORE_INPUT
				 : CG_CHANGED_FUNCTION;
	/* That code or data lies elsewhere in another build is no cause. */
	const bool only_moved =
		makes_address(slice, 0, at[0].node) && makes_address(slice, 1, at[1].node) &&
		(has_operands || !instruction_at(slice, 0, at[0].node).site->is_edited);
	return only_moved ? weight * POINTER_BESIDE_DATA : weight;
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
		add_node(slice, leads, side, sources[side].writer, 1);
		add_node(slice, leads, side,
			 (struct cg_written_byte){ sources[side].writer.node, CG_ONLY_PLACE }, 1);
		add_node(slice, leads, side,
			 (struct cg_written_byte){ sources[side].loads[0], CG_ONLY_PLACE }, 1);
	}
}
