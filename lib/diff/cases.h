/*
 * Test cases as the unit of a comparison. The cases that both runs have are joined, in A's order,
 * and those two traces take the place of the runs. Only if they diverge is each case compared by
 * itself.
 */
#ifndef CG_DIFF_CASES_H
#define CG_DIFF_CASES_H

#include "plan/cases/cases.h"

/* Zeroed is none. */
struct cg_case_comparison {
	bool was_tried;
	struct cg_view_setup setup;
	struct cgdiff_trace *runs[2];
	struct cg_cases of[2];
	CG_ARRAY(uint32_t) common[2]; /* The indexes of partners. */
	CG_ARRAY(struct cgdiff_case) list;
	struct cgdiff_finding of_missing;
};

/* After a plain pass. Returns whether the runs have cases in common; `joined` are then the caller's
 * to close. */
bool cg_join_common_cases(struct cgdiff_comparison *comparison, struct cgdiff_trace *joined[2]);
/* Gives the summary its cases, and counts a missing one as a divergence. */
bool cg_judge_cases(struct cgdiff_comparison *comparison);
void cg_case_comparison_free(struct cg_case_comparison *cases);

#endif
