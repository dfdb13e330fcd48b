#include "diff/pass.h"

#include <stdlib.h>

#include "aspects/calls/libraries.h"
#include "diff/caveats.h"
#include "plan/cases/frameworks.h"
#include "symbols/qualified.h"
#include "words/hunks.h"

/* Calls kept behind the walk, for context and for counting a loop's rounds. */
enum {
	HISTORY_CALLS = 1 << 15
};

static bool check_views(struct cg_pass *pass)
{
	struct cg_side *const *sides = pass->sides;
	for (int side = 0; side < 2; side++) {
		const struct cg_side *own = sides[side];
		if (!own->ended || own->calls > 0)
			continue;
		/* Rules that leave calls on one side only have found a difference. */
		if (sides[!side]->calls == 0 || cg_pipeline_hidden(own->pipeline).by_rules == 0)
			return cg_explain_empty_view(own->pipeline, &pass->fault);
		if (!cg_add_limit(&pass->limits, &pass->fault, CG_LIMIT_NO_CALL_LEFT,
				  .texts = { own->trace->source.label }))
			return false;
	}
	return true;
}

static void finish(struct cg_pass *pass)
{
	struct cg_side *const *sides = pass->sides;
	struct cgdiff_summary *summary = &pass->totals.summary;
	pass->finished = true;
	if (!cg_side_stop(sides[0]) || !cg_side_stop(sides[1]) || !check_views(pass) ||
	    !cg_note_moved_functions(&pass->walk.stacks, pass->setup.names, &pass->limits))
		return;
	if (pass->tasks)
		cg_tasks_correct_summary(pass->tasks, summary);
	if (!cg_totals_close(&pass->totals, &pass->walk.stacks, sides, !pass->stopped_early))
		return;
	struct cg_finding *call = pass->first.finding.lent.hunk ? &pass->first.finding : NULL;
	summary->first = call ? &call->lent : NULL;
	for (int side = 0; side < 2; side++) {
		summary->hidden[side] = cg_pipeline_hidden(sides[side]->pipeline);
		summary->hidden[side].runtime += pass->walk.skipped[side];
		summary->compared[side] -= pass->walk.skipped[side];
	}
	const struct cg_advice_grounds grounds = {
		sides,
		summary,
		pass->setup.view.rules,
		pass->jobs.at,
		pass->jobs.count,
		call && cg_are_two_builds(
				(struct cgdiff_trace *[]){ sides[0]->trace, sides[1]->trace },
				&pass->fault),
		pass->first.line < pass->first_line_of_threads
	};
	/* If no good run made this call, or every one did, chance is not the likely cause. */
	if (call && !pass->first.lead.departure && !cg_advise(call, &grounds, &pass->fault))
		return;
	summary->aspects = cg_aspects_finish(&pass->aspects, call);
	if (!cg_failed(&pass->fault) &&
	    (!pass->builds || cg_list_set_aside(pass->builds, sides, summary, &pass->fault)))
		cg_gather_limits(&pass->limits,
				 (struct cg_pipeline *[]){ sides[0]->pipeline, sides[1]->pipeline },
				 2, &pass->fault);
}

/* Equal dumps need no walk, only a view with something in it. Finishing checks their checksums. */
static bool are_equal_by_digest(struct cg_pass *pass)
{
	const struct cg_source *a = &pass->sides[0]->trace->source,
			       *b = &pass->sides[1]->trace->source;
	if (pass->options.extent != CGDIFF_EXTENT_VERDICT || pass->setup.aspects != 0 ||
	    !a->has_digest || !b->has_digest || memcmp(a->digest, b->digest, CG_DIGEST_BYTES) != 0)
		return false;
	while (pass->sides[0]->calls == 0 && cg_side_pull(pass->sides[0]))
		continue;
	return true;
}

