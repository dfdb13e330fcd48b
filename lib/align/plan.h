/* Plans the edits among the children of one frame, looking no further ahead than it must. */
#ifndef CG_PLAN_H
#define CG_PLAN_H

#include "align/resume.h"
#include "align/unwrap.h"

/* Zeroed, with `window` and `err` set, is ready. */
struct cg_planner {
	size_t window;
	struct cgdiff_error *err;
	CG_ARRAY(struct cg_edit) edits; /* The plan, in order. */
	struct cg_yield yield;          /* The other side's list goes on past it at no cost. */
	uint64_t work;                  /* Calls read and cells filled, over all plans. */

	struct cg_siblings lists[2];
	struct cg_path path;
	struct cg_unwrapper unwrapper;
	struct cg_map counts;
	CG_ARRAY(uint32_t) borders;
	uint64_t next_far_search; /* In calls of both lanes. */
};

/*
 * Both ranges have a call. The plan has an edit for each difference up to a place where the sides
 * agree, the first at the ranges' starts unless those calls head equal subtrees. A `short_range`
 * plan looks only a short way ahead.
 */
bool cg_plan(struct cg_planner *planner, const struct cg_range ranges[2], bool short_range);
/* Forgets positions, for another pair of lanes. */
void cg_planner_restart(struct cg_planner *planner);
void cg_planner_free(const struct cg_planner *planner);

/* script.c: turns the path's first `legs` legs into edits. */
bool cg_write_script(struct cg_planner *planner, size_t legs, bool approximate);

#endif
