/* Tells the reader what the program has learnt that differs between any two runs. */
#ifndef TRACER_READINGS_H
#define TRACER_READINGS_H

#include "core.h"

void send_program_name(void);
/* After a system call that has succeeded, and has been pinned. */
void send_readings(ThreadId tid, UInt number, const UWord *arguments);

#endif
