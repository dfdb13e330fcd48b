/*
 * With --pin: a table that all processes of a run share. Each has a pinned clock of its own, and
 * notes here what that showed when it changed a file, and when it ended.
 */
#ifndef TRACER_STAMPS_H
#define TRACER_STAMPS_H

#include "core.h"

struct stamp {
	ULong key;
	ULong real_ns;   /* Of a file: the time that the kernel gave it. */
	ULong pinned_ns; /* 0 until the stamp is set. */
};

void stamps_init(void);
/* The real time of day at which the run's first process started. */
ULong real_start_ns(void);

/* Each finds the stamp, or adds it. A full table forgets an older one. */
struct stamp *stamp_of_file(ULong device, ULong inode);
struct stamp *stamp_of_process(Int pid);

#endif
