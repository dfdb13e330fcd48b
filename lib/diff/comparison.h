/* The driver: every comparison, whoever asks for it, goes this way. */
#ifndef CG_DIFF_COMPARISON_H
#define CG_DIFF_COMPARISON_H

#include "diff/aliases.h"
#include "diff/cases.h"
#include "diff/explain.h"
#include "diff/incidents.h"

/* Which reading of the traces is under way. */
enum cg_reading_stage {
	CG_STAGE_LIVE,          /* Of runs that are still going. */
	CG_STAGE_PLAIN,         /* The only one that most comparisons need. */
	CG_STAGE_PAST_COMPILER, /* Without what only the compilers changed. */
	CG_STAGE_FALLBACK,      /* The plain one again, whose hunks are wanted after all. */
	CG_STAGE_DONE,
};

struct cgdiff_comparison {
	struct cgdiff_error fault;
	struct cgdiff_compare_options options; /* With the defaults filled in. */
	struct cgdiff_view view;
	struct cgdiff_trace *given[2];
	struct cgdiff_trace *traces[2]; /* As the plain pass reads them. */
	CG_ARRAY(struct cgdiff_trace *) reopened;
	struct cgdiff_rules *learnt;
	struct cg_build_aliases aliases;
	struct cg_case_comparison cases;

	enum cg_reading_stage stage;
	struct cg_pass *pass;   /* The one under way, or the one that stands. NULL for profiles. */
	struct cg_pass *other;  /* Of the plain pass and the one past the compiler; else NULL. */
	bool compilers_differ;  /* The plain pass stands, as the other has found no difference. */
	bool parting_is_unsure; /* A hole may be why the calls differ, so they are not said to. */
	bool is_disturbed;      /* The same for every difference, as one run disturbed the other. */
	bool is_pulled;         /* The caller wants hunks or pairs, and not only the summary. */
	bool has_yielded;       /* In this pass. */
	struct cgdiff_profile_diff *costs;

	struct cgdiff_disturbance disturbance;
	struct cg_limits limits;
	struct cg_words words;
	struct cg_found_cause found;
	struct cg_incident_steps incidents;
	struct cg_finding of_costs;
	struct cgdiff_finding of_compilers;
	const struct cgdiff_finding *firsts[CG_MOST_ASPECTS + 2];
	struct cgdiff_summary summary;
};

#endif
