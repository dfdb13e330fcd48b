#include "aspects/aspects.h"
#include "view/rules/moved.h"
#include "view/rules/value_rules.h"
#include "view/stream/fingerprints.h"

static const struct cg_aspect_ops *const table[] = {
	&cg_input_ops,  &cg_code_ops,   &cg_branches_ops,
	&cg_output_ops, &cg_values_ops, &cg_status_ops,
};
_Static_assert(CG_COUNT(table) <= CG_MOST_ASPECTS, "each aspect has a state and a finding");

/* What a trace keeps is known with its first call. */
static bool choose_aspects(struct cg_aspects *aspects, struct cg_lane *const *lanes)
{
	struct cg_aspect_context *context = &aspects->context;
	aspects->started = true;
	aspects->held = context->setup->aspects;
	for (int side = 0; side < 2; side++) {
		context->trails[side].side = context->sides[side];
		if (aspects->held && lanes)
			cg_lane_has(lanes[side], 0);
		aspects->held &= context->sides[side]->aspects;
	}
	aspects->follows = aspects->held != 0;
	for (size_t i = 0; i < CG_COUNT(table); i++)
		if (table[i]->aspect & (aspects->held | ~(uint32_t)CG_DETAILED_ASPECTS))
			aspects->states[i] = cg_allocate(table[i]->state_size + 1, context->err);
	return !cg_failed(context->err);
}

static bool read_gap(struct cg_aspects *aspects, enum cg_gap gap)
{
	struct cg_aspect_context *context = &aspects->context;
	struct cg_trail *trails = context->trails;
	for (size_t i = 0; i < CG_COUNT(table); i++)
		if (aspects->states[i] && table[i]->follow)
			table[i]->follow(aspects->states[i], context, gap, &aspects->findings[i]);
	return (gap == CG_GAP_OF_B || cg_trail_close_gap(&trails[0], cg_end_of_gap(context))) &&
	       (gap == CG_GAP_OF_A || cg_trail_close_gap(&trails[1], cg_end_of_gap(context))) &&
	       !cg_failed(context->err);
}

bool cg_aspects_start(struct cg_aspects *aspects, struct cg_lane *const lanes[2])
{
	struct cg_aspect_context *context = &aspects->context;
	if (!aspects->started && !choose_aspects(aspects, lanes))
		return false;
	if (!aspects->follows)
		return true;
	aspects->matched_from[0] = aspects->matched_from[1] = 0;
	if (!cg_trail_start(&context->trails[0], lanes[0]) ||
	    !cg_trail_start(&context->trails[1], lanes[1]))
		return false;
	for (size_t i = 0; i < CG_COUNT(table); i++)
		if (aspects->states[i] && table[i]->start_threads)
			table[i]->start_threads(aspects->states[i], context);
	return read_gap(aspects, !lanes[1]   ? CG_GAP_OF_A
				 : !lanes[0] ? CG_GAP_OF_B
					     : CG_GAP_OF_BOTH);
}

static void pass_alone(struct cg_aspects *aspects, int side, uint64_t end, bool has_slipped)
{
	struct cg_trail *trails = aspects->context.trails, *trail = &trails[side];
	for (struct cg_trail_frame *frame; trail->at < end && (frame = cg_trail_pass(trail));) {
		trail->names.at[cg_name_id(frame->call.name)].last_alone = trails[CGDIFF_A].at + 1;
		frame[-1].has_lone_callee = true;
		frame->is_guess = frame[-1].is_guess || has_slipped;
		if (!read_gap(aspects, side == CGDIFF_A ? CG_GAP_OF_A : CG_GAP_OF_B))
			return;
	}
}

/*
 * While all calls match, their places pair them. After a call that has no partner, the next ones
 * may be paired wrongly: a loop may have slipped by a round, or two sites may call one function.
 * Equal arguments settle that.
 */
