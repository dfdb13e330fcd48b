#include "values/texts.h"

#include "values/buffers.h"
#include "values/numbers.h"
#include "values/readings.h"

/* A parser passes a pointer into its whole input to every function, and reading each to its end
 * would take quadratic time. So beyond a length that is always read, texts draw on an allowance. */
enum {
	ALWAYS_READ_BYTES = 1 << 10,
	FIRST_ALLOWANCE_BYTES = 1 << 26,
	ALLOWANCE_PER_TEXT_BYTES = 1 << 7,
};

#define UNBOUNDED (~0ULL)

static SizeT allowance = FIRST_ALLOWANCE_BYTES;

struct text {
	Addr address;
	ULong bound;
	Bool ends_at_zero;

	const UChar *bytes;
	SizeT length;
	Bool is_whole; /* Else reading stopped at `length`. */
};

/* A literal, a variable that the loader has filled, an argument of the program or its environment.
 */
static Bool was_given_to_program(Addr address)
{
	const NSegment *segment = VG_(am_find_nsegment)(address);
	const Addr environment = (Addr)VG_(client_envp);
	return segment && (segment->kind == SkFileC ||
			   (address > environment && segment->start <= environment));
}

/* Its lowest bit says that the characters lie elsewhere. A short one holds them itself. */
static Bool open_libcxx_string(struct text *text, Addr string, ULong first_word)
{
	const ULong *words = (const ULong *)readable_bytes(string, 3 * sizeof(ULong));
	if (words && (first_word & 1))
		*text = (struct text){ .address = words[2], .bound = words[1] };
	else
		*text = (struct text){ .address = string + 1, .bound = (UChar)first_word >> 1 };
	return words != NULL;
}

static Bool find_text(struct text *text, const struct machine *machine, const struct cg_read *read,
		      ULong word)
{
	*text = (struct text){ .address = word,
			       .bound = UNBOUNDED,
			       .ends_at_zero = read->kind < CG_READ_STRING };
	if (read->kind == CG_READ_LIBCXX_STRING)
		return open_libcxx_string(text, address_of(machine, &read->at), word);
	if (read->kind != CG_READ_TEXT && !fetch(machine, &read->bound, &text->bound))
		return False;
	if ((read->flags & CG_READ_BOUND_IS_GUESS) && was_given_to_program(word))
		text->bound = UNBOUNDED;
	if (read->kind == CG_READ_TEXT_UP_TO)
		text->bound = text->bound >= word ? text->bound - word : UNBOUNDED;
	return word != 0 || (read->kind == CG_READ_STRING && text->bound == 0);
}

