/* Finds the source lines of what a finished pass has found. */
#ifndef CG_DIFF_LOCATE_H
#define CG_DIFF_LOCATE_H

#include "diff/pass.h"

/* With the option `why`, it also names the branch that parted the calls, or hints at why not. */
bool cg_locate_findings(struct cg_pass *pass);
/* Gives it its line, and the functions that were inlined there. */
void cg_locate_frame(struct cg_aspect_context *context, int side, struct cgdiff_frame *frame);

#endif
