/*
 * Who runs the pipelines of the sides. Any reader thread takes the next step of any side that has
 * room in its queue, and so does the caller's thread rather than wait. Left to the kernel, three
 * busy threads on two processors leave one of them idle for a third of the time.
 */
#ifndef CG_READERS_H
#define CG_READERS_H

#include "view/stream/side.h"

/* Starts reading the side, with another thread if that is of use. */
bool cg_start_reading(struct cg_side *side);
/* Returns `side` once it has a chunk, or meanwhile a live partner, whose program must not be held
 * up by this one. NULL if the budget's time runs out. */
struct cg_side *cg_wait_for_chunk(struct cg_side *side);
/* The oldest in the queue, which is not empty. */
struct cg_chunk *cg_next_chunk(struct cg_side *side);
/* Gives up that chunk. Returns whether it was the last of the trace. */
bool cg_release_chunk(struct cg_side *side);
/* Returns once no thread uses the side any more. The queue is filled first, so that how much of a
 * file was read never varies. `interrupt` ends the input early; the result says whether it did. */
bool cg_stop_reading(struct cg_side *side, bool interrupt);

#endif
