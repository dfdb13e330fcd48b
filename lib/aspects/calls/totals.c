#include "aspects/calls/totals.h"

#include <stdlib.h>

#include <xxhash.h>

#include "symbols/normalise.h"

enum {
	MOST_FINE_GROUPS = 1000,
	MOST_PLACES = 2000,
	FEWEST_UNRELATED_CALLS = 8
};

static struct cgdiff_group *find_group(struct cg_totals *totals, const struct cg_draft *draft,
				       const struct cg_stacks *stacks)
{
	const struct cgdiff_hunk *hunk = &draft->hunk;
	/* With many groups, new ones get coarser, which bounds their number. */
	const bool fine = totals->groups.count < MOST_FINE_GROUPS,
		   placed = totals->groups.count < MOST_PLACES;
	const char *process = hunk->process[hunk->process[CGDIFF_A] == NULL];
	const uint32_t key[] = {
		fine && process ? XXH32(process, strcspn(process, " "), 0) : process != NULL,
		hunk->kind,
		placed ? draft->place : UINT32_MAX,
		fine && hunk->side[0].name ? draft->side[0].first.name : UINT32_MAX,
		fine && hunk->side[1].name ? draft->side[1].first.name : UINT32_MAX,
	};
	uint32_t id;
	if (!cg_intern(&totals->group_keys, key, sizeof(key), &id, stacks->err))
		return NULL;
	if (id < totals->groups.count)
		return &totals->groups.at[id];
	const struct cgdiff_group group = {
		.kind = hunk->kind,
		.place =
			placed && hunk->stack_depth > 0 ? hunk->stack[hunk->stack_depth - 1] : NULL,
		.process = process,
		.line = { hunk->side[0].line, hunk->side[1].line },
	};
	return CG_PUSH(totals->groups, group, stacks->err) ? &totals->groups.at[id] : NULL;
}

struct cgdiff_group *cg_totals_add_hunk(struct cg_totals *totals, const struct cg_draft *draft,
					const struct cg_stacks *stacks)
{
	struct cgdiff_group *group = find_group(totals, draft, stacks);
	if (!group)
		return NULL;
	group->hunks++;
	totals->summary.hunks++;
	totals->summary.approximate_hunks += draft->hunk.precision == CGDIFF_APPROXIMATE;
	bool last = true;
	for (int side = 0; side < 2; side++) {
		group->calls[side] += draft->hunk.side[side].calls;
		totals->summary.only[side] += draft->hunk.side[side].calls;
		struct cg_lane *lane = draft->side[side].lane;
		last = last && !cg_lane_has(lane, draft->side[side].end) &&
		       !(lane && lane->excerpt);
	}
	totals->ends_apart |= last;
	totals->ends_apart_here |= last;
	return group;
}

static struct cg_call_counts count_calls(const struct cg_totals *totals,
					 const struct cg_stacks *stacks, uint32_t id)
{
	struct cg_call_counts count = id < totals->earlier.capacity ? totals->earlier.at[id]
								    : (struct cg_call_counts){ 0 };
	for (int side = 0; side < 2; side++)
		count.calls[side] += cg_calls_so_far(stacks, side, id);
	return count;
}

bool cg_totals_keep_counts(struct cg_totals *totals, const struct cg_stacks *stacks)
{
	if (!CG_RESERVE(totals->earlier, stacks->tallies.capacity, stacks->err))
		return false;
	for (size_t i = 0; i < stacks->names_met.count; i++) {
		const uint32_t id = cg_name_id(stacks->names_met.at[i]);
		totals->earlier.at[id] = count_calls(totals, stacks, id);
	}
	return true;
}

void cg_totals_add_threads(struct cg_totals *totals, const struct cg_stacks *stacks)
{
	for (int side = 0; side < 2; side++) {
		totals->summary.compared[side] += stacks->side[side].at;
		totals->summary.threads[side] += stacks->side[side].at > 0;
	}
}

