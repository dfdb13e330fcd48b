/* Finds, among the edits, the calls in which B departs from all good runs. */
#ifndef CG_EXPLAIN_DEPARTURE_H
#define CG_EXPLAIN_DEPARTURE_H

#include "align/edit.h"
#include "align/stacks.h"
#include "view/rules/departures.h"

/* One such call. Zeroed is none. */
struct cg_departing_call {
	const struct cg_departure *departure;
	uint32_t good_runs;
	uint64_t index; /* On its side's lane. */
	bool has_stack; /* It is the one whose frames the departure holds. */
};

/* The one in the edit that should lead. The stacks stand just before the edit. */
struct cg_departing_call cg_find_departing_call(struct cg_departure_finder *finder,
						const struct cg_stacks *stacks,
						const struct cg_edit *edit);
/* A new call goes before a missing one, which it may have caused; then the earlier. */
bool cg_outranks(const struct cg_departing_call *departing, const struct cg_departing_call *other);

#endif
