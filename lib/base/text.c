#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int cg_hex_value(char c)
{
	if (cg_is_digit(c))
		return c - '0';
	if (c >= 'a' && c <= 'f')
		return c - 'a' + 10;
	return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

size_t cg_find(struct cg_span span, const char *needle)
{
	for (size_t at = 0; at < span.length; at++) {
		const char *found = memchr(span.at + at, needle[0], span.length - at);
		if (!found)
			break;
		at = (size_t)(found - span.at);
		if (cg_starts_with(cg_span_from(span, at), needle))
			return at;
	}
	return CG_NOT_FOUND;
}

size_t cg_find_last(struct cg_span span, const char *needle)
{
	for (size_t at = span.length; at-- > 0;)
		if (span.at[at] == needle[0] && cg_starts_with(cg_span_from(span, at), needle))
			return at;
	return CG_NOT_FOUND;
}

struct cg_span cg_trim_end(struct cg_span span)
{
	while (span.length > 0 && cg_is_blank(span.at[span.length - 1]))
		span.length--;
	return span;
}

struct cg_span cg_trim(struct cg_span span)
{
	while (span.length > 0 && cg_is_blank(span.at[0]))
		span = cg_span_from(span, 1);
	return cg_trim_end(span);
}

bool cg_take(struct cg_span *span, const char *prefix)
{
	if (!cg_starts_with(*span, prefix))
		return false;
	*span = cg_span_from(*span, strlen(prefix));
	return true;
}

bool cg_take_end(struct cg_span *span, const char *suffix)
{
	if (!cg_ends_with(*span, suffix))
		return false;
	span->length -= strlen(suffix);
	return true;
}

bool cg_take_string(struct cg_span *span, struct cg_span *string)
{
	const char *end = memchr(span->at, '\0', span->length);
	if (!end)
		return false;
	*string = cg_span_head(*span, (size_t)(end - span->at));
	*span = cg_span_from(*span, string->length + 1);
	return true;
}

bool cg_take_number(struct cg_span *span, unsigned base, uint64_t *value)
{
	uint64_t sum = 0;
	size_t digits = 0;
	for (; digits < span->length; digits++) {
		const unsigned digit = (unsigned)cg_hex_value(span->at[digits]);
		if (digit >= base)
			break;
		if (sum > (UINT64_MAX - digit) / base)
			return false;
		sum = sum * base + digit;
	}
	if (digits == 0)
		return false;
	*span = cg_span_from(*span, digits);
	*value = sum;
	return true;
}

bool cg_is_one_of(struct cg_span span, const char *words)
{
	if (span.length == 0 || !*span.at)
		return false;
	for (const char *at = words; (at = strchr(at, *span.at)); at++)
		if ((at == words || at[-1] == ' ') && strncmp(at, span.at, span.length) == 0 &&
		    strcspn(at, " ") == span.length)
			return true;
	return false;
}

bool cg_text_append(struct cg_text *text, struct cg_span span, struct cgdiff_error *err)
{
	if (!CG_RESERVE(*text, text->count + span.length + 1, err))
		return false;
	if (span.length > 0)
		memcpy(text->at + text->count, span.at, span.length);
	text->count += span.length;
	text->at[text->count] = '\0';
	return true;
}

__attribute__((format(printf, 3, 0))) static bool
append_formatted(struct cg_text *text, struct cgdiff_error *err, const char *format, va_list args)
{
	va_list measuring;
	va_copy(measuring, args);
	const int length = vsnprintf(NULL, 0, format, measuring);
	va_end(measuring);
	if (length < 0)
		return cg_fail_memory(err);
	if (!CG_RESERVE(*text, text->count + (size_t)length + 1, err))
		return false;
	vsnprintf(text->at + text->count, (size_t)length + 1, format, args);
	text->count += (size_t)length;
	return true;
}

bool cg_text_printf(struct cg_text *text, struct cgdiff_error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	const bool ok = append_formatted(text, err, format, args);
	va_end(args);
	return ok;
}

bool cg_strings_printf(struct cg_strings *list, struct cgdiff_error *err, const char *format, ...)
{
	struct cg_text text = { 0 };
	va_list args;
	va_start(args, format);
	const bool ok = append_formatted(&text, err, format, args) && CG_PUSH(*list, text.at, err);
	va_end(args);
	if (!ok)
		free(text.at);
	return ok;
}

const char *cg_strings_keep(struct cg_strings *list, struct cg_span text, struct cgdiff_error *err)
{
	return cg_strings_printf(list, err, "%.*s", (int)text.length, text.at)
		       ? list->at[list->count - 1]
		       : "";
}

bool cg_strings_have(const struct cg_strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->at[i], text) == 0)
			return true;
	return false;
}

void cg_strings_free(struct cg_strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->at[i]);
	free(list->at);
	*list = (struct cg_strings){ 0 };
}
