/* Where a log is unsure, the lines in question are compared as they stand. If they are equal there
 * is no hole. If only they differ, there is no telling. */
#ifndef CG_UNSURE_LINES_H
#define CG_UNSURE_LINES_H

#include "diff/pass.h"

/* For a finished pass whose calls agree. Adds a hole for hidden lines that differ, and takes away
 * that of broken lines that do not. A failure is left in the pass. */
void cg_compare_unsure_lines(struct cg_pass *pass);

#endif
