/*
 * Without --skip-plt=no, a stub takes a level of depth but has no line. So a call through one looks
 * like a child of the call before it:
 *
 *     > outer [app]
 *      > middle [app]
 *       > puts [libc.so.6]     called by outer, through a stub
 *
 * This gathers the evidence (a gap, the lazy resolver) and moves such calls up. Two sides may learn
 * at different times; align/match.c makes up for that.
 */
#ifndef CG_STUBS_H
#define CG_STUBS_H

#include "view/nesting/levels.h"

/* A bit for each object that was seen to call a function in this way. */
struct cg_callers {
	uint64_t by_stub, by_address;
	uint64_t without_gap; /* From the level just above, while it had shown no stub at all. */
};

/* Zeroed is at the start of a trace; free `callers.at` to release it. */
struct cg_stubs {
	CG_ARRAY(struct cg_callers) callers; /* By symbol, as far as any has one. */
	bool guessed; /* A call was given its parent in an object whose stubs leave no sign. */
	bool may_hide_calls[CG_OBJECT_SLOTS];
	uint8_t gapless_callees[CG_OBJECT_SLOTS]; /* How many have the object in `without_gap`. */
};

/* Learns from a call how its caller is linked, and gives it its likeliest parent. */
bool cg_find_parent(struct cg_stubs *stubs, struct cg_functions *functions,
		    struct cg_arrival *call);
/* Whether, as far as the trace has shown by now, the view rests on a guess. */
bool cg_stubs_guessed(const struct cg_stubs *stubs, const struct cg_functions *functions);

#endif
