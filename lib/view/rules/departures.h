/* The calls in which B departs from all the good runs. No learnt rule may hide one. */
#ifndef CG_DEPARTURES_H
#define CG_DEPARTURES_H

#include "base/map.h"
#include "trace/call.h"
#include "trace/names.h"

/* The caller of a thread's first frame, and of a signal's, which can interrupt any function. It is
 * also the name of a survey's root. */
#define CG_NO_CALLER ""

struct cg_departure {
	const char *caller, *callee;
	enum cgdiff_side side; /* B if no good run makes the call; A if all do, and B does not. */
	bool doubtful;         /* Another good run might well do the same, so it may be hidden. */
	bool of_callee; /* The callee is called on that side alone, from whichever function. */
	/* The earliest such call, and the frames around it. Line 0 says that they were not kept. */
	uint64_t line;
	size_t first_frame, frame_count;
};

/* The total of one event in a good run other than A. */
struct cg_good_cost {
	const char *event;
	int64_t total;
};

/* A call that some good run makes. Both are ids among the texts. */
struct cg_good_call {
	uint32_t caller, callee;
	bool is_expected; /* All make it, and not by chance. */
};

/* Zeroed is empty. */
struct cg_departures {
	uint32_t good_runs;
	CG_ARRAY(struct cg_good_cost) costs;
	CG_ARRAY(struct cg_good_call) good_calls;
	CG_ARRAY(struct cg_departure) list;
	CG_ARRAY(struct cgdiff_frame) frames;
	struct cg_interner texts; /* Behind the pointers in those. */
	struct cg_map by_names;
};

/* A copy that lasts as long as the departures. NULL on failure. */
const char *cg_departures_keep(struct cg_departures *departures, const char *text,
			       struct cgdiff_error *err);
/* Lent until the next is added. NULL on failure. */
struct cg_departure *cg_departures_add(struct cg_departures *departures, const char *caller,
				       const char *callee, struct cgdiff_error *err);
/* NULL if that call is no departure. `departures` may be NULL. */
const struct cg_departure *cg_departures_find(const struct cg_departures *departures,
					      const char *caller, const char *callee);
void cg_departures_free(struct cg_departures *departures);

/* Finds departures by the keys of their names. Free `known.slots` to release it. */
struct cg_departure_finder {
	const struct cg_departures *departures;
	const struct cg_names *names;
	struct cgdiff_error *err;
	bool two_builds;     /* Inlining changes the callers, so only callees are compared. */
	struct cg_map known; /* An index plus 2, or 1 for none. */
};

/* `caller` is NULL for a thread's first frame. */
const struct cg_departure *cg_departure_of(struct cg_departure_finder *finder,
					   const struct cg_call *caller,
					   const struct cg_call *call);

#endif
