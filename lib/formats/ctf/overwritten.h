/* Finds the packets that LTTng dropped from the start of a trace. */
#ifndef CG_CTF_OVERWRITTEN_H
#define CG_CTF_OVERWRITTEN_H

#include "formats/ctf/folder.h"

/* Adds their number to *packets. The trace is one that LTTng-UST wrote. */
bool cg_lttng_count_overwritten(const struct cg_ctf_chunks *trace, uint64_t *packets,
				struct cgdiff_error *err);

#endif
