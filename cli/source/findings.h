/* What the command line finds out beyond the comparison itself. */
#ifndef CLI_FINDINGS_H
#define CLI_FINDINGS_H

#include "cgdiff.h"
#include "support/string_list.h"

/* A line of source; `file` is NULL if it is not known. */
struct source_line {
	char *file;
	unsigned line;
};

/* A copy, whose file is relative to the working folder if it lies below that. */
struct source_line copy_line(struct cgdiff_line line);

/* Zeroed has nothing. It owns all that it points to. */
struct findings {
	struct source_line
		*frames; /* Where each function of the first divergence's stack is, or NULL. */
	size_t frame_count;
	struct source_line calls[2]; /* Where the function that each side calls next is. */
	struct source_line branch;   /* Where the runs took different branches, */
	char *branch_text;           /* and what stands on that line, or NULL. */
	char *gdb[2];                /* Shell commands. */
	struct string_list notes;    /* Further sentences on the first divergence. */
	struct string_list noise;    /* The rules that discount what differs between good runs. */
	struct string_list warnings;
};

void findings_free(struct findings *findings);

#endif
