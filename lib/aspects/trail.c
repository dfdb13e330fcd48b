#include "aspects/trail.h"

#include "trace/steps.h"

/* An entry of the tape of marks: a frame that has changed, or the mark that such entries lead to.
 */
struct mark {
	union {
		struct {
			struct cg_call call;
			uint64_t ordinal;
			uint32_t callers_path;
		} frame;
		struct {
			_Alignas(8) uint64_t transfer;
			struct cg_moment when;
			const struct cg_lane *lane;
		};
	};
	uint32_t path; /* Of the frame that the mark is in. */
	uint32_t depth : 31, is_frame : 1;
};

enum {
	RECORDS_PER_MARK = sizeof(struct mark) / sizeof(struct cg_call)
};
_Static_assert(sizeof(struct mark) % sizeof(struct cg_call) == 0, "a mark fills whole records");

static void look_ahead(struct cg_trail *trail)
{
	if (trail->ahead_at == trail->ahead_count) {
		size_t length = 0;
		const struct cg_call *calls =
			cg_lane_span(trail->lane, trail->at, trail->at + CG_READ_AHEAD, &length);
		trail->ahead_at = 0;
		trail->ahead_count = calls ? length : 0;
		if (calls)
			CG_COPY(trail->ahead, calls, length);
	}
	trail->end_line = trail->ahead_at < trail->ahead_count
				  ? cg_call_line(&trail->ahead[trail->ahead_at])
				  : UINT64_MAX;
}

bool cg_trail_start(struct cg_trail *trail, struct cg_lane *lane)
{
	while (trail->names_met.count > 0)
		trail->names.at[trail->names_met.at[--trail->names_met.count]] =
			(struct cg_trail_name){ 0 };
	trail->lane = lane;
	trail->marks.store = trail->side->store;
	trail->at = trail->ahead_at = trail->ahead_count = trail->top = trail->marked_depth = 0;
	look_ahead(trail);
	if (lane)
		cg_seek_details(&trail->details, lane->details, 0);
	if (!trail->arguments)
		trail->arguments = cg_frame_arguments_new(trail->side);
	if (!trail->arguments || !CG_RESERVE(trail->frames, 1U, trail->side->err))
		return false;
	trail->frames.at[0] = (struct cg_trail_frame){ 0 };
	return true;
}

struct cg_trail_frame *cg_trail_pass(struct cg_trail *trail)
{
	if (trail->lane && trail->insertions != trail->lane->insertions) {
		trail->insertions = trail->lane->insertions;
		trail->ahead_count = trail->ahead_at;
		look_ahead(trail);
	}
	if (trail->ahead_at == trail->ahead_count)
		return NULL;
	struct cgdiff_error *err = trail->side->err;
	const struct cg_call call = trail->ahead[trail->ahead_at++];
	const uint32_t depth = cg_call_depth(&call), id = cg_name_id(call.name);
	if (!CG_RESERVE(trail->frames, (size_t)depth + 1, err) ||
	    !CG_RESERVE(trail->names, (size_t)id + 1, err) ||
	    (trail->names.at[id].calls == 0 && !CG_PUSH(trail->names_met, id, err)))
		return NULL;
	const uint64_t ordinal =
		cg_lane_ordinal(trail->lane, trail->at++, ++trail->names.at[id].calls);
	trail->top = depth;
	trail->marked_depth = CG_MIN(trail->marked_depth, depth - 1);
	trail->frames.at[depth] = (struct cg_trail_frame){
		.call = call,
		.ordinal = ordinal,
		.callers_path =
			cg_call_is(&call, CG_CALL_SIGNAL) ? 0 : trail->frames.at[depth - 1].path
	};
	look_ahead(trail);
	return &trail->frames.at[depth];
}

static bool mark_transfer(struct cg_trail *trail, const struct cg_detail *detail,
			  struct cg_moment end)
{
	const uint32_t top = CG_MIN(cg_event_depth(detail->event), trail->top);
	struct mark mark = {
		.when = trail->side != trail->side->exchange->sides[CGDIFF_A]
				? (struct cg_moment){ end.line, end.calls_of_b, end.index - 1 }
				: (struct cg_moment){ cg_origin_line(detail->origin),
						      end.calls_of_b,
						      cg_detail_index(&trail->details) },
		.lane = trail->lane,
		.path = trail->frames.at[top].path,
		.depth = top & INT32_MAX,
	};
	struct cg_payload payload;
	if (cg_take_detail(&trail->details, &payload).length == 0)
		return false;
	memcpy(&mark.transfer, payload.bytes, sizeof(mark.transfer));
	while (trail->marked_depth < mark.depth) {
		const uint32_t depth = ++trail->marked_depth;
		const struct cg_trail_frame *frame = &trail->frames.at[depth];
		const struct mark changed = { .frame = { frame->call, frame->ordinal,
							 frame->callers_path },
					      .depth = depth & INT32_MAX,
					      .is_frame = true };
		if (!cg_tape_append(&trail->marks, &changed, RECORDS_PER_MARK))
			return false;
	}
	return cg_tape_append(&trail->marks, &mark, RECORDS_PER_MARK) &&
	       cg_save_frame_arguments(trail->arguments, &trail->frames.at[trail->top].call);
}

