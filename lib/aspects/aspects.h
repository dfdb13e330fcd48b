/* Compares all aspects besides the calls, as attributes of the calls that the walk has matched. */
#ifndef CG_ASPECTS_H
#define CG_ASPECTS_H

#include "align/edit.h"
#include "aspects/aspect.h"
#include "aspects/calls/first.h"

#define CG_MOST_ASPECTS 8

/* Zeroed, with the context's sides, options, setup, limits and error set, is ready. */
struct cg_aspects {
	struct cg_aspect_context context;
	bool started, follows; /* Without details there is nothing to follow. */
	uint32_t held;         /* The aspects that both traces hold. */
	uint64_t matched_from[2];
	void *states[CG_MOST_ASPECTS]; /* NULL for an aspect that a trace lacks. */
	struct cg_finding findings[CG_MOST_ASPECTS];
	/* Once finished: all that differ, the calls too, as they happened. */
	struct cg_finding *in_order[CG_MOST_ASPECTS + 1];
	size_t count;
};

/* The walk turns to two threads. Either lane may be NULL. */
bool cg_aspects_start(struct cg_aspects *aspects, struct cg_lane *const lanes[2]);
/* Takes each edit of the walk as it comes, and with it the matching calls before it. */
bool cg_aspects_follow(struct cg_aspects *aspects, const struct cg_edit *edit);
/* The threads have just parted, at the earliest place so far. */
bool cg_aspects_part(struct cg_aspects *aspects, struct cg_first *first);
/* Reading has stopped. `call` is NULL if the calls are the same. Returns the aspects compared. */
uint32_t cg_aspects_finish(struct cg_aspects *aspects, struct cg_finding *call);
/* Before the sides. */
void cg_aspects_free(struct cg_aspects *aspects);

#endif