static bool pair_other_threads(struct cg_pass *pass)
{
	for (int side = 0; side < 2; side++) {
		struct cg_side *own = pass->sides[side];
		own->limited = false;
		while (cg_side_pull(own))
			if (pass->stopped_early)
				cg_lane_release(own->lanes.at[0], UINT64_MAX);
	}
	struct cg_call first;
	for (size_t i = 1; i < pass->sides[CGDIFF_A]->lanes.count; i++)
		if (cg_tape_get(&pass->sides[CGDIFF_A]->lanes.at[i]->calls, 0, &first) &&
		    (pass->first_line_of_threads == 0 ||
		     cg_call_line(&first) < pass->first_line_of_threads))
			pass->first_line_of_threads = cg_call_line(&first);
	const enum cg_thread_pairing pairing = !pass->in_order ? CG_PAIR_BY_CONTENT
					       : pass->first.found
						       ? CG_PAIR_BY_POSITION
						       : CG_PAIR_BY_POSITION_UNLESS_EQUAL;
	return !cg_failed(&pass->fault) &&
	       cg_pair_threads(pass->sides, pairing, &pass->threads, &pass->fault);
}

/* The search takes a pass over all threads, so it needs a reason: two partners of unequal length.
 */
static bool suggest_task(struct cg_pass *pass)
{
	if (pass->tasks || pass->options.extent == CGDIFF_EXTENT_VERDICT)
		return true;
	for (size_t i = 1; i < pass->threads.count; i++) {
		struct cg_lane *const *lanes = pass->threads.at[i].lanes;
		if (!lanes[0] || !lanes[1] || lanes[0]->calls.count != lanes[1]->calls.count)
			return cg_suggest_tasks(pass->sides, &pass->jobs, &pass->fault);
	}
	return true;
}

static bool start_next_threads(struct cg_pass *pass)
{
	if (pass->stopped_early && pass->options.extent == CGDIFF_EXTENT_VERDICT)
		return false;
	if (pass->next_threads == 0 && cg_has_tasks(&pass->setup)) {
		pass->tasks = cg_tasks_new(pass->sides, &pass->setup, &pass->fault);
		if (!pass->tasks)
			return false;
	}
	if (pass->next_threads == 1) {
		if (pass->stopped_early && !pass->tasks &&
		    cg_threads_agree_before(pass->sides, pass->first.line))
			return false;
		if (!pair_other_threads(pass) || !suggest_task(pass))
			return false;
	}
	struct cg_lane_pair *pair = &pass->pair;
	*pair = (struct cg_lane_pair){ 0 };
	if (pass->next_threads < pass->threads.count)
		*pair = pass->threads.at[pass->next_threads];
	else if (!pass->tasks || !cg_tasks_next(pass->tasks, pair->lanes))
		return false;
	pass->next_threads++;
	struct cg_lane *const *lanes = pair->lanes;
	pass->draft.lone_process = pair->lone_process;
	pass->totals.ends_apart_here = pass->is_past_cut = false;
	pass->matched_from[0] = pass->matched_from[1] = 0;
	pass->shown[0] = pass->shown[1] = 0;
	pass->walking = cg_totals_keep_counts(&pass->totals, &pass->walk.stacks) &&
			cg_walk_start(&pass->walk, lanes[0], lanes[1]) &&
			cg_aspects_start(&pass->aspects, lanes);
	return pass->walking;
}

static void release_calls(struct cg_pass *pass)
{
	for (int side = 0; side < 2; side++) {
		struct cg_lane *lane = pass->walk.stacks.side[side].lane;
		const uint64_t needed =
			pass->draft.open ? pass->draft.side[side].start : pass->walk.settled[side];
		if (lane && pass->walking)
			cg_lane_release(lane,
					needed - CG_MIN(needed, (uint64_t)HISTORY_CALLS +
									pass->options.context));
		else if (lane && lane != lane->side->lanes.at[0])
			cg_lane_clear(lane);
	}
}

