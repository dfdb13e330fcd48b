/* The stack that Valgrind prints when a signal ends the program. Unlike the log of calls, it shows
 * a loop that makes none. */
#ifndef CLI_BACKTRACE_H
#define CLI_BACKTRACE_H

#include <stdbool.h>

#include "live/session/line_splitter.h"

/* Zeroed is none. */
struct backtrace {
	char text[1024]; /* "main (w.c:9) > spin (w.c:4)", less the outer frames that do not fit. */
	bool open;
	struct line_splitter splitter;
};

/* Takes the log's next bytes, which may end anywhere. */
void backtrace_scan(struct backtrace *backtrace, const char *bytes, size_t length);

#endif
