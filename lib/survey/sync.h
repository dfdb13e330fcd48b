/* The library functions by which threads lock and wait. */
#ifndef CG_SYNC_H
#define CG_SYNC_H

#include "base/text.h"

/* Bits. A thread may need any such call in one run, and never in the next. */
enum cg_sync {
	CG_SYNC_LOCKS = 1, /* It works on a lock, a condition variable or a semaphore. */
	CG_SYNC_WAITS = 2, /* The scheduler alone decides how often it is called, in any thread. */
	CG_SYNC_POLLS = 4, /* It sleeps, reads the clock, or may be a raw futex call. */
};

/* The bits that apply to a normalised name. */
uint8_t cg_sync_of(struct cg_span name);

static inline bool cg_is_wait(struct cg_span name)
{
	return cg_sync_of(name) & CG_SYNC_WAITS;
}

#endif