bool cg_fetch_edit(struct cg_pass *pass)
{
	if (pass->finished || cg_failed(&pass->fault))
		return false;
	if (pass->edit)
		return true;
	release_calls(pass);
	if (pass->next_threads == 0 && are_equal_by_digest(pass))
		pass->stopped_early = true;
	if (!pass->walking && !start_next_threads(pass)) {
		if (!cg_failed(&pass->fault))
			finish(pass);
		return false;
	}
	pass->edit = cg_walk_next(&pass->walk);
	return pass->edit && cg_aspects_follow(&pass->aspects, pass->edit);
}

static void leave_threads(struct cg_pass *pass)
{
	pass->walking = false;
	pass->edit = NULL;
	cg_totals_add_threads(&pass->totals, &pass->walk.stacks);
}

/* Whether the thread has no more calls only because its trace is cut off. A run that was stuck when
 * it was stopped would have made none. */
static bool is_cut_short(const struct cg_pass *pass, int side)
{
	const struct cg_stack *stack = &pass->walk.stacks.side[side];
	struct cg_side *own = pass->sides[side];
	if (cg_lane_has(stack->lane, stack->at) || !own->ended ||
	    cg_facts_get(&own->trace->source.facts, CG_FACT_STUCK) ||
	    (stack->lane && stack->lane->excerpt && stack->lane->excerpt->has_next_call))
		return false;
	const enum cgdiff_ending ending =
		cg_lane_ending(stack->lane ? stack->lane : own->lanes.at[0], NULL).ending;
	/* Two wrappers make the same calls whatever they start, also where only one trace goes on.
	 */
	if (ending == CGDIFF_ENDING_EXEC)
		while (cg_side_pull(pass->sides[!side]))
			continue;
	return ending == CGDIFF_ENDING_CUT_OFF || (own->trace->stop & CGDIFF_STOP_BUSY) ||
	       (ending == CGDIFF_ENDING_EXEC && pass->sides[!side]->ended &&
		cg_facts_get(&cg_source_of(pass, !side)->facts, CG_FACT_EXEC));
}

/* Says where the first process's main thread is cut off, which may well be where it hangs. */
static void note_cut(struct cg_pass *pass)
{
	const int side = !is_cut_short(pass, CGDIFF_A);
	const struct cg_stack *stack = &pass->walk.stacks.side[side];
	struct cg_call last;
	if (pass->next_threads == 1 && stack->at > 0 &&
	    cg_lane_get(stack->lane, stack->at - 1, &last))
		cg_add_limit(&pass->limits, &pass->fault, CG_LIMIT_ENDS_FIRST,
			     .sides = cg_side_bit(side), .numbers = { stack->at },
			     .texts = { cg_side_name(pass->sides[side], &last) });
}

/* Whether a later pass may find that this is no difference: where a test framework runs other
 * cases, or where a function has only changed its signature. */
static bool may_be_overturned(struct cg_pass *pass)
{
	const struct cg_side *a = pass->sides[CGDIFF_A];
	struct cg_span names[2] = { { "", 0 }, { "", 0 } };
	struct cg_call next[2] = { { 0 }, { 0 } };
	if (pass->options.whole_runs)
		return false;
	for (size_t i = 0; i < a->first_calls.count; i++)
		if (cg_is_framework_sign(cg_side_name(a, &a->first_calls.at[i])))
			return true;
	for (int side = 0; side < 2; side++) {
		const struct cg_stack *stack = &pass->walk.stacks.side[side];
		if (cg_lane_get(stack->lane, stack->at, &next[side]))
			names[side] = cg_simple_name(
				cg_span_of(cg_side_name(pass->sides[side], &next[side])));
	}
	return cg_rules_name_cases(pass->setup.view.rules) ||
	       (next[0].name != next[1].name && names[0].length > 0 &&
		names[0].length == names[1].length &&
		memcmp(names[0].at, names[1].at, names[0].length) == 0);
}

