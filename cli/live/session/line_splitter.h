/* Cuts a stream into lines, wherever its pieces end. */
#ifndef CLI_LINE_SPLITTER_H
#define CLI_LINE_SPLITTER_H

#include <stddef.h>

/* Zeroed is at the start of a line. */
struct line_splitter {
	char line[8192]; /* The rest of a longer one is dropped. */
	size_t length;
};

/* Advances *bytes past the next line and lends that, without its newline, until the next call.
 * NULL when `end` comes first. */
const char *next_line(struct line_splitter *splitter, const char **bytes, const char *end);

#endif
