/* Small jobs on file descriptors. None that we open survives an exec. */
#ifndef CG_DESCRIPTOR_H
#define CG_DESCRIPTOR_H

#include "base/error.h"

bool cg_open_pipe(int fds[2], struct cgdiff_error *err);
/* A file without a name under $TMPDIR, or -1. */
int cg_open_scratch(struct cgdiff_error *err);
/* Such a file with all that is left to read of `fd`, or -1. */
int cg_copy_to_scratch(int fd, const char *label, struct cgdiff_error *err);
/* Sets errno and returns false if not all was written. */
bool cg_copy_rest(int from, int to);

#endif
