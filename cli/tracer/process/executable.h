/* Which programs the tool can follow an exec into. The others run natively. */
#ifndef TRACER_EXECUTABLE_H
#define TRACER_EXECUTABLE_H

#include "core.h"

/* The arguments are those of execveat. `path` is NULL if it cannot be read. */
Bool can_trace(Int folder, const HChar *path);

#endif
