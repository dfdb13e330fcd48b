#include "aspects/calls/first.h"

#include <stdlib.h>

#include "aspects/calls/hints.h"

bool cg_explain_hunk(struct cg_explanation *explanation, const struct cg_draft *draft,
		     const struct cg_stacks *stacks, const struct cgdiff_compare_options *options)
{
	const struct cg_writer writer = { &explanation->sentence, options->name_width,
					  stacks->err };
	if (!cg_write_sentence(&writer, draft, stacks) ||
	    !cg_lay_out_rows(&explanation->rows, draft, options->context, stacks->err))
		return false;
	explanation->lent = (struct cgdiff_explanation){
		explanation->sentence.at, explanation->rows.at, explanation->rows.count,
		(const struct cgdiff_call_values(*)[2])explanation->rows.values.at
	};
	return true;
}

void cg_explanation_free(struct cg_explanation *explanation)
{
	free(explanation->sentence.at);
	cg_rows_free(&explanation->rows);
}

/* Each side's next call, or else its last. */
struct fork {
	struct cg_call calls[2];
	enum cgdiff_action actions[2];
	uint64_t scope; /* Of the innermost frame that is open on both sides. */
};

static struct fork look_at_fork(const struct cg_stacks *stacks)
{
	struct fork fork = { .scope = CG_NO_SCOPE };
	uint64_t scopes[2] = { CG_NO_SCOPE, CG_NO_SCOPE };
	for (int side = 0; side < 2; side++) {
		const struct cg_stack *stack = &stacks->side[side];
		if (cg_lane_get(stack->lane, stack->at, &fork.calls[side]))
			scopes[side] = cg_parent(stack, &fork.calls[side])->scope;
		else if (stack->lane && stack->lane->excerpt &&
			 stack->lane->excerpt->has_next_call) {
			fork.calls[side] = stack->lane->excerpt->next_call;
			fork.actions[side] = CGDIFF_RETURNS;
		} else
			fork.actions[side] =
				stack->at > 0 && cg_lane_get(stack->lane, stack->at - 1,
							     &fork.calls[side])
					? CGDIFF_ENDS
					: CGDIFF_ABSENT;
		fork.scope = CG_MAX(fork.scope, scopes[side]);
	}
	const bool capped = cg_call_is(&fork.calls[0], CG_CALL_CAPPED) ||
			    cg_call_is(&fork.calls[1], CG_CALL_CAPPED);
	for (int side = 0; side < 2; side++)
		if (fork.actions[side] == CGDIFF_CALLS && scopes[side] < fork.scope && !capped)
			fork.actions[side] = CGDIFF_RETURNS;
	/* The same call under the same frame: on the side without a stub's level, it was really
	 * made from further out. */
	if (scopes[0] == scopes[1] && scopes[0] != CG_NO_SCOPE &&
	    fork.calls[0].name == fork.calls[1].name)
		fork.actions[(fork.calls[0].shape & CG_CALL_GAP) >
			     (fork.calls[1].shape & CG_CALL_GAP)] = CGDIFF_RETURNS;
	if (fork.scope == CG_NO_SCOPE)
		fork.scope = UINT64_MAX;
	return fork;
}

static void find_entry(struct cgdiff_point *point, const struct cg_lane *lane,
		       const struct cg_call *call)
{
	struct cg_tape *entries = &lane->side->entries;
	struct cg_entry entry;
	if (cg_call_symbol(call) != CG_NO_SYMBOL &&
	    cg_tape_get(entries, cg_tape_find_line(entries, point->call.line), &entry) &&
	    cg_origin_line(entry.origin) == point->call.line) {
		point->entry = entry.count;
		point->execs = entry.execs;
	}
}

