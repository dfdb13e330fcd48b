/*
 * Valgrind's arithmetic ignores the rounding mode, and the modes that flush subnormal numbers to
 * zero. Every build with -ffast-math sets the latter, and few ever meet such a number. So once a
 * program has set them, its arithmetic is watched, and only a subnormal number is reported.
 */
#ifndef TRACER_FLOAT_MODES_H
#define TRACER_FLOAT_MODES_H

#include "core.h"

/* Call this after the statement has been added to the block. */
void watch_float_modes(IRSB *block, const IRStmt *statement, Addr start);
/* Call this while no translated code runs. */
void apply_float_modes(void);

#endif