static Bool has_zero_byte(ULong word)
{
	return ((word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL) != 0;
}

static ULong word_at(const UChar *bytes)
{
	ULong word;
	__builtin_memcpy(&word, bytes, sizeof(word));
	return word;
}

static SizeT length_before_zero(const UChar *bytes, SizeT size)
{
	SizeT length = 0;
	while (length + sizeof(ULong) <= size && !has_zero_byte(word_at(bytes + length)))
		length += sizeof(ULong);
	while (length < size && bytes[length])
		length++;
	return length;
}

/* Reads at most `limit` bytes. False if the text runs into memory that cannot be read. */
static Bool measure(struct text *text, SizeT limit)
{
	text->bytes = readable_bytes(text->address, 1);
	while (text->length < VG_MIN(text->bound, limit)) {
		const Addr at = text->address + text->length;
		const SizeT size = VG_MIN(VG_MIN(text->bound, limit) - text->length,
					  VKI_PAGE_SIZE - at % VKI_PAGE_SIZE);
		const UChar *part = readable_bytes(at, size);
		if (!part)
			return text->length > CG_TEXT_START_BYTES;
		const SizeT taken = text->ends_at_zero ? length_before_zero(part, size) : size;
		text->length += taken;
		if (taken < size)
			return text->is_whole = True;
	}
	text->is_whole = text->length == text->bound;
	return True;
}

static Bool is_control_character(UChar c)
{
	return c == 0x7f || (c < ' ' && (c < '\t' || c > '\r') && c != '\033');
}

static Bool has_control_character(const struct text *text)
{
	for (SizeT i = 0; i < VG_MIN(text->length, CG_TEXT_START_BYTES); i++)
		if (is_control_character(text->bytes[i]))
			return True;
	return False;
}

/* Where a text without an end runs into a pointer, the pointer's upper bytes are the zero. */
static SizeT length_before_pointer(const struct text *text)
{
	const Addr word = VG_ROUNDDN(text->address + text->length, sizeof(Addr));
	const UChar *bytes = readable_bytes(word, sizeof(Addr));
	return word >= text->address && bytes && is_mapped(word_at(bytes)) &&
			       word_at(bytes) >> 24 != 0 &&
			       has_control_character(&(struct text){
				       .bytes = bytes,
				       .length = text->address + text->length - word })
		       ? word - text->address
		       : IN_NO_BUFFER;
}

/* Whether a buffer that may be meant for output holds no text yet. On a stack anything may be left
 * over. A block from malloc starts with a link of the free list, which glibc mixes with the block's
 * own address. */
static Bool may_be_unset(const struct text *text)
{
	const ThreadId thread = VG_(get_running_tid)();
	const UChar *start = readable_bytes(text->address, sizeof(Addr));
	const Addr word = start ? word_at(start) : 0, link = word ^ text->address >> 12;
	return text->address - VG_(get_SP)(thread) <=
		       VG_(thread_get_stack_max)(thread) - VG_(get_SP)(thread) ||
	       !text->is_whole || has_control_character(text) ||
	       (text->address % sizeof(Addr) == 0 && text->length < sizeof(Addr) &&
		(word == 0 || link == 0 || is_mapped(link) || is_mapped(word)));
}

/* With the zero byte. IN_NO_BUFFER if there is no reason to doubt any. */
static SizeT set_bytes_of(const struct text *text, Bool may_be_output)
{
	const Bool has_zero = text->is_whole && text->length < text->bound;
	if (!text->ends_at_zero || text->bound == 0)
		return IN_NO_BUFFER;
	const SizeT set = count_set_bytes(text->address, text->length + has_zero);
	if (set != IN_NO_BUFFER)
		return set < text->length + (has_zero && text->length <= CG_LONGEST_TEXT)
			       ? set
			       : IN_NO_BUFFER;
	if (may_be_output && !was_given_to_program(text->address) && may_be_unset(text))
		return 0;
	/* Binary data has no end that could be told. */
	if (text->length > 0 && is_control_character(text->bytes[0]) &&
	    !was_given_to_program(text->address))
		return 1;
	return has_zero ? length_before_pointer(text) : IN_NO_BUFFER;
}

/* Each step is one to one, so texts that differ in one word never have the same hash. Never 0. */
static ULong hash_of(const UChar *bytes, SizeT length)
{
	ULong hash = length;
	for (SizeT at = 0, step; at < length; at += step) {
		step = length - at >= sizeof(ULong) ? sizeof(ULong) : 1;
		hash = (hash ^ (step == 1 ? bytes[at] : word_at(bytes + at))) *
		       0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	return hash ? hash : 1;
}

UChar *put_text(UChar *out, SizeT spare, const struct machine *machine, const struct cg_read *read,
		ULong word)
{
	const Bool may_be_output = (read->flags & CG_READ_MAY_BE_OUTPUT) != 0;
	struct text text;
	note_pointer(word);
	allowance += ALLOWANCE_PER_TEXT_BYTES;
	if (!find_text(&text, machine, read, word) ||
	    !measure(&text, ALWAYS_READ_BYTES + (may_be_output ? 0 : allowance)))
		return put_number(out, CG_FORM_NUMBER, word != 0);
	allowance -= text.length - VG_MIN(text.length, ALWAYS_READ_BYTES);
	if ((read->flags & CG_READ_MAY_BE_BINARY) && has_control_character(&text))
		return put_number(out, CG_FORM_NUMBER, 1);

	const SizeT set = set_bytes_of(&text, may_be_output);
	const Bool fits = text.is_whole &&
			  text.length <= VG_MIN(CG_LONGEST_TEXT, CG_TEXT_START_BYTES + spare);
	const SizeT kept = fits ? text.length : CG_TEXT_START_BYTES;
	if (!text.is_whole && !may_be_output)
		send_cut_text();
	if (set != IN_NO_BUFFER)
		out = put_number(out, CG_FORM_SET_BYTES, set);
	if (!fits && text.is_whole)
		out = put_number(out, CG_FORM_REST_HASH,
				 hash_of(text.bytes + kept, text.length - kept));
	out = put_number(out, fits ? CG_FORM_TEXT : CG_FORM_START_OF_TEXT, kept);
	VG_(memcpy)(out, text.bytes, kept);
	return out + kept;
}
