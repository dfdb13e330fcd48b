#include "base/patience.h"

#include <string.h>

#include "base/map.h"

enum {
	FURTHEST_MATCH = 4096,
	/* Bounds the work where each round finds only a few anchors. */
	MOST_ROUNDS = 24,
	/* A long stretch is first split by a sample of its keys, of about this many items. */
	SAMPLED_ITEMS = 1 << 15,
};

struct open_range {
	uint32_t from[2], to[2];
	uint32_t round;
};

struct anchor {
	uint32_t at[2];
	uint32_t previous; /* In the longest rising chain that ends here, plus 1. */
};

struct matcher {
	const struct cg_sequences *sequences;
	uint32_t *partners;
	struct cgdiff_error *err;
	CG_ARRAY(struct open_range) pending;
	CG_ARRAY(struct anchor) anchors;
	CG_ARRAY(uint32_t) chain_ends; /* For each length, the anchor that ends lowest. */
	struct cg_map places[2];       /* From a key to its index plus 1, or to REPEATED. */
};

#define REPEATED UINT64_MAX

static uint64_t key_at(const struct matcher *matcher, int side, uint32_t index, uint32_t level)
{
	return matcher->sequences->keys[side][(size_t)index * matcher->sequences->levels + level];
}

static bool can_pair(const struct matcher *matcher, uint32_t a, uint32_t b)
{
	const uint32_t last = matcher->sequences->levels - 1;
	return key_at(matcher, 0, a, last) == key_at(matcher, 1, b, last);
}

static bool is_empty(const struct open_range *stretch)
{
	return stretch->from[0] == stretch->to[0] || stretch->from[1] == stretch->to[1];
}

static void pair_start(struct matcher *matcher, struct open_range *stretch)
{
	while (!is_empty(stretch) && can_pair(matcher, stretch->from[0], stretch->from[1]))
		matcher->partners[stretch->from[0]++] = ++stretch->from[1];
}

static void pair_end(struct matcher *matcher, struct open_range *stretch)
{
	while (!is_empty(stretch) && can_pair(matcher, stretch->to[0] - 1, stretch->to[1] - 1))
		matcher->partners[--stretch->to[0]] = stretch->to[1]--;
}

static bool add_anchor(struct matcher *matcher, uint32_t a, uint32_t b)
{
	size_t low = 0, high = matcher->chain_ends.count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (matcher->anchors.at[matcher->chain_ends.at[middle]].at[1] < b)
			low = middle + 1;
		else
			high = middle;
	}
	const struct anchor anchor = { { a, b }, low ? matcher->chain_ends.at[low - 1] + 1 : 0 };
	if (!CG_RESERVE(matcher->chain_ends, low + 1, matcher->err))
		return false;
	matcher->chain_ends.at[low] = (uint32_t)matcher->anchors.count;
	matcher->chain_ends.count = CG_MAX(matcher->chain_ends.count, low + 1);
	return CG_PUSH(matcher->anchors, anchor, matcher->err);
}

/* Returns whether it found any. */
static bool find_anchors(struct matcher *matcher, const struct open_range *stretch, uint32_t level)
{
	const uint32_t longest =
		CG_MAX(stretch->to[0] - stretch->from[0], stretch->to[1] - stretch->from[1]);
	uint64_t sample = 0;
	while (longest / (sample + 1) > SAMPLED_ITEMS)
		sample = sample * 2 + 1;
	matcher->anchors.count = matcher->chain_ends.count = 0;
	for (int side = 0; side < 2; side++) {
		struct cg_map *places = &matcher->places[side];
		if (!cg_map_reset(places, 0, matcher->err))
			return false;
		for (uint32_t i = stretch->from[side]; i < stretch->to[side]; i++) {
			const uint64_t key = key_at(matcher, side, i, level);
			if (key != 0 && !(key & sample) &&
			    (side == 0 || cg_map_get(&matcher->places[0], key)) &&
			    !cg_map_set(places, key, cg_map_get(places, key) ? REPEATED : i + 1U,
					matcher->err))
				return false;
		}
	}
	for (uint32_t a = stretch->from[0]; a < stretch->to[0]; a++) {
		const uint64_t key = key_at(matcher, 0, a, level),
			       b = key & sample ? 0 : cg_map_get(&matcher->places[1], key);
		if (b != 0 && b != REPEATED && cg_map_get(&matcher->places[0], key) != REPEATED &&
		    can_pair(matcher, a, (uint32_t)b - 1) &&
		    !add_anchor(matcher, a, (uint32_t)b - 1))
			return false;
	}
	return matcher->anchors.count > 0;
}

