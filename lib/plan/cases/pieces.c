#include "plan/cases/pieces.h"

#include <xxhash.h>

#include "formats/tracer/transfer.h"

enum {
	MOST_PIECE_RECORDS = 4096
};

#define SEVERAL_OWNERS UINT64_MAX

/* The bytes of a buffer of stdio, from `start` to where those of the next run start. */
struct run {
	uint64_t start;
	uint32_t fragment; /* The last one that it has; 0 if it belongs to no case. */
};

struct cg_case_buffer {
	CG_ARRAY(struct run) runs;
	uint64_t flushed, length; /* While it is being emptied. */
	size_t runs_reached;
};

bool cg_end_piece(struct cg_piece_writer *writer)
{
	struct cg_cases *cases = writer->cases;
	const struct cg_piece_head head = { writer->place.thread, writer->place.process,
					    (uint32_t)cases->calls.count };
	const struct cg_span parts[] = {
		{ (const char *)&head, sizeof(head) },
		{ (const char *)cases->calls.at, cases->calls.count * sizeof(struct cg_call) },
		{ (const char *)cases->details.at,
		  cases->details.count * sizeof(struct cg_detail) },
	};
	if (cases->calls.count + cases->details.count == 0)
		return true;
	cases->calls.count = cases->details.count = writer->bytes.count = 0;
	for (size_t i = 0; i < CG_COUNT(parts); i++)
		if (parts[i].length > 0 && !cg_text_append(&writer->bytes, parts[i], writer->err))
			return false;
	return CG_PUSH(cases->list.at[writer->place.owner - 1].pieces,
		       (uint32_t)cases->pieces.list.count, writer->err) &&
	       cg_blobs_add(&cases->pieces,
			    (struct cg_span){ writer->bytes.at, writer->bytes.count }, writer->err);
}

static bool move_to(struct cg_piece_writer *writer, struct cg_case_place place)
{
	const struct cg_case_place *now = &writer->place;
	const bool goes_on =
		place.owner == now->owner && place.process == now->process &&
		place.thread.number == now->thread.number && place.thread.use == now->thread.use &&
		writer->cases->calls.count + writer->cases->details.count < MOST_PIECE_RECORDS;
	if (!goes_on && !cg_end_piece(writer))
		return false;
	struct cg_case *own = &writer->cases->list.at[place.owner - 1];
	own->last_line = CG_MAX(own->last_line, place.line);
	writer->place = place;
	return true;
}

bool cg_add_case_call(struct cg_piece_writer *writer, struct cg_case_place place,
		      struct cg_call call)
{
	call.shape =
		place.depth << CG_CALL_DEPTH_SHIFT | (call.shape & CG_CALL_FLAGS) | CG_CALL_CERTAIN;
	writer->cases->list.at[place.owner - 1].calls++;
	return move_to(writer, place) && CG_PUSH(writer->cases->calls, call, writer->err);
}

bool cg_add_case_detail(struct cg_piece_writer *writer, struct cg_case_place place,
			const struct cg_detail *detail)
{
	struct cg_details *details = &writer->cases->details;
	bool ok = move_to(writer, place);
	for (size_t i = 0; ok && i < cg_event_size(detail->event); i++) {
		struct cg_detail cell = { detail[i].event, cg_origin(place.line, i == 0) };
		if (i == 0)
			cell.event =
				cg_event(cg_event_kind(cell.event), cell.event.value, place.depth);
		ok = CG_PUSH(*details, cell, writer->err);
	}
	return ok;
}

/* After all that the case has done so far. */
static struct cg_case_place end_of_case(const struct cg_piece_writer *writer, uint32_t owner)
{
	const struct cg_case *own = &writer->cases->list.at[owner - 1];
	return (struct cg_case_place){ owner, own->thread, own->process, 0, own->last_line };
}

