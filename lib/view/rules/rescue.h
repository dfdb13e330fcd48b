/* Holds back the calls that are dropped as noise, in case they lead to one that no good run made.
 */
#ifndef CG_RESCUE_H
#define CG_RESCUE_H

#include "view/rules/rules.h"

/* Why a call is noise, with its callees. */
enum cg_noise_source {
	CG_NO_NOISE,
	CG_LEARNT_NOISE, /* A learnt ignore rule, which holds for all but departures. */
	CG_SAVED_NOISE,  /* A noise rule, which holds for the calls that known rules name. */
};

struct cg_withheld {
	struct cg_call call;
	uint32_t actions;
	enum cg_noise_source noise;
};

/* One thread's state. Zeroed is empty; free `frames.at` to release it. */
struct cg_rescue {
	CG_ARRAY(struct cg_withheld) frames; /* The open ones, by depth. */
	uint32_t shown;                      /* Those up to this depth have been passed on. */
};

struct cg_expected_call {
	uint32_t caller, callee; /* Names. */
};

/* What all threads share. Free its maps and arrays to release it. */
struct cg_noise_guard {
	const struct cgdiff_rules *rules;
	struct cg_departure_finder finder;
	struct cg_map is_known; /* By caller and callee: cg_call_knowledge plus 1. */
	CG_ARRAY(struct cg_expected_call) expected; /* Those that were dropped. */
	CG_ARRAY(bool) was_called;                  /* By name id. */
	const struct cg_departure *hidden;          /* The first doubtful one that stayed hidden. */
};

/* Takes a call that the other rules keep. Returns how many of the innermost frames are to be passed
 * on now. */
uint32_t cg_rescue_take(struct cg_rescue *rescue, struct cg_noise_guard *guard,
			struct cg_withheld call);

#endif
