/* The facts by which a file of viewed calls says how it was made. */
#ifndef CG_STAMP_H
#define CG_STAMP_H

#include "view/stream/pipeline.h"

/* Adds the view, and those rules that the trace has not been through before. */
bool cg_stamp_view(struct cg_facts *facts, const struct cg_view_setup *setup,
		   struct cgdiff_error *err);
/* Adds what the pipeline left out, once it has ended. */
bool cg_stamp_hidden(const struct cg_pipeline *pipeline, struct cgdiff_error *err);

/* Rules about values prune nothing. A comparison applies those of both its dumps. */
bool cg_stamp_value_rules(struct cg_facts *facts, const struct cgdiff_rules *rules,
			  struct cgdiff_error *err);

#endif
