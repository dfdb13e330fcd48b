#include "align/labels.h"

#include "view/stream/fingerprints.h"

static uint64_t key_of(const struct cg_token *token, const struct cg_label *label, int side)
{
	return cg_mix(cg_mix(token->name, label->hash),
		      (uint64_t)(label == &token->site) * 2 + (uint64_t)side);
}

static bool count_label(struct cg_map *counts, const struct cg_token *token,
			const struct cg_label *label, int side, struct cgdiff_error *err)
{
	const uint64_t key = key_of(token, label, side);
	return label->hash == 0 || cg_map_set(counts, key, cg_map_get(counts, key) + 1, err);
}

static void find_twin(const struct cg_map *counts, const struct cg_token *token,
		      struct cg_label *label, int side)
{
	label->has_twin =
		label->hash != 0 && cg_map_get(counts, key_of(token, label, !side)) >=
					    cg_map_get(counts, key_of(token, label, side));
}

static void read_labels(struct cg_lane *lane, struct cg_token *token)
{
	struct cg_detail_reader reader;
	struct cg_call before, call;
	if (token->is_labelled || !cg_lane_get(lane, token->start, &call))
		return;
	const bool has_before =
		token->start > 0 && cg_tape_get(&lane->calls, token->start - 1, &before);
	cg_seek_details(&reader, lane->details, cg_call_line(has_before ? &before : &call));
	token->is_labelled = true;
	token->site.hash = cg_site_fingerprint(lane->side, &reader, &call);
	token->arguments.hash = cg_arguments_fingerprint(lane, &call, cg_detail_index(&reader));
}

bool cg_label_tokens(struct cg_siblings lists[2], struct cg_map *counts, struct cgdiff_error *err)
{
	for (int side = 0; side < 2; side++) {
		const struct cg_lane *lane = lists[side].rest.lane;
		/* Where rules have moved calls, details are no longer in their order. */
		if (!lane || lane->ranks ||
		    !(lane->side->aspects & (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES)))
			return true;
	}
	if (!cg_map_reset(counts, lists[0].tokens.count, err))
		return false;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < lists[side].tokens.count; i++) {
			struct cg_token *token = &lists[side].tokens.at[i];
			read_labels(lists[side].rest.lane, token);
			if (!count_label(counts, token, &token->arguments, side, err) ||
			    !count_label(counts, token, &token->site, side, err))
				return false;
		}
	}
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < lists[side].tokens.count; i++) {
			struct cg_token *token = &lists[side].tokens.at[i];
			find_twin(counts, token, &token->arguments, side);
			find_twin(counts, token, &token->site, side);
		}
	}
	return !cg_failed(err);
}
