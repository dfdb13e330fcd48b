/* In one build, steps are compared by address. Between two builds only source lines can be. */
#include "live/why/branch.h"

#include <string.h>

enum {
	LOOK_AHEAD = 12,
	MOST_LOOKUPS = 1 << 22
};

struct search {
	const struct flow *const *flows;
	uint32_t frame[2]; /* The depth at which the runs make different calls. */
	size_t lookups;
	struct branches found;
};

/* Some of a flow's steps: those in the frame, or else those in its callees. */
struct range {
	size_t at[2], end[2];
	bool in_frame;
};

enum step_match {
	AGREE,
	PART,
	MAY_PART, /* They go to different lines, but by the same kind of step. */
	UNRELATED,
};

static bool same_build(const struct search *search, const struct step *const steps[2])
{
	const struct cgdiff_binary *binaries[2];
	for (int side = 0; side < 2; side++)
		binaries[side] = cgdiff_binaries_find(search->flows[side]->binaries,
						      object_of(search->flows[side], steps[side]));
	return binaries[0]->path && binaries[1]->path &&
	       strcmp(binaries[0]->identity, binaries[1]->identity) == 0;
}

/* An instruction's line, and the function that holds it. What is not known is zero. */
struct position {
	struct cgdiff_line line, entry;
	const struct cgdiff_function *function;
};

static struct position position_of(const struct flow *flow, const struct step *step,
				   uint64_t address)
{
	const char *object = object_of(flow, step);
	struct position at = { .line = cgdiff_binaries_line(flow->binaries, object, address),
			       .function =
				       cgdiff_binaries_function(flow->binaries, object, address) };
	if (at.function)
		at.entry = cgdiff_binaries_entry_line(flow->binaries, object, at.function->address);
	return at;
}

/* Whether the line is its function's own, and not that of an inlined one. */
static bool is_own_line(const struct position *at)
{
	return at->entry.file && at->entry.number <= at->line.number &&
	       strcmp(at->entry.file, at->line.file) == 0;
}

/* Builds may have been made in different folders, and an edit further up moves a whole function. */
static bool same_line(struct search *search, struct position a, struct position b)
{
	search->lookups++;
	if (!a.line.file || !b.line.file ||
	    strcmp(base_name(a.line.file), base_name(b.line.file)) != 0)
		return false;
	if (is_own_line(&a) && is_own_line(&b) && strcmp(a.function->name, b.function->name) == 0)
		return a.line.number - a.entry.number == b.line.number - b.entry.number;
	return a.line.number == b.line.number;
}

static struct position origin(const struct search *search, const struct step *const steps[2],
			      int side)
{
	return position_of(search->flows[side], steps[side], steps[side]->from);
}

static struct position target(const struct search *search, const struct step *const steps[2],
			      int side)
{
	return position_of(search->flows[side], steps[side], steps[side]->to);
}

static bool is_conditional(const struct step *step)
{
	return step->kind == STEP_TAKEN || step->kind == STEP_NOT_TAKEN;
}

static bool same_origin(struct search *search, const struct step *const steps[2])
{
	if (same_build(search, steps))
		return steps[0]->from == steps[1]->from;
	return (steps[0]->kind == steps[1]->kind ||
		(is_conditional(steps[0]) && is_conditional(steps[1]))) &&
	       same_line(search, origin(search, steps, 0), origin(search, steps, 1));
}

/* Another compiler, or other options, lay a function out in a way that says nothing of the run. */
static bool compiled_alike(const struct search *search, const struct step *const steps[2])
{
	uint64_t sizes[2];
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_function *function = origin(search, steps, side).function;
		sizes[side] = function ? function->size : 0;
	}
	return MAX(sizes[0], sizes[1]) - MIN(sizes[0], sizes[1]) <= MIN(sizes[0], sizes[1]) / 4;
}

static bool is_last(const struct search *search, const struct step *step, int side)
{
	const struct flow *flow = search->flows[side];
	return step == &flow->steps[flow->step_count - 1];
}

static enum step_match compare_steps(struct search *search, const struct step *const steps[2])
{
	if (!same_origin(search, steps))
		return UNRELATED;
	if (same_build(search, steps))
		return steps[0]->to == steps[1]->to ? AGREE : PART;
	if (steps[0]->kind == STEP_CALL)
		return is_last(search, steps[0], 0) && is_last(search, steps[1], 1) ? MAY_PART
										    : AGREE;
	const bool alike = compiled_alike(search, steps),
		   same_kind = steps[0]->kind == steps[1]->kind;
	if (!same_line(search, target(search, steps, 0), target(search, steps, 1)))
		return alike && (!same_kind || steps[0]->kind == STEP_JUMP) ? PART
		       : is_conditional(steps[0])                           ? MAY_PART
									    : AGREE;
	/* Both arms may be on the line of the test. Otherwise one build has the test inverted. */
	const bool one_liner =
		!same_kind && same_line(search, origin(search, steps, 0), target(search, steps, 0));
	return !one_liner ? AGREE : alike ? PART : MAY_PART;
}

