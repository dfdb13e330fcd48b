/* A hunk's rows as two call trees that fold. */

#include <inttypes.h>
#include <stdlib.h>

#include "report/html/page.h"
#include "support/escape.h"

enum {
	MOST_FOLDS = 48, /* Browsers limit how deeply elements nest. */
	FOLDING_BYTES = 128
};

/* The calls whose <details> elements are open. */
struct folds {
	FILE *file;
	const struct cgdiff_explanation *explanation;
	const bool *has_lines;
	uint32_t outermost;
	uint32_t depths[MOST_FOLDS];
	size_t count;
};

static void close_folds(struct folds *folds, uint32_t depth)
{
	for (; folds->count > 0 && folds->depths[folds->count - 1] >= depth; folds->count--)
		fputs("</details>", folds->file);
}

static void put_name_and_values(const struct folds *folds, const struct cgdiff_row *row, int side)
{
	const struct cgdiff_call_values *values = values_of_row(folds->explanation, row, side);
	const char *element = has_two_values(folds->explanation, row) ? "mark" : "samp";
	char *name = name_before_values(row->call.name, values), *text = describe_values(values, 0);
	if (name)
		html_code(folds->file, name);
	if (text && *text) {
		fprintf(folds->file, "<%s>", element);
		put_markup(folds->file, text);
		fprintf(folds->file, "</%s>", element);
	}
	free(name);
	free(text);
}

static void put_call(const struct folds *folds, const struct cgdiff_row *row, int side)
{
	FILE *file = folds->file;
	char folding[FOLDING_BYTES];
	fputs("<span class=\"call\"", file);
	if (folds->has_lines[side] && row->call.name && row->line[side])
		fprintf(file, " data-line=\"%" PRIu64 "\"", row->line[side]);
	fprintf(file, "><i style=\"--depth:%u\"></i><span>", row->call.depth - folds->outermost);
	if (row->call.name)
		put_name_and_values(folds, row, side);
	if (row->call.name && row->call.handler) {
		fputs(" (", file);
		html_code(file, row->call.handler);
		fputc(')', file);
	}
	if (*describe_folding(row, folding, sizeof(folding)))
		fprintf(file, "<small>%s</small>", folding);
	fputs("</span></span>", file);
}

/* `end` is that of the rows that could be its callees. */
static void put_row(struct folds *folds, const struct cgdiff_row *row, const struct cgdiff_row *end)
{
	FILE *file = folds->file;
	close_folds(folds, row->call.depth);
	const bool folds_up = row->call.name && row + 1 < end &&
			      row[1].call.depth > row->call.depth && folds->count < MOST_FOLDS;
	if (folds_up) {
		folds->depths[folds->count++] = row->call.depth;
		fputs("<details open=\"\"><summary>", file);
	}
	if (row->kind == CGDIFF_ROW_BOTH) {
		fputs("<span class=\"row\">", file);
		put_call(folds, row, CGDIFF_A);
		put_call(folds, row, CGDIFF_B);
		fputs("</span>", file);
	} else {
		put_call(folds, row, row->kind == CGDIFF_ROW_ONLY_A ? CGDIFF_A : CGDIFF_B);
	}
	fputs(folds_up ? "</summary>\n" : "\n", file);
}

/* Each side's own calls fold by themselves, in their column. Returns the row after them. */
static const struct cgdiff_row *put_fork(struct folds *folds, const struct cgdiff_row *row,
					 const struct cgdiff_row *end)
{
	const size_t only_a = count_rows(row, end, CGDIFF_ROW_ONLY_A),
		     only_b = count_rows(row + only_a, end, CGDIFF_ROW_ONLY_B);
	const struct cgdiff_row *const ends[2] = { row + only_a, row + only_a + only_b };
	close_folds(folds, outermost_depth(row, only_a + only_b));
	fputs("<div class=\"fork\">", folds->file);
	for (int side = 0; side < 2; side++) {
		struct folds column = { .file = folds->file,
					.explanation = folds->explanation,
					.has_lines = folds->has_lines,
					.outermost = folds->outermost };
		fprintf(folds->file, "<div class=\"%s\" role=\"group\" aria-label=\"Only in %c\">",
			side_key(side), side_letter(side));
		for (; row < ends[side]; row++)
			put_row(&column, row, ends[side]);
		close_folds(&column, 0);
		fputs("</div>", folds->file);
	}
	fputs("</div>\n", folds->file);
	return row;
}

void html_tree(FILE *file, const bool has_lines[2], const struct cgdiff_explanation *explanation)
{
	if (explanation->row_count == 0)
		return;
	const struct cgdiff_row *row = explanation->rows, *end = row + explanation->row_count;
	struct folds folds = { .file = file,
			       .explanation = explanation,
			       .has_lines = has_lines,
			       .outermost = outermost_depth(row, explanation->row_count) };
	fprintf(file,
		"<div class=\"tree\" style=\"--digits:%dch\"><div class=\"row head\">"
		"<span><b class=\"a\">A</b> <small>%s</small></span>"
		"<span><b class=\"b\">B</b> <small>%s</small></span></div>\n",
		has_lines[CGDIFF_A] || has_lines[CGDIFF_B] ? line_digits(explanation) + 1 : 0,
		has_lines[CGDIFF_A] ? "line, call" : "call",
		has_lines[CGDIFF_B] ? "line, call" : "call");
	while (row < end) {
		if (row->kind == CGDIFF_ROW_BOTH)
			put_row(&folds, row++, end);
		else
			row = put_fork(&folds, row, end);
	}
	close_folds(&folds, 0);
	fputs("</div>\n", file);
}
