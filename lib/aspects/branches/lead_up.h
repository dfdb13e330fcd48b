/* The last steps of two threads before their calls diverge, and the branch that parted them. */
#ifndef CG_LEAD_UP_H
#define CG_LEAD_UP_H

#include "aspects/aspect.h"
#include "aspects/branches/paths.h"

#define CG_RECENT_STEPS 512

struct cg_recent_step {
	uint32_t number;
	uint32_t calls_left; /* How many more calls the runs have in common. */
	struct cg_moment when;
};

/* The last steps of two matched frames. */
struct cg_lead_up_frame {
	struct cg_recent_step steps[2][CG_RECENT_STEPS]; /* Rings. */
	uint64_t count[2];
	struct cg_place places[2];
};

/* Zeroed is empty. */
struct cg_lead_up {
	/* Where the calls diverge, and the call that it made last. */
	struct cg_lead_up_frame frame, helper;
	uint32_t calls_after_helper; /* The common calls after the helper's own. */
	bool both_call;
};

/* The trails stand where the calls diverge. */
bool cg_lead_up_keep(struct cg_lead_up *lead_up, struct cg_aspect_context *context,
		     const struct cg_paths *paths, const struct cgdiff_place *const places[2]);
/* Reading has stopped. Fills in the context's causes. */
bool cg_lead_up_explain(struct cg_lead_up *lead_up, struct cg_aspect_context *context);
void cg_lead_up_free(const struct cg_lead_up *lead_up);

#endif