static bool is_guess(struct cg_trail trails[2], struct cg_trail_frame *const frames[2])
{
	bool is_doubtful = false, follows_difference = false;
	uint32_t sites[2], arguments[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_trail_frame *caller = frames[side] - 1;
		is_doubtful |= caller->is_guess;
		follows_difference |= caller->has_lone_callee;
	}
	for (int side = 0; follows_difference && side < 2; side++) {
		const struct cg_trail_frame *frame = frames[side];
		is_doubtful |= trails[side].names.at[cg_name_id(frame->call.name)].last_alone >
			       frame[-1].pair;
		sites[side] = cg_path_fingerprint(trails[side].side, frame->callers_path - 1);
	}
	is_doubtful |= follows_difference && sites[0] != sites[1] &&
		       (frames[0]->ordinal > 1 || frames[1]->ordinal > 1);
	for (int side = 0; is_doubtful && side < 2; side++)
		arguments[side] = cg_arguments_fingerprint(trails[side].lane, &frames[side]->call,
							   cg_detail_index(&trails[side].details));
	return is_doubtful && (arguments[0] == 0 || arguments[0] != arguments[1]);
}

/*
 * The trails follow the common prefix to its end, since that is where the cause lies. The first
 * edit may start before there and pair the calls otherwise. A call whose new partner has been
 * passed then goes alone, and the partners of the calls under it are guesses.
 */
static void pass_partners(struct cg_aspects *aspects, const uint64_t from[2], uint64_t count)
{
	struct cg_trail *a = &aspects->context.trails[0], *b = &aspects->context.trails[1];
	const uint64_t passed = CG_MIN(
		count, CG_MAX(CG_MAX(a->at, from[0]) - from[0], CG_MAX(b->at, from[1]) - from[1]));
	pass_alone(aspects, CGDIFF_A, from[0] + passed, true);
	pass_alone(aspects, CGDIFF_B, from[1] + passed, true);
	for (uint64_t i = passed; i < count; i++) {
		struct cg_trail_frame *frame_a = cg_trail_pass(a), *frame_b = cg_trail_pass(b);
		if (!frame_a || !frame_b)
			return;
		frame_a->pair = frame_b->pair = a->at;
		frame_a->partner_depth = b->top;
		frame_b->partner_depth = a->top;
		frame_a->is_guess = frame_b->is_guess = is_guess(
			aspects->context.trails, (struct cg_trail_frame *[]){ frame_a, frame_b });
		if (!read_gap(aspects, CG_GAP_OF_BOTH))
			return;
	}
}

bool cg_aspects_follow(struct cg_aspects *aspects, const struct cg_edit *edit)
{
	uint64_t *from = aspects->matched_from;
	if (!aspects->follows)
		return true;
	pass_partners(aspects, from, edit->at[0] - CG_MIN(from[0], edit->at[0]));
	if (edit->kind <= CG_EDIT_SKIP) {
		const uint64_t kept_from[] = { edit->at[0] + edit->calls[0],
					       edit->at[1] + edit->calls[1] };
		pass_partners(aspects, kept_from, edit->kept);
		for (int side = 0; side < 2; side++)
			pass_alone(aspects, side, from[side] = cg_edit_end(edit, side), false);
	}
	return !cg_failed(aspects->context.err);
}

/* The trail knows how far each open frame has got. */
static void note_sites(const struct cg_trail *trail, struct cg_place *place, bool is_current,
		       struct cgdiff_error *err)
{
	struct cg_place kept = { 0 };
	if (is_current && trail->lane &&
	    cg_trail_keep(trail, (uint32_t)place->lent.stack_depth, &kept))
		for (size_t i = 0; i < kept.lent.stack_depth; i++)
			place->frames.at[i].site = kept.frames.at[i].site;
	free(kept.frames.at);
	if (!cg_failed(err) && place->lent.action == CGDIFF_CALLS &&
	    !(place->lent.call.flags & CGDIFF_CALL_SIGNAL))
		cg_trail_note_last_site(trail, place);
}

