/* Has a program run under a variation, and holds the result against that of the reference run. */
#ifndef CG_FLAKY_TRIALS_H
#define CG_FLAKY_TRIALS_H

#include "base/array.h"

/* Zeroed is none. */
struct cg_trial {
	struct cgdiff_variation variation;
	struct cgdiff_trace *trace;
	enum cgdiff_outcome outcome;
	struct cgdiff_disturbance disturbance;

	/* How it ended. */
	int exit_status;
	bool has_died, has_deadlocked;
};

struct cg_trials {
	const struct cgdiff_flaky_options *options;
	struct cgdiff_error *err;
	struct cg_trial reference;
};

/* Both replace what `trial` held. The first leaves the outcome at CGDIFF_SAME. */
bool cg_run_trial(struct cg_trials *trials, struct cg_trial *trial,
		  struct cgdiff_variation variation);
bool cg_try(struct cg_trials *trials, struct cg_trial *trial, struct cgdiff_variation variation);
/* Tries the variation. If that differs from the reference, and ends as `*failure` did, it takes its
 * place. Returns whether it has. */
bool cg_fails_too(struct cg_trials *trials, struct cg_trial *failure,
		  struct cgdiff_variation variation);
bool cg_compare_trials(struct cg_trials *trials, const struct cg_trial *a, struct cg_trial *b);
void cg_move_trial(struct cg_trial *to, struct cg_trial *from);
void cg_trial_free(struct cg_trial *trial);

static inline bool cg_has_failed(const struct cg_trial *trial)
{
	return trial->has_died || trial->exit_status != 0;
}

#endif
