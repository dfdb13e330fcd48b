/* Lays a hunk out as rows of a call tree, with repeats and large subtrees folded. */
#ifndef CG_ROWS_H
#define CG_ROWS_H

#include "explain/draft.h"

/* Zeroed is empty; free `at` to release it. */
struct cg_rows {
	struct cgdiff_row *at;
	size_t count, capacity;
};

/* Replaces the rows with the hunk's, between about `context` rows of matching calls. */
bool cg_lay_out_rows(struct cg_rows *rows, const struct cg_draft *draft, uint32_t context,
		     struct cgdiff_error *err);

#endif
