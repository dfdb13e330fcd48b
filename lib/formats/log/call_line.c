#include "formats/log/call_line.h"

#include "trace/event.h"

enum {
	INDENT_PERIOD = 4
};

uint32_t cg_leading_depth(struct cg_span line)
{
	uint32_t depth = 0;
	while (depth < CG_DEPTH_CAP && depth < line.length && line.at[depth] == CG_INDENT[depth])
		depth++;
	return cg_starts_with(cg_span_from(line, depth), "> ") ? depth : 0;
}

static bool take_hex_from_end(struct cg_span *span, const char *prefix, uint64_t *value)
{
	size_t start = span->length;
	while (start > 0 && cg_hex_value(span->at[start - 1]) >= 0)
		start--;
	struct cg_span digits = cg_span_from(*span, start);
	span->length = start;
	return cg_take_number(&digits, 16, value) && cg_take_end(span, prefix);
}

/* Works from the right, since a name can hold anything, even a likeness of this tail. */
static bool take_tail(struct cg_span *line, struct cg_call_line *call)
{
	static const char opening[] = ", ...) [";
	struct cg_span rest = *line;
	if (!cg_take_end(&rest, "]") || !take_hex_from_end(&rest, " / 0x", &call->offset))
		return false;
	const size_t tail = cg_find_last(rest, opening);
	if (tail == CG_NOT_FOUND)
		return false;
	call->object = cg_span_from(rest, tail + strlen(opening));
	call->tail = cg_span_from(*line, tail);
	line->length = tail;
	return true;
}

static bool take_stack_words(struct cg_span *line, struct cg_call_line *call)
{
	uint64_t first = 0, second = 0;
	const bool found =
		take_hex_from_end(line, ", 0x", &second) && take_hex_from_end(line, "(0x", &first);
	call->stack_words = first << 32 | second;
	return found;
}

/* The longest indent that `text` ends with. */
static uint32_t trailing_depth(struct cg_span text)
{
	uint32_t depth = (uint32_t)CG_MIN(text.length, CG_DEPTH_CAP);
	while (depth > 0 && memcmp(text.at + text.length - depth, CG_INDENT, depth) != 0)
		depth--;
	return depth;
}

/* Finds the call behind other output. An indent with a dot is better evidence than spaces alone,
 * which also precede any " > " in that output or in a name. */
static size_t find_marker(struct cg_span line, uint32_t *depth)
{
	size_t marker = CG_NOT_FOUND;
	*depth = 0;
	for (size_t at = 0; at + 1 < line.length && *depth < INDENT_PERIOD; at++) {
		if (line.at[at] != '>' || line.at[at + 1] != ' ')
			continue;
		const uint32_t found = trailing_depth(cg_span_head(line, at));
		if (found >= INDENT_PERIOD || (found > 0 && *depth == 0)) {
			marker = at;
			*depth = found;
		}
	}
	return marker;
}

/* Whether all that precedes the first "> " is what trimming or squeezing leaves of an indent. */
static bool has_lost_indent(struct cg_span line)
{
	size_t length = 0, dots = 0;
	for (; length < line.length && (cg_is_blank(line.at[length]) || line.at[length] == '.');
	     length++)
		dots += line.at[length] == '.';
	if (!cg_starts_with(cg_span_from(line, length), "> "))
		return false;
	/* A program's progress dots in front of a whole indent are the only case that is not
	 * damage. */
	const size_t glued = length - trailing_depth(cg_span_head(line, length));
	const size_t own_dots = (length - glued) / INDENT_PERIOD;
	return glued == length || (dots - own_dots != glued && dots > own_dots) ||
	       memchr(line.at, '\t', length) != NULL;
}

static bool has_control_bytes(struct cg_span text)
{
	return memchr(text.at, '\0', text.length) || memchr(text.at, '\r', text.length);
}

enum cg_line_shape cg_parse_call_line(struct cg_span line, struct cg_call_line *call)
{
	call->depth = cg_leading_depth(line);
	if (!take_tail(&line, call)) {
		if (call->depth > 0)
			return CG_LINE_HEAD_ONLY;
		return CG_LINE_OTHER;
	}
	size_t marker = call->depth;
	if (call->depth == 0 && has_lost_indent(line))
		return CG_LINE_LOST_INDENT;
	if (!take_stack_words(&line, call))
		return CG_LINE_TAIL_ONLY;
	if (call->depth == 0)
		marker = find_marker(line, &call->depth);
	if (marker == CG_NOT_FOUND || marker + 2 >= line.length)
		return CG_LINE_TAIL_ONLY;
	call->glued = cg_span_head(line, marker - call->depth);
	call->name = cg_span_from(line, marker + 2);
	return has_control_bytes(call->name) || has_control_bytes(call->object) ? CG_LINE_TAIL_ONLY
										: CG_LINE_CALL;
}