bool cg_trail_close_gap(struct cg_trail *trail, struct cg_moment end)
{
	for (const struct cg_detail *detail;
	     trail->lane && (detail = cg_peek_detail(&trail->details, trail->end_line));) {
		const enum cg_event_kind kind = cg_event_kind(detail->event);
		const uint32_t depth = cg_event_depth(detail->event);
		if (kind == CG_EVENT_INPUT || kind == CG_EVENT_OUTPUT) {
			if (!mark_transfer(trail, detail, end))
				return false;
			continue;
		}
		if (kind == CG_EVENT_ARGUMENTS && depth > 0 && depth <= trail->top) {
			if (!cg_take_frame_arguments(trail->arguments,
						     &trail->frames.at[depth].call,
						     &trail->details))
				return false;
			continue;
		}
		if (kind == CG_EVENT_PATH && depth > 0 && depth <= trail->top &&
		    !(detail->event.value & CG_PATH_IN_HIDDEN_FRAME))
			trail->frames.at[depth].path = detail->event.value + 1;
		cg_skip_detail(&trail->details);
	}
	return true;
}

/* `path` is as in a frame. */
static void note_site(const struct cg_side *side, uint32_t path, struct cgdiff_frame *frame)
{
	struct cg_step step;
	if (path > 0 && cg_last_step(&side->steps, path - 1, &step) && step.way == CG_WAY_CALL &&
	    cg_equals(step.object, frame->call.object))
		frame->site = step.address;
}

static bool keep_frames(const struct cg_lane *lane, const struct cg_trail_frame *frames,
			uint32_t depth, struct cg_place *place)
{
	if (!CG_RESERVE(place->frames, (size_t)depth + 1, lane->side->err))
		return false;
	for (uint32_t i = 0; i < depth; i++) {
		const struct cg_trail_frame *frame = &frames[i + 1];
		place->frames.at[i] = (struct cgdiff_frame){
			.call = cg_side_describe(lane->side, &frame->call),
			.ordinal = frame->ordinal,
		};
		if (i > 0)
			note_site(lane->side, frame->callers_path, &place->frames.at[i - 1]);
	}
	place->lent = (struct cgdiff_place){ .thread = lane->thread,
					     .process = cg_lane_process(lane),
					     .stack = place->frames.at,
					     .stack_depth = depth };
	return true;
}

bool cg_trail_keep(const struct cg_trail *trail, uint32_t depth, struct cg_place *place)
{
	return cg_save_frame_arguments(trail->arguments, &trail->frames.at[trail->top].call) &&
	       keep_frames(trail->lane, trail->frames.at, CG_MIN(depth, trail->top), place);
}

void cg_trail_note_last_site(const struct cg_trail *trail, struct cg_place *place)
{
	const size_t depth = place->lent.stack_depth;
	if (trail->lane && depth > 0)
		note_site(trail->side, trail->frames.at[depth].path, &place->frames.at[depth - 1]);
}

bool cg_trail_find_transfer(struct cg_trail *trail, uint64_t index, struct cg_place *place,
			    struct cg_moment *when)
{
	CG_ARRAY(struct cg_trail_frame) frames = { 0 };
	struct mark mark = { .is_frame = true };
	for (uint64_t at = 0;
	     at < trail->marks.count && (mark.is_frame || mark.transfer != index);) {
		bool ok = true;
		for (size_t i = 0; ok && i < RECORDS_PER_MARK; i++)
			ok = cg_tape_get(&trail->marks, at++,
					 (char *)&mark + i * sizeof(struct cg_call));
		if (!ok || !CG_RESERVE(frames, (size_t)mark.depth + 1, trail->side->err))
			break;
		if (mark.is_frame)
			frames.at[mark.depth] =
				(struct cg_trail_frame){ .call = mark.frame.call,
							 .ordinal = mark.frame.ordinal,
							 .callers_path = mark.frame.callers_path };
	}
	const bool found = frames.at && !cg_failed(trail->side->err) && !mark.is_frame &&
			   mark.transfer == index &&
			   keep_frames(mark.lane, frames.at, mark.depth, place);
	if (found)
		*when = mark.when;
	if (found && mark.depth > 0)
		note_site(trail->side, mark.path, &place->frames.at[mark.depth - 1]);
	free(frames.at);
	return found;
}

void cg_trail_free(struct cg_trail *trail)
{
	free(trail->frames.at);
	free(trail->names.at);
	free(trail->names_met.at);
	cg_frame_arguments_free(trail->arguments);
	cg_tape_free(&trail->marks);
}
