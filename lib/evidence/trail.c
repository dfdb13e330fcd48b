#include "evidence/trail.h"

/* An entry of the tape of marks: a frame that has changed, or the mark that such entries lead to.
 */
struct mark {
	union {
		struct cg_trail_frame frame;
		struct {
			uint64_t transfer;
			struct cg_moment when;
			const struct cg_lane *lane;
		};
	};
	uint32_t depth;
	bool is_frame;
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
			memcpy(trail->ahead, calls, length * sizeof(*calls));
	}
	trail->end_line = trail->ahead_at < trail->ahead_count
				  ? cg_call_line(&trail->ahead[trail->ahead_at])
				  : UINT64_MAX;
}

bool cg_trail_start(struct cg_trail *trail, struct cg_lane *lane)
{
	while (trail->names_met.count > 0)
		trail->ordinals.at[trail->names_met.at[--trail->names_met.count]] = 0;
	trail->lane = lane;
	trail->marks.store = trail->side->store;
	trail->at = trail->ahead_at = trail->ahead_count = trail->top = trail->marked_depth = 0;
	look_ahead(trail);
	if (lane)
		cg_seek_details(&trail->details, lane->details, 0);
	return CG_RESERVE(trail->frames, 1U, trail->side->err);
}

struct cg_trail_frame *cg_trail_pass(struct cg_trail *trail)
{
	if (trail->ahead_at == trail->ahead_count)
		return NULL;
	struct cgdiff_error *err = trail->side->err;
	const struct cg_call call = trail->ahead[trail->ahead_at++];
	const uint32_t depth = cg_call_depth(&call), id = cg_name_id(call.name);
	if (!CG_RESERVE(trail->frames, (size_t)depth + 1, err) ||
	    !CG_RESERVE(trail->ordinals, (size_t)id + 1, err) ||
	    (trail->ordinals.at[id] == 0 && !CG_PUSH(trail->names_met, id, err)))
		return NULL;
	const uint64_t ordinal =
		cg_lane_ordinal(trail->lane, trail->at++, ++trail->ordinals.at[id]);
	trail->top = depth;
	trail->marked_depth = CG_MIN(trail->marked_depth, depth - 1);
	trail->frames.at[depth] = (struct cg_trail_frame){ .call = call, .ordinal = ordinal };
	look_ahead(trail);
	return &trail->frames.at[depth];
}

static bool mark_transfer(struct cg_trail *trail, const struct cg_detail *detail,
			  struct cg_moment end)
{
	struct mark mark = {
		.when = trail->side != trail->side->exchange->sides[CGDIFF_A]
				? (struct cg_moment){ end.line, end.calls_of_b, end.index - 1 }
				: (struct cg_moment){ cg_origin_line(detail->origin),
						      end.calls_of_b, trail->details.index },
		.lane = trail->lane,
		.depth = CG_MIN(cg_event_depth(detail->event), trail->top),
	};
	struct cg_payload payload;
	if (cg_take_detail(&trail->details, &payload).length == 0)
		return false;
	memcpy(&mark.transfer, payload.bytes, sizeof(mark.transfer));
	while (trail->marked_depth < mark.depth) {
		const uint32_t depth = ++trail->marked_depth;
		const struct mark changed = { .frame = trail->frames.at[depth],
					      .depth = depth,
					      .is_frame = true };
		if (!cg_tape_append(&trail->marks, &changed, RECORDS_PER_MARK))
			return false;
	}
	return cg_tape_append(&trail->marks, &mark, RECORDS_PER_MARK);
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
		if (kind == CG_EVENT_PATH && depth > 0 && depth <= trail->top) {
			trail->frames.at[depth].path = detail->event.value + 1;
			trail->marked_depth = CG_MIN(trail->marked_depth, depth - 1);
		}
		cg_skip_detail(&trail->details);
	}
	return true;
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
	}
	place->lent = (struct cgdiff_place){ lane->thread, cg_lane_process(lane), place->frames.at,
					     depth };
	return true;
}

bool cg_trail_keep(const struct cg_trail *trail, uint32_t depth, struct cg_place *place)
{
	return keep_frames(trail->lane, trail->frames.at, CG_MIN(depth, trail->top), place);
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
			frames.at[mark.depth] = mark.frame;
	}
	const bool found = !cg_failed(trail->side->err) && !mark.is_frame &&
			   mark.transfer == index &&
			   keep_frames(mark.lane, frames.at, mark.depth, place);
	if (found)
		*when = mark.when;
	free(frames.at);
	return found;
}

void cg_trail_free(struct cg_trail *trail)
{
	free(trail->frames.at);
	free(trail->ordinals.at);
	free(trail->names_met.at);
	cg_tape_free(&trail->marks);
}
