/* What a level 1 log leaves open, having no returns: the caller of a call through a stub, of one at
 * the depth cap, and the frame that a signal interrupted. No other source comes here. */
#ifndef CG_REPAIR_H
#define CG_REPAIR_H

#include "view/nesting/nester.h"
#include "view/repair/stubs.h"
#include "view/repair/unsure.h"

/* A thread's calls since it reached the depth cap. */
struct cg_cap_state {
	bool in_runtime; /* Stubs and loader aside, the last was the runtime's. */
	bool in_program; /* Some call was the program's. */
};

/* Zeroed is at the start of a trace. */
struct cg_repair {
	struct cg_stubs stubs;
	CG_ARRAY(struct cg_cap_state) caps; /* By thread. */
	uint64_t unseen; /* Runtime lines at the cap that may have been the program's calls. */
	struct cg_unsure_lines unsure;
};

struct cg_repair_hook cg_repair_hook(struct cg_repair *repair);
void cg_repair_free(const struct cg_repair *repair);

#endif
