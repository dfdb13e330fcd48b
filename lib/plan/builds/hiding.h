/* Finds the calls that cannot be compared, since one build does not keep their frames. */
#ifndef CG_HIDING_H
#define CG_HIDING_H

#include "plan/builds/graph.h"

/*
 * The callees that are hidden under a frame: all that can be reached from it by hidden edges. The
 * nearest kept frame is the only caller that both sides have, so it alone decides. Zeroed is empty.
 */
struct cg_hidden_callees {
	/* The compilers, or their options, differ. If they do not, a call of the runtime or of the
	 * standard library that only one side makes is the program's doing. */
	bool toolchains_differ;
	bool may_differ; /* That, or the traces alone suggest it. */
	size_t called_nodes, row_words;
	uint64_t *rows; /* For each node that was called, a bit for each such node. */
};

bool cg_hide_edges(struct cg_hidden_callees *hidden, struct cg_build_graph *graph);

static inline bool cg_is_hidden_under(const struct cg_hidden_callees *hidden, uint32_t frame,
				      uint32_t callee)
{
	return frame < hidden->called_nodes && callee < hidden->called_nodes &&
	       (hidden->rows[frame * hidden->row_words + callee / 64] >> callee % 64 & 1);
}

#endif
