#include "aspects/branches/lead_up.h"

#include "aspects/branches/outcome.h"
#include "aspects/ignored.h"

enum {
	RECENT_CALLS = 500
};

static void keep_path(struct cg_lead_up_frame *frame, int side, const struct cg_paths *paths,
		      struct cg_event path, struct cg_recent_step recent)
{
	uint32_t steps[CG_LONGEST_WAY];
	const size_t length = cg_paths_expand(paths, side, path, steps);
	for (size_t i = 0; i < length; i++) {
		recent.number = steps[i];
		frame->steps[side][frame->count[side]++ % CG_RECENT_STEPS] = recent;
	}
}

/* Reads the details of the last calls once more, as far back as the frame's own call. */
static void keep_steps(struct cg_lead_up *lead_up, const struct cg_aspect_context *context,
		       int side, const struct cg_paths *paths, uint32_t depth)
{
	const struct cg_trail *trail = &context->trails[side];
	uint64_t lines[RECENT_CALLS], helper_line = UINT64_MAX;
	uint32_t count = 0;
	for (struct cg_call call; count < CG_MIN(trail->at, RECENT_CALLS) &&
				  cg_tape_get(&trail->lane->calls, trail->at - count - 1, &call);) {
		if (helper_line == UINT64_MAX && cg_call_depth(&call) == depth + 1) {
			helper_line = cg_call_line(&call);
			lead_up->calls_after_helper = count;
		}
		lines[count++] = cg_call_line(&call);
		if (cg_call_depth(&call) <= depth)
			break;
	}
	if (count == 0)
		return;
	struct cg_detail_reader reader;
	cg_seek_details(&reader, trail->lane->details, lines[--count]);
	for (const struct cg_detail *path; (path = cg_peek_path(&reader, trail->end_line));
	     cg_skip_detail(&reader)) {
		const uint64_t line = cg_origin_line(path->origin);
		while (count > 0 && line >= lines[count - 1])
			count--;
		const uint64_t calls_of_b = context->trails[CGDIFF_B].at;
		const struct cg_recent_step recent = {
			.calls_left = count,
			.when = { line, calls_of_b - CG_MIN(count, calls_of_b),
				  cg_detail_index(&reader) }
		};
		if (cg_event_depth(path->event) == depth)
			keep_path(&lead_up->frame, side, paths, path->event, recent);
		else if (cg_event_depth(path->event) == depth + 1 && line >= helper_line)
			keep_path(&lead_up->helper, side, paths, path->event, recent);
	}
}

bool cg_lead_up_keep(struct cg_lead_up *lead_up, struct cg_aspect_context *context,
		     const struct cg_paths *paths, const struct cgdiff_place *const places[2])
{
	lead_up->both_call = places[0]->action == CGDIFF_CALLS && places[1]->action == CGDIFF_CALLS;
	for (int side = 0; side < 2; side++) {
		const struct cg_trail *trail = &context->trails[side];
		const uint32_t depth = (uint32_t)places[side]->stack_depth;
		lead_up->frame.count[side] = lead_up->helper.count[side] = 0;
		if (!trail->lane || depth == 0 || depth > trail->top)
			continue;
		keep_steps(lead_up, context, side, paths, depth);
		/* A helper whose branches are noise goes two ways in any runs. */
		struct cg_map known = { 0 };
		if (!context->noise && depth < trail->top &&
		    cg_discounts_branches(context, &known, &trail->frames.at[depth + 1], side))
			lead_up->helper.count[side] = 0;
		free(known.slots);
		if (!cg_trail_keep(trail, depth, &lead_up->frame.places[side]) ||
		    !cg_trail_keep(trail, depth + 1, &lead_up->helper.places[side]))
			return false;
	}
	return true;
}

/* The steps of a frame in order, with their places. */
struct branch_search {
	struct cg_aspect_context *context;
	struct cg_recent_step steps[2][CG_RECENT_STEPS];
	struct cg_located_step located[2][CG_RECENT_STEPS];
	size_t count[2];
};

struct step_pair {
	size_t at[2];
};

static bool load(struct branch_search *search, const struct cg_lead_up_frame *frame)
{
	for (int side = 0; side < 2; side++) {
		const size_t count = search->count[side] =
			(size_t)CG_MIN(frame->count[side], CG_RECENT_STEPS);
		for (size_t i = 0; i < count; i++) {
			search->steps[side][i] =
				frame->steps[side]
					    [(frame->count[side] - count + i) % CG_RECENT_STEPS];
			if (!cg_locate_step(search->context, side, search->steps[side][i].number,
					    &search->located[side][i]))
				return false;
		}
	}
	return true;
}

static bool is_call(const struct branch_search *search, int side, size_t at)
{
	return search->located[side][at].step.way == CG_WAY_CALL;
}

static bool same_place(const struct branch_search *search, size_t a, size_t b)
{
	const struct cg_located_step located[] = { search->located[0][a], search->located[1][b] };
	if (cg_same_code(search->context, located))
		return cg_same_offset(&located[0].step, &located[1].step);
	return is_call(search, 0, a) == is_call(search, 1, b) &&
	       cg_same_statement(&located[0].statement, &located[1].statement);
}

