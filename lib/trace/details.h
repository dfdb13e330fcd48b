/* What a recording keeps beside its calls: reading details from a tape, and their definitions. */
#ifndef CG_DETAILS_H
#define CG_DETAILS_H

#include "base/text.h"
#include "trace/chunk.h"
#include "trace/tape.h"

/* Copies the payload that follows a detail in memory. */
static inline void cg_copy_payload(void *to, const struct cg_detail *detail)
{
	for (size_t i = 1; i < cg_event_size(detail->event); i++)
		memcpy((struct cg_event *)to + i - 1, &detail[i].event, sizeof(detail->event));
}

/* Appends a detail with this payload, on the line and at the depth of `place`. */
bool cg_add_detail(struct cg_details *details, enum cg_event_kind kind, struct cg_span payload,
		   const struct cg_detail *place, struct cgdiff_error *err);

/* The payloads of the definitions of one kind. Zeroed has none. */
struct cg_definitions {
	struct cg_text bytes;
	CG_ARRAY(size_t) ends;
};

bool cg_define(struct cg_definitions *definitions, const struct cg_detail *definition,
	       struct cgdiff_error *err);
void cg_definitions_free(const struct cg_definitions *definitions);

/* Empty if there is no such definition. Valid until the next is added. */
static inline struct cg_span cg_definition(const struct cg_definitions *definitions, size_t number)
{
	if (number >= definitions->ends.count)
		return cg_span_of("");
	const size_t start = number > 0 ? definitions->ends.at[number - 1] : 0;
	return (struct cg_span){ definitions->bytes.at + start,
				 definitions->ends.at[number] - start };
}

#define CG_READ_AHEAD 128

/* Reads a tape of details in order. It works on a copy, since a tape's own memory may move. */
struct cg_detail_reader {
	struct cg_tape *tape;
	uint64_t first; /* The index of ahead[0]. */
	size_t at, count;
	struct cg_detail ahead[CG_READ_AHEAD];
};

/* Of the next detail, on the tape. */
static inline uint64_t cg_detail_index(const struct cg_detail_reader *reader)
{
	return reader->first + reader->at;
}

/* Starts at the first detail that follows the call on `line`. */
void cg_seek_details(struct cg_detail_reader *reader, struct cg_tape *tape, uint64_t line);
bool cg_read_details_ahead(struct cg_detail_reader *reader);

/* The next detail, if it lies before the call on `end_line`. Valid until the reader moves. */
static inline const struct cg_detail *cg_peek_detail(struct cg_detail_reader *reader,
						     uint64_t end_line)
{
	if (reader->at >= reader->count && !cg_read_details_ahead(reader))
		return NULL;
	const struct cg_detail *detail = &reader->ahead[reader->at];
	return cg_origin_line(detail->origin) < end_line ? detail : NULL;
}

/* Both move past the detail that was peeked at. */
static inline void cg_skip_detail(struct cg_detail_reader *reader)
{
	reader->at += cg_event_size(reader->ahead[reader->at].event);
}

struct cg_payload {
	char bytes[CG_MAX_PAYLOAD_BYTES];
};

/* Returns the part of `payload` that it has filled. */
struct cg_span cg_take_detail(struct cg_detail_reader *reader, struct cg_payload *payload);

#endif
