#include "align/resume.h"

enum {
	/* A frame may do a little before it returns, and again before it takes up its work. */
	LEAVING_CALLS = 64,
	ENTERING_CALLEES = 12,
	ENTERING_CALLS = 256,
	GUESS_FACTOR = 16, /* So much further where the place is only a guess. */
	FURTHEST_ENTRY = 1 << 14,
	SHORTEST_RUN = 8,
	LONGEST_RUN = 256,
	LARGEST_TOKEN = 1 << 20,
	LATER_ENTRIES = 8,
	CALLS_PER_SURPLUS = 32, /* How far ahead a gap of one call justifies looking. */
};

/* One side's part in the question. */
struct party {
	const struct cg_stack *stack;
	uint32_t depth; /* Of the frame. */
	uint64_t at;    /* Where the two sides would part. */
	bool guessed;
	uint64_t *work;
};

/* Where the frame that has the call at `from` ends, or else `most` calls further on. */
static uint64_t find_end(const struct party *party, uint64_t from, uint64_t most)
{
	const uint64_t end = cg_range_end(&(struct cg_range){
		party->stack->lane, from, from + CG_MIN(most, UINT64_MAX - from), party->depth });
	*party->work += end - from;
	return end;
}

/* Finds the next call of the frame's function through callers of the same names, with no more than
 * `most` calls before it. */
static bool find_entry(const struct party *party, uint64_t from, uint64_t most, uint64_t *entry)
{
	const struct cg_frame *frames = party->stack->frames.at;
	uint32_t alike = party->depth - 1; /* The stack has the same names down to here. */
	struct cg_call call;
	for (*entry = from; *entry - from <= most && cg_lane_get(party->stack->lane, *entry, &call);
	     ++*entry, ++*party->work) {
		const uint32_t depth = cg_call_depth(&call);
		if (depth + CG_MOST_RESUMED <= party->depth)
			return false;
		if (depth <= alike + 1)
			alike = depth - (call.name != frames[depth].call.name);
		if (alike == party->depth)
			return true;
	}
	return false;
}

static bool read_entry(const struct party *party, uint64_t entry, struct cg_token *token)
{
	if (!cg_read_token(&(struct cg_range){ party->stack->lane, entry, UINT64_MAX, 0 },
			   LARGEST_TOKEN, token))
		return false;
	*party->work += token->size;
	return true;
}

/* The starts of the frame's first callees from `from` on. Returns how many. */
static size_t list_callees(const struct party *party, uint64_t from, uint64_t *starts)
{
	size_t count = 0;
	struct cg_call call;
	const size_t factor = party->guessed ? GUESS_FACTOR : 1;
	for (uint64_t at = from;
	     count < ENTERING_CALLEES * factor && at - from < ENTERING_CALLS * factor &&
	     cg_lane_get(party->stack->lane, at, &call) && cg_call_depth(&call) > party->depth;
	     at++, ++*party->work)
		if (cg_call_depth(&call) == party->depth + 1)
			starts[count++] = at;
	return count;
}

/* The longest run of calls that the rest of the one frame and the start of the other share. */
static uint64_t find_run(const struct party *stayer, const struct party *leaver, uint64_t entry)
{
	uint64_t own[ENTERING_CALLEES * GUESS_FACTOR], other[ENTERING_CALLEES], longest = 0;
	const size_t own_count = list_callees(stayer, stayer->at, own),
		     other_count = list_callees(leaver, entry + 1, other);
	if (own_count == 0)
		return 0;
	const uint64_t own_end = find_end(stayer, own[own_count - 1], LONGEST_RUN);
	for (size_t i = 0; i < own_count; i++) {
		const uint64_t most = CG_MIN(own_end - own[i], LONGEST_RUN);
		for (size_t j = 0; j < other_count && longest < most; j++) {
			const uint64_t run = cg_count_alike(stayer->stack->lane, own[i],
							    leaver->stack->lane, other[j], most);
			*stayer->work += run + 1;
			longest = CG_MAX(longest, run);
		}
	}
	return longest;
}

static bool read_next_entry(const struct party *party, struct cg_token *token)
{
	uint64_t entry;
	return find_entry(party, token->start + token->size, FURTHEST_ENTRY, &entry) &&
	       read_entry(party, entry, token);
}

static struct cg_later count_later(const struct party *party, struct cg_token token)
{
	for (struct cg_later later = { 0 }; later.entries++ < LATER_ENTRIES && !token.partial;) {
		later.calls += token.size;
		if (!read_next_entry(party, &token))
			return later;
	}
	return (struct cg_later){ 0 };
}

