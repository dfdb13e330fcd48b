#include "aspects/evidence.h"

#include "binary/binaries.h"
#include "binary/elf.h"

static const struct cg_aspect_ops *const aspects[] = {
	&cg_input_ops,  &cg_code_ops,   &cg_branches_ops,
	&cg_output_ops, &cg_values_ops, &cg_status_ops,
};
_Static_assert(CG_COUNT(aspects) <= CG_MOST_ASPECTS, "each aspect has a state and a finding");

/* What a trace keeps is known with its first call. */
static bool choose_aspects(struct cg_evidence *evidence, struct cg_lane *const *lanes)
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	evidence->started = true;
	evidence->aspects = inquiry->setup->aspects;
	for (int side = 0; side < 2; side++) {
		inquiry->trails[side].side = inquiry->sides[side];
		if (evidence->aspects && lanes)
			cg_lane_has(lanes[side], 0);
		evidence->aspects &= inquiry->sides[side]->aspects;
	}
	evidence->follows = evidence->aspects != 0;
	for (size_t i = 0; i < CG_COUNT(aspects); i++)
		if (aspects[i]->aspect & (evidence->aspects | ~(uint32_t)CG_DETAILED_ASPECTS))
			evidence->states[i] = cg_allocate(aspects[i]->state_size + 1, inquiry->err);
	return !cg_failed(inquiry->err);
}

static bool read_gap(struct cg_evidence *evidence, enum cg_gap gap)
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	struct cg_trail *trails = inquiry->trails;
	for (size_t i = 0; i < CG_COUNT(aspects); i++)
		if (evidence->states[i] && aspects[i]->follow)
			aspects[i]->follow(evidence->states[i], inquiry, gap,
					   &evidence->findings[i]);
	return (gap == CG_GAP_OF_B || cg_trail_close_gap(&trails[0], cg_end_of_gap(inquiry))) &&
	       (gap == CG_GAP_OF_A || cg_trail_close_gap(&trails[1], cg_end_of_gap(inquiry))) &&
	       !cg_failed(inquiry->err);
}

bool cg_evidence_start(struct cg_evidence *evidence, struct cg_lane *const lanes[2])
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	if (!evidence->started && !choose_aspects(evidence, lanes))
		return false;
	if (!evidence->follows)
		return true;
	evidence->matched_from[0] = evidence->matched_from[1] = 0;
	if (!cg_trail_start(&inquiry->trails[0], lanes[0]) ||
	    !cg_trail_start(&inquiry->trails[1], lanes[1]))
		return false;
	for (size_t i = 0; i < CG_COUNT(aspects); i++)
		if (evidence->states[i] && aspects[i]->start_threads)
			aspects[i]->start_threads(evidence->states[i], inquiry);
	return read_gap(evidence, !lanes[1]   ? CG_GAP_OF_A
				  : !lanes[0] ? CG_GAP_OF_B
					      : CG_GAP_OF_BOTH);
}

static void pass_alone(struct cg_evidence *evidence, int side, uint64_t end)
{
	struct cg_trail *trail = &evidence->inquiry.trails[side];
	while (trail->at < end && cg_trail_pass(trail) &&
	       read_gap(evidence, side == CGDIFF_A ? CG_GAP_OF_A : CG_GAP_OF_B))
		continue;
}

/*
 * The trails follow the common prefix to its end, since that is where the cause lies. The first
 * edit may start before there and pair the calls otherwise. A call whose new partner has been
 * passed then goes alone.
 */
static void pass_partners(struct cg_evidence *evidence, const uint64_t from[2], uint64_t count)
{
	struct cg_trail *a = &evidence->inquiry.trails[0], *b = &evidence->inquiry.trails[1];
	const uint64_t passed = CG_MIN(
		count, CG_MAX(CG_MAX(a->at, from[0]) - from[0], CG_MAX(b->at, from[1]) - from[1]));
	pass_alone(evidence, CGDIFF_A, from[0] + passed);
	pass_alone(evidence, CGDIFF_B, from[1] + passed);
	for (uint64_t i = passed; i < count; i++) {
		struct cg_trail_frame *frame_a = cg_trail_pass(a), *frame_b = cg_trail_pass(b);
		if (!frame_a || !frame_b)
			return;
		frame_a->pair = frame_b->pair = a->at;
		frame_a->partner_depth = b->top;
		frame_b->partner_depth = a->top;
		if (!read_gap(evidence, CG_GAP_OF_BOTH))
			return;
	}
}

