/* Reading a harness's own text files with the care that traces get. */
#ifndef CGDIFF_SUITE_H
#define CGDIFF_SUITE_H

#include "cgdiff.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Hands each line of a text file to `take`, until that returns false. The file may be compressed,
 * in UTF-16, or have any line ends; "-" is standard input. A line comes in UTF-8 without its end,
 * is not terminated, and is lent for the call. */
CGDIFF_API enum cgdiff_status
cgdiff_read_lines(const char *path, bool (*take)(void *context, const char *line, size_t length),
		  void *context, struct cgdiff_error *err);

#ifdef __cplusplus
}
#endif
#endif