static void survey_stay(const struct party *stayer, struct cg_stay *stay)
{
	const uint64_t scope = stayer->stack->frames.at[stayer->depth].scope;
	uint64_t entry;
	if (stay->scope == scope && stay->end > stayer->at)
		return;
	stay->scope = scope;
	stay->end = find_end(stayer, stayer->at, UINT64_MAX);
	stay->has_next = find_entry(stayer, stay->end, FURTHEST_ENTRY, &entry) &&
			 read_entry(stayer, entry, &stay->next);
	if (stay->has_next)
		stay->later = count_later(stayer, stay->next);
}

/* Whether the leaver's calls from `token` on add up to the rest of the frame. */
static bool add_up_to_rest(const struct party *leaver, struct cg_token token, uint64_t rest,
			   const struct cg_token *next)
{
	const uint64_t slack = CG_MIN(cg_distance(next->size, token.size), rest) / 8;
	for (uint64_t i = 1, sum = token.size; !token.partial; i++, sum += token.size) {
		/* With or without the call after the frame. */
		if (cg_distance(sum, rest) < slack || cg_distance(sum, rest + next->size) < slack)
			return true;
		if (sum > rest + next->size || !read_next_entry(leaver, &token))
			return false;
		/* Roughly will do if the very partner of that call follows:
		 *     A: f(100*x) f(30*x) ...     B: f(20*x) f(60*x) f(30*x) ... */
		if (token.hash == next->hash && cg_distance(sum, rest) < rest / 2)
			return true;
		/* There are so many that the end is out of sight:
		 *     A: 2*f(400*x)     B: 40*f(20*x) */
		if (i == LATER_ENTRIES)
			return sum < rest && cg_distance(next->size, token.size) > token.size;
	}
	return false;
}

/* Both sides call the function again. Mostly those two calls are partners, and the frame before
 * them merely did more on one side. So it takes a sign that they are not. */
static bool is_out_of_turn(const struct party *stayer, const struct cg_stay *stay,
			   const struct party *leaver, uint64_t entry, uint64_t run)
{
	struct cg_token token;
	if (!read_entry(leaver, entry, &token) || token.hash == stay->next.hash)
		return false;
	const uint64_t rest = stay->end - stayer->at;
	if (stay->later.entries > 0) {
		const struct cg_later later = count_later(leaver, token);
		const uint64_t apart = cg_distance(later.calls, rest + stay->later.calls);
		/* With no call to spare, only the very same work shows a yield at another place:
		 *     A: f(300*x) f(200*x)     B: f(100*x) f(400*x) */
		if (later.entries == stay->later.entries)
			return apart < rest / 64 + 1;
		/* All in all, the function does much the same work on both sides. */
		if (later.entries > 0 && apart < rest / 8)
			return true;
	}
	/* They neither start alike, as the rest of the frame does, nor are of a size:
	 *     A: f(100*x) f(y)     B: f(20*x) f(60*x) f(z) */
	const uint64_t most = CG_MIN(run, CG_MIN(token.size, stay->next.size)),
		       alike = cg_count_alike(stayer->stack->lane, stay->next.start,
					      leaver->stack->lane, entry, most);
	return (alike * 4 < most && cg_distance(stay->next.size, token.size) * 4 > token.size) ||
	       add_up_to_rest(leaver, token, rest, &stay->next);
}

/* The leaver's frame ends at `left`. */
static bool resumes(const struct party *stayer, struct cg_stay *stay, const struct party *leaver,
		    uint64_t left, uint64_t *entry)
{
	const uint64_t from = stayer->at, leaving = left - leaver->at;
	/* What lies between must not outweigh what there is to gain. */
	const uint64_t rest =
		stay->scope == stayer->stack->frames.at[stayer->depth].scope && stay->end > from
			? stay->end - from
			: find_end(stayer, from, FURTHEST_ENTRY) - from;
	if (rest < leaving + SHORTEST_RUN ||
	    !find_entry(leaver, left, CG_MIN(rest * 2, FURTHEST_ENTRY), entry))
		return false;
	/* A short visit needs no long run. */
	const uint64_t visit =
		find_end(leaver, *entry + 1, 2 * (uint64_t)SHORTEST_RUN) - *entry - 1;
	const uint64_t run = find_run(stayer, leaver, *entry);
	if (run == 0 || run < visit / 2 ||
	    (run < SHORTEST_RUN && rest < 4 * (*entry + 1 - leaver->at)))
		return false;
	survey_stay(stayer, stay);
	struct cg_lane *lane = stayer->stack->lane;
	if (stay->has_next)
		return run >= SHORTEST_RUN / 2 && is_out_of_turn(stayer, stay, leaver, *entry, run);
	/* Where reading stopped, a next call may yet come. */
	if (!cg_lane_has(lane, stay->end) && !lane->ended && !lane->side->ended)
		return false;
	/* What the leaver does in between may have partners after the frame, which would be lost:
	 *     A: f(110*x) 150*y     B: f(10*x) 150*y f(100*x) */
	const uint64_t lost =
		cg_count_alike(lane, stay->end, leaver->stack->lane, left, *entry - left);
	return lost < run + LEAVING_CALLS && lost < rest;
}

