/*
 * Two matched frames must take the same steps. A signal, or a call that only one side makes, cuts
 * them into gaps at different places, so the steps of the side that is ahead wait for the other's.
 *
 * Whether the sides run the same code is known only once reading has stopped. Until then, the first
 * time that each instruction goes two ways is kept as a candidate.
 */
#include "aspects/branches/lead_up.h"
#include "aspects/branches/outcome.h"
#include "aspects/ignored.h"
#include "symbols/qualified.h"

enum {
	MOST_WAITING_STEPS = 1 << 20,
	MOST_KEPT_FRAMES = 1 << 15, /* In the stacks of all candidates. */
};

/* Two matched frames that are not simply in step. */
struct frames {
	uint64_t pair;
	bool parted;
	int ahead;
	CG_ARRAY(uint32_t) waiting;
	size_t passed;
	struct cg_moment when; /* Of A's last path. */
};

struct branch_candidate {
	struct cg_moment when;
	uint32_t steps[2];
	struct cg_next_steps next_steps[2];
	uint64_t calls; /* In which it went two ways. */
	struct cg_place places[2];
	struct cg_clues clues;
};

struct branches {
	struct cg_detail_reader readers[2];
	struct cg_paths paths;
	CG_ARRAY(struct frames) frames; /* By A's depth. */
	size_t waiting_steps;
	struct cg_map discounted;
	struct cg_map in_library; /* From a step and its side to 2 if so, and else 1. */

	CG_ARRAY(struct branch_candidate) candidates;
	struct cg_map candidate_of; /* From A's step to an index plus 1. */
	size_t kept_frames;
	struct cg_finding earliest, earliest_unread; /* Only their moments. */
	uint64_t unread;
	struct cg_lead_up lead_up;
};

static void note_moment(struct cg_finding *earliest, struct cg_moment when)
{
	if (cg_is_earlier(when, earliest))
		cg_finding_start(earliest, when);
}

static void note_unread(struct branches *branches, struct cg_moment when, uint64_t calls)
{
	note_moment(&branches->earliest_unread, when);
	branches->unread += calls;
}

static void drop_waiting(struct branches *branches, struct frames *frames)
{
	branches->waiting_steps -= frames->waiting.count;
	free(frames->waiting.at);
	*frames = (struct frames){ .pair = frames->pair,
				   .parted = frames->parted,
				   .when = frames->when };
}

/* NULL if there is no room for another, unless it is the earliest. */
static struct branch_candidate *find_candidate(struct branches *branches,
					       struct cg_aspect_context *context, uint32_t step,
					       struct cg_moment when)
{
	const uint64_t known = cg_map_get(&branches->candidate_of, step);
	if (known)
		return &branches->candidates.at[known - 1];
	const struct branch_candidate fresh = { .when = { UINT64_MAX, UINT64_MAX, UINT64_MAX } };
	return (branches->kept_frames < MOST_KEPT_FRAMES ||
		cg_is_earlier(when, &branches->earliest)) &&
			       CG_PUSH(branches->candidates, fresh, context->err) &&
			       cg_map_set(&branches->candidate_of, step, branches->candidates.count,
					  context->err)
		       ? &branches->candidates.at[branches->candidates.count - 1]
		       : NULL;
}

/* The steps differ, and `frame` is that of `side`. Returns the candidate if it is new or earlier.
 */
static struct branch_candidate *note_difference(struct branches *branches,
						struct cg_aspect_context *context, int side,
						const struct cg_trail_frame *frame,
						const uint32_t numbers[2], struct cg_moment when)
{
	struct cg_step steps[2];
	struct branch_candidate *candidate =
		cg_last_step(&context->sides[0]->steps, numbers[0], &steps[0]) &&
				cg_last_step(&context->sides[1]->steps, numbers[1], &steps[1]) &&
				cg_same_offset(&steps[0], &steps[1]) &&
				cg_partner_of(frame, &context->trails[!side])
			? find_candidate(branches, context, numbers[0], when)
			: NULL;
	if (!candidate) {
		note_unread(branches, when, 1);
		return NULL;
	}
	candidate->calls++;
	if (!cg_is_before(when, candidate->when))
		return NULL;
	note_moment(&branches->earliest, when);
	candidate->when = when;
	candidate->clues = (struct cg_clues){ 0 };
	cg_find_reader(&candidate->clues, context->stacks, context->trails[CGDIFF_A].at);
	memcpy(candidate->steps, numbers, sizeof(candidate->steps));
	branches->kept_frames += cg_call_depth(&frame->call);
	if (cg_trail_keep(&context->trails[side], cg_call_depth(&frame->call),
			  &candidate->places[side]))
		cg_trail_keep(&context->trails[!side], frame->partner_depth,
			      &candidate->places[!side]);
	memset(candidate->next_steps, 0, sizeof(candidate->next_steps));
	return candidate;
}

