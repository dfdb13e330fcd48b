/* Finds the option to try next, where the runs may differ only by chance. */
#ifndef CG_CALLS_ADVICE_H
#define CG_CALLS_ADVICE_H

#include "align/stacks.h"
#include "aspects/finding.h"

/* What is known once the comparison is over. */
struct cg_advice_grounds {
	struct cg_side *const *sides;
	const struct cgdiff_summary *summary;
	const struct cgdiff_rules *rules;
	/* The functions whose calls the threads share out differently. */
	const char *const *jobs;
	size_t job_count;
	bool are_two_builds;
	bool parts_before_threads; /* The main threads part before any other has made a call. */
};

/* The stacks stand where the runs diverge. */
struct cg_clues cg_read_clues(const struct cg_stacks *stacks);
/* Looks at the calls of A's thread before the one at `at`. */
void cg_find_reader(struct cg_clues *clues, const struct cg_stacks *stacks, uint64_t at);
/* Adds a hint if --pin may help. */
bool cg_advise_pin(struct cg_finding *finding, struct cg_side *const *sides,
		   struct cgdiff_error *err);
/* The status is the same, and so is the output unless `output` names the first that differs. Adds a
 * hint if the scheduler may be all that differs. */
bool cg_advise_judging_by_result(struct cg_finding *earliest, struct cg_side *const *sides,
				 const char *output, struct cgdiff_error *err);
/* Adds hints to the finding of the calls. */
bool cg_advise(struct cg_finding *call, const struct cg_advice_grounds *grounds,
	       struct cgdiff_error *err);

#endif
