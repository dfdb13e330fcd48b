/* The leads that go to the branches which made an instruction run. */
#include "cause/leads.h"
#include "cause/operands.h"

enum {
	BRANCHES_SEARCHED = 1 << 12,
	PAIRS_SEARCHED = 32,
	NEAR_NODES = 32,
	MOST_WAYS = 1 << 20,
};

#define EARLIER_BRANCH 0.25F
#define PAST_PAIRED_CALL 0.5F /* A factor. */

static bool leaves_block(const struct cg_execution *branch)
{
	return branch->values < branch->end && branch->end[-1].role == CG_IS_FLAGS &&
	       branch->end[-1].bits;
}

/* Whether a computed jump got its target by another number, as from a table. */
static bool has_other_index(struct cg_slice *slice, const uint32_t nodes[2])
{
	struct cg_written_byte at[] = { { nodes[0], CG_ALL_BYTES }, { nodes[1], CG_ALL_BYTES } };
	struct cg_operands operands;
	for (int step = 0; step < 3; step++) {
		cg_find_differing(slice, at, true, &operands);
		for (size_t i = 0; i < operands.count; i++)
			if (!operands.at[i].is_pointer)
				return true;
		cg_find_differing(slice, at, false, &operands);
		if (operands.count == 0)
			return false;
		const struct cg_operand *next =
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
			if (cg_instruction_at(slice, 0, nodes[0] + a).site->line_token ==
			    cg_instruction_at(slice, 1, nodes[1] + b).site->line_token)
				return true;
	return false;
}

/* A compiler may turn a test round, so two outcomes tell only where the operands differ too. */
bool cg_part_ways(struct cg_slice *slice, const uint32_t nodes[2])
{
	const struct cg_execution a = cg_instruction_at(slice, 0, nodes[0]),
				  b = cg_instruction_at(slice, 1, nodes[1]);
	const bool outcomes_differ =
		a.site->kind == CG_SITE_BRANCHES && leaves_block(&a) != leaves_block(&b);
	if (a.site->kind != CG_SITE_BRANCHES && a.site->kind != CG_SITE_CALLS &&
	    !a.site->is_indirect)
		return false;
	/* This only saves time: partners have one line token, so the tests below would agree. */
	if (!outcomes_differ && cg_partner_in(slice, 0, nodes[0] + 1) == nodes[1] + 1)
		return false;
	const struct cg_site *const next[] = { cg_instruction_at(slice, 0, nodes[0] + 1).site,
					       cg_instruction_at(slice, 1, nodes[1] + 1).site };
	const struct cg_sites *sites = slice->graphs->sites;
	if (a.site->kind == CG_SITE_CALLS)
		return next[0]->function != next[1]->function &&
		       next[0]->line_token != next[1]->line_token &&
		       !sites->are_one_function(sites->context, next);
	struct cg_operands operands;
	cg_find_differing(slice,
			  (struct cg_written_byte[]){ { nodes[0], CG_ALL_BYTES },
						      { nodes[1], CG_ALL_BYTES } },
			  false, &operands);
	/* One way may start with other lines in the two builds, if those were edited. */
	const bool lines_differ = next[0]->line_token != next[1]->line_token,
		   lines_are_kept = !next[0]->is_edited && !next[1]->is_edited;
	if (a.site->is_indirect)
		return lines_differ && (lines_are_kept || has_other_index(slice, nodes));
	if (operands.count == 0)
		return a.site->is_edited && lines_differ && (lines_are_kept || outcomes_differ);
	return outcomes_differ ||
	       (lines_differ && !operands.at[0].is_pointer && !meet_at_once(slice, nodes));
}

/* The other run may have a test that this one lacks, just where the two come apart. */
static void follow_other_branch(struct cg_slice *slice, struct cg_leads *leads, int side,
				uint32_t node)
{
	const uint32_t partner =
		cg_partner_in(slice, side, cg_last_paired_node(&slice->partners, side, node));
	for (uint32_t other = partner + 1;
	     partner && other <= partner + NEAR_NODES && !cg_partner_in(slice, !side, other);
	     other++) {
		const struct cg_site *site = cg_instruction_at(slice, !side, other).site;
		if (site->kind == CG_SITE_BRANCHES && site->is_edited) {
			cg_add_lead_to(slice, leads, !side,
				       (struct cg_written_byte){ other, CG_ALL_BYTES }, 1);
			return;
		}
	}
}

/* The first of these branches, and of those before it, that went two ways. Pairing goes by looks,
 * and may have paired later ones by chance. But each call that both runs have made since then makes
 * that less likely. */
static struct cg_way_up find_parting(struct cg_slice *slice, int side, uint32_t node)
{
	uint32_t nodes[2] = { 0, 0 };
	float weight = EARLIER_BRANCH;
	nodes[side] = node;
	for (size_t steps = 0, pairs = 0;
	     nodes[side] && steps < BRANCHES_SEARCHED && pairs < PAIRS_SEARCHED; steps++) {
		nodes[!side] = cg_partner_in(slice, side, nodes[side]);
		if (nodes[!side] && cg_part_ways(slice, nodes))
			return (struct cg_way_up){ .parting = nodes[side],
						   .weight = steps == 0 ? 1 : weight,
						   .is_nearest = steps == 0 };
		const struct cg_execution own = cg_instruction_at(slice, side, nodes[side]);
		pairs += nodes[!side] != 0;
		if (nodes[!side] && own.site->kind == CG_SITE_CALLS && !own.site->is_library)
			weight *= PAST_PAIRED_CALL;
		nodes[side] = own.node->control;
	}
	return (struct cg_way_up){ 0 };
}

static uint64_t key_of(int side, uint32_t node)
{
	return (uint64_t)node << 1 | (uint64_t)side;
}

static const struct cg_way_up *known_way(const struct cg_slice *slice, int side, uint32_t node)
{
	const uint64_t index = cg_map_get(&slice->way_indexes, key_of(side, node));
	return index ? &slice->ways.at[index - 1] : NULL;
}

static void keep_way(struct cg_slice *slice, int side, uint32_t node, struct cg_way_up way)
{
	struct cgdiff_error *err = slice->graphs->sites->err;
	if (slice->ways.count == MOST_WAYS && cg_map_reset(&slice->way_indexes, 0, err))
		slice->ways.count = 0;
	if (CG_PUSH(slice->ways, way, err))
		cg_map_set(&slice->way_indexes, key_of(side, node), slice->ways.count, err);
}

/* Many instructions share most of their way, which may cross the whole run. So it is kept. */
static struct cg_way_up find_way_up(struct cg_slice *slice, int side, uint32_t branch)
{
	struct cg_way_up way = { 0 };
	for (slice->lone_branches.count = 0;
	     branch && !known_way(slice, side, branch) && !cg_partner_in(slice, side, branch);) {
		const struct cg_execution own = cg_instruction_at(slice, side, branch);
		if (slice->lone_branches.count == MOST_WAYS / 2 ||
		    !CG_PUSH(slice->lone_branches,
			     ((struct cg_lone_branch){ branch, own.site->is_edited }),
			     slice->graphs->sites->err))
			branch = 0;
		else
			branch = own.node->control;
	}
	if (branch && known_way(slice, side, branch)) {
		way = *known_way(slice, side, branch);
	} else if (branch) {
		way = find_parting(slice, side, branch);
		keep_way(slice, side, branch, way);
	}
	for (size_t i = slice->lone_branches.count; i-- > 0;) {
		const struct cg_lone_branch lone = slice->lone_branches.at[i];
		way.outermost = way.outermost ? way.outermost : lone.node;
		way.edited = way.edited || !lone.is_edited ? way.edited : lone.node;
		keep_way(slice, side, lone.node, way);
	}
	return way;
}

/* An instruction without a partner may have run because a branch went two ways. That is likeliest
 * for the last branch of its frames that has a partner. */
void cg_follow_control(struct cg_slice *slice, struct cg_leads *leads, int side, uint32_t node)
{
	const uint32_t nearest = cg_instruction_at(slice, side, node).node->control;
	const struct cg_way_up way = find_way_up(slice, side, nearest);
	leads->is_explained = way.is_nearest;
	cg_add_lead_to(slice, leads, side, (struct cg_written_byte){ way.parting, CG_ALL_BYTES },
		       way.weight);
	cg_add_lead_to(slice, leads, side, (struct cg_written_byte){ way.edited, CG_ALL_BYTES }, 1);
	if (way.outermost)
		cg_add_lead_to(slice, leads, side,
			       (struct cg_written_byte){ nearest, CG_ALL_BYTES }, 1);
	if (!way.is_nearest)
		follow_other_branch(slice, leads, side, way.outermost ? way.outermost : node);
}

/* Two arms of one line look alike, and so their instructions may have been paired. */
void cg_follow_control_of_pair(struct cg_slice *slice, struct cg_leads *leads,
			       const struct cg_written_byte at[2])
{
	const uint32_t controls[] = { cg_instruction_at(slice, 0, at[0].node).node->control,
				      cg_instruction_at(slice, 1, at[1].node).node->control };
	if (controls[0] && cg_partner_in(slice, 0, controls[0]) == controls[1] &&
	    !cg_part_ways(slice, controls)) {
		const struct cg_site *site = cg_instruction_at(slice, 0, at[0].node).site;
		/* Calls of two functions are proof enough that the branch before them went two
		 * ways. */
		leads->is_explained = site->kind == CG_SITE_CALLS && !site->is_edited;
		if (leads->is_explained)
			cg_add_lead_to(slice, leads, 0,
				       (struct cg_written_byte){ controls[0], CG_ALL_BYTES }, 1);
		return;
	}
	for (int side = 0; side < 2 && !leads->is_explained; side++)
		cg_follow_control(slice, leads, side, at[side].node);
}
