/* What the reader of one trace tells its caller at the end. */
#ifndef CG_DIFF_CAVEATS_H
#define CG_DIFF_CAVEATS_H

#include "view/stream/pipeline.h"

/* Fills in the limits' `lent`. Without a pipeline, they are only those that the trace states. */
bool cg_publish_caveats(struct cg_limits *limits, struct cgdiff_trace *trace,
			struct cg_pipeline *pipeline, struct cgdiff_error *err);
/* Fails with the reason why the view of this trace is empty. */
bool cg_explain_empty_view(const struct cg_pipeline *pipeline, struct cgdiff_error *err);
/* Fails since the view hides every call of the trace. */
bool cg_blame_view(const char *label, struct cgdiff_error *err);
/* Fails since the rules leave no call of the trace, and names an idle rule among the limits. */
bool cg_blame_rules(const char *label, const struct cg_limits *limits, struct cgdiff_error *err);

#endif
