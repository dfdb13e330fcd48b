/* Source lines from DWARF, through libdw. A build without it knows none. */
#ifndef CLI_LINES_H
#define CLI_LINES_H

#include "source/findings.h"

#ifdef CLI_HAVE_LIBDW
#define HAVE_SOURCE_LINES true
#else
#define HAVE_SOURCE_LINES false
#endif
#define WITHOUT_LIBDW "this cgdiff reads no source lines; install libdw-dev and build it again"

struct line_table;

/* Looks in the file, and for a separate debug file on this machine. If it returns NULL, *problem
 * says why, in words that follow the file's name. */
struct line_table *line_table_open(const char *path, const char **problem);
void line_table_close(struct line_table *table);

/* Whether the code at the address was compiled with debug information. The table may be NULL. */
bool line_table_covers(struct line_table *table, uint64_t address);
/* Each fills *out, whose file the caller frees, or leaves it alone and returns false. The table may
 * be NULL. Addresses are link-time ones. */
bool line_of_instruction(struct line_table *table, uint64_t address, struct source_line *out);
/* Where the function starts, even if its first instruction is that of an inlined callee. */
bool line_of_function(struct line_table *table, uint64_t address, struct source_line *out);

#endif
