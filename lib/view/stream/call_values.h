/* The arguments and the result of a call, as text. */
#ifndef CG_CALL_VALUES_H
#define CG_CALL_VALUES_H

#include "trace/value_text.h"
#include "view/stream/side.h"

/* Where a call's values are on the tape of details, plus 1. */
struct cg_value_places {
	uint64_t origin, arguments, result;
};

/*
 * A result comes after all the calls under it, so this reads ahead, and notes what it passes. Calls
 * that are asked about in order are passed once. Zeroed, with `reach` set, is ready.
 */
struct cg_value_finder {
	uint64_t reach; /* A call with more under it than this shows no result. */
	struct cg_lane *lane;
	uint64_t first, next;                  /* The calls passed. */
	CG_ARRAY(struct cg_value_places) ring; /* For the last 2 * reach of them. */
	CG_ARRAY(uint64_t) open;               /* By depth, the index of a call plus 1. */
	uint32_t top;
	struct cg_detail_reader scanner;
	struct cg_text arguments, result;
};

/* With the secrets of both sides. */
struct cg_value_writer cg_value_writer_of(const struct cg_side *side);

/* Moves past the arguments or the result that the reader has peeked at, and writes them into the
 * text. NULL if there is nothing to show. */
const char *cg_take_values(const struct cg_side *side, struct cg_detail_reader *reader,
			   struct cg_text *text);

/* Lent until the finder's next use. A failure is left in the side's error. */
struct cgdiff_call_values cg_values_of_call(struct cg_value_finder *finder, struct cg_lane *lane,
					    uint64_t index);
void cg_value_finder_free(const struct cg_value_finder *finder);

#endif
