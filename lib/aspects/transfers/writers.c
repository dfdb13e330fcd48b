#include "aspects/transfers/writers.h"

enum {
	RECORDS_PER_PIECE = sizeof(struct cg_piece) / sizeof(struct cg_call),
	MOST_BUFFERS = 1 << 16,
	MOST_BUFFERED_CALLS = 1 << 19,
};
_Static_assert(sizeof(struct cg_piece) % sizeof(struct cg_call) == 0,
	       "a piece fills whole records");

/* Its bytes reach from `start` in the buffer to where those of the next start. */
struct buffered_call {
	uint64_t start;
	uint64_t mark; /* 0 if only the thread is known. */
	uint32_t lane;
};

struct cg_stdio_buffer {
	CG_ARRAY(struct buffered_call) calls;
	/* While it is being emptied: */
	uint64_t flushed, length;
	size_t calls_reached;
};

void cg_writers_free(struct cg_writers *writers)
{
	for (size_t i = 0; i < writers->buffers.count; i++)
		free(writers->buffers.at[i].calls.at);
	free(writers->buffers.at);
	free(writers->buffer_numbers.slots);
	free(writers->flushing.slots);
	cg_tape_free(&writers->pieces);
}

static uint32_t process_of(const struct cg_writers *writers, const struct cg_io *io)
{
	return writers->side->lanes.at[io->lane]->process;
}

/* Its index plus 1, or 0 if there is no room. */
static uint64_t buffer_number(struct cg_writers *writers, const struct cg_io *io, uint64_t id)
{
	struct cgdiff_error *err = writers->side->err;
	const uint64_t key = cg_mix(cg_mix(0, id), process_of(writers, io));
	if (!cg_map_get(&writers->buffer_numbers, key) && writers->buffers.count < MOST_BUFFERS &&
	    CG_PUSH(writers->buffers, (struct cg_stdio_buffer){ 0 }, err))
		cg_map_set(&writers->buffer_numbers, key, writers->buffers.count, err);
	return cg_map_get(&writers->buffer_numbers, key);
}

static bool add_call(struct cg_writers *writers, struct cg_stdio_buffer *buffer,
		     const struct cg_io *io)
{
	const uint64_t by = cg_transfer_field(&io->transfer, 1);
	struct buffered_call call = { io->transfer.number, by == CG_BUFFERED_BY_CALL ? io->mark : 0,
				      io->lane };
	buffer->length = 0;
	/* The program may have dropped what the buffer held. */
	for (; buffer->calls.count > 0 &&
	       buffer->calls.at[buffer->calls.count - 1].start >= call.start;
	     buffer->calls.count--)
		writers->buffered_calls--;
	if (by == CG_BUFFERED_BY_UNKNOWN && buffer->calls.count > 0)
		call.lane = buffer->calls.at[buffer->calls.count - 1].lane;
	/* Without room, the call before it must not be taken for the writer. */
	if (writers->buffered_calls >= MOST_BUFFERED_CALLS && buffer->calls.count > 0) {
		buffer->calls.at[buffer->calls.count - 1].mark = 0;
		return true;
	}
	writers->buffered_calls++;
	return CG_PUSH(buffer->calls, call, writers->side->err);
}

bool cg_writers_follow_buffer(struct cg_writers *writers, const struct cg_io *io)
{
	const bool is_flush = io->transfer.kind == CG_TRANSFER_FLUSH;
	const uint64_t first_field = cg_transfer_field(&io->transfer, 0),
		       number = buffer_number(writers, io,
					      is_flush ? io->transfer.number : first_field);
	if (number == 0)
		return !cg_failed(writers->side->err);
	struct cg_stdio_buffer *buffer = &writers->buffers.at[number - 1];
	if (!is_flush)
		return add_call(writers, buffer, io);
	buffer->flushed = buffer->calls_reached = 0;
	buffer->length = first_field;
	return cg_map_set(&writers->flushing, process_of(writers, io), number, writers->side->err);
}

/* Cuts the piece down to the bytes of the next call in the buffer, and gives it to that call. */
static void take_from_buffer(struct cg_writers *writers, struct cg_stdio_buffer *buffer,
			     struct cg_piece *piece)
{
	const struct buffered_call *calls = buffer->calls.at;
	size_t next = buffer->calls_reached;
	while (next < buffer->calls.count && calls[next].start <= buffer->flushed)
		next++;
	const uint64_t end = next < buffer->calls.count ? CG_MIN(calls[next].start, buffer->length)
							: buffer->length;
	piece->length = CG_MIN(piece->length, end - buffer->flushed);
	if (next > 0)
		piece->lane = calls[next - 1].lane;
	if (next > 0 && calls[next - 1].mark != 0) {
		piece->mark = calls[next - 1].mark;
		piece->at_exit = false;
	}
	buffer->calls_reached = next;
	buffer->flushed += piece->length;
	if (buffer->flushed == buffer->length) {
		writers->buffered_calls -= buffer->calls.count;
		free(buffer->calls.at);
		*buffer = (struct cg_stdio_buffer){ 0 };
	}
}

bool cg_writers_add(struct cg_writers *writers, const struct cg_io *io, struct cg_piece rest)
{
	const uint64_t number = cg_map_get(&writers->flushing, process_of(writers, io));
	struct cg_stdio_buffer *buffer = number > 0 ? &writers->buffers.at[number - 1] : NULL;
	rest.mark = io->mark;
	rest.lane = io->lane;
	rest.at_exit = io->transfer.at_exit;
	writers->pieces.store = writers->side->store;
	do {
		struct cg_piece piece = rest;
		if (buffer && buffer->flushed < buffer->length && rest.length > 0)
			take_from_buffer(writers, buffer, &piece);
		if (!cg_tape_append(&writers->pieces, &piece, RECORDS_PER_PIECE))
			return false;
		rest.offset += piece.length;
		rest.length -= piece.length;
	} while (rest.length > 0);
	return true;
}

bool cg_next_piece(struct cg_writers *writers, uint64_t *position, struct cg_piece *piece)
{
	for (size_t i = 0; i < RECORDS_PER_PIECE; i++)
		if (*position >= writers->pieces.count ||
		    !cg_tape_get(&writers->pieces, (*position)++,
				 (char *)piece + i * sizeof(struct cg_call)))
			return false;
	return true;
}
