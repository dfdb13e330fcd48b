/* What the machine code of the functions that ran adds to the graph. */
#ifndef CG_BODIES_H
#define CG_BODIES_H

#include "plan/builds/graph.h"

/* The graph has the calls of both traces. */
bool cg_survey_bodies(struct cg_build_graph *graph, struct cgdiff_trace *const traces[2],
		      struct cgdiff_binaries *const binaries[2]);

#endif
