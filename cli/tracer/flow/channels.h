/* The flow of bytes between a program's memory and the outside: files, pipes, and its command. */
#ifndef TRACER_FLOW_CHANNELS_H
#define TRACER_FLOW_CHANNELS_H

#include "core.h"

/* The thread is about to run the program's first instruction. */
void flow_send_command(ThreadId tid);
void flow_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void flow_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result);

#endif
