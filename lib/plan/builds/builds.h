/* What only the compilers changed between two builds, as a view that hides it on both sides. */
#ifndef CG_TWO_BUILDS_H
#define CG_TWO_BUILDS_H

#include "plan/builds/hiding.h"
#include "view/stream/side.h"

/* What becomes of one whole name. */
struct cg_treatment {
	uint32_t actions;
	const char *renamed; /* Or NULL. */
};

struct cg_builds {
	struct cg_judge judge;
	struct cg_build_graph graph;
	struct cg_hidden_callees hidden;
	bool own_view;
	struct cg_map name_ids; /* From the hash of a whole name to its id in the graph, plus 1. */
	CG_ARRAY(struct cg_treatment) treatments; /* By that id. */
	struct cg_interner new_names;
	CG_ARRAY(const char *)
	substitute_groups; /* The new names that stand for groups of substitutes. */

	CG_ARRAY(struct cgdiff_count) set_aside;
};

/* Whether the traces, as far as they were read, ran different machine code. */
bool cg_are_two_builds(struct cgdiff_trace *const traces[2], struct cgdiff_error *err);
/* Reads new openings of both traces. NULL on failure, and if nothing needs setting aside. */
struct cg_builds *cg_builds_new(struct cgdiff_trace *const traces[2],
				const struct cgdiff_compare_options *options,
				const struct cgdiff_view *view, struct cgdiff_error *err);
/* Makes a setup, whose names are still empty, see traces through the judge. */
bool cg_builds_apply(const struct cg_builds *builds, struct cg_view_setup *setup,
		     struct cgdiff_error *err);
void cg_builds_free(struct cg_builds *builds);
/* Both sides have been read through the judge. Fills in what the summary says was set aside. */
bool cg_list_set_aside(struct cg_builds *builds, struct cg_side *const sides[2],
		       struct cgdiff_summary *summary, struct cgdiff_error *err);

#endif
