#include "aspects/quote.h"

enum {
	LONGEST_QUOTE = 48,
	SHOWN_BEFORE = 24,
};

static bool continues_character(char c)
{
	return ((uint8_t)c & 0xc0) == 0x80;
}

/* The length of the character of several bytes that the text starts with, or 0. */
static size_t wide_character(struct cg_span text)
{
	const uint8_t lead = (uint8_t)text.at[0];
	const size_t length = lead < 0xc2 || lead > 0xf4 ? 0
			      : lead < 0xe0              ? 2
			      : lead < 0xf0              ? 3
							 : 4;
	for (size_t i = 1; i < length; i++)
		if (i == text.length || !continues_character(text.at[i]))
			return 0;
	return length;
}

void cg_say_escaped(const struct cg_writer *writer, struct cg_span bytes)
{
	static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
	cg_say(writer, "%s", ""); /* No bytes still make a string. */
	for (size_t length; bytes.length > 0; bytes = cg_span_from(bytes, CG_MAX(length, 1))) {
		const uint8_t c = (uint8_t)bytes.at[0];
		const char *special = memchr(plain, c, sizeof(plain) - 1);
		length = c >= ' ' && c <= '~' ? 1 : wide_character(bytes);
		if (special)
			cg_say(writer, "\\%c", letters[special - plain]);
		else if (length == 0)
			cg_say(writer, "\\%03o", c);
		else
			cg_say(writer, "%.*s", (int)length, bytes.at);
	}
}

void cg_say_around(const struct cg_writer *writer, struct cg_span bytes, size_t at)
{
	at = CG_MIN(at, bytes.length);
	size_t start = at > LONGEST_QUOTE - SHOWN_BEFORE / 2 ? at - SHOWN_BEFORE : 0,
	       end = CG_MIN(start + LONGEST_QUOTE, bytes.length);
	while (start > 0 && start < at && continues_character(bytes.at[start]))
		start++;
	while (end < bytes.length && end > at + 1 && continues_character(bytes.at[end]))
		end--;
	cg_say(writer, "%s\"", start > 0 ? "..." : "");
	cg_say_escaped(writer, (struct cg_span){ bytes.at + start, end - start });
	cg_say(writer, "\"%s", end < bytes.length ? "..." : "");
}
