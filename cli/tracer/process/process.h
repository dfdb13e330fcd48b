/* The life of a process: its start, fork, exec and end. */
#ifndef TRACER_PROCESS_H
#define TRACER_PROCESS_H

#include "core.h"

void process_starts(void);
void process_before_syscall(UInt number, const UWord *arguments);
void process_after_syscall(UInt number, const UWord *arguments, Long result);
void process_ends(void);

#endif
