#include "aspects/calls/loops.h"

#include "base/shorten.h"

enum {
	NEIGHBOUR_SEARCH_CALLS = 4096,
	ROUND_SEARCH_CALLS = 1 << 18,
	HOUSEKEEPING_ROUNDS = 4,
	HANG_PERIOD = 256,
	HANG_ROUNDS = 16,
};

/* A search for the siblings, on one side of a place, that keep to a loop's body. */
struct loop_search {
	struct cg_lane *lane;
	const struct cg_loop *loop;
	uint32_t depth;
	uint64_t most_calls, most_siblings;
	bool out_of_sight;
};

static uint64_t count_siblings(struct loop_search *search, uint64_t from, bool backward)
{
	const size_t length = search->loop->length;
	uint64_t found = 0;
	struct cg_call call;
	for (uint64_t step = 0; found < search->most_siblings && !(backward && step == from);
	     step++) {
		const uint64_t at = backward ? from - 1 - step : from + step;
		if (step == search->most_calls || !cg_lane_get(search->lane, at, &call)) {
			search->out_of_sight |= backward || step == search->most_calls ||
						!search->lane->side->ended;
			break;
		}
		if (cg_call_depth(&call) > search->depth)
			continue;
		const size_t place = backward ? length - 1 - found % length : found % length;
		if (cg_call_depth(&call) < search->depth || call.name != search->loop->body[place])
			break;
		found++;
	}
	return found;
}

/* Finds the shortest body that the calls are whole rounds of. */
static bool find_body(const struct cg_draft_side *extra, struct cg_loop *loop)
{
	const uint32_t depth = cg_call_depth(&extra->first);
	uint32_t periods = UINT32_MAX; /* Bit p - 1: a body of p calls is still possible. */
	uint64_t siblings = 0, at = extra->start;
	size_t length;
	for (const struct cg_call *calls;
	     periods && (calls = cg_lane_span(extra->lane, at, extra->end, &length));
	     at += length) {
		for (size_t i = 0; i < length; i++) {
			if (cg_call_depth(&calls[i]) < depth)
				return false;
			if (cg_call_depth(&calls[i]) > depth)
				continue;
			if (siblings < CG_LONGEST_BODY)
				loop->body[siblings] = calls[i].name;
			for (uint32_t p = 1; p <= CG_MIN(siblings, CG_LONGEST_BODY); p++)
				if ((periods >> (p - 1) & 1) &&
				    calls[i].name != loop->body[siblings % p])
					periods &= ~(1U << (p - 1));
			siblings++;
		}
	}
	for (loop->length = 1; loop->length <= CG_MIN(siblings, CG_LONGEST_BODY); loop->length++) {
		loop->extra_rounds = siblings / loop->length;
		if ((periods >> (loop->length - 1) & 1) && siblings % loop->length == 0)
			return true;
	}
	return false;
}

bool cg_is_housekeeping(const char *name)
{
	struct cg_brief brief;
	char plain[sizeof(brief.text)];
	cg_abridge(cg_span_of(name), 0, &brief);
	struct cg_span scope = { plain, cg_copy_without_templates(cg_span_of(brief.text), plain) };
	if (cg_starts_with(scope, "core::ptr::drop_in_place"))
		return true;
	const size_t last = cg_find_last(scope, "::");
	if (last == CG_NOT_FOUND)
		return false;
	const char *function = plain + last + 2;
	scope.length = last;
	return function[0] == '~' || (strchr(name, '(') && cg_take_end(&scope, function) &&
				      (scope.length == 0 || cg_ends_with(scope, "::")));
}

/* Two objects that go out of scope together are no loop. */
static uint64_t rounds_needed(const struct cg_draft_side *extra, const struct cg_loop *loop)
{
	for (size_t i = 0; i < loop->length; i++)
		if (!cg_is_housekeeping(cg_name(extra->lane->side->names, loop->body[i])))
			return 1;
	return HOUSEKEEPING_ROUNDS;
}

bool cg_find_loop(const struct cg_draft_side *extra, struct cg_loop *loop)
{
	if (!find_body(extra, loop))
		return false;
	const uint64_t rounds = rounds_needed(extra, loop);
	/* A neighbour far larger than the hunk is no round of the same loop. */
	struct loop_search search = {
		.lane = extra->lane,
		.loop = loop,
		.depth = cg_call_depth(&extra->first),
		.most_calls = rounds * CG_MIN(64 + 8 * (extra->end - extra->start),
					      NEIGHBOUR_SEARCH_CALLS * loop->length * 8),
		.most_siblings = rounds * loop->length,
	};
	return count_siblings(&search, extra->start, true) +
		       count_siblings(&search, extra->end, false) >=
	       search.most_siblings;
}

bool cg_count_rounds(const struct cg_draft *draft, uint64_t rounds[2])
{
	for (int side = 0; side < 2; side++) {
		const struct cg_draft_side *own = &draft->side[side];
		struct loop_search search = {
			own->lane,          &draft->loop, own->frame_depth + 1,
			ROUND_SEARCH_CALLS, UINT64_MAX,   false
		};
		uint64_t before = count_siblings(&search, own->start, true);
		/* The start of a long loop is gone, but the tally may stand in for it. */
		if (search.out_of_sight && draft->name_is_local && draft->loop.length == 1) {
			before = own->earlier;
			search.out_of_sight = false;
		}
		const uint64_t after = count_siblings(&search, own->end, false);
		if (search.out_of_sight)
			return false;
		rounds[side] = (before + after) / draft->loop.length +
			       (own->end > own->start ? draft->loop.extra_rounds : 0);
	}
	return true;
}

bool cg_find_last_repeat(struct cg_lane *lane, uint64_t start, uint64_t end,
			 struct cg_call *repeated)
{
	for (uint64_t period = 1; period <= HANG_PERIOD && period * HANG_ROUNDS <= end - start;
	     period++) {
		struct cg_call call, earlier;
		uint64_t back = 1;
		for (; back <= period * (HANG_ROUNDS - 1); back++) {
			if (!cg_lane_get(lane, end - back, &call) ||
			    !cg_lane_get(lane, end - back - period, &earlier) ||
			    call.name != earlier.name ||
			    cg_call_depth(&call) != cg_call_depth(&earlier))
				break;
			/* Prefer the program's own function, and do not depend on where the log was
			 * cut. */
			const uint64_t rank = (uint64_t)cg_call_depth(&call) << 1 |
					      cg_call_is(&call, CG_CALL_RUNTIME);
			const uint64_t best = (uint64_t)cg_call_depth(repeated) << 1 |
					      cg_call_is(repeated, CG_CALL_RUNTIME);
			if (back == 1 || rank < best ||
			    (rank == best && strcmp(cg_side_name(lane->side, &call),
						    cg_side_name(lane->side, repeated)) < 0))
				*repeated = call;
		}
		if (back > period * (HANG_ROUNDS - 1))
			return true;
	}
	return false;
}
