#include "stream.h"

#include "options.h"
#include "schedule/turns.h"

enum {
	HEADER_WORDS = CG_PACKET_HEADER_BYTES / CG_RECORD_BYTES,
	PACKET_WORDS = CG_PACKET_BYTES / CG_RECORD_BYTES,
	BUFFERED_PACKETS = 16
};

struct stream stream;
static UInt buffer[BUFFERED_PACKETS * PACKET_WORDS];
static UInt pid;

static void start_packet(UInt *packet)
{
	stream.next = packet + HEADER_WORDS;
	stream.end = packet + PACKET_WORDS;
}

/* Returns where the packets end. */
static UInt *seal_packet(void)
{
	UInt *packet = stream.end - PACKET_WORDS;
	const UInt bytes = (UInt)(stream.next - packet - HEADER_WORDS) * CG_RECORD_BYTES;
	packet[0] = bytes << 16 | CG_PACKET_MARKER;
	packet[1] = pid;
	return bytes > 0 ? stream.next : packet;
}

void stream_start(enum cg_record_kind kind, UInt value)
{
	pid = (UInt)VG_(getpid)();
	start_packet(buffer);
	send_record(kind, value);
	stream_flush();
}

Bool stream_is_open(void)
{
	return VG_(log_output_sink).fd >= 0;
}

void stream_flush(void)
{
	const HChar *next = (HChar *)buffer, *end = (HChar *)seal_packet();
	/* With no other writer to tear them, the packets can share a write. */
	const Word most = options.children ? CG_PACKET_BYTES : sizeof(buffer);
	start_packet(buffer);
	turns_await_cgdiff(True);
	while (next < end && stream_is_open()) {
		const Int written =
			VG_(write)(VG_(log_output_sink).fd, next, (Int)VG_MIN(end - next, most));
		/* After a gap the records would be wrong. Without an end, the run is "cut off". */
		if (written <= 0)
			stream_close();
		else
			next += written;
	}
	turns_await_cgdiff(False);
}

void stream_end_packet(void)
{
	if (stream.end == buffer + COUNT(buffer))
		stream_flush();
	else
		start_packet(seal_packet());
}

void stream_close(void)
{
	if (stream_is_open())
		VG_(close)(VG_(log_output_sink).fd);
	VG_(log_output_sink).fd = -1;
}

void send_data(const void *data, SizeT length)
{
	const HChar *bytes = data;
	while (length > 0) {
		const SizeT words_left = (SizeT)(stream.end - stream.next);
		const SizeT piece = VG_MIN(length, (words_left - 1) * CG_RECORD_BYTES);
		const SizeT words = (piece + CG_RECORD_BYTES - 1) / CG_RECORD_BYTES;
		stream.next[words] = 0;
		stream.next[0] = (UInt)piece << CG_RECORD_KIND_BITS | CG_RECORD_DATA;
		VG_(memcpy)(stream.next + 1, bytes, piece);
		stream.next += 1 + words;
		if (1 + words == words_left)
			stream_end_packet();
		bytes += piece;
		length -= piece;
	}
}

void send_number(ULong number)
{
	send_data(&number, sizeof(number));
}

void send_string(const HChar *text)
{
	const SizeT length = VG_(strlen)(text);
	send_data(text, VG_MIN(length + 1, LONGEST_STRING));
	if (length >= LONGEST_STRING)
		send_data("", 1);
}

void send_fact(const HChar *key, const HChar *value)
{
	send_string(key);
	send_string(value);
	send_record(CG_RECORD_FACT, 0);
}