static void take_parting(struct cg_pass *pass)
{
	if (pass->options.extent != CGDIFF_EXTENT_WHOLE && may_be_overturned(pass))
		pass->options.extent = CGDIFF_EXTENT_WHOLE;
	const enum cgdiff_extent extent = pass->options.extent;
	const bool is_real = !is_cut_short(pass, CGDIFF_A) && !is_cut_short(pass, CGDIFF_B);
	for (int side = 0; is_real && !pass->calls_differ && side < 2; side++) {
		const struct cg_stack *stack = &pass->walk.stacks.side[side];
		struct cg_call next = stack->frames.at[stack->top].call;
		cg_lane_get(stack->lane, stack->at, &next);
		pass->parted_at[side] = cg_call_line(&next);
	}
	pass->calls_differ |= is_real;
	pass->is_past_cut = !is_real;
	/* What the other run does after that point is no finding, and no reason to stop. */
	if (!is_real) {
		note_cut(pass);
		return;
	}
	if (extent == CGDIFF_EXTENT_VERDICT) {
		pass->first.found = pass->stopped_early = true;
		leave_threads(pass);
		return;
	}
	if (extent == CGDIFF_EXTENT_FIRST) {
		cg_side_limit_reading(pass->sides[0]);
		cg_side_limit_reading(pass->sides[1]);
	}

	if (cg_first_offer(&pass->first, &pass->walk.stacks) && pass->first.wants_hunk)
		cg_aspects_part(&pass->aspects, &pass->first);
}

/* The same calls are not the same run if only one of them then died. */
static bool died_apart(struct cg_pass *pass)
{
	const struct cg_lane_pair *pair = &pass->pair;
	if (!pair->are_main || pass->totals.ends_apart_here)
		return false;
	struct cg_process ends[2];
	for (int side = 0; side < 2; side++) {
		while (cg_side_pull(pass->sides[side]))
			continue;
		ends[side] = cg_lane_ending(pair->lanes[side], NULL);
		if (!pass->sides[side]->ended || ends[side].ending == CGDIFF_ENDING_CUT_OFF)
			return false;
	}
	if (pair->lanes[0]->process > 0 && !pass->aspects.context.exits_apart[0] &&
	    ends[0].exit_status >= 0 && ends[1].exit_status >= 0 &&
	    ends[0].exit_status != ends[1].exit_status)
		memcpy(pass->aspects.context.exits_apart, pair->lanes, sizeof(pair->lanes));
	return strcmp(ends[0].signal ? ends[0].signal : "", ends[1].signal ? ends[1].signal : "") !=
	       0;
}

static void take_end(struct cg_pass *pass, const struct cg_edit *end)
{
	if (pass->is_past_cut || !died_apart(pass)) {
		leave_threads(pass);
		return;
	}
	if (!pass->walk.parted)
		take_parting(pass);
	const struct cg_edit nothing = { .kind = CG_EDIT_REPLACE,
					 .at = { end->at[0], end->at[1] } };
	if (pass->walking)
		cg_draft_begin(&pass->draft, &pass->walk.stacks, &nothing, pass->matched_from);
}

bool cg_pass_explain(struct cg_pass *pass, struct cg_explanation *explanation)
{
	explanation->words.err = &pass->fault;
	memcpy(explanation->words.secrets, pass->group_words.secrets,
	       sizeof(pass->group_words.secrets));
	cg_words_clear(&explanation->words);
	const struct cg_sentence sentence =
		cg_word_hunk(&explanation->words, &pass->draft, &pass->walk.stacks);
	const struct cg_rows *rows = &explanation->rows;
	if (!cg_lay_out_rows(&explanation->rows, &pass->draft, pass->options.context, &pass->fault))
		return false;
	explanation->lent = (struct cgdiff_explanation){
		sentence.text, sentence.names, rows->at, rows->count,
		(const struct cgdiff_call_values(*)[2])rows->values.at
	};
	return true;
}

