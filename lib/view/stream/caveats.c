#include "view/stream/caveats.h"

bool cg_gather_caveats(struct cg_caveat_list *list, struct cg_pipeline *const *pipelines,
		       size_t count, struct cgdiff_error *err)
{
	struct cg_matcher *matchers[2] = { NULL, NULL };
	bool complete = true;
	for (size_t i = 0; i < count; i++) {
		if (!cg_pipeline_warn(pipelines[i], err) ||
		    !cg_trace_warnings(pipelines[i]->trace, &list->warnings, err))
			return false;
		matchers[i] = cg_pruner_matcher(pipelines[i]->pruners[CG_GIVEN_RULES]);
		complete &= pipelines[i]->trace->ended;
	}
	size_t idle_count = 0;
	if (complete && !cg_find_idle_rules(matchers, count, &list->notices, &list->idle_rules,
					    &idle_count, err))
		return false;
	cg_caveat_list_publish(list, idle_count);
	return true;
}
