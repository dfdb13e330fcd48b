/* Borrowed pieces of text, text being built, and lists of finished text. */
#ifndef CG_TEXT_H
#define CG_TEXT_H

#include <string.h>

#include "base/array.h"

/* Not NUL-terminated. */
struct cg_span {
	const char *at;
	size_t length;
};

static inline struct cg_span cg_span_of(const char *text)
{
	return (struct cg_span){ text, strlen(text) };
}

static inline struct cg_span cg_span_head(struct cg_span span, size_t length)
{
	return (struct cg_span){ span.at, length };
}

static inline struct cg_span cg_span_from(struct cg_span span, size_t start)
{
	return (struct cg_span){ span.at + start, span.length - start };
}

static inline bool cg_starts_with(struct cg_span span, const char *prefix)
{
	const size_t length = strlen(prefix);
	return span.length >= length && memcmp(span.at, prefix, length) == 0;
}

static inline bool cg_ends_with(struct cg_span span, const char *suffix)
{
	const size_t length = strlen(suffix);
	return span.length >= length && memcmp(span.at + span.length - length, suffix, length) == 0;
}

static inline bool cg_equals(struct cg_span span, const char *text)
{
	return span.length == strlen(text) && cg_starts_with(span, text);
}

/* Unlike <ctype.h>, these do not depend on the locale. */
static inline bool cg_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool cg_is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool cg_is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

/* -1 if it is no hex digit. */
int cg_hex_value(char c);

#define CG_NOT_FOUND SIZE_MAX
size_t cg_find(struct cg_span span, const char *needle);
size_t cg_find_last(struct cg_span span, const char *needle);

static inline const char *cg_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

struct cg_span cg_trim(struct cg_span span);
struct cg_span cg_trim_end(struct cg_span span);

/* Each consumes what it names from the span, or returns false and leaves the span alone. */
bool cg_take(struct cg_span *span, const char *prefix);
bool cg_take_end(struct cg_span *span, const char *suffix);
bool cg_take_number(struct cg_span *span, unsigned base, uint64_t *value);
/* Up to and including a NUL, which `string` leaves out. */
bool cg_take_string(struct cg_span *span, struct cg_span *string);

/* Whether the span equals one of the space-separated `words`. */
bool cg_is_one_of(struct cg_span span, const char *words);

/* Zeroed is empty. After any successful append, `at` is NUL-terminated. */
struct cg_text {
	char *at;
	size_t count, capacity;
};

bool cg_text_append(struct cg_text *text, struct cg_span span, struct cgdiff_error *err);
bool cg_text_printf(struct cg_text *text, struct cgdiff_error *err, const char *format, ...)
	CG_PRINTF(3);

/* Owns its strings. Zeroed is empty. */
struct cg_strings {
	char **at;
	size_t count, capacity;
};

bool cg_strings_printf(struct cg_strings *list, struct cgdiff_error *err, const char *format, ...)
	CG_PRINTF(3);
/* Adds a copy of the text and lends it, or "" on failure. */
const char *cg_strings_keep(struct cg_strings *list, struct cg_span text, struct cgdiff_error *err);
bool cg_strings_have(const struct cg_strings *list, const char *text);
void cg_strings_free(struct cg_strings *list);

static inline const char *cg_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
