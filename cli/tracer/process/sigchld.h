/*
 * A child's end closes its pipes a moment before it raises SIGCHLD. So in x=$(cmd) a shell races
 * the signal, and reaps the child either in its handler or later. In a run that has no schedule,
 * the tool makes the signal always arrive first.
 */
#ifndef TRACER_SIGCHLD_H
#define TRACER_SIGCHLD_H

#include "core.h"

void sigchld_after_fork(Bool in_child);
/* It may start the handler, so it comes last. */
void sigchld_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result);

#endif
