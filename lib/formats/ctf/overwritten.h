/* Finds the packets that LTTng dropped from the start of a trace. */
#ifndef CG_CTF_OVERWRITTEN_H
#define CG_CTF_OVERWRITTEN_H

#include "base/error.h"

/* Adds their number to *packets. `trace` is a folder that LTTng-UST wrote, with its metadata. */
bool cg_lttng_count_overwritten(const char *trace, uint64_t *packets, struct cgdiff_error *err);

#endif
