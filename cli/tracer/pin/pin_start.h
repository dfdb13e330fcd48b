/* With --pin: what a program finds on its stack when it starts. */
#ifndef TRACER_PIN_START_H
#define TRACER_PIN_START_H

#include "core.h"

/* Before the program's first instruction. */
void pin_start(ThreadId tid);

#endif
