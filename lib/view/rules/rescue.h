/* Holds back the calls that only learnt rules drop, in case they lead to a departure. */
#ifndef CG_RESCUE_H
#define CG_RESCUE_H

#include "view/rules/departures.h"

struct cg_withheld {
	struct cg_call call;
	uint32_t actions;
	bool muted; /* Its callees are noise, unless they are departures. */
};

/* One thread's state. Zeroed is empty; free `frames.at` to release it. */
struct cg_rescue {
	CG_ARRAY(struct cg_withheld) frames; /* The open ones, by depth. */
	uint32_t shown;                      /* Those up to this depth have been passed on. */
};

/* Takes a call that the user's rules keep. Returns how many of the innermost frames are to be
 * passed on now. A doubtful departure that stays hidden is left in *hidden. */
uint32_t cg_rescue_take(struct cg_rescue *rescue, struct cg_departure_finder *finder,
			struct cg_withheld call, const struct cg_departure **hidden);

#endif