/* Whether --view own hides the step, as code of the standard library that was inlined. A side's
 * files are known only at its end, so a run that may never end is not waited for. */
static bool is_librarys(struct branches *branches, struct cg_aspect_context *context, int side,
			uint32_t step)
{
	struct cg_side *own = context->sides[side];
	if (!context->setup->view.own || own->limited ||
	    (own->trace->live && context->options->extent != CGDIFF_EXTENT_WHOLE))
		return false;
	const uint64_t key = (uint64_t)step << 1 | (uint64_t)side;
	uint64_t known = cg_map_get(&branches->in_library, key);
	if (known == 0) {
		struct cg_located_step located;
		while (cg_side_pull(own))
			continue;
		known = 1U + (own->ended && cg_locate_step(context, side, step, &located) &&
			      cg_is_standard_library_source(located.statement.line.file));
		cg_map_set(&branches->in_library, key, known, context->err);
	}
	return known == 2;
}

/* Takes the first of the `count` steps that are left of a path. */
static void take_step(struct branches *branches, struct cg_aspect_context *context, int side,
		      const struct cg_trail_frame *frame, struct frames *frames,
		      const uint32_t *rest, size_t count)
{
	const uint32_t step = rest[0];
	while (frames->waiting.count > 0 && frames->ahead != side &&
	       cg_shared_path(&branches->paths, side, step) !=
		       cg_shared_path(&branches->paths, !side,
				      frames->waiting.at[frames->passed])) {
		if (is_librarys(branches, context, side, step))
			return;
		if (!is_librarys(branches, context, !side, frames->waiting.at[frames->passed]))
			break;
		if (++frames->passed == frames->waiting.count)
			drop_waiting(branches, frames);
	}
	if (frames->waiting.count == 0 || frames->ahead == side) {
		frames->ahead = side;
		frames->parted = branches->waiting_steps == MOST_WAITING_STEPS;
		if (frames->parted)
			note_unread(branches, cg_end_of_gap(context), 1);
		else
			branches->waiting_steps += CG_PUSH(frames->waiting, step, context->err);
		return;
	}
	uint32_t steps[2];
	steps[side] = step;
	steps[!side] = frames->waiting.at[frames->passed++];
	frames->parted = cg_shared_path(&branches->paths, CGDIFF_A, steps[CGDIFF_A]) !=
			 cg_shared_path(&branches->paths, CGDIFF_B, steps[CGDIFF_B]);
	const bool counts = frames->parted &&
			    !cg_discounts_branches(context, &branches->discounted, frame, side) &&
			    !cg_differs_by_guess(context, frame);
	struct branch_candidate *candidate =
		counts ? note_difference(branches, context, side, frame, steps, frames->when)
		       : NULL;
	for (size_t i = 1; candidate && i < count; i++)
		cg_add_next_step(&candidate->next_steps[side], rest[i]);
	for (size_t i = frames->passed; candidate && i < frames->waiting.count; i++)
		cg_add_next_step(&candidate->next_steps[!side], frames->waiting.at[i]);
	if (frames->passed == frames->waiting.count) {
		branches->waiting_steps -= frames->waiting.count;
		frames->waiting.count = frames->passed = 0;
	}
}