/* Just after the last call that both sides made from the same place. After an `if`, both arms may
 * well start with the same call. */
static struct step_pair find_start(const struct branch_search *search)
{
	for (size_t a = search->count[0], b = search->count[1]; a > 0 && b > 0;) {
		const uint32_t left_a = search->steps[0][a - 1].calls_left,
			       left_b = search->steps[1][b - 1].calls_left;
		if (left_a > 0 && left_a == left_b && is_call(search, 0, a - 1) &&
		    same_place(search, a - 1, b - 1))
			return (struct step_pair){ { a, b } };
		const uint32_t latest = CG_MIN(left_a, left_b);
		while (a > 0 && search->steps[0][a - 1].calls_left == latest)
			a--;
		while (b > 0 && search->steps[1][b - 1].calls_left == latest)
			b--;
	}
	return (struct step_pair){ 0 };
}

/* The nearest steps from `from` on at which the sides are in the same place. */
static bool find_meeting(const struct branch_search *search, struct step_pair from,
			 struct step_pair *found)
{
	const size_t left_a = search->count[0] - from.at[0], left_b = search->count[1] - from.at[1];
	for (size_t sum = 0; sum + 1 < left_a + left_b; sum++)
		for (size_t a = sum < left_b ? 0 : sum - left_b + 1; a <= sum && a < left_a; a++)
			if (same_place(search, from.at[0] + a, from.at[1] + sum - a)) {
				*found = (struct step_pair){ { from.at[0] + a,
							       from.at[1] + sum - a } };
				return true;
			}
	return false;
}

/* One build may test `a && f(b)` with two branches, and the other with one. Returns the side's last
 * on the line at which they met. */
static size_t pass_rest_of_condition(const struct branch_search *search, int side, size_t met)
{
	const struct cg_located_step *located = search->located[side];
	size_t last = met;
	for (size_t i = met + 1;
	     i < search->count[side] &&
	     cg_same_line(located[i].statement.line, located[met].statement.line);
	     i++)
		last = is_call(search, side, i) ? last : i;
	return last;
}

/* A branch after which the sides meet again has not parted them, so this is the last meeting. */
static bool find_cause(const struct branch_search *search, struct step_pair from, bool both_call,
		       struct cg_lead_up_frame *frame, struct cg_finding *cause)
{
	struct step_pair last;
	if (!find_meeting(search, from, &last))
		return false;
	while (find_meeting(search, (struct step_pair){ { last.at[0] + 1, last.at[1] + 1 } },
			    &last))
		continue;
	struct cg_located_step located[] = { search->located[0][last.at[0]],
					     search->located[1][last.at[1]] };
	const bool same_code = cg_same_code(search->context, located);
	for (int side = 0; !same_code && side < 2; side++) {
		last.at[side] = pass_rest_of_condition(search, side, last.at[side]);
		located[side] = search->located[side][last.at[side]];
	}
	bool by_pointer = both_call && same_code;
	for (int side = 0; side < 2; side++)
		by_pointer &= is_call(search, side, last.at[side]) &&
			      last.at[side] + 1 == search->count[side] &&
			      search->steps[side][last.at[side]].calls_left == 0;
	if (!by_pointer && !cg_went_two_ways(search->context, located))
		return false;
	struct cg_next_steps next_steps[2] = { 0 };
	for (int side = 0; side < 2; side++)
		for (size_t i = last.at[side] + 1; i < search->count[side]; i++)
			cg_add_next_step(&next_steps[side], search->steps[side][i].number);
	cg_finding_start(cause, search->steps[0][last.at[0]].when);
	if (!cg_copy_places(cause->places, frame->places, search->context->err) ||
	    !cg_describe_branch(search->context, located, next_steps, cause))
		return false;
	cg_finding_publish(cause, by_pointer ? CGDIFF_ASPECT_CALLS : CGDIFF_ASPECT_BRANCHES);
	return true;
}

bool cg_lead_up_explain(struct cg_lead_up *lead_up, struct cg_aspect_context *context)
{
	struct branch_search *search = cg_allocate(sizeof(*search), context->err);
	if (!search)
		return false;
	search->context = context;
	if (load(search, &lead_up->frame)) {
		const struct step_pair start = find_start(search);
		/* What a helper did matters only if its caller then goes another way. */
		const bool follows_helper =
			start.at[0] > 0 && search->steps[0][start.at[0] - 1].calls_left ==
						   lead_up->calls_after_helper + 1;
		if (find_cause(search, start, lead_up->both_call, &lead_up->frame,
			       &context->causes[0]) &&
		    follows_helper && load(search, &lead_up->helper))
			find_cause(search, find_start(search), false, &lead_up->helper,
				   &context->causes[1]);
	}
	free(search);
	return !cg_failed(context->err);
}

void cg_lead_up_free(const struct cg_lead_up *lead_up)
{
	for (int side = 0; side < 2; side++) {
		free(lead_up->frame.places[side].frames.at);
		free(lead_up->helper.places[side].frames.at);
	}
}
