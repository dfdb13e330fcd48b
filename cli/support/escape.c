#include "support/escape.h"

#include <stdbool.h>
#include <stdint.h>

#define INVALID UINT32_MAX

/* Decodes one character and returns its length. A stray byte is INVALID, of length 1. */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	const size_t length = bytes[0] >= 0xf8 || bytes[0] < 0xc0 ? 0
			      : bytes[0] >= 0xf0                  ? 4
			      : bytes[0] >= 0xe0                  ? 3
								  : 2;
	*code &= 0x7fU >> length;
	size_t taken = 1;
	for (; taken < length && (bytes[taken] & 0xc0) == 0x80; taken++)
		*code = *code << 6 | (bytes[taken] & 0x3fU);
	if (taken == length && *code >= smallest[length] && *code <= 0x10ffff &&
	    (*code < 0xd800 || *code > 0xdfff))
		return length;
	*code = INVALID;
	return 1;
}

static bool is_harmless(uint32_t code)
{
	const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	const bool reorders =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return !control && !reorders && code != 0xfffe && code != 0xffff && code != INVALID;
}

static size_t put_visibly(FILE *file, const char *text, bool markup)
{
	size_t columns = 0;
	const char *plain = text; /* The start of what can be copied as it is. */
	for (uint32_t code; *text;) {
		const size_t length = decode(text, &code);
		const bool entity = markup && (code == '<' || code == '>' || code == '&' ||
					       code == '"' || code == '\'');
		const bool kept = is_harmless(code);
		columns += kept ? 1 : length * sizeof("xNN");
		if (file && (entity || !kept)) {
			fwrite(plain, 1, (size_t)(text - plain), file);
			for (size_t i = 0; i < length; i++)
				fprintf(file, entity ? "&#%u;" : "\\x%02x",
					(unsigned)(uint8_t)text[i]);
			plain = text + length;
		}
		text += length;
	}
	if (file)
		fputs(plain, file);
	return columns;
}

size_t put_text(FILE *file, const char *text)
{
	return put_visibly(file, text, false);
}

size_t put_markup(FILE *file, const char *text)
{
	return put_visibly(file, text, true);
}

void put_json_string(FILE *file, const char *text)
{
	if (!text) {
		fputs("null", file);
		return;
	}
	fputc('"', file);
	for (uint32_t code; *text;) {
		const size_t length = decode(text, &code);
		if (code == '"' || code == '\\' || code == '\n')
			fprintf(file, "\\%c", code == '\n' ? 'n' : (char)code);
		else if (is_harmless(code))
			fwrite(text, 1, length, file);
		else
			fprintf(file, "\\u%04x", code == INVALID ? 0xfffdU : (unsigned)code);
		text += length;
	}
	fputc('"', file);
}
