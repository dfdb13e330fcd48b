#include "diff/comparison.h"

#include <stdlib.h>

#include "aspects/calls/libraries.h"
#include "diff/verdict.h"

/* Calls kept behind the walk, for context and for counting a loop's rounds. */
enum {
	HISTORY_CALLS = 1 << 15
};

static bool check_views(struct cgdiff_comparison *comparison)
{
	struct cg_side *const *sides = comparison->sides;
	for (int side = 0; side < 2; side++) {
		const struct cg_side *own = sides[side];
		if (!own->ended || own->calls > 0)
			continue;
		/* Rules that leave calls on one side only have found a difference. */
		if (sides[!side]->calls == 0 || cg_pipeline_hidden(own->pipeline).by_rules == 0)
			return cg_pipeline_explain_empty(own->pipeline, &comparison->fault);
		if (!cg_strings_printf(&comparison->caveats.warnings, &comparison->fault,
				       "the rules leave no call of %s, so all that is left of the "
				       "other run differs",
				       own->trace->source.label))
			return false;
	}
	return true;
}

static void finish(struct cgdiff_comparison *comparison)
{
	struct cg_side *const *sides = comparison->sides;
	struct cgdiff_summary *summary = &comparison->totals.summary;
	comparison->finished = true;
	if (!cg_side_stop(sides[0]) || !cg_side_stop(sides[1]) || !check_views(comparison) ||
	    !cg_tell_of_libraries(&comparison->walk.stacks, comparison->setup.names,
				  &comparison->caveats.warnings))
		return;
	if (comparison->tasks)
		cg_tasks_correct_summary(comparison->tasks, summary);
	if (!cg_totals_close(&comparison->totals, &comparison->walk.stacks, sides,
			     !comparison->stopped_early))
		return;
	summary->first = comparison->first.lent.hunk ? &comparison->first.lent : NULL;
	summary->caveats = &comparison->caveats.lent;
	for (int side = 0; side < 2; side++) {
		summary->hidden[side] = cg_pipeline_hidden(sides[side]->pipeline);
		summary->hidden[side].runtime += comparison->walk.skipped[side];
		summary->compared[side] -= comparison->walk.skipped[side];
	}
	const struct cg_outlook outlook = { sides, summary, comparison->setup.view.rules,
					    comparison->job };
	if (summary->first && !cg_first_advise(&comparison->first, &outlook, &comparison->options,
					       &comparison->fault))
		return;
	if (!cg_evidence_finish(&comparison->evidence, summary))
		return;
	for (size_t i = 0;
	     i < summary->first_count && summary->firsts[i]->aspect != CGDIFF_ASPECT_CALLS; i++)
		if (summary->firsts[i]->aspect == CGDIFF_ASPECT_INPUT)
			cg_first_drop_syscall_hints(&comparison->first);
	if (!comparison->builds ||
	    cg_list_set_aside(comparison->builds, sides, summary, &comparison->fault))
		cg_reach_verdict(comparison);
}

/* Equal dumps need no walk, only a view with something in it. Finishing checks their checksums. */
static bool are_equal_by_digest(struct cgdiff_comparison *comparison)
{
	const struct cg_source *a = &comparison->sides[0]->trace->source,
			       *b = &comparison->sides[1]->trace->source;
	if (comparison->options.extent != CGDIFF_EXTENT_VERDICT ||
	    comparison->options.decisive != CGDIFF_ASPECT_CALLS || !a->has_digest ||
	    !b->has_digest || memcmp(a->digest, b->digest, CG_DIGEST_BYTES) != 0)
		return false;
	while (comparison->sides[0]->calls == 0 && cg_side_pull(comparison->sides[0]))
		continue;
	return true;
}

static bool pair_other_threads(struct cgdiff_comparison *comparison)
{
	for (int side = 0; side < 2; side++) {
		struct cg_side *own = comparison->sides[side];
		own->limited = false;
		while (cg_side_pull(own))
			if (comparison->stopped_early)
				cg_lane_release(own->lanes.at[0], UINT64_MAX);
	}
	const enum cg_pairing pairing = !comparison->in_order ? CG_PAIR_BY_CONTENT
					: comparison->first.found
						? CG_PAIR_BY_POSITION
						: CG_PAIR_BY_POSITION_UNLESS_EQUAL;
	return !cg_failed(&comparison->fault) &&
	       cg_pair_threads(comparison->sides, pairing, &comparison->threads,
			       &comparison->fault);
}

/* The search takes a pass over all threads, so it needs a reason: two partners of unequal length.
 */
static bool suggest_task(struct cgdiff_comparison *comparison)
{
	if (comparison->tasks || comparison->options.extent == CGDIFF_EXTENT_VERDICT)
		return true;
	for (size_t i = 1; i < comparison->threads.count; i++) {
		struct cg_lane *const *lanes = comparison->threads.at[i].lanes;
		if (!lanes[0] || !lanes[1] || lanes[0]->calls.count != lanes[1]->calls.count)
			return cg_suggest_task(comparison->sides, &comparison->job,
					       &comparison->fault);
	}
	return true;
}

