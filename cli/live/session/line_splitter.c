#include "live/session/line_splitter.h"

#include <string.h>

#include "support/console.h"

const char *next_line(struct line_splitter *splitter, const char **bytes, const char *end)
{
	const char *newline = memchr(*bytes, '\n', (size_t)(end - *bytes));
	const size_t part = (size_t)((newline ? newline : end) - *bytes);
	const size_t kept = MIN(part, sizeof(splitter->line) - 1 - splitter->length);
	memcpy(splitter->line + splitter->length, *bytes, kept);
	splitter->length += kept;
	*bytes = newline ? newline + 1 : end;
	if (!newline)
		return NULL;
	splitter->line[splitter->length] = '\0';
	splitter->length = 0;
	return splitter->line;
}
