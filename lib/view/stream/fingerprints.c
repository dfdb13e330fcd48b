#include "view/stream/fingerprints.h"

#include <xxhash.h>

#include "trace/signature.h"
#include "trace/steps.h"

enum {
	/* A long loop without calls may lie before a call. Its site is not worth the search. */
	MOST_DETAILS_SEARCHED = 64
};

/* Only what was passed counts, and not the notes that come with it. */
static uint64_t hash_arguments(struct cg_span signature, struct cg_span data)
{
	struct cg_values values;
	uint64_t hash = 0;
	cg_decode_values(signature, false, data, &values);
	for (const struct cg_value *value = values.at; value < values.at + values.count; value++)
		if (cg_has_text(value))
			hash = XXH3_64bits_withSeed(value->text.at, value->text.length, hash);
		else if (cg_is_read(&value->field) && value->field.kind < CG_FIELD_POINTER)
			hash = cg_mix(hash + 1, value->low);
	return hash;
}

uint32_t cg_arguments_fingerprint(struct cg_lane *lane, const struct cg_call *call, uint64_t index)
{
	struct cg_detail_reader reader;
	struct cg_payload bytes;
	reader.tape = lane->details;
	reader.first = index;
	reader.at = reader.count = 0;
	const struct cg_detail *detail = cg_peek_detail(&reader, cg_call_line(call) + 1);
	if (!detail || cg_event_kind(detail->event) != CG_EVENT_ARGUMENTS ||
	    cg_event_depth(detail->event) != cg_call_depth(call))
		return 0;
	const struct cg_span payload = cg_take_detail(&reader, &bytes);
	if (payload.length < CG_SIGNATURE_NUMBER_BYTES)
		return 0;
	const uint64_t hash =
		hash_arguments(cg_definition(&lane->side->signatures, cg_load_u32(payload.at)),
			       cg_span_from(payload, CG_SIGNATURE_NUMBER_BYTES));
	return (uint32_t)hash | (hash != 0);
}

uint32_t cg_path_fingerprint(const struct cg_side *side, uint32_t path)
{
	struct cg_step step;
	return cg_last_step(&side->steps, path, &step) && step.way == CG_WAY_CALL
		       ? (uint32_t)(step.address - step.function) + 1
		       : 0;
}

uint32_t cg_site_fingerprint(const struct cg_side *side, struct cg_detail_reader *reader,
			     const struct cg_call *call)
{
	uint32_t site = 0;
	size_t searched = 0;
	for (const struct cg_detail *detail; (detail = cg_peek_detail(reader, cg_call_line(call)));
	     cg_skip_detail(reader)) {
		if (++searched > MOST_DETAILS_SEARCHED) {
			cg_seek_details(reader, reader->tape, cg_call_line(call));
			return 0;
		}
		if (cg_event_kind(detail->event) == CG_EVENT_PATH &&
		    cg_event_depth(detail->event) + 1 == cg_call_depth(call))
			site = cg_path_fingerprint(side, detail->event.value);
	}
	return site;
}