static void take_path(struct branches *branches, struct cg_aspect_context *context, int side,
		      const struct cg_detail *path)
{
	const struct cg_trail_frame *frame = cg_frame_of(&context->trails[side], path);
	const uint32_t depth =
		side == CGDIFF_A ? cg_call_depth(&frame->call) : frame->partner_depth;
	if (frame->pair == 0 || !CG_RESERVE(branches->frames, (size_t)depth + 1, context->err))
		return;
	struct frames *frames = &branches->frames.at[depth];
	if (frames->pair != frame->pair) {
		drop_waiting(branches, frames);
		*frames = (struct frames){ .pair = frame->pair };
	}
	if (frames->parted)
		return;
	if (side == CGDIFF_A)
		frames->when =
			cg_moment_of(context, path, cg_detail_index(&branches->readers[side]));
	uint32_t steps[CG_LONGEST_WAY];
	const size_t length = cg_paths_expand(&branches->paths, side, path->event, steps);
	for (size_t i = 0; i < length && !frames->parted; i++)
		take_step(branches, context, side, frame, frames, steps + i, length - i);
	if (frames->parted)
		drop_waiting(branches, frames);
}

/* The side whose steps wait in this frame of A and its partner, or -1. */
static int side_ahead(const struct branches *branches, const struct cg_trail_frame *frame)
{
	const uint32_t depth = cg_call_depth(&frame->call);
	const struct frames *frames =
		depth < branches->frames.capacity ? &branches->frames.at[depth] : NULL;
	return frames && frames->pair == frame->pair && frames->waiting.count > 0 ? frames->ahead
										  : -1;
}

/* Within a gap frames only end, so those that were entered later come first. */
static int choose_side(const struct branches *branches, const struct cg_trail_frame *const at[2])
{
	if (!at[CGDIFF_A] || !at[CGDIFF_B])
		return !at[CGDIFF_A];
	if (at[CGDIFF_A]->pair == at[CGDIFF_B]->pair)
		return side_ahead(branches, at[CGDIFF_A]) == CGDIFF_A;
	return at[CGDIFF_A]->pair - 1 < at[CGDIFF_B]->pair - 1;
}

static void follow(void *state, struct cg_aspect_context *context, enum cg_gap gap,
		   struct cg_finding *finding)
{
	struct branches *branches = state;
	(void)finding;
	for (int side = 0; side < 2; side++)
		if (branches->paths.of[side].count < context->sides[side]->steps.ends.count &&
		    !cg_paths_update(&branches->paths, side, context->sides[side]))
			return;
	for (;;) {
		const struct cg_detail *next[2] = { NULL, NULL };
		const struct cg_trail_frame *at[2] = { NULL, NULL };
		for (int side = 0; side < 2; side++) {
			const struct cg_trail *trail = &context->trails[side];
			if (gap != (side == CGDIFF_A ? CG_GAP_OF_B : CG_GAP_OF_A) &&
			    (next[side] = cg_peek_path(&branches->readers[side], trail->end_line)))
				at[side] = cg_frame_of(trail, next[side]);
		}
		if (!next[0] && !next[1])
			return;
		if (next[0] && next[1] && at[0]->pair == at[1]->pair &&
		    cg_shared_path(&branches->paths, 0, next[0]->event.value) ==
			    cg_shared_path(&branches->paths, 1, next[1]->event.value) &&
		    (branches->waiting_steps == 0 || side_ahead(branches, at[0]) < 0)) {
			cg_skip_detail(&branches->readers[0]);
			cg_skip_detail(&branches->readers[1]);
			continue;
		}
		const int side = choose_side(branches, at);
		if (next[side])
			take_path(branches, context, side, next[side]);
		cg_skip_detail(&branches->readers[side]);
	}
}

static void start_threads(void *state, struct cg_aspect_context *context)
{
	struct branches *branches = state;
	for (size_t depth = 0; depth < branches->frames.capacity; depth++) {
		drop_waiting(branches, &branches->frames.at[depth]);
		branches->frames.at[depth].pair = 0;
	}
	for (int side = 0; side < 2; side++)
		if (context->trails[side].lane)
			cg_seek_details(&branches->readers[side],
					context->trails[side].lane->details, 0);
}

static void part(void *state, struct cg_aspect_context *context,
		 const struct cgdiff_place *const places[2])
{
	struct branches *branches = state;
	cg_lead_up_keep(&branches->lead_up, context, &branches->paths, places);
}

