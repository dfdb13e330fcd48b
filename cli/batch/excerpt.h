/* A pair's report waits in a scratch file, so that memory does not grow with the failures. */
#ifndef CLI_EXCERPT_H
#define CLI_EXCERPT_H

#include <sys/types.h>

#include "support/console.h"

/* Whole lines of a spool. Zeroed is empty. */
struct excerpt {
	FILE *spool;
	off_t start, end;
};

struct excerpt excerpt_begin(FILE *spool);
/* False, with errno set, if the spool could not take it. */
bool excerpt_end(struct excerpt *excerpt);

/* Hands each line, without its newline, to `put`. Complains on failure. */
bool put_excerpt_lines(FILE *file, const struct excerpt *excerpt,
		       void (*put)(FILE *file, const char *line, bool is_first));
/* Copies it as it is. */
bool put_excerpt(FILE *file, const struct excerpt *excerpt);

#endif
