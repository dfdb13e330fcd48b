/* Yields a comparison call by call, which is what a patch is made from. */
#include "diff/comparison.h"

/* Says which sides the next call is on. False once the edit has been shown whole. */
static bool choose_sides(const struct cgdiff_comparison *comparison, bool on[2])
{
	const struct cg_edit *edit = &comparison->showing;
	const uint64_t *shown = comparison->shown;
	uint64_t ends[2] = { edit->at[0], edit->at[1] };
	const uint64_t *const lone[] = { edit->calls, edit->last_calls };
	for (size_t part = 0; part < CG_COUNT(lone); part++) {
		on[0] = on[1] = shown[0] < ends[0];
		if (on[0])
			return true;
		for (int side = 0; side < 2; side++) {
			ends[side] += lone[part][side];
			on[side] = shown[side] < ends[side];
			if (on[side])
				return true;
			ends[side] += edit->kept;
		}
	}
	return false;
}

enum cgdiff_status cgdiff_comparison_next_pair(struct cgdiff_comparison *comparison,
					       struct cgdiff_pair *pair, struct cgdiff_error *err)
{
	bool on[2];
	comparison->in_order = true;
	while (!choose_sides(comparison, on)) {
		/* An edit is taken in only once it has been shown, since that may release its
		 * calls. */
		while (comparison->edit && !cg_failed(&comparison->fault))
			cg_take_edit(comparison);
		comparison->showing = (struct cg_edit){ 0 };
		if (!cg_fetch_edit(comparison))
			return cg_report_end(comparison, err);
		if (comparison->edit->kind != CG_EDIT_PARTING)
			comparison->showing = *comparison->edit;
	}
	*pair = (struct cgdiff_pair){ 0 };
	for (int side = 0; side < 2; side++) {
		struct cg_lane *lane = comparison->walk.stacks.side[side].lane;
		struct cg_call call;
		if (on[side] && cg_lane_get(lane, comparison->shown[side], &call)) {
			pair->call[side] = cg_lane_describe(lane, comparison->shown[side], &call);
			pair->thread[side] = lane->thread;
		}
		comparison->shown[side] += on[side];
	}
	return cg_report(&comparison->fault, err);
}

const char *cgdiff_comparison_process(const struct cgdiff_comparison *comparison,
				      enum cgdiff_side side)
{
	return cg_lane_process(comparison->walk.stacks.side[side].lane);
}
