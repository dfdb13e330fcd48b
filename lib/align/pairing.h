/* Pairs the threads other than the main ones: by content, then by entry function, then by order. */
#ifndef CG_PAIRING_H
#define CG_PAIRING_H

#include "stream/side.h"

struct cg_lane_pair {
	struct cg_lane *lanes[2]; /* NULL where a thread has no partner. */
};

/* Zeroed is empty; free `at` to release it. */
struct cg_lane_pairs {
	struct cg_lane_pair *at;
	size_t count, capacity;
};

enum cg_pairing {
	CG_PAIR_BY_CONTENT,
	CG_PAIR_BY_POSITION,
	CG_PAIR_BY_POSITION_UNLESS_EQUAL, /* By content if that leaves no difference. */
};

/* Both sides have been read to the end. Threads with no call in the view are left out. The pairs
 * come in A's order, then B's lone threads. */
bool cg_pair_threads(struct cg_side *const sides[2], enum cg_pairing pairing,
		     struct cg_lane_pairs *pairs, struct cgdiff_error *err);

/* Whether all that A's other threads did before `line` is matched by threads that B has shown. */
bool cg_threads_agree_before(struct cg_side *const sides[2], uint64_t line);

#endif
