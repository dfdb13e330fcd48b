/*
 * With --pin: makes the times of files agree with the pinned clock. The files keep their real
 * times, and only what stat tells the program is changed.
 */
#ifndef TRACER_PIN_FILES_H
#define TRACER_PIN_FILES_H

#include "core.h"

/* After a system call that succeeded. */
void pin_file_times(UInt number, const UWord *arguments, UWord result);

#endif
