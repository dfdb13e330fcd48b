/* What the library adds to cgdiff_output: files that only their owner can read. */
#ifndef CG_OUTPUT_H
#define CG_OUTPUT_H

#include "base/error.h"

/* As cgdiff_output_open, but NULL on failure. A private file is so from the moment it exists. */
struct cgdiff_output *cg_output_open(const char *path, bool is_private, struct cgdiff_error *err);
/* Makes it private after all. Call this before writing what must not be read. */
void cg_output_restrict(const struct cgdiff_output *output);
bool cg_output_commit(struct cgdiff_output *output, struct cgdiff_error *err);

#endif
