/* A footprint from the system calls in callgrind's log. It is a rougher one than the tracer's,
 * which looks at the file system: it follows neither links nor chdir. */
#ifndef CG_LOGGED_PATHS_H
#define CG_LOGGED_PATHS_H

#include "formats/reader.h"
#include "record/footprint.h"

/* `folder` is where the run started. */
bool cg_footprint_take_syscall(struct cg_footprint *footprint, const struct cg_logged_syscall *call,
			       const char *folder, struct cgdiff_error *err);

#endif
