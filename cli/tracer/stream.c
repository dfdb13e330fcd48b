#include "stream.h"

enum {
	HEADER_WORDS = CG_PACKET_HEADER_BYTES / CG_RECORD_BYTES,
	LONGEST_STRING = CG_RECORD_MAX_DATA / 4 /* No record but the command has more than three. */
};

struct stream stream;

void stream_start(enum cg_record_kind kind, UInt value)
{
	stream.packet[1] = (UInt)VG_(getpid)();
	stream.next = stream.packet + HEADER_WORDS;
	send_record(kind, value);
	stream_flush();
}

Bool stream_is_open(void)
{
	return VG_(log_output_sink).fd >= 0;
}

void stream_flush(void)
{
	const UInt bytes = (UInt)(stream.next - stream.packet) * CG_RECORD_BYTES;
	stream.next = stream.packet + HEADER_WORDS;
	if (bytes == CG_PACKET_HEADER_BYTES || !stream_is_open())
		return;
	stream.packet[0] = (bytes - CG_PACKET_HEADER_BYTES) << 16 | CG_PACKET_MARKER;
	/* After a gap the records would be wrong. Without an end, the reader says "cut off". */
	if (VG_(write)(VG_(log_output_sink).fd, stream.packet, (Int)bytes) != (Int)bytes)
		stream_close();
}

void stream_close(void)
{
	if (stream_is_open())
		VG_(close)(VG_(log_output_sink).fd);
	VG_(log_output_sink).fd = -1;
}

static void send_data(const HChar *bytes, SizeT length)
{
	while (length > 0) {
		const SizeT words_left = (SizeT)(stream.packet + COUNT(stream.packet) - stream.next);
		const SizeT piece = VG_MIN(length, (words_left - 1) * CG_RECORD_BYTES);
		const SizeT words = (piece + CG_RECORD_BYTES - 1) / CG_RECORD_BYTES;
		stream.next[words] = 0;
		stream.next[0] = (UInt)piece << CG_RECORD_KIND_BITS | CG_RECORD_DATA;
		VG_(memcpy)(stream.next + 1, bytes, piece);
		stream.next += 1 + words;
		if (1 + words == words_left)
			stream_flush();
		bytes += piece;
		length -= piece;
	}
}

void send_number(ULong number)
{
	send_data((const HChar *)&number, sizeof(number));
}

void send_string(const HChar *text)
{
	const SizeT length = VG_(strlen)(text);
	send_data(text, VG_MIN(length + 1, LONGEST_STRING));
	if (length >= LONGEST_STRING)
		send_data("", 1);
}
