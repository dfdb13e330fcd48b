/* Finds the first divergence in the programs themselves. */
#ifndef CLI_LOCATE_H
#define CLI_LOCATE_H

#include "source/findings.h"
#include "support/settings.h"

/* Complains if a file that --binary-a or --binary-b names cannot be read. */
bool can_read_binaries(const struct compare_settings *settings);
/* Complains if an output would replace the program or a library that the trace names. */
bool note_binaries(const struct cgdiff_trace *trace);
/* Adds source lines to the report's findings where the binaries are known, and gdb commands if
 * the settings ask for them. False only after a complaint. */
bool locate_divergence(struct findings *findings, const struct compare_settings *settings,
		       struct cgdiff_trace *const traces[2], const struct cgdiff_summary *summary);

#endif
