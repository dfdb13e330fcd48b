/* How the runs ended. */
#include "aspects/aspect.h"

static bool end_alike(const struct cg_process ends[2])
{
	return ends[0].signal && ends[1].signal
		       ? strcmp(ends[0].signal, ends[1].signal) == 0
		       : !ends[0].signal && !ends[1].signal &&
				 ends[0].exit_status == ends[1].exit_status;
}

static bool describe(struct cg_finding *finding, const struct cg_process ends[2], const char *child,
		     struct cgdiff_error *err)
{
	cg_finding_start(finding, (struct cg_moment){ UINT64_MAX, UINT64_MAX, UINT64_MAX });
	finding->detail.status.child = child;
	for (int side = 0; side < 2; side++) {
		finding->detail.status.died[side] = ends[side].signal != NULL;
		if (ends[side].signal)
			cg_text_printf(&finding->text[side], err, "%s", ends[side].signal);
		else
			cg_text_printf(&finding->text[side], err, "%d", ends[side].exit_status);
	}
	return !cg_failed(err) && (!child || cg_text_printf(&finding->name, err, "%s", child)) &&
	       cg_text_printf(&finding->signature, err, "status\n%s\n%s",
			      finding->text[CGDIFF_A].at, finding->text[CGDIFF_B].at);
}

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	const struct cg_lane *const *children = context->exits_apart;
	struct cg_process ends[2];
	bool are_known = true;
	(void)state;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *run =
			cgdiff_trace_info(context->sides[side]->trace);
		ends[side] = (struct cg_process){ .signal = run->signal,
						  .exit_status = run->exit_status };
		are_known &= run->signal || run->exit_status >= 0;
	}
	if (are_known && !end_alike(ends))
		return describe(finding, ends, NULL, context->err);
	if (!children[CGDIFF_A])
		return are_known;
	for (int side = 0; side < 2; side++)
		ends[side] = cg_lane_ending(children[side], NULL);
	return describe(finding, ends, cg_lane_process(children[CGDIFF_A]), context->err);
}

const struct cg_aspect_ops cg_status_ops = { .aspect = CGDIFF_ASPECT_STATUS, .finish = finish };