/* The range's step at or after `*at`, or NULL. */
static const struct step *step_from(const struct search *search, const struct range *range,
				    int side, size_t *at)
{
	const struct step *steps = search->flows[side]->steps;
	while (*at < range->end[side] &&
	       (steps[*at].depth <= search->frame[side]) != range->in_frame)
		++*at;
	return *at < range->end[side] ? &steps[*at] : NULL;
}

/* One build may have jumps that the other lacks. */
static void realign(struct search *search, struct range *range, const struct step *const now[2])
{
	size_t ahead[2] = { range->at[0], range->at[1] };
	for (int distance = 1; distance <= LOOK_AHEAD; distance++)
		for (int side = 0; side < 2; side++) {
			const struct step *steps[2] = { now[0], now[1] };
			ahead[side]++;
			steps[side] = step_from(search, range, side, &ahead[side]);
			if (steps[side] && same_origin(search, steps)) {
				range->at[side] = ahead[side];
				return;
			}
		}
	range->at[0]++;
	range->at[1]++;
}

static void note_missing_lines(struct search *search, const struct step *const steps[2])
{
	for (int side = 0; side < 2 && !search->found.without_lines; side++) {
		const struct position at = origin(search, steps, side);
		if (!at.line.file && !at.entry.file) {
			search->found.without_lines = steps[side];
			search->found.side = side;
		}
	}
}

/* In the frame the runs are known to part, so there weaker evidence will do. */
static const struct step *first_branch(struct search *search, struct range range)
{
	const struct step *steps[2], *likely = NULL;
	while ((steps[0] = step_from(search, &range, 0, &range.at[0])) &&
	       (steps[1] = step_from(search, &range, 1, &range.at[1])) &&
	       search->lookups < MOST_LOOKUPS) {
		const enum step_match match = compare_steps(search, steps);
		if (match == PART)
			return steps[0];
		if (match == MAY_PART && range.in_frame && (!likely || is_conditional(steps[0])))
			likely = steps[0];
		if (match != UNRELATED) {
			range.at[0]++;
			range.at[1]++;
		} else if (same_build(search, steps)) {
			break;
		} else {
			if (range.in_frame)
				note_missing_lines(search, steps);
			realign(search, &range, steps);
		}
	}
	return likely;
}

/* How many frames a side leaves after the last common call. */
static uint32_t frames_left(const struct flow *flow)
{
	const struct flow_mark *last = &flow->marks[flow->mark_count - 1];
	uint32_t least = last->depth;
	for (size_t i = last->next_step; i < flow->step_count; i++)
		least = MIN(least, flow->steps[i].depth);
	return last->depth - least;
}

static const struct step *site_of(const struct search *search, int side, size_t mark)
{
	const struct flow *flow = search->flows[side];
	return flow->marks[mark].site == NO_STEP ? NULL : &flow->steps[flow->marks[mark].site];
}

/* The frame's last call that both sides made from the same place; else the first mark. After an
 * `if`, both arms may well start with the same call. */
static size_t last_call_in_step(struct search *search)
{
	size_t mark = search->flows[0]->mark_count - 1;
	for (; mark > 0; mark--) {
		const struct step *const sites[] = { site_of(search, 0, mark),
						     site_of(search, 1, mark) };
		if (!sites[0] || !sites[1])
			continue;
		if (sites[0]->depth < search->frame[0] ||
		    (sites[0]->depth == search->frame[0] && same_origin(search, sites)))
			break;
	}
	return mark;
}

struct branches find_branches(const struct flow *const flows[2])
{
	struct search search = { .flows = flows };
	struct range helper = { .in_frame = false }, frame = { .in_frame = true };
	const uint32_t left = MIN(frames_left(flows[0]), frames_left(flows[1]));
	for (int side = 0; side < 2; side++) {
		const struct flow *flow = flows[side];
		const uint32_t depth = flow->marks[flow->mark_count - 1].depth;
		search.frame[side] = depth - MIN(left, depth);
	}
	const size_t mark = last_call_in_step(&search);
	for (int side = 0; side < 2; side++) {
		helper.at[side] = frame.at[side] = flows[side]->marks[mark].next_step;
		frame.end[side] = flows[side]->step_count;
		step_from(&search, &frame, side, &frame.at[side]);
		helper.end[side] = frame.at[side];
	}
	search.found.in_frame = first_branch(&search, frame);
	search.found.in_helper = first_branch(&search, helper);
	return search.found;
}
