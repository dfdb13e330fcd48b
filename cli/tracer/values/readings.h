/* Sends the values that the program has read which differ between any two runs, such as times and
 * pids. */
#ifndef TRACER_READINGS_H
#define TRACER_READINGS_H

#include "core.h"

/* So that the reader knows the secrets in it. */
void send_environment(void);
void send_program_name(void);
/* After a system call that has succeeded, and has been pinned. */
void send_readings(ThreadId tid, UInt number, const UWord *arguments);

#endif
