/*
 * Sends one unit of blame back from the symptom. At each state it is split among the edges, by
 * their weight and by the best cause that lies beyond each. Then it is summed by function.
 */
#ifndef CG_CAUSE_BLAME_H
#define CG_CAUSE_BLAME_H

#include "cause/slice.h"

struct cg_state_blame {
	float best;           /* The best cause at or beyond the state. */
	double arrived, most; /* In all, and from `effect` alone. */
	uint32_t effect;      /* The state that sent the most. It is nearer to the symptom. */
	uint32_t own; /* The nearest on that way, itself included, in the program's own code. */
};

struct cg_suspect {
	const char *function;
	double share, most;
	uint32_t state; /* The cause in it that has the most. */
};

/* Zeroed is empty. */
struct cg_blame {
	struct cg_state_blame *states;
	CG_ARRAY(struct cg_suspect) suspects; /* The likeliest first. */
};

bool cg_blame_states(struct cg_blame *blame, struct cg_slice *slice);
/* Makes the way that is likeliest at every step the one that `effect` leads along. Returns its end.
 */
uint32_t cg_follow_likeliest(struct cg_blame *blame, const struct cg_slice *slice);
/* The side by which a state is shown: B, unless only A has it, or only A's line was edited. */
int cg_shown_side(const struct cg_slice *slice, const struct cg_slice_state *state);
void cg_blame_free(const struct cg_blame *blame);

#endif
