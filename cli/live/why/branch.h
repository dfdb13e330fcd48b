/* Finds the instruction at which two flows went different ways. */
#ifndef CLI_BRANCH_H
#define CLI_BRANCH_H

#include "live/why/flow.h"

/* A's steps, or NULL where the flows do not part. */
struct branches {
	const struct step *in_frame;  /* In the function that then made different calls. */
	const struct step *in_helper; /* In the call that had last returned to it. */
	/* A step in that function without debug information, and its side, if one got in the way.
	 */
	const struct step *without_lines;
	int side;
};

/* Both flows are complete, and have the same number of marks. */
struct branches find_branches(const struct flow *const flows[2]);

#endif
