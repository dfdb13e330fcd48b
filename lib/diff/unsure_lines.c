#include "diff/unsure_lines.h"

static const struct cg_unsure_lines *lines_of(const struct cg_pass *pass, int side)
{
	return &pass->sides[side]->pipeline->repair.unsure;
}

/*
 * Two traces that were made in different ways are unsure of different lines. Then each unsure line
 * must be among the other trace's hidden lines, or be a call that it shows and that the walk has
 * matched with a hidden line.
 */
static bool other_side_has_them(const struct cg_pass *pass, int side)
{
	const struct cg_unsure_lines *own = lines_of(pass, side), *other = lines_of(pass, !side);
	uint64_t surplus = 0;
	for (size_t id = 0; id < own->hidden.capacity; id++) {
		const uint64_t ours = own->hidden.at[id].lines,
			       theirs =
				       id < other->hidden.capacity ? other->hidden.at[id].lines : 0;
		if (own->hidden.at[id].is_unsure)
			surplus += ours - CG_MIN(ours, theirs);
	}
	return surplus <= pass->walk.skipped[!side];
}

static bool agree(const struct cg_pass *pass, const struct cg_unsure_digest digests[2])
{
	const struct cg_unsure_digest *a = &digests[CGDIFF_A], *b = &digests[CGDIFF_B];
	if (a->lines == b->lines)
		return a->names == b->names && (a->places == b->places || !a->places || !b->places);
	/* A pruned dump has only the digest, not the lines themselves. */
	for (int side = 0; side < 2; side++)
		if (digests[side].lines != lines_of(pass, side)->digest.lines ||
		    !other_side_has_them(pass, side))
			return false;
	return true;
}

static void compare_hidden_lines(struct cg_pass *pass)
{
	struct cg_unsure_digest digests[2];
	/* A trace that ends first is a hole already, and lacks the other's later lines. */
	for (size_t i = 0; i < pass->limits.list.count; i++)
		if (pass->limits.list.at[i].code == CG_LIMIT_ENDS_FIRST)
			return;
	for (int side = 0; side < 2; side++)
		if (!pass->sides[side]->ended ||
		    !cg_unsure_load(lines_of(pass, side), &cg_source_of(pass, side)->facts,
				    &digests[side]))
			return;
	if (agree(pass, digests))
		return;
	const bool at_cap = digests[CGDIFF_A].lines_at_cap + digests[CGDIFF_B].lines_at_cap > 0;
	cg_add_limit(&pass->limits, &pass->fault,
		     at_cap ? CG_LIMIT_DIFFERS_AT_CAP : CG_LIMIT_DIFFERS_WHERE_GUESSED,
		     .sides = CG_BOTH_SIDES, .numbers = { CG_DEPTH_CAP });
}

/* The third number of such a limit is a hash of the lines and their places; see log/events.c. */
static void compare_broken_lines(const struct cg_limits *limits)
{
	uint64_t hashes[2] = { 0, 0 };
	for (size_t i = 0; i < limits->list.count; i++) {
		const struct cg_limit *limit = &limits->list.at[i];
		if (limit->code == CG_LIMIT_BROKEN_LINES)
			hashes[limit->sides == cg_side_bit(CGDIFF_B)] += limit->numbers[2];
	}
	for (size_t i = 0; hashes[CGDIFF_A] == hashes[CGDIFF_B] && i < limits->list.count; i++) {
		struct cg_limit *limit = &limits->list.at[i];
		if (limit->code == CG_LIMIT_BROKEN_LINES) {
			limit->code = CG_LIMIT_EQUAL_BROKEN_LINES;
			limit->kind = CGDIFF_DOUBT_OTHER;
		}
	}
}

void cg_compare_unsure_lines(struct cg_pass *pass)
{
	compare_broken_lines(&pass->limits);
	compare_hidden_lines(pass);
}
