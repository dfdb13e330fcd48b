#include "aspects/finding.h"

bool cg_is_before(struct cg_moment a, struct cg_moment b)
{
	return a.line != b.line               ? a.line < b.line
	       : a.calls_of_b != b.calls_of_b ? a.calls_of_b < b.calls_of_b
					      : a.index < b.index;
}

bool cg_is_earlier(struct cg_moment when, const struct cg_finding *finding)
{
	return !finding->found || cg_is_before(when, finding->when);
}

void cg_finding_start(struct cg_finding *finding, struct cg_moment when)
{
	cg_finding_free(finding);
	*finding = (struct cg_finding){ .found = true, .when = when };
}

bool cg_copy_places(struct cg_place to[2], const struct cg_place from[2], struct cgdiff_error *err)
{
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < from[side].lent.stack_depth; i++)
			if (!CG_PUSH(to[side].frames, from[side].frames.at[i], err))
				return false;
		to[side].lent = from[side].lent;
		to[side].lent.stack = to[side].frames.at;
	}
	return true;
}

void cg_finding_publish(struct cg_finding *finding, enum cgdiff_aspect aspect)
{
	struct cgdiff_finding *lent = &finding->lent;
	lent->aspect = aspect;
	lent->signature = finding->signature.at;
	lent->name = finding->name.at;
	if (!lent->kind)
		lent->kind = aspect == CGDIFF_ASPECT_VALUES ? "value"
			     : aspect & (CGDIFF_ASPECT_BRANCHES | CGDIFF_ASPECT_CALLS)
				     ? "branch"
				     : cgdiff_aspect_name(aspect);
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_place *place = &finding->places[side].lent;
		lent->side[side] = lent->hunk || place->thread.number != 0 ? place : NULL;
		lent->text[side] = finding->text[side].at;
		if (lent->side[side] && !lent->hunk && lent->stack_depth == 0) {
			lent->stack = place->stack;
			lent->stack_depth = place->stack_depth;
		}
	}
}

void cg_finding_free(const struct cg_finding *finding)
{
	free(finding->signature.at);
	free(finding->name.at);
	free(finding->hints.at);
	free(finding->worded_hints.at);
	for (int side = 0; side < 2; side++) {
		free(finding->text[side].at);
		free(finding->excerpts[side].at);
		free(finding->places[side].frames.at);
	}
}