bool cg_evidence_follow(struct cg_evidence *evidence, const struct cg_edit *edit)
{
	uint64_t *from = evidence->matched_from;
	if (!evidence->follows)
		return true;
	pass_partners(evidence, from, edit->at[0] - CG_MIN(from[0], edit->at[0]));
	if (edit->kind <= CG_EDIT_SKIP) {
		const uint64_t kept_from[] = { edit->at[0] + edit->calls[0],
					       edit->at[1] + edit->calls[1] };
		pass_partners(evidence, kept_from, edit->kept);
		for (int side = 0; side < 2; side++)
			pass_alone(evidence, side, from[side] = cg_edit_end(edit, side));
	}
	return !cg_failed(evidence->inquiry.err);
}

static bool keep_point(const struct cgdiff_point *point, struct cg_place *place,
		       struct cgdiff_error *err)
{
	if (!CG_RESERVE(place->frames, point->stack_depth + 1, err))
		return false;
	for (size_t i = 0; i < point->stack_depth; i++)
		place->frames.at[i] = (struct cgdiff_frame){ .call = point->stack[i],
							     .ordinal = point->ordinals[i] };
	place->lent =
		(struct cgdiff_place){ point->thread, NULL, place->frames.at, point->stack_depth };
	return true;
}

bool cg_evidence_part(struct cg_evidence *evidence, const struct cg_first *first)
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	struct cg_finding *call = &evidence->call;
	cg_finding_start(call, evidence->follows ? cg_end_of_gap(inquiry)
						 : (struct cg_moment){ first->line - 1, UINT64_MAX,
								       UINT64_MAX });
	call->signs = first->signs;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_point *point = &first->points[side];
		const struct cg_trail *trail = &inquiry->trails[side];
		/* A thread that has ended goes by the other's line, which is near enough. */
		inquiry->parting_lines[side] =
			inquiry->trails[side ^ (trail->end_line == UINT64_MAX)].end_line;
		/* The trails have passed the edit of a promoted call. */
		if (!(evidence->follows && !first->lent.promoted && trail->lane
			      ? cg_trail_keep(trail, (uint32_t)point->stack_depth,
					      &call->places[side])
			      : keep_point(point, &call->places[side], inquiry->err)))
			return false;
		if (evidence->follows && point->action == CGDIFF_CALLS &&
		    !(point->call.flags & CGDIFF_CALL_SIGNAL))
			cg_trail_note_last_site(trail, &call->places[side]);
	}
	for (size_t i = 0; i < CG_COUNT(aspects); i++)
		if (evidence->states[i] && aspects[i]->part)
			aspects[i]->part(evidence->states[i], inquiry, first->points);
	return !cg_failed(inquiry->err);
}

static bool describe_call(struct cg_finding *call, const struct cgdiff_divergence *first,
			  struct cgdiff_error *err)
{
	call->lent.function = first->stack_depth > 0 ? first->stack[first->stack_depth - 1] : NULL;
	call->lent.ordinal = first->ordinal;
	for (int side = 0; side < 2; side++)
		call->places[side].lent.process = first->hunk->process[side];
	return cg_text_append(&call->sentence, cg_span_of(first->explanation->sentence), err) &&
	       cg_text_append(&call->signature, cg_span_of(first->signature), err);
}

/* A frame stands in its own function's file, also while it runs code inlined from another. */
static struct cgdiff_line locate_site(struct cgdiff_binaries *binaries,
				      const struct cgdiff_frame *frame)
{
	const struct cgdiff_line line =
		cgdiff_binaries_line(binaries, frame->call.object, frame->site);
	if (!line.file)
		return line;
	const struct cg_inlined_calls inlined =
		cg_elf_inlined_calls(cg_binaries_elf(binaries, frame->call.object), frame->site);
	return inlined.calls[0].file && strcmp(inlined.calls[0].file, line.file) != 0
		       ? inlined.calls[0]
		       : line;
}