/* Returns its number, or 0 on failure. */
static uint32_t add_fragment(struct cg_piece_writer *writer, struct cg_fragment fragment)
{
	struct cg_cases *cases = writer->cases;
	cases->fragments.count = CG_MAX(cases->fragments.count, 1);
	return CG_PUSH(cases->fragments, fragment, writer->err)
		       ? (uint32_t)cases->fragments.count - 1
		       : 0;
}

static uint32_t add_placeholder(struct cg_piece_writer *writer, struct cg_case_place place)
{
	const uint32_t number = place.owner ? add_fragment(writer, (struct cg_fragment){ 0 }) : 0;
	const struct cg_detail detail = { .event = cg_event(CG_EVENT_FRAGMENT, number, 0) };
	return number && cg_add_case_detail(writer, place, &detail) ? number : 0;
}

/* Returns the fragment that the next bytes are to follow. */
static uint32_t append_bytes(struct cg_piece_writer *writer, uint32_t last,
			     const struct cg_transfer *transfer, struct cg_span bytes)
{
	struct cg_cases *cases = writer->cases;
	if (!last || bytes.length == 0)
		return last;
	const struct cg_fragment fragment = {
		cg_scratch_allocate(&cases->fragment_bytes, bytes.length), (uint32_t)bytes.length,
		0, cg_equals(transfer->name, "stderr")
	};
	const uint32_t number = add_fragment(writer, fragment);
	cases->fragments.at[last].next = number;
	cg_scratch_write(&cases->fragment_bytes, fragment.position, bytes, writer->err);
	return number;
}

static struct cg_case_buffer *buffer_of(struct cg_piece_writer *writer, uint32_t process,
					uint64_t id)
{
	const uint64_t key = cg_mix(cg_mix(0, id), process);
	if (!cg_map_get(&writer->buffer_numbers, key) &&
	    !(CG_PUSH(writer->buffers, (struct cg_case_buffer){ 0 }, writer->err) &&
	      cg_map_set(&writer->buffer_numbers, key, writer->buffers.count, writer->err)))
		return NULL;
	return &writer->buffers.at[cg_map_get(&writer->buffer_numbers, key) - 1];
}

/* A macro such as putc_unlocked adds bytes without a call. No framework uses one, so they are the
 * latest case's. */
static uint32_t placeholder_of_unknown(struct cg_piece_writer *writer)
{
	const uint32_t latest = (uint32_t)writer->cases->list.count;
	return latest ? add_placeholder(writer, end_of_case(writer, latest)) : 0;
}

static void take_buffering(struct cg_piece_writer *writer, struct cg_case_place place,
			   const struct cg_transfer *transfer)
{
	struct cg_case_buffer *buffer =
		buffer_of(writer, place.process, cg_transfer_field(transfer, 0));
	if (!buffer)
		return;
	buffer->length = 0;
	while (buffer->runs.count > 0 &&
	       buffer->runs.at[buffer->runs.count - 1].start >= transfer->number)
		buffer->runs.count--;
	if (buffer->runs.count == 0 && transfer->number > 0)
		(void)CG_PUSH(buffer->runs, ((struct run){ 0, placeholder_of_unknown(writer) }),
			      writer->err);
	const struct run run = { transfer->number,
				 cg_transfer_field(transfer, 1) == CG_BUFFERED_BY_UNKNOWN
					 ? placeholder_of_unknown(writer)
					 : add_placeholder(writer, place) };
	(void)CG_PUSH(buffer->runs, run, writer->err);
}

static void take_flush(struct cg_piece_writer *writer, uint32_t process,
		       const struct cg_transfer *transfer)
{
	struct cg_case_buffer *buffer = buffer_of(writer, process, transfer->number);
	if (!buffer)
		return;
	buffer->flushed = buffer->runs_reached = 0;
	buffer->length = buffer->runs.count > 0 ? cg_transfer_field(transfer, 0) : 0;
	cg_map_set(&writer->flushing, process, (uint64_t)(buffer - writer->buffers.at) + 1,
		   writer->err);
}

