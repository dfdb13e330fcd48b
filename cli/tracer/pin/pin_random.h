/* With --pin: replaces the random bytes that the kernel hands out. */
#ifndef TRACER_PIN_RANDOM_H
#define TRACER_PIN_RANDOM_H

#include "core.h"

Bool is_random_device(UWord fd);
/* After a system call that succeeded. */
void pin_random_result(UInt number, const UWord *arguments, UWord result);

#endif
