/* A pair's report waits in a scratch file, so that memory does not grow with the failures. */
#ifndef CLI_SAVED_REPORT_H
#define CLI_SAVED_REPORT_H

#include <sys/types.h>

#include "support/console.h"

/* Whole lines of a spool. Zeroed is empty. */
struct saved_report {
	FILE *spool;
	off_t start, end;
};

enum embedding {
	AS_IT_IS,
	IN_XML,
	IN_JSON /* Three levels down, and without its last newline. */
};

/* Complains on failure. */
bool put_saved(FILE *file, const struct saved_report *saved, enum embedding embedding);

#endif
