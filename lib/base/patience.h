/*
 * Matches two sequences as patience diff does: items that are unique on both sides are anchors, and
 * the stretches between them are matched in the same way.
 */
#ifndef CG_BASE_PATIENCE_H
#define CG_BASE_PATIENCE_H

#include "base/array.h"

/* Each item has `levels` keys in a row, the most telling first. Items can be partners if their last
 * keys are equal. Keys are hashes, and one of 0 makes no anchor. */
struct cg_sequences {
	const uint64_t *keys[2];
	uint32_t count[2];
	uint32_t levels;
};

/* Sets partners[i], for each item of the first sequence, to its partner's index plus 1, or to 0. */
bool cg_match_sequences(const struct cg_sequences *sequences, uint32_t *partners,
			struct cgdiff_error *err);

#endif