static bool start_next_threads(struct cgdiff_comparison *comparison)
{
	if (comparison->stopped_early && comparison->options.extent == CGDIFF_EXTENT_VERDICT)
		return false;
	if (comparison->next_threads == 0 && cg_has_tasks(&comparison->setup)) {
		comparison->tasks =
			cg_tasks_new(comparison->sides, &comparison->setup, &comparison->fault);
		if (!comparison->tasks)
			return false;
	}
	if (comparison->next_threads == 1) {
		if (comparison->stopped_early && !comparison->tasks &&
		    cg_threads_agree_before(comparison->sides, comparison->first.line))
			return false;
		if (!pair_other_threads(comparison) || !suggest_task(comparison))
			return false;
	}
	struct cg_lane_pair *pair = &comparison->pair;
	*pair = (struct cg_lane_pair){ 0 };
	if (comparison->next_threads < comparison->threads.count)
		*pair = comparison->threads.at[comparison->next_threads];
	else if (!comparison->tasks || !cg_tasks_next(comparison->tasks, pair->lanes))
		return false;
	comparison->next_threads++;
	struct cg_lane *const *lanes = pair->lanes;
	comparison->draft.lone_process = pair->lone_process;
	comparison->totals.ends_apart_here = false;
	comparison->matched_from[0] = comparison->matched_from[1] = 0;
	comparison->shown[0] = comparison->shown[1] = 0;
	comparison->walking =
		cg_totals_keep_counts(&comparison->totals, &comparison->walk.stacks) &&
		cg_walk_start(&comparison->walk, lanes[0], lanes[1]) &&
		cg_evidence_start(&comparison->evidence, lanes);
	return comparison->walking;
}

static void release_calls(struct cgdiff_comparison *comparison)
{
	for (int side = 0; side < 2; side++) {
		struct cg_lane *lane = comparison->walk.stacks.side[side].lane;
		const uint64_t needed = comparison->draft.open ? comparison->draft.side[side].start
							       : comparison->walk.settled[side];
		if (lane && comparison->walking)
			cg_lane_release(
				lane, needed - CG_MIN(needed, (uint64_t)HISTORY_CALLS +
								      comparison->options.context));
		else if (lane && lane != lane->side->lanes.at[0])
			cg_lane_clear(lane);
	}
}

bool cg_fetch_edit(struct cgdiff_comparison *comparison)
{
	if (comparison->finished || cg_failed(&comparison->fault))
		return false;
	if (comparison->edit)
		return true;
	release_calls(comparison);
	if (comparison->next_threads == 0 && are_equal_by_digest(comparison))
		comparison->stopped_early = true;
	if (!comparison->walking && !start_next_threads(comparison)) {
		if (!cg_failed(&comparison->fault))
			finish(comparison);
		return false;
	}
	comparison->edit = cg_walk_next(&comparison->walk);
	return comparison->edit && cg_evidence_follow(&comparison->evidence, comparison->edit);
}

static void leave_threads(struct cgdiff_comparison *comparison)
{
	comparison->walking = false;
	comparison->edit = NULL;
	cg_totals_add_threads(&comparison->totals, &comparison->walk.stacks);
}

static void take_parting(struct cgdiff_comparison *comparison)
{
	const enum cgdiff_extent extent = comparison->options.extent;
	for (int side = 0; !comparison->first.found && side < 2; side++) {
		const struct cg_stack *stack = &comparison->walk.stacks.side[side];
		struct cg_call next = stack->frames.at[stack->top].call;
		comparison->ran_out[side] = !cg_lane_get(stack->lane, stack->at, &next);
		comparison->parted_at[side] = cg_call_line(&next);
	}
	if (extent == CGDIFF_EXTENT_VERDICT) {
		comparison->first.found = comparison->stopped_early = true;
		leave_threads(comparison);
		return;
	}
	if (extent == CGDIFF_EXTENT_FIRST) {
		cg_side_limit_reading(comparison->sides[0]);
		cg_side_limit_reading(comparison->sides[1]);
	}
	if (cg_first_offer(&comparison->first, &comparison->walk.stacks, &comparison->options) &&
	    comparison->first.wants_hunk)
		cg_evidence_part(&comparison->evidence, &comparison->first);
}

/* The same calls are not the same run if only one of them then died. */
static bool died_apart(struct cgdiff_comparison *comparison)
{
	const struct cg_lane_pair *pair = &comparison->pair;
	if (!pair->are_main || comparison->totals.ends_apart_here)
		return false;
	struct cg_process ends[2];
	for (int side = 0; side < 2; side++) {
		while (cg_side_pull(comparison->sides[side]))
			continue;
		ends[side] = cg_lane_ending(pair->lanes[side], NULL);
		if (!comparison->sides[side]->ended || ends[side].ending == CGDIFF_ENDING_CUT_OFF)
			return false;
	}
	if (pair->lanes[0]->process > 0 && !comparison->exits_apart[0] &&
	    ends[0].exit_status >= 0 && ends[1].exit_status >= 0 &&
	    ends[0].exit_status != ends[1].exit_status)
		memcpy(comparison->exits_apart, pair->lanes, sizeof(pair->lanes));
	return strcmp(ends[0].signal ? ends[0].signal : "", ends[1].signal ? ends[1].signal : "") !=
	       0;
}

