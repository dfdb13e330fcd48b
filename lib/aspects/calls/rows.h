/* Lays a hunk out as rows of a call tree, with repeats and large subtrees folded. */
#ifndef CG_ROWS_H
#define CG_ROWS_H

#include "aspects/calls/draft.h"
#include "view/stream/call_values.h"

/* Zeroed is empty. */
struct cg_rows {
	struct cgdiff_row *at;
	size_t count, capacity;
	struct {
		struct cgdiff_call_values (*at)[2]; /* NULL if no side has values. */
		size_t capacity;
	} values;
	struct cg_strings texts;
	struct cg_value_finder finders[2];
};

void cg_rows_free(struct cg_rows *rows);

/* Replaces the rows with the hunk's, between about `context` rows of matching calls. */
bool cg_lay_out_rows(struct cg_rows *rows, const struct cg_draft *draft, uint32_t context,
		     struct cgdiff_error *err);

#endif
