/*
 * Keeps two runs that overlap from writing one file, which would leave a mix of both. Each run has
 * its own opening of a scratch file, and claims a path by locking the byte at its hash. All the
 * processes of a run share its locks, and the kernel drops them when the last has ended.
 */
#ifndef TRACER_CLAIMS_H
#define TRACER_CLAIMS_H

#include "core.h"

void claims_init(void);
void keep_claims_across_exec(Bool keeps);
/* The process is about to open or truncate the path in order to overwrite it. It dies instead if
 * the other run has done so. An open that insists on a new file can mix nothing. */
void claim_path(const HChar *path, Bool is_new);

#endif