/* A hunk's calls are soon released, so its words cannot wait for the end. */
static bool add_to_group(struct cg_pass *pass)
{
	struct cgdiff_group *group =
		cg_totals_add_hunk(&pass->totals, &pass->draft, &pass->walk.stacks);
	if (group && !group->sentence) {
		const struct cg_sentence sentence =
			cg_word_hunk(&pass->group_words, &pass->draft, &pass->walk.stacks);
		group->sentence = sentence.text;
		group->names = sentence.names;
	}
	return group != NULL;
}

static bool keep_first_hunk(struct cg_pass *pass)
{
	struct cgdiff_finding *lent = &pass->first.finding.lent;
	if (!cg_first_take_hunk(&pass->first, &pass->draft, &pass->fault) ||
	    !cg_pass_explain(pass, &pass->first_explanation))
		return false;
	lent->explanation = &pass->first_explanation.lent;
	lent->sentence = lent->explanation->sentence;
	lent->names = lent->explanation->names;
	return true;
}

static bool close_hunk(struct cg_pass *pass)
{
	cg_draft_close(&pass->draft);
	for (int side = 0; side < 2; side++) {
		struct cgdiff_hunk_side *own = &pass->draft.hunk.side[side];
		own->position = pass->totals.summary.compared[side] + own->index;
	}
	if (!add_to_group(pass) || (pass->first.wants_hunk && !keep_first_hunk(pass)))
		return false;
	if (pass->options.extent == CGDIFF_EXTENT_FIRST) {
		pass->stopped_early = true;
		leave_threads(pass);
	}
	return !cg_failed(&pass->fault);
}

static void take_departure(struct cg_pass *pass, const struct cg_edit *edit)
{
	const struct cg_stacks *stacks = &pass->walk.stacks;
	const struct cg_departing_call found =
		cg_find_departing_call(&pass->departures, stacks, edit);
	struct cg_first *first = &pass->first;
	if (cg_outranks(&found, &pass->draft.departing))
		pass->draft.departing = found;
	if (found.has_stack && cg_outranks(&found, &first->lead) &&
	    cg_first_lead(first, &found, pass->departures.departures, stacks) &&
	    first->finding.lent.promoted)
		cg_aspects_part(&pass->aspects, first);
}

bool cg_take_edit(struct cg_pass *pass)
{
	const struct cg_edit *edit = pass->edit;
	if (pass->draft.open && !cg_draft_extend(&pass->draft, edit))
		return close_hunk(pass);
	if (edit->kind == CG_EDIT_END) {
		take_end(pass, edit);
		return false;
	}
	pass->edit = NULL;
	if (edit->kind == CG_EDIT_PARTING)
		take_parting(pass);
	if (pass->is_past_cut)
		return false;
	if (edit->kind < CG_EDIT_SKIP && !pass->draft.open)
		cg_draft_begin(&pass->draft, &pass->walk.stacks, edit, pass->matched_from);
	if (edit->kind < CG_EDIT_SKIP)
		take_departure(pass, edit);
	for (int side = 0; edit->kind <= CG_EDIT_SKIP && side < 2; side++)
		pass->matched_from[side] = cg_edit_end(edit, side);
	return false;
}

const struct cgdiff_hunk *cg_pass_next(struct cg_pass *pass)
{
	pass->has_hunk = false;
	while (!pass->has_hunk && cg_fetch_edit(pass))
		pass->has_hunk = cg_take_edit(pass);
	return pass->has_hunk ? &pass->draft.hunk : NULL;
}

uint32_t cg_differing_aspects(const struct cg_pass *pass)
{
	uint32_t aspects = pass->calls_differ ? CGDIFF_ASPECT_CALLS : 0;
	for (size_t i = 0; i < pass->aspects.count; i++)
		aspects |= pass->aspects.in_order[i]->lent.aspect;
	return aspects;
}
