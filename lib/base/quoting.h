/* Text that may hold any bytes: cutting it between characters, and quoting it. */
#ifndef CG_QUOTING_H
#define CG_QUOTING_H

#include "base/text.h"

/* Whether the byte is in the middle of a UTF-8 character. */
static inline bool cg_continues_character(char c)
{
	return ((uint8_t)c & 0xc0) == 0x80;
}

/* The start of the character that holds the byte at `at`, or the end of the text. */
size_t cg_start_of_character(struct cg_span text, size_t at);
/* The bytes of the character at `at`. 0 for a control character, and for what is not UTF-8. */
size_t cg_printable_length(struct cg_span text, size_t at);
/* As C writes it between two of `quote`. */
bool cg_append_escaped(struct cg_text *out, struct cg_span text, char quote,
		       struct cgdiff_error *err);

#endif