static bool describe_point(struct cg_first *first, const struct cg_stacks *stacks,
			   const struct fork *fork, int side)
{
	const struct cg_stack *stack = &stacks->side[side];
	const struct cg_call *call = &fork->calls[side];
	struct cgdiff_point *point = &first->points[side];
	*point = (struct cgdiff_point){ .action = fork->actions[side] };
	first->lent.side[side] = point;
	if (stack->lane)
		point->thread = stack->lane->thread;
	if (point->action == CGDIFF_ABSENT || !stack->lane)
		return true;
	point->call =
		cg_lane_describe(stack->lane, stack->at - (point->action == CGDIFF_ENDS), call);
	find_entry(point, stack->lane, call);

	const bool inside =
		point->action == CGDIFF_CALLS && cg_parent(stack, call)->scope == fork->scope;
	point->stack_depth =
		inside ? cg_call_depth(call) - 1 : cg_depth_of_scope(stack, fork->scope);
	if (!CG_RESERVE(first->frames[side], point->stack_depth, stacks->err) ||
	    !CG_RESERVE(first->ordinals[side], point->stack_depth, stacks->err))
		return false;
	for (size_t i = 0; i < point->stack_depth; i++) {
		const struct cg_frame *frame = &stack->frames.at[i + 1];
		first->frames[side].at[i] =
			cg_lane_describe(stack->lane, frame->index, &frame->call);
		first->ordinals[side].at[i] = cg_true_ordinal(stack, frame);
	}
	point->stack = first->frames[side].at;
	point->ordinals = first->ordinals[side].at;
	return true;
}

/* The place of a hunk is A's, but the odd job may be B's. */
static bool name_the_jobs(struct cg_first *first, const struct cg_stacks *stacks,
			  const struct cg_writer *writer)
{
	struct cg_lane *a = stacks->side[CGDIFF_A].lane, *b = stacks->side[CGDIFF_B].lane;
	struct cg_call job;
	if (!a || !b || !b->excerpt || !cg_lane_get(b, b->excerpt->index, &job))
		return true;
	writer->text->count = 0;
	cg_say(writer, "B's job is the %s call of ",
	       cgdiff_ordinal(cg_lane_ordinal(b, b->excerpt->index, 1)).text);
	cg_say_name(writer, cg_side_name(b->side, &job));
	cg_say(writer, " in thread %u; its nearest match in A is the %s in thread %u",
	       b->thread.number, cgdiff_ordinal(cg_lane_ordinal(a, a->excerpt->index, 1)).text,
	       a->thread.number);
	return !cg_failed(writer->err) &&
	       cg_strings_printf(&first->hints, writer->err, "%s", writer->text->at);
}

static bool publish_stack(struct cg_first *first, const struct cgdiff_point *point,
			  struct cgdiff_error *err)
{
	first->stack.count = 0;
	for (size_t i = 0; i < point->stack_depth; i++)
		if (!CG_PUSH(first->stack, point->stack[i].name, err))
			return false;
	first->lent.stack = first->stack.at;
	first->lent.stack_depth = first->stack.count;
	first->lent.ordinal = point->stack_depth > 0 ? point->ordinals[point->stack_depth - 1] : 0;
	first->lent.hints = (const char *const *)first->hints.at;
	first->lent.hint_count = first->hints.count;
	return true;
}

static bool keep_fork(struct cg_first *first, const struct cg_stacks *stacks,
		      const struct fork *fork, const struct cg_writer *writer)
{
	first->found = first->wants_hunk = true;
	first->index = stacks->side[0].at;
	/* A copy of a round has no place of its own in the run. */
	const struct cg_stack *of_a = &stacks->side[CGDIFF_A];
	const int told = cg_lane_stands_in(of_a->lane, of_a->at) ||
			 (of_a->at > 0 && cg_lane_stands_in(of_a->lane, of_a->at - 1));
	first->lent = (struct cgdiff_divergence){
		.matched = cg_lane_calls_before(stacks->side[told].lane, stacks->side[told].at)
	};
	cg_strings_free(&first->hints);
	const struct cgdiff_point *a = &first->points[CGDIFF_A], *b = &first->points[CGDIFF_B];
	if (!describe_point(first, stacks, fork, 0) || !describe_point(first, stacks, fork, 1) ||
	    !name_the_jobs(first, stacks, writer) ||
	    !cg_find_hints(stacks, writer, &first->hints, &first->syscall_hints) ||
	    !publish_stack(first, a, stacks->err))
		return false;
	first->syscall_hints_end = first->hints.count;
	first->signs = cg_read_signs(stacks);
	if (told && a->stack_depth > 0 &&
	    cg_lane_stands_in(of_a->lane, of_a->frames.at[a->stack_depth].index))
		first->lent.ordinal = b->stack_depth > 0 ? b->ordinals[b->stack_depth - 1] : 0;
	return true;
}

