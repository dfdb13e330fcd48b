/* With --vary-memory: fills new blocks of the heap, and new frames, with a byte from the seed. */
#ifndef TRACER_UNSET_H
#define TRACER_UNSET_H

#include "core.h"

void unset_init(void);
void add_filling_at_start(IRSB *block, Addr start);
/* Before each statement is copied. */
void add_filling(IRSB *block, const IRSB *original, Int index, const VexGuestLayout *layout);
void add_filling_at_return(IRSB *block, const VexGuestLayout *layout);

#endif
