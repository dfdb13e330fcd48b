/* Chooses the Valgrind tool that records: ours wherever it can serve, and else callgrind. */
#ifndef CLI_TRACER_H
#define CLI_TRACER_H

#include "live/launch/valgrind.h"

/* Sets valgrind->own_tool, or leaves it NULL and says why. Fails with a complaint if the options
 * need our tool and it cannot serve. Valgrind and the programs have been found. */
bool choose_tracer(struct valgrind *valgrind, const struct program *programs, size_t count);

#endif
