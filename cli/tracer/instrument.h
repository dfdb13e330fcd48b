/* Adds the tool's calls to each block of the program as it is translated. */
#ifndef TRACER_INSTRUMENT_H
#define TRACER_INSTRUMENT_H

#include "core.h"

IRSB *instrument_block(const IRSB *original, const VexGuestLayout *layout, Addr start);

#endif
