/* Sends what helps to judge values: the clocks that the program reads, and its environment. */
#ifndef TRACER_READINGS_H
#define TRACER_READINGS_H

#include "core.h"

/* `kind` is one of wire/value_plan.h or wire/circumstances.h. */
void send_reading(ULong kind, const void *data, SizeT length);
/* So that the reader knows the secrets in it. */
void send_environment(void);
/* A long text was not read to its end. */
void send_cut_text(void);
/* After a system call that has succeeded, and has been pinned. */
void send_readings(ThreadId tid, UInt number, const UWord *arguments);

#endif
