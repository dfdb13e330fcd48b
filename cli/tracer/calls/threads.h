/* Which thread the records and the shadow stack belong to. */
#ifndef TRACER_THREADS_H
#define TRACER_THREADS_H

#include "core.h"

void threads_init(void);
void switch_to_thread(ThreadId tid);
void end_thread(ThreadId tid);
/* In a forked child, where the other threads do not exist. */
void keep_only_thread(ThreadId tid);

#endif
