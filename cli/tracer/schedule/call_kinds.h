/* What a system call can mean for the other tasks. */
#ifndef TRACER_CALL_KINDS_H
#define TRACER_CALL_KINDS_H

#include "schedule/tasks.h"

/* It neither waits for another task of the run nor wakes one. */
Bool is_private_call(UInt number, const UWord *arguments);
/* All but the timeout. */
struct call classify_call(UInt number, const UWord *arguments);
/* Whether it makes a thread or a process. */
Bool makes_task(UInt number);

#endif