static int by_size(const void *left, const void *right)
{
	const struct cgdiff_group *a = left, *b = right;
	const int calls = cg_order(b->calls[0] + b->calls[1], a->calls[0] + a->calls[1]);
	const int place = a->line[0] != b->line[0] ? cg_order(a->line[0], b->line[0])
						   : cg_order(a->line[1], b->line[1]);
	return calls ? calls : place ? place : cg_order(a->kind, b->kind);
}

static int by_change(const void *left, const void *right)
{
	const struct cgdiff_count *a = left, *b = right;
	const int change = cg_order(cg_distance(b->calls[0], b->calls[1]),
				    cg_distance(a->calls[0], a->calls[1]));
	return change ? change : strcmp(a->name, b->name);
}

static uint64_t true_count(const struct cg_side *side, uint32_t id, uint64_t walked)
{
	return id < side->true_counts.capacity ? side->true_counts.at[id] : walked;
}

/* That of a system call may hold a path. */
static const char *shown_name(struct cg_side *const sides[2], const char *name)
{
	for (int side = 0; side < 2 && strchr(name, '"'); side++)
		name = cg_masked(sides[side]->trace->source.secrets, name);
	return name;
}

bool cg_totals_close(struct cg_totals *totals, const struct cg_stacks *stacks,
		     struct cg_side *const sides[2], bool complete)
{
	struct cgdiff_summary *summary = &totals->summary;
	size_t common = 0, called[2] = { 0, 0 };
	for (uint32_t id = 0; complete && id < stacks->tallies.capacity; id++) {
		struct cg_call_counts count = count_calls(totals, stacks, id);
		/* What rules have forgiven is told only beside a difference, and only if the walk
		 * saw it. */
		const bool forgiven = count.calls[0] == count.calls[1] &&
				      (count.calls[0] == 0 || summary->hunks == 0);
		for (int side = 0; side < 2; side++)
			count.calls[side] = true_count(sides[side], id, count.calls[side]);
		called[0] += count.calls[0] > 0;
		called[1] += count.calls[1] > 0;
		common += count.calls[0] > 0 && count.calls[1] > 0;
		if (forgiven || count.calls[0] == count.calls[1])
			continue;
		const struct cgdiff_count change = {
			shown_name(sides, cg_interned(&sides[0]->names->interner, id)->bytes),
			{ count.calls[0], count.calls[1] }
		};
		if (!CG_PUSH(totals->counts, change, stacks->err))
			return false;
		totals->has_lone_address |= (count.calls[0] == 0 || count.calls[1] == 0) &&
					    cg_is_unnamed(cg_span_of(change.name));
	}
	cg_sort(totals->counts.at, totals->counts.count, sizeof(*totals->counts.at), by_change);
	cg_sort(totals->groups.at, totals->groups.count, sizeof(*totals->groups.at), by_size);
	summary->counts = totals->counts.at;
	summary->count_count = totals->counts.count;
	summary->groups = totals->groups.at;
	summary->group_count = totals->groups.count;
	summary->complete = complete;
	summary->end_in_step = complete && !totals->ends_apart;

	for (int side = 0; complete && side < 2; side++) {
		if (sides[side]->true_counts.capacity > 0)
			summary->compared[side] = 0;
		for (size_t id = 0; id < sides[side]->true_counts.capacity; id++)
			summary->compared[side] += sides[side]->true_counts.at[id];
	}

	/* Unrelated programs still share main and some of the C library. */
	const uint64_t shorter = CG_MIN(summary->compared[0], summary->compared[1]);
	const uint64_t matched = CG_MIN(summary->compared[0] - summary->only[0], shorter);
	summary->unrelated = complete && shorter >= FEWEST_UNRELATED_CALLS &&
			     matched * 5 < shorter && common * 2 < CG_MIN(called[0], called[1]);
	return true;
}

void cg_totals_free(struct cg_totals *totals)
{
	cg_interner_free(&totals->group_keys);

	free(totals->groups.at);

	free(totals->earlier.at);
	free(totals->counts.at);
}