static int by_moment(const void *left, const void *right)
{
	const struct branch_candidate *a = left, *b = right;
	return cg_is_before(b->when, a->when) - cg_is_before(a->when, b->when);
}

static void choose_candidate(struct branches *branches, struct cg_aspect_context *context,
			     struct cg_finding *finding)
{
	cg_sort(branches->candidates.at, branches->candidates.count,
		sizeof(*branches->candidates.at), by_moment);
	for (size_t i = 0; i < branches->candidates.count && !finding->found; i++) {
		const struct branch_candidate *candidate = &branches->candidates.at[i];
		struct cg_located_step located[2];
		if (!cg_locate_step(context, CGDIFF_A, candidate->steps[CGDIFF_A], &located[0]) ||
		    !cg_locate_step(context, CGDIFF_B, candidate->steps[CGDIFF_B], &located[1]) ||
		    !cg_went_two_ways(context, located)) {
			note_unread(branches, candidate->when, candidate->calls);
			continue;
		}
		cg_finding_start(finding, candidate->when);
		finding->clues = candidate->clues;
		if (cg_copy_places(finding->places, candidate->places, context->err))
			cg_describe_branch(context, located, candidate->next_steps, finding);
	}
}

/* In functions that differ, only the lead-up to the calls' divergence can show a branch. */
static void adopt_cause(struct cg_aspect_context *context, const struct cg_finding *cause,
			struct cg_finding *finding)
{
	if (!cause->found || cause->lent.aspect != CGDIFF_ASPECT_BRANCHES ||
	    !cg_is_earlier(cause->when, finding))
		return;
	cg_finding_start(finding, cause->when);
	finding->lent = cause->lent;
	finding->lent.stack_depth = 0; /* Publishing points it at the copy. */
	finding->detail = cause->detail;
	if (cg_copy_places(finding->places, cause->places, context->err))
		cg_text_append(&finding->signature, cg_span_of(cause->signature.at), context->err);
}

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	struct branches *branches = state;
	choose_candidate(branches, context, finding);
	if (cg_failed(context->err) || !cg_lead_up_explain(&branches->lead_up, context))
		return false;
	/* A candidate before which all was read is the first. */
	const bool has_gaps =
		branches->unread > 0 && cg_is_earlier(branches->earliest_unread.when, finding);
	for (size_t i = 0; (has_gaps || !finding->found) && i < CG_COUNT(context->causes); i++)
		adopt_cause(context, &context->causes[i], finding);
	/* Code that was changed has other branches, which is no reason to doubt equal calls. But if
	 * the calls do not count, nothing else has been compared there. */
	const bool alone =
		(context->options->decisive & (CGDIFF_ASPECT_BRANCHES | CGDIFF_ASPECT_CALLS)) ==
		CGDIFF_ASPECT_BRANCHES;
	return !has_gaps ||
	       cg_add_unread(context, CGDIFF_ASPECT_BRANCHES,
			     alone && !finding->found ? CG_LIMIT_ONLY_UNALIGNED_BRANCHES
						      : CG_LIMIT_UNALIGNED_BRANCHES,
			     .numbers = { branches->unread });
}

static void release(void *state)
{
	struct branches *branches = state;
	cg_paths_free(&branches->paths);
	for (size_t depth = 0; depth < branches->frames.capacity; depth++)
		free(branches->frames.at[depth].waiting.at);
	free(branches->frames.at);
	for (size_t i = 0; i < branches->candidates.count; i++)
		for (int side = 0; side < 2; side++)
			free(branches->candidates.at[i].places[side].frames.at);
	free(branches->candidates.at);
	free(branches->candidate_of.slots);
	free(branches->discounted.slots);
	free(branches->in_library.slots);
	cg_lead_up_free(&branches->lead_up);
}

const struct cg_aspect_ops cg_branches_ops = {
	.aspect = CGDIFF_ASPECT_BRANCHES,
	.state_size = sizeof(struct branches),
	.start_threads = start_threads,
	.follow = follow,
	.part = part,
	.finish = finish,
	.release = release,
};