static void take_bytes(struct cg_piece_writer *writer, struct cg_case_place place,
		       const struct cg_transfer *transfer)
{
	const uint64_t number = cg_map_get(&writer->flushing, place.process);
	struct cg_case_buffer *buffer = number ? &writer->buffers.at[number - 1] : NULL;
	struct cg_span rest = transfer->bytes;
	while (buffer && buffer->flushed < buffer->length && rest.length > 0) {
		while (buffer->runs_reached + 1 < buffer->runs.count &&
		       buffer->runs.at[buffer->runs_reached + 1].start <= buffer->flushed)
			buffer->runs_reached++;
		struct run *run = &buffer->runs.at[buffer->runs_reached];
		const uint64_t end = buffer->runs_reached + 1 < buffer->runs.count
					     ? CG_MIN(run[1].start, buffer->length)
					     : buffer->length;
		const size_t length = (size_t)CG_MIN(rest.length, end - buffer->flushed);
		run->fragment =
			append_bytes(writer, run->fragment, transfer, cg_span_head(rest, length));
		rest = cg_span_from(rest, length);
		buffer->flushed += length;
		if (buffer->flushed == buffer->length)
			buffer->runs.count = buffer->length = 0;
	}
	if (rest.length > 0)
		append_bytes(writer, add_placeholder(writer, place), transfer, rest);
}

/* A file's state comes when the run ends, and is that of whoever wrote it. */
static void take_file(struct cg_piece_writer *writer, struct cg_case_place place,
		      const struct cg_transfer *transfer, const struct cg_detail *detail)
{
	const uint64_t key = XXH3_64bits(transfer->name.at, transfer->name.length),
		       owner = cg_map_get(&writer->file_owners, key);
	if (transfer->kind == CG_TRANSFER_STATE || transfer->kind == CG_TRANSFER_BYTES) {
		writer->cases->shared_files +=
			owner == SEVERAL_OWNERS && transfer->kind == CG_TRANSFER_STATE;
		if (owner && owner != SEVERAL_OWNERS)
			cg_add_case_detail(writer, end_of_case(writer, (uint32_t)owner), detail);
	} else if (place.owner && transfer->kind != CG_TRANSFER_BUFFERED &&
		   transfer->kind != CG_TRANSFER_FLUSH) {
		cg_map_set(&writer->file_owners, key,
			   !owner || owner == place.owner ? place.owner : SEVERAL_OWNERS,
			   writer->err);
		cg_add_case_detail(writer, place, detail);
	}
}

bool cg_add_case_output(struct cg_piece_writer *writer, struct cg_case_place place,
			const struct cg_detail *detail)
{
	struct cg_payload payload;
	struct cg_transfer transfer;
	cg_copy_payload(&payload, detail);
	if (!cg_parse_transfer((struct cg_span){ payload.bytes, detail->event.value }, &transfer))
		return true;
	if (transfer.kind == CG_TRANSFER_STATE && transfer.name.length == 0)
		writer->cases->has_file_states = true;
	else if (!cg_is_standard_stream(transfer.name) || transfer.kind == CG_TRANSFER_UNSEEN)
		take_file(writer, place, &transfer, detail);
	else if (transfer.kind == CG_TRANSFER_BUFFERED)
		take_buffering(writer, place, &transfer);
	else if (transfer.kind == CG_TRANSFER_FLUSH)
		take_flush(writer, place.process, &transfer);
	else if (transfer.kind == CG_TRANSFER_BYTES)
		take_bytes(writer, place, &transfer);
	return !cg_failed(writer->err);
}

void cg_piece_writer_free(const struct cg_piece_writer *writer)
{
	for (size_t i = 0; i < writer->buffers.count; i++)
		free(writer->buffers.at[i].runs.at);
	free(writer->buffers.at);
	free(writer->buffer_numbers.slots);
	free(writer->flushing.slots);
	free(writer->file_owners.slots);
	free(writer->bytes.at);
}
