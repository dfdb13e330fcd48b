/* A hunk's rows as text: in one column with marks, or side by side. */
#ifndef CLI_ROWS_H
#define CLI_ROWS_H

#include "support/console.h"

void put_rows(const struct sink *out, const struct cgdiff_explanation *explanation,
	      bool side_by_side);
/* What follows a row's name, such as "x 500" or "(+12 calls)"; all of a row with no name. */
const char *describe_folding(const struct cgdiff_row *row, char *buffer, size_t size);
/* How many rows in a row are of this kind, from `row` on. */
size_t count_rows(const struct cgdiff_row *row, const struct cgdiff_row *end,
		  enum cgdiff_row_kind kind);
/* The least depth among the rows. */
uint32_t outermost_depth(const struct cgdiff_explanation *explanation);

#endif
