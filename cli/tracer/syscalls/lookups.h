/* Input and output without a system call: what getenv and setlocale return, and what stdio takes.
 */
#ifndef TRACER_LOOKUPS_H
#define TRACER_LOOKUPS_H

#include "core.h"

void lookups_init(void);
/* Each adds to a block what it needs: before its first statement, and after its last. */
void watch_lookup_start(IRSB *block, Addr start);
void watch_lookup_end(IRSB *block, const VexGuestLayout *layout);

#endif
