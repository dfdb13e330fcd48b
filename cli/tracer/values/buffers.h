/*
 * Tells the bytes that a function has put into its local buffers from the stale ones that were on
 * the stack before. In `char tag[8]; memcpy(tag, "RIFF", 4); put(tag);` only four are set. Each
 * buffer is copied as its function starts, which costs far less than watching every store.
 */
#ifndef TRACER_BUFFERS_H
#define TRACER_BUFFERS_H

#include "values/machine.h"
#include "values/plans.h"

#define IN_NO_BUFFER (~(SizeT)0)

/* For the innermost frame, which has just started. */
void copy_buffers(const struct machine *machine, const struct plan *plan);
/* How many of these readable bytes lie up to the last that has changed, or IN_NO_BUFFER. */
SizeT count_set_bytes(Addr address, SizeT length);

#endif
