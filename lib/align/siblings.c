#include "align/siblings.h"

enum {
	EXIT_SEARCH_CALLS = 256
};

struct subtree {
	uint32_t depth;
	uint64_t hash, near, children;
	uint32_t counts[CG_SKETCH_BUCKETS];
};

/* Returns how many of the calls are under the subtree's root. */
static size_t absorb(struct subtree *restrict subtree, const struct cg_call *restrict calls,
		     size_t count)
{
	uint64_t hash = subtree->hash, near = subtree->near, children = subtree->children;
	size_t i = 0;
	for (; i < count && cg_call_depth(&calls[i]) > subtree->depth; i++) {
		const uint32_t level = cg_call_depth(&calls[i]) - subtree->depth,
			       name = calls[i].name;
		hash = (hash << 23 | hash >> 41) +
		       ((uint64_t)level << 32 | name) * 0x9e3779b97f4a7c15U;
		hash ^= hash >> 29;
		near |= level <= CG_NEAR_LEVELS ? cg_near_bit(name) : 0;
		children |= level == 1 ? cg_near_bit(name) : 0;
		subtree->counts[name % CG_SKETCH_BUCKETS]++;
	}
	subtree->hash = hash;
	subtree->near = near;
	subtree->children = children;
	return i;
}

bool cg_read_token(const struct cg_range *range, uint64_t most, struct cg_token *token)
{
	size_t length;
	const struct cg_call *calls =
		cg_lane_span(range->lane, range->start, range->limit, &length);
	if (!calls || cg_call_depth(calls) <= range->floor)
		return false;
	/* Copied, since gcc would clear these with a string instruction, which is slow to start. */
	static const struct cg_token leaf = { .size = 1 };
	static const struct subtree bare = { .depth = 1 };
	*token = leaf;
	token->start = range->start;
	token->name = calls->name;
	if (length == 1 || cg_call_depth(calls + 1) > cg_call_depth(calls)) {
		struct subtree subtree = bare;
		subtree.depth = cg_call_depth(calls);
		while (!token->partial &&
		       (calls = cg_lane_span(range->lane, token->start + token->size, range->limit,
					     &length))) {
			length = (size_t)CG_MIN(length, most - token->size);
			const size_t taken = absorb(&subtree, calls, length);
			token->size += taken;
			token->partial = token->size == most;
			if (taken < length)
				break;
		}
		token->body_hash = subtree.hash;
		token->near = subtree.near;
		token->children = subtree.children;
		for (size_t i = 0; i < CG_SKETCH_BUCKETS; i++)
			token->sketch[i] = (uint16_t)CG_MIN(subtree.counts[i], UINT16_MAX);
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
