/* Records each system call, and hands it to the parts that act on some. */
#ifndef TRACER_SYSCALLS_H
#define TRACER_SYSCALLS_H

#include "core.h"

void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count);
void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes outcome);
/* Before a thread runs on, or a handler starts. */
void settle_raise(Bool signal_arrives);

#endif
