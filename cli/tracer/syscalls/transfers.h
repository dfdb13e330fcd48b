/* The bytes that the program reads and writes. */
#ifndef TRACER_TRANSFERS_H
#define TRACER_TRANSFERS_H

#include "core.h"

void transfers_before_syscall(UInt number, const UWord *arguments);
/* After a system call that succeeded. */
void transfers_after_syscall(UInt number, const UWord *arguments, UWord result, Bool by_loader);
/* Says that the running call has written a file, as CG_TRANSFER_WROTE does. The path may be NULL.
 */
void send_writing(const HChar *path, ULong id, ULong offset, ULong length, Bool at_position);

#endif
