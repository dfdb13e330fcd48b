#include "syscalls/notes.h"

#include "calls/frames.h"
#include "options.h"

enum {
	MOST_REMEMBERED = 1 << 16,
	LONGEST_TEXT = 1 << 17, /* As long as a variable can be. */
};

static Bool exits;

Bool is_kept(enum cg_record_kind way)
{
	return stream_is_open() && (way == CG_RECORD_INPUT ? options.input : options.output);
}

void note_exit(void)
{
	exits = True;
}

void send_transfer(enum cg_record_kind way, enum cg_transfer_kind kind, const HChar *name,
		   ULong number, const void *bytes, SizeT length)
{
	if (!is_kept(way))
		return;
	send_returns();
	send_number(number);
	send_string(name);
	send_data(bytes, length);
	send_record(way, kind | (exits ? CG_TRANSFER_AT_EXIT : 0U));
}

static ULong mix(ULong hash, ULong word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

ULong hash_bytes(ULong hash, const void *bytes, SizeT length)
{
	const UChar *next = bytes, *end = next + length;
	for (ULong word; end - next >= (Word)sizeof(word); next += sizeof(word)) {
		__builtin_memcpy(&word, next, sizeof(word));
		hash = mix(hash, word);
	}
	while (next < end)
		hash = mix(hash, *next++);
	return mix(hash, length);
}

void send_note(enum cg_record_kind way, enum cg_transfer_kind kind, const HChar *name, ULong number,
	       const HChar *text)
{
	static OSet *sent;
	const SizeT length = VG_(strnlen)(text, LONGEST_TEXT);
	const ULong hash = hash_bytes(
		hash_bytes(mix(mix(way, kind), number), name, VG_(strlen)(name)), text, length);
	if (!sent)
		sent = VG_(OSetWord_Create)(VG_(malloc), CG_TRACER_NAME, VG_(free));
	if (VG_(OSetWord_Contains)(sent, hash))
		return;
	if (VG_(OSetWord_Size)(sent) < MOST_REMEMBERED)
		VG_(OSetWord_Insert)(sent, hash);
	send_transfer(way, kind, name, number, text, length);
}