bool cg_aspects_part(struct cg_aspects *aspects, struct cg_first *first)
{
	struct cg_aspect_context *context = &aspects->context;
	struct cg_finding *call = &first->finding;
	const struct cgdiff_place *const places[] = { &call->places[0].lent,
						      &call->places[1].lent };
	call->when = aspects->follows
			     ? cg_end_of_gap(context)
			     : (struct cg_moment){ first->line - 1, UINT64_MAX, UINT64_MAX };
	for (int side = 0; side < 2; side++) {
		const struct cg_trail *trail = &context->trails[side];
		/* A thread that has ended goes by the other's line, which is near enough. */
		context->parting_lines[side] =
			context->trails[side ^ (trail->end_line == UINT64_MAX)].end_line;
		/* The trails have passed the edit of a promoted call. */
		if (aspects->follows)
			note_sites(trail, &call->places[side], !call->lent.promoted, context->err);
	}
	for (size_t i = 0; i < CG_COUNT(table); i++)
		if (aspects->states[i] && table[i]->part)
			table[i]->part(aspects->states[i], context, places);
	return !cg_failed(context->err);
}

static void insert_in_order(struct cg_aspects *aspects, struct cg_finding *finding)
{
	size_t at = aspects->count++;
	for (; at > 0 && cg_is_earlier(finding->when, aspects->in_order[at - 1]); at--)
		aspects->in_order[at] = aspects->in_order[at - 1];
	aspects->in_order[at] = finding;
}

/* The calls' divergence gives its own advice, and once is enough. */
static void adjust_hints(struct cg_aspects *aspects, struct cg_finding *call)
{
	struct cg_aspect_context *context = &aspects->context;
	struct cg_finding *earliest = aspects->in_order[0];
	if (aspects->count > 0 && earliest != call && !(call && call->clues.reader))
		cg_advise_pin(earliest, context->sides, context->err);
	/* Where the input shows a cause, the hints on system calls could only repeat it. */
	for (size_t i = 0; call && aspects->in_order[i] != call; i++) {
		size_t kept = 0;
		if (aspects->in_order[i]->lent.aspect != CGDIFF_ASPECT_INPUT)
			continue;
		for (size_t at = 0; at < call->hints.count; at++)
			if (call->hints.at[at].kind != CG_HINT_SYSCALL)
				call->hints.at[kept++] = call->hints.at[at];
		call->hints.count = kept;
	}
}

/* While noise is learnt, each function that differs leaves a rule. Else the first is a hole. */
static void compare_moved(struct cg_aspect_context *context, enum cgdiff_aspect aspect)
{
	const bool of_values = aspect == CGDIFF_ASPECT_VALUES;
	struct cg_moved_sums sums = { 0 };
	struct cg_text rule = { 0 };
	for (int side = 0; side < 2; side++)
		cg_read_moved_sums(&sums, side, &context->sides[side]->trace->source.facts, aspect,
				   context->err);
	for (uint32_t id = 0, unused; id < sums.functions.table.count && !cg_failed(context->err);
	     id++) {
		const char *name = cg_interned(&sums.functions, id)->bytes;
		/* A pruned dump was summed up before this rule was given. */
		if (!cg_moved_sums_differ(&sums, id) ||
		    cg_rules_cover_call(context->setup->view.rules, aspect,
					&(struct cg_ruled_value){ name, "", "", "*" },
					context->err))
			continue;
		if (!context->noise) {
			cg_add_limit(context->limits, context->err,
				     of_values ? CG_LIMIT_MOVED_VALUES : CG_LIMIT_MOVED_BRANCHES,
				     .texts = { name });
			break;
		}
		if (cg_spell_rule(&rule, of_values ? "ignore-value" : "ignore-branches", NULL, name,
				  context->err) &&
		    cg_text_printf(&rule, context->err, "%s", of_values ? ":*" : ""))
			cg_intern(context->noise, rule.at, rule.count, &unused, context->err);
	}
	free(rule.at);
	cg_moved_sums_free(&sums);
}

