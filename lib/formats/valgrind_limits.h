/*
 * Where Valgrind is not the machine. It lacks some instructions and system calls, and has less room
 * than a program has natively. Two runs that both trip over that are alike for no good reason, so
 * its messages become limits. The readers of logs and of the tracer's stream share this.
 */
#ifndef CG_VALGRIND_LIMITS_H
#define CG_VALGRIND_LIMITS_H

#include "formats/reader.h"

/* Zeroed is at the start of a trace. */
struct cg_valgrind_limits {
	uint32_t stored;      /* A bit for each row of the table of messages. */
	char instruction[48]; /* The bytes that Valgrind last failed to decode. */
	bool stack_overflowed;
};

/* Takes any line that is no call. For a log, `batch` holds the calls just before it. For the
 * tracer's stream it is NULL. */
bool cg_read_valgrind_line(struct cg_valgrind_limits *limits, struct cg_source *source,
			   struct cg_span line, const struct cg_batch *batch,
			   struct cgdiff_error *err);
/* For a log that holds a process to its end: adds a limit if the program never started. */
bool cg_check_program_started(struct cg_source *source, struct cgdiff_error *err);

#endif
