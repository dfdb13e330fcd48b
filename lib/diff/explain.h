/* Chooses the symptom of two runs that diverged, and has its cause found. */
#ifndef CG_DIFF_EXPLAIN_H
#define CG_DIFF_EXPLAIN_H

#include "cause/cause.h"

/* Zeroed is empty. */
struct cg_found_cause {
	struct cg_text at_name;
	struct cg_symptom at; /* Its line is 0 unless the user has named it. */
	struct cg_cause cause;
	CG_ARRAY(struct cgdiff_step) steps;
	struct cgdiff_cause lent;
};

/* Reads the option `at`. */
bool cg_name_symptom(struct cg_found_cause *found, const char *at, struct cgdiff_error *err);
/* The summary has its findings. It gets a cause if both traces hold their flow. */
bool cg_explain_divergence(struct cgdiff_comparison *comparison);
void cg_found_cause_free(struct cg_found_cause *found);

#endif