uint32_t cg_aspects_finish(struct cg_aspects *aspects, struct cg_finding *call)
{
	struct cg_aspect_context *context = &aspects->context;
	uint32_t compared = CGDIFF_ASPECT_CALLS;
	if (!aspects->started && !choose_aspects(aspects, NULL))
		return compared;
	if (call)
		insert_in_order(aspects, call);
	for (size_t i = 0; i < CG_COUNT(table) && !cg_failed(context->err); i++) {
		struct cg_finding *finding = &aspects->findings[i];
		if (!aspects->states[i] || !table[i]->finish(aspects->states[i], context, finding))
			continue;
		compared |= table[i]->aspect;
		if ((table[i]->aspect & (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES)) &&
		    (context->noise ||
		     (table[i]->aspect & context->options->decisive &&
		      !(call && (context->options->decisive & CGDIFF_ASPECT_CALLS)))))
			compare_moved(context, table[i]->aspect);
		if (finding->found) {
			cg_finding_publish(finding, table[i]->aspect);
			insert_in_order(aspects, finding);
		}
	}
	for (size_t i = 0; i < CG_COUNT(table) && aspects->count > 0; i++) {
		struct cg_finding *finding = &aspects->findings[i];
		if (!aspects->states[i] || !table[i]->explain || finding->found ||
		    cg_failed(context->err))
			continue;
		table[i]->explain(aspects->states[i], context, aspects->in_order[0], finding);
		if (finding->found) {
			cg_finding_publish(finding, table[i]->aspect);
			insert_in_order(aspects, finding);
		}
	}
	for (size_t i = 0; call && i < CG_COUNT(context->causes) && context->causes[i].found; i++)
		(i == 0 ? call : &context->causes[i - 1])->lent.cause = &context->causes[i].lent;
	adjust_hints(aspects, call);
	uint32_t agreeing = compared;
	for (size_t i = 0; i < aspects->count; i++)
		agreeing &= ~(uint32_t)aspects->in_order[i]->lent.aspect;
	const struct cg_finding *output = NULL;
	for (size_t i = 0; i < aspects->count; i++)
		if (aspects->in_order[i]->lent.aspect == CGDIFF_ASPECT_OUTPUT)
			output = aspects->in_order[i];
	if (aspects->count > 0 && (compared & CGDIFF_ASPECT_OUTPUT) && (!output || call) &&
	    (agreeing & CGDIFF_ASPECT_STATUS) && (agreeing & CGDIFF_ASPECT_CODE) &&
	    (context->options->decisive & ~agreeing))
		cg_advise_judging_by_result(call ? call : aspects->in_order[0], context->sides,
					    output ? output->lent.name : NULL, context->err);
	/* Where the calls do not count, such a difference may be the only one. */
	if (context->guessed_differences > 0 &&
	    !(context->options->decisive & CGDIFF_ASPECT_CALLS) &&
	    (context->options->decisive & (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES)))
		cg_add_limit(context->limits, context->err, CG_LIMIT_GUESSED_PARTNERS);
	return compared;
}

void cg_aspects_free(struct cg_aspects *aspects)
{
	struct cg_aspect_context *context = &aspects->context;
	for (size_t i = 0; i < CG_COUNT(table); i++) {
		if (aspects->states[i] && table[i]->release)
			table[i]->release(aspects->states[i]);
		free(aspects->states[i]);
		cg_finding_free(&aspects->findings[i]);
	}

	for (size_t i = 0; i < CG_COUNT(context->causes); i++)
		cg_finding_free(&context->causes[i]);
	for (int side = 0; side < 2; side++) {
		cg_trail_free(&context->trails[side]);
		cgdiff_binaries_free(context->binaries[side]);
	}
	for (size_t i = 0; i < context->inlined.count; i++)
		free(context->inlined.at[i]);
	free(context->inlined.at);
	free(context->code_matches.slots);
}