/* The runtime's own source is of no help in finding a program's fault. */
static void locate_frames(struct cg_inquiry *inquiry, struct cg_finding *finding)
{
	for (int side = 0; side < 2; side++) {
		struct cg_place *place = &finding->places[side];
		for (size_t i = 0; i < place->lent.stack_depth; i++) {
			struct cgdiff_frame *frame = &place->frames.at[i];
			struct cgdiff_binaries *binaries = cg_binaries_of(inquiry, side);
			if (binaries && !(frame->call.flags & CGDIFF_CALL_RUNTIME))
				frame->source = frame->site ? locate_site(binaries, frame)
							    : cgdiff_binaries_entry_line(
								      binaries, frame->call.object,
								      frame->call.offset);
		}
	}
}

static void link_causes(struct cg_evidence *evidence)
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	struct cg_finding *effect = &evidence->call;
	for (size_t i = 0; i < CG_COUNT(inquiry->causes) && inquiry->causes[i].found; i++) {
		locate_frames(inquiry, &inquiry->causes[i]);
		effect->lent.cause = &inquiry->causes[i].lent;
		effect = &inquiry->causes[i];
	}
}

/* The calls' divergence gives its own advice, and once is enough. */
static void advise(struct cg_evidence *evidence, struct cg_finding *earliest)
{
	const struct cg_writer writer = cg_writer_of(&evidence->inquiry, &evidence->hint);
	if (!evidence->call.signs.reader)
		cg_advise_pin(&earliest->signs, evidence->inquiry.sides, "The first difference",
			      &writer);
	earliest->lent.hint = evidence->hint.at;
}

bool cg_evidence_finish(struct cg_evidence *evidence, struct cgdiff_summary *summary)
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	struct cg_finding *order[CG_MOST_ASPECTS + 1];
	size_t count = 0;
	if (!evidence->started && !choose_aspects(evidence, NULL))
		return false;
	summary->aspects = CGDIFF_ASPECT_CALLS;
	if (summary->first && describe_call(&evidence->call, summary->first, inquiry->err))
		cg_finding_publish(order[count++] = &evidence->call, CGDIFF_ASPECT_CALLS);
	for (size_t i = 0; i < CG_COUNT(aspects) && !cg_failed(inquiry->err); i++) {
		struct cg_finding *finding = &evidence->findings[i];
		if (!evidence->states[i] ||
		    !aspects[i]->finish(evidence->states[i], inquiry, finding))
			continue;
		summary->aspects |= aspects[i]->aspect;
		if (!finding->found)
			continue;
		cg_finding_publish(finding, aspects[i]->aspect);
		size_t at = count++;
		for (; at > 0 && cg_is_earlier(finding->when, order[at - 1]); at--)
			order[at] = order[at - 1];
		order[at] = finding;
	}
	for (size_t i = 0; i < count; i++) {
		if (evidence->follows && inquiry->options->extent != CGDIFF_EXTENT_VERDICT)
			locate_frames(inquiry, order[i]);
		evidence->firsts[i] = &order[i]->lent;
	}
	link_causes(evidence);
	if (count > 0)
		advise(evidence, order[0]);
	for (size_t i = 0; i < inquiry->unread.count; i++)
		if (!CG_PUSH(evidence->unread, &inquiry->unread.at[i], inquiry->err))
			return false;
	summary->firsts = evidence->firsts;
	summary->first_count = count;
	summary->unread = evidence->unread.at;
	summary->unread_count = evidence->unread.count;
	return !cg_failed(inquiry->err);
}

void cg_evidence_free(struct cg_evidence *evidence)
{
	struct cg_inquiry *inquiry = &evidence->inquiry;
	for (size_t i = 0; i < CG_COUNT(aspects); i++) {
		if (evidence->states[i] && aspects[i]->release)
			aspects[i]->release(evidence->states[i]);
		free(evidence->states[i]);
		cg_finding_free(&evidence->findings[i]);
	}
	cg_finding_free(&evidence->call);
	for (size_t i = 0; i < CG_COUNT(inquiry->causes); i++)
		cg_finding_free(&inquiry->causes[i]);
	for (int side = 0; side < 2; side++) {
		cg_trail_free(&inquiry->trails[side]);
		cgdiff_binaries_free(inquiry->binaries[side]);
	}
	free(inquiry->code_matches.slots);
	cg_strings_free(&inquiry->unread_texts);
	free(inquiry->unread.at);
	free(evidence->unread.at);
	free(evidence->hint.at);
}
