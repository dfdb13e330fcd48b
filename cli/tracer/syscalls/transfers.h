/* The bytes that the program reads and writes. */
#ifndef TRACER_TRANSFERS_H
#define TRACER_TRANSFERS_H

#include "core.h"

/* After a system call that succeeded. */
void transfers_after_syscall(UInt number, const UWord *arguments, UWord result, Bool by_loader);
/* Sends all of a file that has just been given its first name. */
void send_whole_file(const HChar *path);

#endif
