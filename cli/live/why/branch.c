/* In one build, steps are compared by address. Between two builds only source lines can be. */
#include "live/why/branch.h"

#include <stdlib.h>
#include <string.h>

enum {
	LOOK_AHEAD = 12,
	MOST_LOOKUPS = 1 << 22,
	REMEMBERED_FUNCTIONS = 64
};

struct function_start {
	const struct elf_function *function;
	struct source_line source;
};

struct search {
	const struct route *routes;
	uint32_t frame[2]; /* The depth at which the runs make different calls. */
	const char *blind_object;
	int blind_side;
	size_t lookups;
	struct function_start starts[2][REMEMBERED_FUNCTIONS]; /* Each takes a long search. */
};

/* Some of a trail's steps: those in the frame, or else those in its callees. */
struct stretch {
	size_t at[2], end[2];
	bool in_frame;
};

enum verdict {
	AGREE,
	PART,
	MAY_PART, /* They go to different lines, but by the same kind of step. */
	UNRELATED,
};

static const char *object_of(const struct route *route, const struct step *step)
{
	return route->trail->plan->objects.at[step->object];
}

struct binary *binary_of_step(const struct route *route, const struct step *step)
{
	return find_binary(route->binaries, object_of(route, step));
}

static bool same_build(const struct search *search, const struct step *const steps[2])
{
	const struct binary *a = binary_of_step(&search->routes[0], steps[0]);
	const struct binary *b = binary_of_step(&search->routes[1], steps[1]);
	return a && b && strcmp(a->identity, b->identity) == 0;
}

/* A line, and the function that holds it, if the line is that function's own. */
struct position {
	struct source_line source;
	const char *function;
	unsigned first_line;
};

/* The caller frees the source's file, which is NULL if the line is not known. */
static struct position position_of(struct search *search, int side, const struct step *step,
				   uint64_t address)
{
	struct position position = { 0 };
	struct binary *binary = binary_of_step(&search->routes[side], step);
	struct line_table *table = lines_of(binary);
	const struct elf_function *function = line_of_instruction(table, address, &position.source)
						      ? elf_function_before(&binary->elf, address)
						      : NULL;
	if (!function)
		return position;
	struct function_start *start =
		&search->starts[side]
			       [(size_t)(function - binary->elf.functions) % REMEMBERED_FUNCTIONS];
	if (start->function != function) {
		free(start->source.file);
		*start = (struct function_start){ .function = function };
		line_of_function(table, function->address, &start->source);
	}
	if (start->source.file && start->source.line <= position.source.line &&
	    strcmp(start->source.file, position.source.file) == 0) {
		position.function = function->name;
		position.first_line = start->source.line;
	}
	return position;
}

/* Whether the addresses are on one line. Builds may have been made in different folders, and an
 * edit further up moves a whole function. */
static bool same_line(struct search *search, const struct step *const steps[2], const int sides[2],
		      const uint64_t addresses[2])
{
	const struct position a = position_of(search, sides[0], steps[0], addresses[0]);
	const struct position b = position_of(search, sides[1], steps[1], addresses[1]);
	const bool one_function = a.function && b.function && strcmp(a.function, b.function) == 0;
	const bool same =
		a.source.file && b.source.file &&
		strcmp(base_name(a.source.file), base_name(b.source.file)) == 0 &&
		(one_function ? a.source.line - a.first_line == b.source.line - b.first_line
			      : a.source.line == b.source.line);
	search->lookups++;
	free(a.source.file);
	free(b.source.file);
	return same;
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
	       same_line(search, steps, (const int[]){ 0, 1 },
			 (const uint64_t[]){ steps[0]->from, steps[1]->from });
}

/* Another compiler, or other options, lay a function out in a way that says nothing of the run. */
static bool compiled_alike(const struct search *search, const struct step *const steps[2])
{
	uint64_t sizes[2];
	for (int side = 0; side < 2; side++) {
		const struct binary *binary = binary_of_step(&search->routes[side], steps[side]);
		const struct elf_function *function =
			binary ? elf_function_before(&binary->elf, steps[side]->from) : NULL;
		sizes[side] = function ? function->size : 0;
	}
	return MAX(sizes[0], sizes[1]) - MIN(sizes[0], sizes[1]) <= MIN(sizes[0], sizes[1]) / 4;
}

static bool is_last(const struct search *search, const struct step *step, int side)
{
	const struct trail *trail = search->routes[side].trail;
	return step == &trail->steps[trail->step_count - 1];
}

static enum verdict judge(struct search *search, const struct step *const steps[2])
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
	if (!same_line(search, steps, (const int[]){ 0, 1 },
		       (const uint64_t[]){ steps[0]->to, steps[1]->to }))
		return alike && (!same_kind || steps[0]->kind == STEP_JUMP) ? PART
		       : is_conditional(steps[0])                           ? MAY_PART
									    : AGREE;
	/* Both arms may be on the line of the test. Otherwise one build has the test inverted. */
	const bool one_liner =
		!same_kind && same_line(search, (const struct step *[]){ steps[0], steps[0] },
					(const int[]){ 0, 0 },
					(const uint64_t[]){ steps[0]->from, steps[0]->to });
	return !one_liner ? AGREE : alike ? PART : MAY_PART;
}

