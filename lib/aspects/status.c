/* How the runs ended. */
#include "aspects/aspect.h"

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	const struct cgdiff_trace_info *runs[2];
	(void)state;
	for (int side = 0; side < 2; side++) {
		runs[side] = cgdiff_trace_info(context->sides[side]->trace);
		if (!runs[side]->signal && runs[side]->exit_status < 0)
			return false;
	}
	if (runs[0]->signal && runs[1]->signal
		    ? strcmp(runs[0]->signal, runs[1]->signal) == 0
		    : !runs[0]->signal && !runs[1]->signal &&
			      runs[0]->exit_status == runs[1]->exit_status)
		return true;
	cg_finding_start(finding, (struct cg_moment){ UINT64_MAX, UINT64_MAX, UINT64_MAX });
	for (int side = 0; side < 2; side++) {
		finding->detail.status.died[side] = runs[side]->signal != NULL;
		if (runs[side]->signal)
			cg_text_printf(&finding->text[side], context->err, "%s",
				       runs[side]->signal);
		else
			cg_text_printf(&finding->text[side], context->err, "%d",
				       runs[side]->exit_status);
	}
	return !cg_failed(context->err) &&
	       cg_text_printf(&finding->signature, context->err, "status\n%s\n%s",
			      finding->text[CGDIFF_A].at, finding->text[CGDIFF_B].at);
}

const struct cg_aspect_ops cg_status_ops = { .aspect = CGDIFF_ASPECT_STATUS, .finish = finish };
