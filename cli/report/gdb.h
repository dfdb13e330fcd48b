/* Writes the gdb commands that stop each side's program at the first divergence. */
#ifndef CLI_REPORT_GDB_H
#define CLI_REPORT_GDB_H

#include "report/model/model.h"

/* Sets the report's `gdb`, or adds notes on why it cannot. False only after a complaint. */
bool find_gdb_commands(struct report *report);

#endif