bool cg_first_offer(struct cg_first *first, const struct cg_stacks *stacks,
		    const struct cgdiff_compare_options *options)
{
	const struct fork fork = look_at_fork(stacks);
	const uint64_t line =
		fork.actions[0] == CGDIFF_ABSENT ? UINT64_MAX : cg_call_line(&fork.calls[0]);
	if (first->lead.departure || (first->found && first->line <= line))
		return true;
	first->line = line;
	const struct cg_writer writer = { &first->explanation.sentence, options->name_width,
					  stacks->err };
	return keep_fork(first, stacks, &fork, &writer);
}

/* The view's own frames will not do: their ordinals leave out the calls that were noise. */
static bool point_at_lead(struct cg_first *first, const struct cg_departures *departures,
			  const struct cg_stacks *stacks)
{
	const struct cg_departure *departure = first->lead.departure;
	const enum cgdiff_side side = departure->side;
	struct cg_lane *lane = stacks->side[side].lane;
	const size_t depth = departure->frame_count;
	struct cg_call call;
	if (!cg_lane_get(lane, first->lead.index, &call) ||
	    !CG_RESERVE(first->frames[side], depth, stacks->err) ||
	    !CG_RESERVE(first->ordinals[side], depth, stacks->err))
		return false;
	for (size_t i = 0; i < depth; i++) {
		const struct cgdiff_frame *frame =
			&departures->frames.at[departure->first_frame + i];
		first->frames[side].at[i] = frame->call;
		first->ordinals[side].at[i] = frame->ordinal;
	}
	struct cgdiff_point *point = &first->points[side];
	*point = (struct cgdiff_point){ .thread = lane->thread,
					.action = CGDIFF_CALLS,
					.call = cg_lane_describe(lane, first->lead.index, &call),
					.stack = first->frames[side].at,
					.ordinals = first->ordinals[side].at,
					.stack_depth = depth };
	find_entry(point, lane, &call);
	return publish_stack(first, point, stacks->err);
}

static bool is_at(const struct cg_first *first, const struct cg_departure *departure)
{
	const struct cgdiff_point *point = &first->points[departure->side];
	return point->action == CGDIFF_CALLS && point->call.line == departure->line;
}

bool cg_first_lead(struct cg_first *first, const struct cg_departing_call *sighting,
		   const struct cg_departures *departures, const struct cg_stacks *stacks,
		   const struct cgdiff_compare_options *options)
{
	const struct cg_departure *departure = sighting->departure;
	const struct cg_writer writer = { &first->explanation.sentence, options->name_width,
					  stacks->err };
	first->lead = *sighting;
	if (first->wants_hunk && is_at(first, departure))
		return true;
	const struct fork fork = look_at_fork(stacks);
	if (!keep_fork(first, stacks, &fork, &writer))
		return false;
	first->lent.promoted = true;
	if (is_at(first, departure))
		return true;
	cg_strings_free(&first->hints);
	first->syscall_hints = 0;
	first->signs = (struct cg_signs){ 0 };
	first->points[!departure->side] = (struct cgdiff_point){ .action = CGDIFF_ABSENT };
	return point_at_lead(first, departures, stacks);
}

static void say_action(const struct cg_writer *writer, const struct cgdiff_point *point, int side)
{
	cg_say(writer, "%c %s", cg_letter(side),
	       point->action == CGDIFF_CALLS     ? "calls "
	       : point->action == CGDIFF_RETURNS ? "returns"
						 : "ends");
	if (point->action == CGDIFF_CALLS)
		cg_say_name(writer, point->call.name);
}

/* Of what has just been written. */
static bool add_hint(struct cg_first *first, const struct cg_writer *writer)
{
	const bool ok = !cg_failed(writer->err) &&
			cg_strings_printf(&first->hints, writer->err, "%s", writer->text->at);
	first->lent.hints = (const char *const *)first->hints.at;
	first->lent.hint_count = first->hints.count;
	return ok;
}

/* The hunk takes in whole calls that start alike, so its sentence leaves the first sign unsaid. */
static bool hint_at_first_sign(struct cg_first *first, const struct cg_writer *writer)
{
	writer->text->count = 0;
	cg_say(writer, "It first shows in ");
	cg_say_name(writer, first->lent.stack[first->lent.stack_depth - 1]);
	cg_say(writer, ": ");
	say_action(writer, &first->points[CGDIFF_B], CGDIFF_B);
	cg_say(writer, ", where ");
	say_action(writer, &first->points[CGDIFF_A], CGDIFF_A);
	return add_hint(first, writer);
}

