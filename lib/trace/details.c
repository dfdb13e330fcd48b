#include "trace/details.h"

bool cg_define(struct cg_definitions *definitions, const struct cg_detail *definition,
	       struct cgdiff_error *err)
{
	struct cg_payload payload;
	cg_copy_payload(payload.bytes, definition);
	return cg_text_append(&definitions->bytes,
			      (struct cg_span){ payload.bytes, definition->event.value }, err) &&
	       CG_PUSH(definitions->ends, definitions->bytes.count, err);
}

void cg_definitions_free(const struct cg_definitions *definitions)
{
	free(definitions->bytes.at);
	free(definitions->ends.at);
}

void cg_seek_details(struct cg_detail_reader *reader, struct cg_tape *tape, uint64_t line)
{
	struct cg_detail cell;
	reader->tape = tape;
	reader->at = reader->count = 0;
	reader->first = cg_tape_find_line(tape, line);
	/* The tape may have been released up to the middle of a payload. */
	while (cg_tape_get(tape, reader->first, &cell) && cg_origin_symbol(cell.origin) == 0)
		reader->first++;
}

bool cg_read_details_ahead(struct cg_detail_reader *reader)
{
	size_t length;
	const void *cells = cg_tape_span(reader->tape, cg_detail_index(reader), &length);
	if (!cells)
		return false;
	reader->first += reader->at;
	reader->at = 0;
	reader->count = CG_MIN(length, CG_READ_AHEAD);
	CG_COPY(reader->ahead, cells, reader->count);
	return true;
}

struct cg_span cg_take_detail(struct cg_detail_reader *reader, struct cg_payload *payload)
{
	const struct cg_event event = reader->ahead[reader->at++].event;
	for (size_t done = 0; event.value > done && cg_event_size(event) > 1;
	     done += sizeof(event)) {
		if (reader->at == reader->count && !cg_read_details_ahead(reader))
			return cg_span_of("");
		memcpy(payload->bytes + done, &reader->ahead[reader->at++].event, sizeof(event));
	}
	return (struct cg_span){ payload->bytes, cg_event_size(event) > 1 ? event.value : 0 };
}

bool cg_add_detail(struct cg_details *details, enum cg_event_kind kind, struct cg_span payload,
		   const struct cg_detail *place, struct cgdiff_error *err)
{
	struct cg_detail cell = { cg_event(kind, (uint32_t)payload.length,
					   cg_event_depth(place->event)),
				  place->origin };
	bool ok = CG_PUSH(*details, cell, err);
	for (size_t at = 0; ok && at < payload.length; at += sizeof(cell.event)) {
		cell = (struct cg_detail){ .origin = cg_origin(cg_origin_line(place->origin), 0) };
		memcpy(&cell.event, payload.at + at,
		       CG_MIN(sizeof(cell.event), payload.length - at));
		ok = CG_PUSH(*details, cell, err);
	}
	return ok;
}