static bool split_at_anchors(struct matcher *matcher, struct open_range stretch)
{
	stretch.round++;
	for (uint32_t next = matcher->chain_ends.at[matcher->chain_ends.count - 1] + 1; next > 0;) {
		const struct anchor *anchor = &matcher->anchors.at[next - 1];
		struct open_range after = stretch;
		for (int side = 0; side < 2; side++) {
			after.from[side] = anchor->at[side] + 1;
			stretch.to[side] = anchor->at[side];
		}
		matcher->partners[anchor->at[0]] = anchor->at[1] + 1;
		if (!is_empty(&after) && !CG_PUSH(matcher->pending, after, matcher->err))
			return false;
		next = anchor->previous;
	}
	return CG_PUSH(matcher->pending, stretch, matcher->err);
}

/* Moves the stretch's start to the nearest two items that can be partners. */
static bool skip_to_nearest(struct matcher *matcher, struct open_range *stretch)
{
	const uint32_t last = matcher->sequences->levels - 1;
	const uint32_t left[] = { stretch->to[0] - stretch->from[0],
				  stretch->to[1] - stretch->from[1] };
	if (!cg_map_reset(&matcher->places[0], 0, matcher->err) ||
	    !cg_map_reset(&matcher->places[1], 0, matcher->err))
		return false;
	for (uint32_t step = 0; step < CG_MIN(CG_MAX(left[0], left[1]), FURTHEST_MATCH); step++) {
		for (int side = 0; side < 2; side++) {
			if (step >= left[side])
				continue;
			const uint32_t at = stretch->from[side] + step;
			const uint64_t key = key_at(matcher, side, at, last),
				       other = cg_map_get(&matcher->places[!side], key);
			if (other) {
				stretch->from[side] = at;
				stretch->from[!side] = (uint32_t)other - 1;
				return true;
			}
			if (!cg_map_get(&matcher->places[side], key) &&
			    !cg_map_set(&matcher->places[side], key, at + 1U, matcher->err))
				return false;
		}
	}
	return false;
}

static bool match_stretch(struct matcher *matcher, struct open_range stretch)
{
	pair_start(matcher, &stretch);
	for (uint32_t level = 0; !is_empty(&stretch) && stretch.round < MOST_ROUNDS &&
				 level < matcher->sequences->levels;
	     level++)
		if (find_anchors(matcher, &stretch, level))
			return split_at_anchors(matcher, stretch);
	pair_end(matcher, &stretch);
	while (!is_empty(&stretch) && skip_to_nearest(matcher, &stretch))
		pair_start(matcher, &stretch);
	return !cg_failed(matcher->err);
}

bool cg_match_sequences(const struct cg_sequences *sequences, uint32_t *partners,
			struct cgdiff_error *err)
{
	struct matcher matcher = { .sequences = sequences, .partners = partners, .err = err };
	if (sequences->count[0] == 0)
		return true;
	memset(partners, 0, sequences->count[0] * sizeof(*partners));
	bool ok = match_stretch(&matcher, (struct open_range){ .to = { sequences->count[0],
								       sequences->count[1] } });
	while (ok && matcher.pending.count > 0)
		ok = match_stretch(&matcher, matcher.pending.at[--matcher.pending.count]);
	free(matcher.pending.at);
	free(matcher.anchors.at);
	free(matcher.chain_ends.at);
	free(matcher.places[0].slots);
	free(matcher.places[1].slots);
	return ok;
}
