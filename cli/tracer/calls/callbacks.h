/*
 * The C library's calls of its own functions are not compared. But in qsort(..., strcmp) it is the
 * program that chose strcmp. So functions that the program hands to the library are noted, and
 * calls of them through a pointer are marked.
 */
#ifndef TRACER_CALLBACKS_H
#define TRACER_CALLBACKS_H

#include "core.h"

/* For the block that starts at this address, before its first statement. */
void watch_callbacks(IRSB *block, Addr start);

#endif
