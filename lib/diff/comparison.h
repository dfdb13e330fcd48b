/* The driver: every comparison, whoever asks for it, goes this way. */
#ifndef CG_DIFF_COMPARISON_H
#define CG_DIFF_COMPARISON_H

#include "diff/pass.h"

/* Which reading of the traces is under way. */
enum cg_reading_stage {
	CG_STAGE_LIVE,          /* Of runs that are still going. */
	CG_STAGE_PLAIN,         /* The only one that most comparisons need. */
	CG_STAGE_PAST_COMPILER, /* Without what only the compilers changed. */
	CG_STAGE_FALLBACK,      /* The plain one again, as that has failed. */
	CG_STAGE_DONE,
};

struct cgdiff_comparison {
	struct cgdiff_error fault;
	struct cgdiff_compare_options options; /* With the defaults filled in. */
	struct cgdiff_view view;
	struct cgdiff_trace *traces[2]; /* As the plain pass reads them. */
	CG_ARRAY(struct cgdiff_trace *) reopened;
	struct cgdiff_rules *learnt;

	enum cg_reading_stage stage;
	struct cg_pass *pass;  /* NULL for profiles. */
	struct cg_pass *plain; /* Kept while a later pass is under way; else NULL. */
	bool has_yielded;      /* In this pass. */
	struct cgdiff_profile_diff *costs;

	struct cg_limits limits;
	struct cg_words words;
	struct cg_finding of_costs, of_compilers;
	const struct cgdiff_finding *firsts[CG_MOST_ASPECTS + 2];
	struct cgdiff_summary summary;
};

#endif