/*
 * Whether the call at `entry` may well stand for the whole frame, which makes the one before it an
 * extra call: the frame has done nothing yet, or the two are of one size.
 *
 *     A: f(open a b c)     B: f(open fail) f(open a b c)
 */
static bool starts_over(const struct party *stayer, const struct cg_stay *stay,
			const struct party *leaver, uint64_t entry)
{
	const uint64_t start = stayer->stack->frames.at[stayer->depth].index,
		       size = stay->end - start;
	return stayer->at == start + 1 || find_end(leaver, entry + 1, size) - entry == size;
}

/* The frame is that of the next call of `side`. False if the other side has left its partner. */
static bool find_parties(const struct cg_stacks *stacks, int side, struct party *stayer,
			 struct party *leaver)
{
	const struct cg_stack *own = &stacks->side[side], *other = &stacks->side[!side];
	struct cg_call next;
	if (!other->lane || !cg_lane_get(own->lane, own->at, &next) ||
	    cg_call_is(&next, CG_CALL_CAPPED))
		return false;
	const struct cg_frame *frame = cg_parent(own, &next),
			      *partner = &other->frames.at[cg_depth_of_scope(other, frame->scope)];
	*stayer = (struct party){ own, frame->floor, own->at, false, stayer->work };
	*leaver = (struct party){ other, partner->floor, other->at, false, stayer->work };
	return frame->floor > 0 && partner->scope == frame->scope;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the parties add to it. */
bool cg_find_resumption(const struct cg_stacks *stacks, struct cg_stay stays[2], uint64_t *work,
			const uint64_t planned[2], struct cg_edit *edit)
{
	for (int side = 0; side < 2; side++) {
		struct party stayer = { .work = work }, leaver;
		if (!find_parties(stacks, side, &stayer, &leaver))
			continue;
		/* The more is at stake, the more the frame may do before it returns:
		 *     A: f(3000*x)     B: f(500*x 100*y) f(2500*x) */
		const uint64_t most = CG_MAX(LEAVING_CALLS,
					     CG_MIN(planned[side] / GUESS_FACTOR, FURTHEST_ENTRY)),
			       left = find_end(&leaver, leaver.at, most);
		stayer.guessed = most > LEAVING_CALLS;
		uint64_t entry;
		if (left - leaver.at == most ||
		    !resumes(&stayer, &stays[side], &leaver, left, &entry))
			continue;
		/* The planner has the first try at those. */
		if (planned[0] + planned[1] == 0 &&
		    starts_over(&stayer, &stays[side], &leaver, entry))
			continue;
		*edit = (struct cg_edit){ .kind = CG_EDIT_RESUME,
					  .at = { stacks->side[0].at, stacks->side[1].at } };
		edit->calls[!side] = entry + 1 - leaver.at;
		return true;
	}
	return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the parties add to it. */
bool cg_foresee_resumption(const struct cg_stacks *stacks, struct cg_stay stays[2], uint64_t *work,
			   const struct cg_edit *gap, struct cg_yield *yield)
{
	const int side = gap->calls[1] > gap->calls[0];
	const uint64_t surplus = gap->calls[side] - gap->calls[!side],
		       most = surplus * CALLS_PER_SURPLUS;
	struct party stayer = { .work = work }, leaver;
	if (surplus < LEAVING_CALLS || !find_parties(stacks, side, &stayer, &leaver))
		return false;
	const uint64_t left = find_end(&leaver, leaver.at, most), common = left - leaver.at;
	uint64_t entry;
	if (common == most || (yield->side == !side && yield->at == left) ||
	    find_end(&stayer, stayer.at, common + 1) <= stayer.at + common)
		return false;
	stayer.at += common;
	stayer.guessed = true;
	leaver.at = left;
	if (!resumes(&stayer, &stays[side], &leaver, left, &entry))
		return false;
	*yield = (struct cg_yield){ !side, leaver.depth, left };
	return true;
}
