/* What every layout of a hunk's rows needs to know of them. */
#include <inttypes.h>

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
		snprintf(folded, sizeof(folded), "   (+%s)", counted(row->folded, "call").text);
	snprintf(buffer, size, "%s%s", repeats, folded);
	return buffer;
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
