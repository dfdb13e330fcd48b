/* Finds the calls that cannot be compared, since one build does not keep their frames. */
#ifndef CG_DISSOLVE_H
#define CG_DISSOLVE_H

#include "plan/builds/graph.h"

/*
 * The callees that are hidden under a frame: all that dissolved edges lead to from it. Only the
 * nearest frame that is kept is the same on both sides, so nothing else may decide. Zeroed is
 * empty.
 */
struct cg_dissolved {
	/* The compilers, or their options, differ. If they do not, a call of the runtime or of the
	 * standard library that only one side makes is the program's doing. */
	bool toolchains_differ;
	size_t called_nodes, row_words;
	uint64_t *rows; /* For each node that was called, a bit for each such node. */
};

/* `builtins` has an enum cg_builtin for each of the first `called_nodes`. */
bool cg_dissolve(struct cg_dissolved *dissolved, struct cg_build_graph *graph,
		 const uint8_t *builtins);

static inline bool cg_is_hidden_under(const struct cg_dissolved *dissolved, uint32_t frame,
				      uint32_t callee)
{
	return frame < dissolved->called_nodes && callee < dissolved->called_nodes &&
	       (dissolved->rows[frame * dissolved->row_words + callee / 64] >> callee % 64 & 1);
}

#endif
