/* Writes the gdb command that stops a side's program at the first divergence. */
#ifndef CLI_GDB_H
#define CLI_GDB_H

#include "source/findings.h"

struct side_files {
	struct cgdiff_trace *trace;
	struct cgdiff_binaries *binaries;
};

/* Sets findings->gdb[side], or adds a note on why it cannot. False only after a complaint. */
bool find_gdb_command(struct findings *findings, int side, const struct cgdiff_summary *summary,
		      const struct side_files *files);

#endif
