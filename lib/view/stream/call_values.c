#include "view/stream/call_values.h"

#include "base/bytes.h"

struct cg_value_writer cg_value_writer_of(const struct cg_side *side)
{
	const struct cg_side *other = side->exchange->sides[side->exchange->sides[0] == side];
	return (struct cg_value_writer){ { side->trace->source.secrets,
					   other ? other->trace->source.secrets : NULL },
					 side->err };
}

static struct cg_value_places *places_of(const struct cg_value_finder *finder, uint64_t index)
{
	return &finder->ring.at[(index - finder->first) % (2 * finder->reach)];
}

static bool is_noted(const struct cg_value_finder *finder, uint64_t index)
{
	return index >= finder->first && index < finder->next &&
	       finder->next - index <= 2 * finder->reach;
}

static void note_details(struct cg_value_finder *finder, uint64_t end_line)
{
	for (const struct cg_detail *detail; (detail = cg_peek_detail(&finder->scanner, end_line));
	     cg_skip_detail(&finder->scanner)) {
		const enum cg_event_kind kind = cg_event_kind(detail->event);
		const uint32_t depth = cg_event_depth(detail->event);
		const uint64_t index =
			depth <= finder->top ? finder->open.at[depth] - 1 : UINT64_MAX;
		if (kind == CG_EVENT_ARGUMENTS && is_noted(finder, index))
			places_of(finder, index)->arguments = cg_detail_index(&finder->scanner) + 1;
		else if (kind == CG_EVENT_RESULT && is_noted(finder, index))
			places_of(finder, index)->result = cg_detail_index(&finder->scanner) + 1;
	}
}

/* Passes a call and its details. The frames that the call after it ends are then closed. */
static bool pass_call(struct cg_value_finder *finder)
{
	struct cgdiff_error *err = finder->lane->side->err;
	struct cg_call call, following;
	if (!cg_lane_get(finder->lane, finder->next, &call) ||
	    !CG_RESERVE(finder->open, (size_t)cg_call_depth(&call) + 1, err) ||
	    !CG_RESERVE(finder->ring,
			(size_t)CG_MIN(finder->next - finder->first + 1, 2 * finder->reach), err))
		return false;
	for (; finder->top + 1 < cg_call_depth(&call); finder->top++)
		finder->open.at[finder->top + 1] = 0;
	*places_of(finder, finder->next) = (struct cg_value_places){ .origin = call.origin };
	finder->top = cg_call_depth(&call);
	finder->open.at[finder->top] = ++finder->next;
	const bool has_more = cg_lane_get(finder->lane, finder->next, &following);
	note_details(finder, has_more ? cg_call_line(&following) : UINT64_MAX);
	finder->top = has_more ? CG_MIN(finder->top, cg_call_depth(&following) - 1) : 0;
	return true;
}

const char *cg_take_values(const struct cg_side *side, struct cg_detail_reader *reader,
			   struct cg_text *text)
{
	const bool of_result = cg_event_kind(reader->ahead[reader->at].event) == CG_EVENT_RESULT;
	const struct cg_value_writer writer = cg_value_writer_of(side);
	struct cg_payload payload;
	struct cg_values values;
	const struct cg_span data = cg_take_detail(reader, &payload);
	if (data.length < CG_SIGNATURE_NUMBER_BYTES)
		return NULL;
	cg_decode_values(cg_definition(&side->signatures, cg_load_u32(data.at)), of_result,
			 cg_span_from(data, CG_SIGNATURE_NUMBER_BYTES), &values);
	text->count = 0;
	return cg_append_values(&writer, text, &values) && (text->count > 0 || !of_result)
		       ? text->at
		       : NULL;
}

static const char *write_values(const struct cg_lane *lane, uint64_t place, struct cg_text *text)
{
	struct cg_detail_reader reader;
	reader.tape = lane->details;
	reader.first = place - 1;
	reader.at = reader.count = 0;
	return place > 0 && cg_peek_detail(&reader, UINT64_MAX)
		       ? cg_take_values(lane->side, &reader, text)
		       : NULL;
}

struct cgdiff_call_values cg_values_of_call(struct cg_value_finder *finder, struct cg_lane *lane,
					    uint64_t index)
{
	struct cg_call call;
	if (!cg_lane_get(lane, index, &call) || !(lane->side->aspects & CGDIFF_ASPECT_VALUES))
		return (struct cgdiff_call_values){ 0 };
	const uint32_t depth = cg_call_depth(&call);
	if (finder->lane != lane || !is_noted(finder, index) ||
	    places_of(finder, index)->origin != call.origin) {
		finder->lane = lane;
		finder->first = finder->next = index;
		finder->top = 0;
		cg_seek_details(&finder->scanner, lane->details, cg_call_line(&call));
		if (!pass_call(finder))
			return (struct cgdiff_call_values){ 0 };
	}
	while (finder->top >= depth && finder->open.at[depth] == index + 1 &&
	       finder->next - index <= finder->reach && pass_call(finder))
		continue;
	const struct cg_value_places places = *places_of(finder, index);
	return (struct cgdiff_call_values){ write_values(lane, places.arguments,
							 &finder->arguments),
					    write_values(lane, places.result, &finder->result) };
}

void cg_value_finder_free(const struct cg_value_finder *finder)
{
	free(finder->ring.at);
	free(finder->open.at);
	free(finder->arguments.at);
	free(finder->result.at);
}
