/* What a run is told about where it takes place, so that aspects/masks.h can leave that out. */
#ifndef TRACER_CIRCUMSTANCES_H
#define TRACER_CIRCUMSTANCES_H

#include "core.h"

/* The image's folder, and the program's name and file. */
void send_starting_circumstances(void);
/* The source file of the function that starts at the address. */
void send_source_file(Addr function);
/* After a system call that succeeded: a pid, or the name of a temporary file. */
void circumstances_after_syscall(UInt number, const UWord *arguments, ULong result);

#endif