static void take_end(struct cgdiff_comparison *comparison, const struct cg_edit *end)
{
	if (!died_apart(comparison)) {
		leave_threads(comparison);
		return;
	}
	if (!comparison->walk.parted)
		take_parting(comparison);
	const struct cg_edit nothing = { .kind = CG_EDIT_REPLACE,
					 .at = { end->at[0], end->at[1] } };
	if (comparison->walking)
		cg_draft_begin(&comparison->draft, &comparison->walk.stacks, &nothing,
			       comparison->matched_from);
}

static bool close_hunk(struct cgdiff_comparison *comparison)
{
	const struct cg_stacks *stacks = &comparison->walk.stacks;
	const struct cg_writer writer = { &comparison->explanation.sentence,
					  comparison->options.name_width, &comparison->fault };
	cg_draft_close(&comparison->draft);
	for (int side = 0; side < 2; side++) {
		struct cgdiff_hunk_side *own = &comparison->draft.hunk.side[side];
		own->position = comparison->totals.summary.compared[side] + own->index;
	}
	if (!cg_totals_add_hunk(&comparison->totals, &comparison->draft, stacks, &writer) ||
	    !cg_first_take_hunk(&comparison->first, &comparison->draft, stacks,
				&comparison->options))
		return false;
	if (comparison->options.extent == CGDIFF_EXTENT_FIRST) {
		comparison->stopped_early = true;
		leave_threads(comparison);
	}
	return !cg_failed(&comparison->fault);
}

static void take_departure(struct cgdiff_comparison *comparison, const struct cg_edit *edit)
{
	const struct cg_stacks *stacks = &comparison->walk.stacks;
	const struct cg_departing_call found =
		cg_sight_departure(&comparison->departures, stacks, edit);
	struct cg_first *first = &comparison->first;
	if (cg_outranks(&found, &comparison->draft.sighting))
		comparison->draft.sighting = found;
	if (found.has_stack && cg_outranks(&found, &first->lead) &&
	    cg_first_lead(first, &found, comparison->departures.departures, stacks,
			  &comparison->options) &&
	    first->lent.promoted)
		cg_evidence_part(&comparison->evidence, first);
}

bool cg_take_edit(struct cgdiff_comparison *comparison)
{
	const struct cg_edit *edit = comparison->edit;
	if (comparison->draft.open && !cg_draft_extend(&comparison->draft, edit))
		return close_hunk(comparison);
	if (edit->kind == CG_EDIT_END) {
		take_end(comparison, edit);
		return false;
	}
	comparison->edit = NULL;
	if (edit->kind == CG_EDIT_PARTING)
		take_parting(comparison);
	else if (edit->kind < CG_EDIT_SKIP && !comparison->draft.open)
		cg_draft_begin(&comparison->draft, &comparison->walk.stacks, edit,
			       comparison->matched_from);
	if (edit->kind < CG_EDIT_SKIP)
		take_departure(comparison, edit);
	for (int side = 0; edit->kind <= CG_EDIT_SKIP && side < 2; side++)
		comparison->matched_from[side] = cg_edit_end(edit, side);
	return false;
}

enum cgdiff_status cg_report_end(const struct cgdiff_comparison *comparison,
				 struct cgdiff_error *err)
{
	return cg_failed(&comparison->fault) ? cg_report(&comparison->fault, err) : CGDIFF_END;
}

enum cgdiff_status cgdiff_comparison_next(struct cgdiff_comparison *comparison,
					  const struct cgdiff_hunk **hunk, struct cgdiff_error *err)
{
	comparison->has_hunk = false;
	while (!comparison->has_hunk && cg_fetch_edit(comparison))
		comparison->has_hunk = cg_take_edit(comparison);
	*hunk = comparison->has_hunk ? &comparison->draft.hunk : NULL;
	return comparison->has_hunk ? CGDIFF_OK : cg_report_end(comparison, err);
}

enum cgdiff_status cgdiff_comparison_explain(struct cgdiff_comparison *comparison,
					     const struct cgdiff_explanation **out,
					     struct cgdiff_error *err)
{
	struct cgdiff_error misuse = { 0 };
	*out = NULL;
	if (!comparison->has_hunk) {
		cg_fail(&misuse, CGDIFF_ERR_USAGE, "there is no hunk to explain");
		return cg_report(&misuse, err);
	}
	if (cg_explain_hunk(&comparison->explanation, &comparison->draft, &comparison->walk.stacks,
			    &comparison->options))
		*out = &comparison->explanation.lent;
	return cg_report(&comparison->fault, err);
}

enum cgdiff_status cgdiff_comparison_finish(struct cgdiff_comparison *comparison,
					    const struct cgdiff_summary **out,
					    struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk;
	while (cgdiff_comparison_next(comparison, &hunk, NULL) == CGDIFF_OK)
		continue;
	*out = cg_failed(&comparison->fault) ? NULL : &comparison->totals.summary;
	return cg_report(&comparison->fault, err);
}
