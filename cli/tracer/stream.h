/* Writes records, as protocol.h describes. */
#ifndef TRACER_STREAM_H
#define TRACER_STREAM_H

#include "core.h"

enum {
	LONGEST_STRING = CG_RECORD_MAX_DATA / 4 /* Only COMMAND has more than three strings. */
};

extern struct stream {
	UInt *next, *end; /* In the packet being filled. */
} stream;

/* Starts the records of an image, or of a forked child. */
void stream_start(enum cg_record_kind kind, UInt value);
void stream_end_packet(void);
void stream_flush(void);
/* Lets go of the descriptor. Later records and Valgrind's messages are dropped. */
void stream_close(void);
Bool stream_is_open(void);

/* These add to the data of the next record. A string is cut if there is no room for it. */
void send_data(const void *data, SizeT length);
void send_number(ULong number);
void send_string(const HChar *text);

/* The same, and faster, for bytes that can be read up to a whole word. */
static inline void send_words(const UInt *words, SizeT length)
{
	const SizeT count = (length + CG_RECORD_BYTES - 1) / CG_RECORD_BYTES;
	if (UNLIKELY(count + 1 >= (SizeT)(stream.end - stream.next))) {
		send_data(words, length);
		return;
	}
	UInt *record = stream.next;
	stream.next += 1 + count;
	record[0] = (UInt)length << CG_RECORD_KIND_BITS | CG_RECORD_DATA;
	for (SizeT i = 0; i < count; i++)
		record[1 + i] = words[i];
}

static inline void send_record(UInt kind, UInt value)
{
	*stream.next++ = value << CG_RECORD_KIND_BITS | kind;
	if (UNLIKELY(stream.next == stream.end))
		stream_end_packet();
}

void send_fact(const HChar *key, const HChar *value);

#endif