/* The stretch's step at or after `*at`, or NULL. */
static const struct step *step_from(const struct search *search, const struct stretch *stretch,
				    int side, size_t *at)
{
	const struct step *steps = search->routes[side].trail->steps;
	while (*at < stretch->end[side] &&
	       (steps[*at].depth <= search->frame[side]) != stretch->in_frame)
		++*at;
	return *at < stretch->end[side] ? &steps[*at] : NULL;
}

/* One build may have jumps that the other lacks. */
static void realign(struct search *search, struct stretch *stretch, const struct step *const now[2])
{
	size_t ahead[2] = { stretch->at[0], stretch->at[1] };
	for (int distance = 1; distance <= LOOK_AHEAD; distance++)
		for (int side = 0; side < 2; side++) {
			const struct step *steps[2] = { now[0], now[1] };
			ahead[side]++;
			steps[side] = step_from(search, stretch, side, &ahead[side]);
			if (steps[side] && same_origin(search, steps)) {
				stretch->at[side] = ahead[side];
				return;
			}
		}
	stretch->at[0]++;
	stretch->at[1]++;
}

static void note_missing_lines(struct search *search, const struct step *const steps[2])
{
	for (int side = 0; side < 2 && !search->blind_object; side++) {
		const struct route *route = &search->routes[side];
		if (!line_table_covers(lines_of(binary_of_step(route, steps[side])),
				       steps[side]->from)) {
			search->blind_object = object_of(route, steps[side]);
			search->blind_side = side;
		}
	}
}

/* In the frame the runs are known to part, so there weaker evidence will do. */
static const struct step *first_parting(struct search *search, struct stretch stretch)
{
	const struct step *steps[2], *likely = NULL;
	while ((steps[0] = step_from(search, &stretch, 0, &stretch.at[0])) &&
	       (steps[1] = step_from(search, &stretch, 1, &stretch.at[1])) &&
	       search->lookups < MOST_LOOKUPS) {
		const enum verdict verdict = judge(search, steps);
		if (verdict == PART)
			return steps[0];
		if (verdict == MAY_PART && stretch.in_frame &&
		    (!likely || is_conditional(steps[0])))
			likely = steps[0];
		if (verdict != UNRELATED) {
			stretch.at[0]++;
			stretch.at[1]++;
		} else if (same_build(search, steps)) {
			break;
		} else {
			if (stretch.in_frame)
				note_missing_lines(search, steps);
			realign(search, &stretch, steps);
		}
	}
	return likely;
}

/* How many frames a side leaves after the last common call. */
static uint32_t frames_left(const struct trail *trail)
{
	const struct trail_mark *last = &trail->marks[trail->mark_count - 1];
	uint32_t least = last->depth;
	for (size_t i = last->next_step; i < trail->step_count; i++)
		least = MIN(least, trail->steps[i].depth);
	return last->depth - least;
}

static const struct step *site_of(const struct search *search, int side, size_t mark)
{
	const struct trail *trail = search->routes[side].trail;
	return trail->marks[mark].site == NO_STEP ? NULL : &trail->steps[trail->marks[mark].site];
}

/* The frame's last call that both sides made from the same place; else the first mark. After an
 * `if`, both arms may well start with the same call. */
static size_t last_call_in_step(struct search *search)
{
	size_t mark = search->routes[0].trail->mark_count - 1;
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

struct partings find_partings(const struct route routes[2])
{
	struct search search = { .routes = routes };
	struct stretch helper = { .in_frame = false }, frame = { .in_frame = true };
	const uint32_t left = MIN(frames_left(routes[0].trail), frames_left(routes[1].trail));
	for (int side = 0; side < 2; side++) {
		const struct trail *trail = routes[side].trail;
		const uint32_t depth = trail->marks[trail->mark_count - 1].depth;
		search.frame[side] = depth - MIN(left, depth);
	}
	const size_t mark = last_call_in_step(&search);
	for (int side = 0; side < 2; side++) {
		helper.at[side] = frame.at[side] = routes[side].trail->marks[mark].next_step;
		frame.end[side] = routes[side].trail->step_count;
		step_from(&search, &frame, side, &frame.at[side]);
		helper.end[side] = frame.at[side];
	}
	struct partings partings = { .in_frame = first_parting(&search, frame) };
	partings.in_helper = first_parting(&search, helper);
	partings.blind_object = search.blind_object;
	partings.blind_side = search.blind_side;
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < REMEMBERED_FUNCTIONS; i++)
			free(search.starts[side][i].source.file);
	return partings;
}