static bool hint_at_good_runs(struct cg_first *first, const struct cg_writer *writer)
{
	writer->text->count = 0;
	cg_say_departure(writer, &first->lead);
	return add_hint(first, writer);
}

/* What a side does there that the other does not. */
static const char *own_part(const struct cg_draft *draft, int side)
{
	const struct cgdiff_hunk_side *own = &draft->hunk.side[side];
	if (draft->hunk.kind != CGDIFF_ENDED)
		return own->name && (own->calls > 0 || draft->hunk.kind == CGDIFF_REORDERED)
			       ? own->name
			       : "";
	if (side != draft->stopped && draft->hunk.side[side].calls > 0)
		return "";
	const struct cg_process end = cg_lane_ending(draft->side[side].lane, NULL);
	return end.signal ? end.signal : cgdiff_ending_name(end.ending);
}

/* Tests reach one change by different ways, after different numbers of calls, and go on to
 * different things. So only the innermost function and the unmatched calls count. */
static bool sign(struct cg_first *first, const struct cg_draft *draft, struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk = &draft->hunk;
	first->signature.count = 0;
	const struct cg_departure *lead =
		cg_departs_within(draft) ? draft->sighting.departure : NULL;
	const bool ok =
		lead ? cg_text_printf(&first->signature, err,
				      lead->side == CGDIFF_A ? "%s\n%s\n" : "%s\n\n%s",
				      lead->caller, lead->callee)
		     : cg_text_printf(&first->signature, err, "%s\n%s\n%s",
				      hunk->stack_depth > 0 ? hunk->stack[hunk->stack_depth - 1]
							    : "",
				      own_part(draft, CGDIFF_A), own_part(draft, CGDIFF_B));
	first->lent.signature = first->signature.at;
	return ok;
}

bool cg_first_take_hunk(struct cg_first *first, const struct cg_draft *draft,
			const struct cg_stacks *stacks,
			const struct cgdiff_compare_options *options)
{
	if (!first->wants_hunk)
		return true;
	first->wants_hunk = false;
	first->hunk = draft->hunk;
	first->hunk_stack.count = 0;
	for (size_t i = 0; i < draft->stack.count; i++)
		if (!CG_PUSH(first->hunk_stack, draft->stack.at[i], stacks->err))
			return false;
	first->hunk.stack = first->hunk_stack.at;
	const struct cg_writer writer = { &first->explanation.sentence, options->name_width,
					  stacks->err };
	if (first->lead.departure && !cg_departs_within(draft) &&
	    !hint_at_good_runs(first, &writer))
		return false;
	if (!cg_departs_within(draft) && draft->side[CGDIFF_A].start < first->index &&
	    first->lent.stack_depth > 0 && !hint_at_first_sign(first, &writer))
		return false;
	first->lent.hunk = &first->hunk;
	first->lent.explanation = &first->explanation.lent;
	return sign(first, draft, stacks->err) &&
	       cg_explain_hunk(&first->explanation, draft, stacks, options);
}

void cg_first_drop_syscall_hints(struct cg_first *first)
{
	struct cg_strings *hints = &first->hints;
	for (; first->syscall_hints > 0 && first->syscall_hints_end <= hints->count;
	     first->syscall_hints--) {
		const size_t at = --first->syscall_hints_end;
		free(hints->at[at]);
		memmove(&hints->at[at], &hints->at[at + 1],
			(--hints->count - at) * sizeof(*hints->at));
		first->lent.hint_count = hints->count;
	}
}

bool cg_first_advise(struct cg_first *first, const struct cg_outlook *outlook,
		     const struct cgdiff_compare_options *options, struct cgdiff_error *err)
{
	/* No good run made this call, or every one did, so chance is not the likely cause. */
	if (first->lead.departure)
		return true;
	struct cg_text text = { 0 };
	const bool ok =
		cg_advise(&first->signs, outlook,
			  &(struct cg_writer){ &text, options->name_width, err }, &first->hints);
	free(text.at);
	first->lent.hints = (const char *const *)first->hints.at;
	first->lent.hint_count = first->hints.count;
	return ok;
}

void cg_first_free(struct cg_first *first)
{
	for (int side = 0; side < 2; side++) {
		free(first->frames[side].at);
		free(first->ordinals[side].at);
	}
	free(first->signature.at);
	free(first->stack.at);
	free(first->hunk_stack.at);
	cg_strings_free(&first->hints);
	cg_explanation_free(&first->explanation);
}
