/*
 * Where a program behaves otherwise under Valgrind than on the machine, and Valgrind does not say
 * so. The tool mends what it can, and reports the rest in the words of protocol.h.
 */
#ifndef TRACER_FIDELITY_H
#define TRACER_FIDELITY_H

#include "core.h"

/* False in a Go program, whose stacks move and whose goroutines change threads. */
extern Bool follows_calls;

void fidelity_init(void);
/* The block at this address is about to run for the first time. */
void fidelity_sees_block(Addr start);
void fidelity_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void fidelity_after_syscall(UInt number, const UWord *arguments, SysRes outcome);
/* The thread has faulted, or is ending. */
void fidelity_check_stack(ThreadId tid);
void fidelity_finish(void);

#endif
