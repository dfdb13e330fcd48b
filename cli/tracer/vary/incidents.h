/* Sends the facts of wire/variation.h, and makes the choices that a seed stands for. */
#ifndef TRACER_INCIDENTS_H
#define TRACER_INCIDENTS_H

#include "stream.h"
#include "wire/variation.h"

enum purpose {
	FOR_SWITCH_AT_CALL,
	FOR_SWITCH_AT_SITE,
	FOR_NEXT_TASK,
	FOR_RATE,
	FOR_STACK,
	FOR_FILLER,
	FOR_ORDER,
};

/* A number that depends on the seed and on these two alone. */
ULong seeded(enum purpose purpose, ULong index);
/* Whether this choice is to be made. If so, the reader is told of it. */
Bool makes_choice(ULong choice);

struct incident {
	enum cg_incident kind;
	ThreadId thread, other;
	Addr variable; /* 0 for none. */
	Addr code;     /* The one frame; 0 for the thread's stack as it is now. */
};

void report_incident(const struct incident *incident);

#endif
