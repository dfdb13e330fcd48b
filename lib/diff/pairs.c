/* Yields a comparison call by call, which is what a patch is made from. */
#include "diff/pass.h"

/* Says which sides the next call is on. False once the edit has been shown whole. */
static bool choose_sides(const struct cg_pass *pass, bool on[2])
{
	const struct cg_edit *edit = &pass->showing;
	const uint64_t *shown = pass->shown;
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

bool cg_pass_next_pair(struct cg_pass *pass, struct cgdiff_pair *pair)
{
	bool on[2];
	pass->in_order = true;
	while (!choose_sides(pass, on)) {
		/* An edit is taken in only once it has been shown, since that may release its
		 * calls. */
		while (pass->edit && !cg_failed(&pass->fault))
			cg_take_edit(pass);
		pass->showing = (struct cg_edit){ 0 };
		if (!cg_fetch_edit(pass))
			return false;
		if (pass->edit->kind != CG_EDIT_PARTING && !pass->is_past_cut)
			pass->showing = *pass->edit;
	}
	*pair = (struct cgdiff_pair){ 0 };
	for (int side = 0; side < 2; side++) {
		struct cg_lane *lane = pass->walk.stacks.side[side].lane;
		struct cg_call call;
		if (on[side] && cg_lane_get(lane, pass->shown[side], &call)) {
			pair->call[side] = cg_lane_describe(lane, pass->shown[side], &call);
			pair->thread[side] = lane->thread;
			pair->process[side] = cg_lane_process(lane);
		}
		pass->shown[side] += on[side];
	}
	return !cg_failed(&pass->fault);
}
