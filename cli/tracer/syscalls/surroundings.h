/* Input that often differs between equal runs: a folder's order, a file's time and size, the clock,
 * and random bytes. */
#ifndef TRACER_SURROUNDINGS_H
#define TRACER_SURROUNDINGS_H

#include "core.h"

/* After a system call that succeeded, and once its results are those that the program will see. */
void surroundings_after_syscall(ThreadId tid, UInt number, const UWord *arguments, UWord result);
/* The next fstat is that of stdio, which only wants to know what size of buffer suits. */
void skip_next_fstat(void);

#endif
