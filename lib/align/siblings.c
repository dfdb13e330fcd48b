#include "align/siblings.h"

enum {
	EXIT_SEARCH_CALLS = 256
};

/* Adds the calls that are under the token's own, which has that depth. Returns how many. */
static size_t absorb(struct cg_token *restrict token, uint32_t depth,
		     const struct cg_call *restrict calls, size_t count)
{
	uint64_t hash = token->body_hash, near = token->near, children = token->children;
	size_t i = 0;
	for (; i < count && cg_call_depth(&calls[i]) > depth; i++) {
		const uint32_t level = cg_call_depth(&calls[i]) - depth, name = calls[i].name;
		/* Each step waits for the last, so it only rotates and adds. A rotation comes round
		 * again, and the position keeps the order in the hash. */
		hash = (hash << 23 | hash >> 41) +
		       (((uint64_t)level << 32 | name) ^ (token->size + i)) * 0x9e3779b97f4a7c15U;
		if (level <= CG_NEAR_LEVELS) {
			near |= cg_near_bit(name);
			children |= level == 1 ? cg_near_bit(name) : 0;
		}
		token->sketch[name % CG_SKETCH_BUCKETS]++;
	}
	token->body_hash = hash;
	token->near = near;
	token->children = children;
	token->size += i;
	return i;
}

bool cg_read_token(const struct cg_range *range, uint64_t most, struct cg_token *token)
{
	size_t length;
	const struct cg_call *calls =
		cg_lane_span(range->lane, range->start, range->limit, &length);
	if (!calls || cg_call_depth(calls) <= range->floor)
		return false;
	/* In two parts, or gcc would use a string instruction, which is slow to start. */
	memset(token, 0, offsetof(struct cg_token, sketch));
	memset(token->sketch, 0, sizeof(token->sketch));
	token->start = range->start;
	token->size = 1;
	token->name = calls->name;
	const uint32_t depth = cg_call_depth(calls);
	for (calls++, length--; calls;
	     calls = cg_lane_span(range->lane, token->start + token->size, range->limit, &length)) {
		length = (size_t)CG_MIN(length, most - token->size);
		const bool has_ended = absorb(token, depth, calls, length) < length;
		token->partial = token->size == most;
		if (has_ended || token->partial)
			break;
	}
	token->hash = cg_mix(cg_mix(token->body_hash, token->size), token->name);
	return true;
}

uint64_t cg_range_end(const struct cg_range *range)
{
	uint64_t at = range->start;
	size_t length;
	for (const struct cg_call *calls;
	     (calls = cg_lane_span(range->lane, at, range->limit, &length)); at += length)
		for (size_t i = 0; i < length; i++)
			if (cg_call_depth(&calls[i]) <= range->floor)
				return at + i;
	return at;
}

uint64_t cg_count_alike(struct cg_lane *a, uint64_t at_a, struct cg_lane *b, uint64_t at_b,
			uint64_t most)
{
	struct cg_call left, right;
	uint64_t count = 0;
	for (uint32_t shift = 0; count < most && cg_lane_get(a, at_a + count, &left) &&
				 cg_lane_get(b, at_b + count, &right) && left.name == right.name;
	     count++) {
		if (count == 0)
			shift = cg_call_depth(&right) - cg_call_depth(&left);
		if (cg_call_depth(&left) + shift != cg_call_depth(&right))
			break;
	}
	return count;
}

void cg_siblings_start(struct cg_siblings *siblings, struct cg_range range)
{
	siblings->rest = range;
	siblings->tokens.count = 0;
	siblings->calls = 0;
	siblings->closed = false;
}

const struct cg_token *cg_siblings_partial(const struct cg_siblings *siblings)
{
	const struct cg_token *last =
		siblings->tokens.count ? &siblings->tokens.at[siblings->tokens.count - 1] : NULL;
	return last && last->partial ? last : NULL;
}

bool cg_siblings_gather(struct cg_siblings *siblings, size_t tokens, uint64_t calls,
			uint64_t token_calls, struct cgdiff_error *err)
{
	while (!siblings->closed && !cg_siblings_partial(siblings)) {
		if (siblings->tokens.count >= tokens || siblings->calls >= calls) {
			const struct cg_range *rest = &siblings->rest;
			struct cg_call next;
			siblings->closed = rest->start >= rest->limit ||
					   !cg_lane_get(rest->lane, rest->start, &next) ||
					   cg_call_depth(&next) <= rest->floor;
			break;
		}
		if (!CG_RESERVE(siblings->tokens, siblings->tokens.count + 1, err))
			return false;
		struct cg_token *token = &siblings->tokens.at[siblings->tokens.count];
		siblings->closed = !cg_read_token(&siblings->rest, token_calls, token);
		if (!siblings->closed) {
			siblings->tokens.count++;
			siblings->calls += token->size;
			siblings->rest.start += token->size;
		}
	}
	return !cg_failed(err);
}

void cg_siblings_complete(struct cg_siblings *siblings)
{
	if (!cg_siblings_partial(siblings))
		return;
	struct cg_token *last = &siblings->tokens.at[siblings->tokens.count - 1];
	siblings->calls -= last->size - 1;
	siblings->rest.start = last->start;
	last->partial = false;
	cg_read_token(&siblings->rest, UINT64_MAX, last);
	siblings->rest.start += last->size;
}

bool cg_lane_was_cut(const struct cg_lane *lane)
{
	if (!lane->side->ended)
		return !lane->ended;
	const enum cgdiff_ending ending = cg_lane_ending(lane, NULL).ending;
	return ending != CGDIFF_ENDING_EXIT && ending != CGDIFF_ENDING_UNKNOWN;
}

bool cg_lane_exits(struct cg_lane *lane, uint64_t end)
{
	struct cg_call call;
	for (uint64_t back = 1;
	     back <= CG_MIN(end, EXIT_SEARCH_CALLS) && cg_tape_get(&lane->calls, end - back, &call);
	     back++)
		if (cg_is_one_of(cg_span_of(cg_side_name(lane->side, &call)),
				 "exit _exit _Exit quick_exit pthread_exit err errx"))
			return true;
	return false;
}
