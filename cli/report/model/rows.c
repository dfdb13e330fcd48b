/* What every layout of a hunk's rows needs to know of them. */
#include <inttypes.h>
#include <string.h>

#include "report/model/sections.h"

const char *describe_folding(const struct cgdiff_row *row, char *buffer, size_t size)
{
	char repeats[64] = "", folded[80] = "";
	if (!row->call.name) {
		snprintf(buffer, size, "... %s", counted(row->folded, "more call").text);
		return buffer;
	}
	if (row->repeats > 1)
		snprintf(repeats, sizeof(repeats), "   x %s%s", cgdiff_cardinal(row->repeats).text,
			 row->body > 1 ? " in turn" : "");
	if (row->folded > 0)
		snprintf(folded, sizeof(folded), "   (+%s%s)", counted(row->folded, "call").text,
			 row->has_more ? " or more" : "");
	snprintf(buffer, size, "%s%s", repeats, folded);
	return buffer;
}

const struct cgdiff_call_values *values_of_row(const struct cgdiff_explanation *explanation,
					       const struct cgdiff_row *row, int side)
{
	static const struct cgdiff_call_values none;
	return explanation->values ? &explanation->values[row - explanation->rows][side] : &none;
}

bool has_two_values(const struct cgdiff_explanation *explanation, const struct cgdiff_row *row)
{
	const struct cgdiff_call_values *a = values_of_row(explanation, row, CGDIFF_A),
					*b = values_of_row(explanation, row, CGDIFF_B);
	return a->arguments && b->arguments &&
	       (strcmp(a->arguments, b->arguments) != 0 ||
		strcmp(a->result ? a->result : "", b->result ? b->result : "") != 0);
}

char *name_before_values(const char *name, const struct cgdiff_call_values *values)
{
	const char *end = values->arguments ? strrchr(name, ')') : NULL;
	size_t open = 0;
	/* In Rust, and with a local class, more of the name follows: <() as Debug>::fmt */
	if (end && end[1 + strspn(end + 1, " &constvlaie")] != '\0')
		end = NULL;
	for (; end && end > name && (open += (size_t)(*end == ')') - (*end == '(')) > 0; end--)
		continue;
	return format_string("%.*s", (int)(end && end > name ? (size_t)(end - name) : strlen(name)),
			     name);
}

/* Up to a character's start. */
static int fitting_bytes(const char *text, size_t room)
{
	size_t length = strnlen(text, room);
	while (length > 0 && (unsigned char)text[length] >> 6 == 2)
		length--;
	return (int)length;
}

char *describe_values(const struct cgdiff_call_values *values, size_t room)
{
	const char *arguments = values->arguments ? values->arguments : "",
		   *result = values->result ? values->result : "";
	const size_t marks = strlen("() = "), dots = strlen("..."),
		     left = room ? MAX(room, marks + 2 * dots) - marks : SIZE_MAX,
		     for_result = MIN(strlen(result),
				      MAX(left / 2, left - MIN(left, strlen(arguments)))),
		     for_arguments = left - for_result;
	const bool cuts_arguments = strlen(arguments) > for_arguments,
		   cuts_result = strlen(result) > for_result;
	return format_string("%s%.*s%s%s%s%.*s%s", values->arguments ? "(" : "",
			     fitting_bytes(arguments, for_arguments - (cuts_arguments ? dots : 0)),
			     arguments, cuts_arguments ? "..." : "", values->arguments ? ")" : "",
			     *result ? " = " : "",
			     fitting_bytes(result, for_result - (cuts_result ? dots : 0)), result,
			     cuts_result ? "..." : "");
}

size_t count_rows(const struct cgdiff_row *row, const struct cgdiff_row *end,
		  enum cgdiff_row_kind kind)
{
	size_t count = 0;
	while (row + count < end && row[count].kind == kind)
		count++;
	return count;
}

uint32_t outermost_depth(const struct cgdiff_row *rows, size_t count)
{
	uint32_t depth = UINT32_MAX;
	for (size_t i = 0; i < count; i++)
		depth = MIN(depth, rows[i].call.depth);
	return depth;
}

int line_digits(const struct cgdiff_explanation *explanation)
{
	uint64_t last = 0;
	for (size_t i = 0; i < explanation->row_count; i++)
		for (int side = 0; side < 2; side++)
			last = MAX(last, explanation->rows[i].line[side]);
	return snprintf(NULL, 0, "%" PRIu64, last);
}
