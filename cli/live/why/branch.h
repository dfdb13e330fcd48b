/* Finds the instruction at which two trails went different ways. */
#ifndef CLI_BRANCH_H
#define CLI_BRANCH_H

#include "live/why/trail.h"
#include "source/binaries.h"

struct route {
	const struct trail *trail;
	struct binaries *binaries;
};

/* A's steps, or NULL where the trails do not part. */
struct partings {
	const struct step *in_frame;  /* In the function that then made different calls. */
	const struct step *in_helper; /* In the call that had last returned to it. */
	const char *blind_object;     /* Its lack of debug information got in the way. */
	int blind_side;
};

/* Both trails are complete, and have the same number of marks. */
struct partings find_partings(const struct route routes[2]);
/* NULL if the file has changed. */
struct binary *binary_of_step(const struct route *route, const struct step *step);

#endif
