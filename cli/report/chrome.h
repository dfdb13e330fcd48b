/* A trace as Trace Event JSON, which Perfetto and Chromium open. See cgdiff-ctf(5). */
#ifndef CLI_CHROME_H
#define CLI_CHROME_H

#include "support/console.h"
#include "support/progress.h"

/* Pulls the cursor to its end, and stops the progress line. Complains on failure. */
bool write_chrome(const struct sink *out, struct cgdiff_cursor *cursor, struct cgdiff_trace *trace,
		  struct progress *progress);

#endif
