/* Two profiles being compared: the state that diff.c, edges.c and costs.c share. */
#ifndef CG_PROFILE_DIFF_H
#define CG_PROFILE_DIFF_H

#include "aspects/costs/graph.h"
#include "cgdiff.h"

/* Zeroed is empty. */
struct cg_edges {
	struct cgdiff_edge *at;
	size_t count, capacity;
};

struct cg_costs {
	struct cgdiff_cost *at;
	size_t count, capacity;
};

struct cgdiff_profile_diff {
	struct cgdiff_error fault;
	struct cgdiff_profile_options options;
	struct cg_graph_context context;
	struct cg_graph graphs[2];
	int sides;
	const struct cg_departures *noise; /* NULL without good runs. */

	struct cg_edges edges, part_edges; /* Those that differ. */
	struct cgdiff_part part;
	struct cgdiff_event events[2 * CG_MAX_PROFILE_EVENTS];
	struct cg_costs changes[2 * CG_MAX_PROFILE_EVENTS];
	struct cg_limits limits;
	struct cg_words *words; /* Holds the sentence. */
	struct cgdiff_profile_summary summary;
};

/* Fills in a zeroed diff, but for the summary's verdict and words. Release it either way. */
bool cg_compare_profiles(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2],
			 const struct cgdiff_profile_options *options);
void cg_profile_diff_release(struct cgdiff_profile_diff *diff);

/* Each fills its share of the summary. */
bool cg_compare_edges(struct cgdiff_profile_diff *diff);
bool cg_compare_costs(struct cgdiff_profile_diff *diff);

#endif
