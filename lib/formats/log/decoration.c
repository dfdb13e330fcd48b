#include "formats/log/decoration.h"

#include <stdlib.h>

#include "formats/log/call_line.h"

enum {
	LONGEST_PREFIX = 200
};

bool cg_take_pid(struct cg_span *line, const char *mark, uint64_t *pid)
{
	struct cg_span rest = *line;
	if (!cg_take(&rest, mark))
		return false;
	do {
		if (!cg_take_number(&rest, 10, pid))
			return false;
	} while (cg_take(&rest, ":") || cg_take(&rest, ".") || cg_take(&rest, " "));
	if (!cg_take(&rest, mark))
		return false;
	*line = rest;
	return true;
}

static bool is_between(struct cg_span text, size_t at, char low, char high)
{
	return at < text.length && text.at[at] >= low && text.at[at] <= high;
}

/* `text` follows an ESC. The forms are those of ECMA-48. */
static size_t escape_length(struct cg_span text)
{
	size_t end = 0;
	if (cg_starts_with(text, "]") || cg_starts_with(text, "_")) {
		while (end < text.length && text.at[end] != '\a' && text.at[end] != '\033')
			end++;
		return end + is_between(text, end, '\a', '\a');
	}
	const bool has_parameters = cg_starts_with(text, "[");
	for (end = has_parameters; is_between(text, end, ' ', has_parameters ? '?' : '/');)
		end++;
	return end + is_between(text, end, '0', '~');
}

static bool remove_escapes(struct cg_text *plain, struct cg_span *line, struct cgdiff_error *err)
{
	struct cg_span rest = *line;
	plain->count = 0;
	for (size_t escape; (escape = cg_find(rest, "\033")) != CG_NOT_FOUND;) {
		if (!cg_text_append(plain, cg_span_head(rest, escape), err))
			return false;
		rest = cg_span_from(rest, escape + 1);
		rest = cg_span_from(rest, escape_length(rest));
	}
	if (!cg_text_append(plain, rest, err))
		return false;
	*line = (struct cg_span){ plain->at, plain->count };
	return true;
}

/* Where Valgrind's own text starts, if this can be its first line. */
static size_t find_first_output(struct cg_span line)
{
	for (size_t at = 0; at < CG_MIN(line.length, LONGEST_PREFIX); at++) {
		struct cg_span rest = cg_span_from(line, at);
		uint64_t pid;
		if (cg_starts_with(rest, ">> thread ") ||
		    (cg_take_pid(&rest, "==", &pid) && cg_starts_with(rest, " Callgrind")) ||
		    (cg_take_pid(&rest, "--", &pid) && cg_starts_with(rest, " Entering ")))
			return at;
	}
	return CG_NOT_FOUND;
}

static bool take_run(struct cg_span *span, bool (*belongs)(char))
{
	const size_t before = span->length;
	while (span->length > 0 && belongs(span->at[0]))
		*span = cg_span_from(*span, 1);
	return span->length < before;
}

static bool is_space(char c)
{
	return c == ' ';
}

/* Numbers, words and padding may change from line to line; the punctuation and the spaces at the
 * end, which border on the indent, may not. */
static bool take_prefix(struct cg_span *line, struct cg_span model)
{
	struct cg_span rest = *line;
	while (model.length > 0) {
		if (cg_trim(model).length > 0) {
			take_run(&model, is_space);
			take_run(&rest, is_space);
		}
		bool same;
		if (take_run(&model, cg_is_digit)) {
			same = take_run(&rest, cg_is_digit);
		} else if (take_run(&model, cg_is_letter)) {
			same = take_run(&rest, cg_is_letter);
		} else {
			same = cg_take(&rest, (char[]){ model.at[0], '\0' });
			model = cg_span_from(model, 1);
		}
		if (!same)
			return false;
	}
	*line = rest;
	return true;
}

static bool is_valgrinds(struct cg_span line)
{
	uint64_t pid;
	return cg_leading_depth(line) > 0 || cg_starts_with(line, ">> thread ") ||
	       cg_take_pid(&line, "==", &pid) || cg_take_pid(&line, "--", &pid);
}

bool cg_undecorate(struct cg_decoration *decoration, struct cg_span *line, struct cgdiff_error *err)
{
	if (memchr(line->at, '\033', line->length) &&
	    !remove_escapes(&decoration->plain, line, err))
		return false;
	if (!decoration->settled) {
		const size_t start = find_first_output(*line);
		decoration->settled = start != CG_NOT_FOUND;
		if (decoration->settled &&
		    !cg_text_append(&decoration->prefix, cg_span_head(*line, start), err))
			return false;
	}
	struct cg_text *prefix = &decoration->prefix;
	if (prefix->count > 0 && take_prefix(line, (struct cg_span){ prefix->at, prefix->count })) {
		decoration->prefixed_lines++;
	} else if (decoration->prefixed_lines == 1 && is_valgrinds(*line)) {
		/* It was not a prefix, but other output that lacked its newline. */
		prefix->count = decoration->prefixed_lines = 0;
	}
	*line = cg_trim_end(*line);
	return true;
}

void cg_decoration_free(struct cg_decoration *decoration)
{
	free(decoration->prefix.at);
	free(decoration->plain.at);
}
