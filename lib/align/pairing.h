/* Pairs all but the first process's main threads. Processes go together by content, then by
 * command, then by order; within each pair, threads by content, then by entry function, then by
 * order. */
#ifndef CG_PAIRING_H
#define CG_PAIRING_H

#include "view/stream/side.h"

struct cg_lane_pair {
	struct cg_lane *lanes[2]; /* NULL where a thread has no partner. */
	bool are_main, lone_process;
};

/* Zeroed is empty; free `at` to release it. */
struct cg_lane_pairs {
	struct cg_lane_pair *at;
	size_t count, capacity;
};

enum cg_thread_pairing {
	CG_PAIR_BY_CONTENT,
	CG_PAIR_BY_POSITION,
	CG_PAIR_BY_POSITION_UNLESS_EQUAL, /* By content if that leaves no difference. */
};

/* Both sides have been read to the end. Threads with no call in the view are left out, as are
 * children if only one side recorded its own. The pairs come in A's order, then B's lone threads.
 */
bool cg_pair_threads(struct cg_side *const sides[2], enum cg_thread_pairing pairing,
		     struct cg_lane_pairs *pairs, struct cgdiff_error *err);

/* Whether all that A's other threads did before `line` is matched by threads that B has shown. */
bool cg_threads_agree_before(struct cg_side *const sides[2], uint64_t line);

#endif
