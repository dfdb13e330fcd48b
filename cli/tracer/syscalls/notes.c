#include "syscalls/notes.h"

#include "calls/frames.h"
#include "options.h"
#include "syscalls/file_names.h"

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
	if (kind == CG_TRANSFER_PATH ? !stream_is_open() : !is_kept(way))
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

Bool is_news(ULong hash)
{
	static OSet *known;
	if (!known)
		known = VG_(OSetWord_Create)(VG_(malloc), CG_TRACER_NAME, VG_(free));
	if (VG_(OSetWord_Contains)(known, hash))
		return False;
	if (VG_(OSetWord_Size)(known) < MOST_REMEMBERED)
		VG_(OSetWord_Insert)(known, hash);
	return True;
}

Bool send_note(enum cg_record_kind way, enum cg_transfer_kind kind, const HChar *name, ULong number,
	       const HChar *text)
{
	const SizeT length = VG_(strnlen)(text, LONGEST_TEXT);
	if ((kind != CG_TRANSFER_PATH && !is_kept(way)) ||
	    !is_news(hash_bytes(hash_bytes(mix(mix(way, kind), number), name, VG_(strlen)(name)),
				text, length)))
		return False;
	send_transfer(way, kind, name, number, text, length);
	return True;
}

void send_path_use(const HChar *path, UInt use)
{
	if (path && !is_noise_path(path))
		send_note(CG_RECORD_INPUT, CG_TRANSFER_PATH, path, use, "");
}
