#include "formats/log/block_line.h"

#include "formats/log/marker.h"
#include "formats/spans.h"

static enum cg_block_line_kind parse_push(struct cg_span rest, struct cg_block_line *parsed)
{
	uint64_t number;
	const bool skipped = cg_take(&rest, " [Skipped JCC]");
	if (!skipped && (!cg_take(&rest, " 0x") || !cg_take_number(&rest, 16, &number)))
		return CG_LEVEL2_NONE;
	if (!skipped && (!cg_take(&rest, " => 0x") || !cg_take_number(&rest, 16, &parsed->address)))
		return CG_LEVEL2_BROKEN;
	if (cg_find_last(rest, ", RA 0") == CG_NOT_FOUND)
		return CG_LEVEL2_BROKEN;
	if (cg_take_through(&rest, ", SP 0x"))
		cg_take_number(&rest, 16, &parsed->stack);
	return skipped ? CG_LEVEL2_SKIP : CG_LEVEL2_PUSH;
}

static enum cg_block_line_kind parse_push_or_pop(struct cg_span line, struct cg_block_line *parsed)
{
	struct cg_span rest = cg_trim(cg_span_from(line, 2));
	if (!cg_take_number(&rest, 10, &parsed->depth))
		return CG_LEVEL2_NOISE; /* Callgrind tracing its own functions. */
	if (line.at[0] == '+')
		return parsed->depth > 0 ? parse_push(rest, parsed) : CG_LEVEL2_NONE;
	return cg_starts_with(rest, " 0x") || cg_starts_with(rest, " [Skipped JCC]")
		       ? CG_LEVEL2_POP
		       : CG_LEVEL2_NONE;
}

static enum cg_block_line_kind parse_jump(struct cg_span rest, struct cg_block_line *parsed)
{
	if (!cg_take_end(&rest, "]!") && !cg_take_end(&rest, "] (RET w/o CALL)!"))
		return CG_LEVEL2_NOISE;
	const size_t slash = cg_find_last(rest, "/");
	if (slash == CG_NOT_FOUND || cg_ends_with(rest, "[???"))
		return CG_LEVEL2_NOISE;
	parsed->text = cg_span_from(rest, slash + 1);
	return CG_LEVEL2_JUMP;
}

static enum cg_block_line_kind parse_block(struct cg_span rest, struct cg_block_line *parsed)
{
	uint64_t context;
	if (!cg_take_number(&rest, 16, &parsed->address) || !cg_take(&rest, "/") ||
	    rest.length == 0)
		return CG_LEVEL2_NONE;
	parsed->text = cg_trim(cg_span_from(rest, 1));
	return cg_take_number(&parsed->text, 10, &context) && cg_take(&parsed->text, ":")
		       ? CG_LEVEL2_BLOCK
		       : CG_LEVEL2_NONE;
}

enum cg_block_line_kind cg_parse_block_line(struct cg_span line, struct cg_block_line *parsed)
{
	if (cg_starts_with(line, "+ ") || cg_starts_with(line, "- "))
		return parse_push_or_pop(line, parsed);
	if (cg_starts_with(line, "Fall-through ") || cg_starts_with(line, "Cond-Jump ") ||
	    cg_starts_with(line, "Jump ") || cg_starts_with(line, "Call ") ||
	    cg_starts_with(line, "Return ") || cg_starts_with(line, "Cost ["))
		return CG_LEVEL2_NOISE;
	line = cg_trim(line);
	return cg_take(&line, "JMP: ") ? parse_jump(line, parsed) : parse_block(line, parsed);
}

static bool ends_in_line_number(struct cg_span word)
{
	const size_t length = word.length;
	while (word.length > 0 && cg_is_digit(word.at[word.length - 1]))
		word.length--;
	return word.length < length && cg_ends_with(word, ":");
}

/* An object is a base name, so a last word with a slash or a line number belongs to the file. */
static struct cg_span without_file(struct cg_span place)
{
	const size_t space = cg_find_last(place, " ");
	if (space == CG_NOT_FOUND)
		return place;
	const struct cg_span word = cg_span_from(place, space + 1);
	if (cg_find(word, "/") == CG_NOT_FOUND && !ends_in_line_number(word))
		return place;
	for (size_t at = space + 1; at-- > 0;) {
		const struct cg_span rest = cg_span_from(place, at);
		if (cg_starts_with(rest, " ./") || cg_starts_with(rest, " ../") ||
		    (cg_starts_with(rest, " /") && !cg_starts_with(rest, " / ")))
			return cg_span_head(place, at);
	}
	return cg_span_head(place, space);
}

/* An address holds no space, so after one the object's start is certain. */
static size_t address_length(struct cg_span place)
{
	struct cg_span rest = place;
	uint64_t address;
	if (!cg_take(&rest, "0x") || !cg_take_number(&rest, 16, &address) ||
	    !cg_starts_with(rest, " ") || cg_ends_with(rest, " ???"))
		return CG_NOT_FOUND;
	return place.length - rest.length;
}

bool cg_split_place(struct cg_span place, const struct cg_strings *spaced_objects,
		    struct cg_span *name, struct cg_span *object)
{
	place = without_file(place);
	size_t space = CG_MIN(cg_find_last(place, " "), address_length(place));
	for (size_t i = 0; i < spaced_objects->count; i++) {
		struct cg_span rest = place;
		if (cg_take_end(&rest, spaced_objects->at[i]) && cg_take_end(&rest, " "))
			space = CG_MIN(space, rest.length);
	}
	if (space == CG_NOT_FOUND || space == 0 || memchr(place.at, '\0', place.length))
		return false;
	*name = cg_without_context(cg_span_head(place, space));
	*object = cg_span_from(place, space + 1);
	return true;
}
