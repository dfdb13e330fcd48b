/* A hunk's rows as text. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/text/text.h"
#include "support/escape.h"

enum {
	LINE_COLUMNS = 8,
	PIPE_COLUMN = 48,
	DEEPEST_LEVEL = 24,
	LEVELS_ABOVE_HUNK = 10,
	VALUE_COLUMNS = 20 /* What a long name leaves for them. */
};

struct table {
	const struct sink *out;
	const struct cgdiff_explanation *explanation;
	uint32_t outermost;
	int line_widths[2]; /* With the space before; 0 for a side that has no log. */
	size_t column;      /* Of a name with its indent, side by side. */
};

static void put_line_number(const struct table *table, const struct cgdiff_row *row, int side)
{
	if (table->line_widths[side] > 0 && row && row->line[side] && row->call.name)
		fprintf(table->out->file, "%*" PRIu64, table->line_widths[side], row->line[side]);
	else
		fprintf(table->out->file, "%*s", table->line_widths[side], "");
}

static size_t line_columns(const struct table *table)
{
	return (size_t)table->line_widths[CGDIFF_A] + (size_t)table->line_widths[CGDIFF_B];
}

size_t put_name_with_values(const struct sink *out, FILE *file, const char *name,
			    const struct cgdiff_call_values *values, size_t width)
{
	if ((!values->arguments && !values->result) || (width > 0 && width < 3 * VALUE_COLUMNS / 2))
		return put_spelled(out, file, name, width);
	const size_t room = width ? width - MIN(VALUE_COLUMNS, width / 2) : 0;
	char *bare = name_before_values(spelled(out, name, room), values);
	size_t taken = bare ? put_name(file, bare, out->speller ? 0 : room) : 0;
	char *text = describe_values(values, width ? MAX(width, taken + 1) - taken : 0);
	taken += text ? put_text(file, text) : 0;
	free(bare);
	free(text);
	return taken;
}

/* Fits in `room` columns unless that is 0. With a NULL file it only measures. */
static size_t put_call(const struct table *table, FILE *file, const struct cgdiff_row *row,
		       int side, size_t room)
{
	char folding[FOLDING_BYTES];
	const uint32_t levels = row->call.depth - MIN(row->call.depth, table->outermost);
	size_t taken =
		2 * (size_t)MIN(levels, room ? MIN(DEEPEST_LEVEL, room / 5) : DEEPEST_LEVEL * 4);
	if (file)
		fprintf(file, "%*s", (int)taken, "");
	taken += strlen(describe_folding(row, folding, sizeof(folding)));
	if (row->call.name)
		taken += put_name_with_values(table->out, file, row->call.name,
					      values_of_row(table->explanation, row, side),
					      room ? MAX(room, taken + 12) - taken : 0);
	if (row->call.name && row->call.handler) {
		taken += put_text(file, " (");
		taken += put_spelled(table->out, file, row->call.handler,
				     room ? MAX(room, taken + 13) - taken - 1 : 0);
		taken += put_text(file, ")");
	}
	put_text(file, folding);
	return taken;
}

static void set_row_style(const struct sink *out, const struct cgdiff_row *row)
{
	if (row && row->kind != CGDIFF_ROW_BOTH)
		set_style(out, row->kind == CGDIFF_ROW_ONLY_A ? STYLE_A : STYLE_B);
}

static void end_row_style(const struct sink *out, const struct cgdiff_row *row)
{
	if (row && row->kind != CGDIFF_ROW_BOTH)
		set_style(out, STYLE_PLAIN);
}

/* A call whose values differ takes a line for each side. */
static void put_marked_row(const struct table *table, const struct cgdiff_row *row, int side,
			   bool is_one_of_two)
{
	static const char marks[] = {
		[CGDIFF_ROW_BOTH] = ' ', [CGDIFF_ROW_ONLY_A] = '-', [CGDIFF_ROW_ONLY_B] = '+'
	};
	const struct sink *out = table->out;
	const char *ending = !is_one_of_two ? "" : side == CGDIFF_A ? "   in A" : "   in B";
	set_row_style(out, row);
	fputc(is_one_of_two ? '!' : marks[row->kind], out->file);
	put_line_number(table, is_one_of_two && side == CGDIFF_B ? NULL : row, CGDIFF_A);
	put_line_number(table, is_one_of_two && side == CGDIFF_A ? NULL : row, CGDIFF_B);
	fputs("   ", out->file);
	put_call(table, out->file, row, side,
		 name_room(out, line_columns(table) + 4 + strlen(ending)));
	end_row_style(out, row);
	fprintf(out->file, "%s\n", ending);
}

static void put_in_one_column(const struct table *table,
			      const struct cgdiff_explanation *explanation)
{
	const struct sink *out = table->out;
	const int *widths = table->line_widths;
	if (line_columns(table) > 0)
		fprintf(out->file, " %*s%*s\n", widths[CGDIFF_A], widths[CGDIFF_A] ? "line A" : "",
			widths[CGDIFF_B], widths[CGDIFF_B] ? "line B" : "");
	for (size_t i = 0; i < explanation->row_count; i++) {
		const struct cgdiff_row *row = &explanation->rows[i];
		const bool has_two = has_two_values(explanation, row);
		put_marked_row(table, row, row->kind == CGDIFF_ROW_ONLY_B, has_two);
		if (has_two)
			put_marked_row(table, row, CGDIFF_B, true);
	}
}

/* Either row may be NULL. The marks between them are those of diff -y. */
static void put_row_pair(const struct table *table, const struct cgdiff_row *a,
			 const struct cgdiff_row *b)
{
	const struct sink *out = table->out;
	const size_t room = out->columns ? table->column : 0;
	set_row_style(out, a);
	put_line_number(table, a, CGDIFF_A);
	fputs("  ", out->file);
	const size_t taken = a ? put_call(table, out->file, a, CGDIFF_A, room) : 0;
	end_row_style(out, a);
	fprintf(out->file, "%*s %c", (int)(table->column - MIN(taken, table->column)), "",
		a == b ? (has_two_values(table->explanation, a) ? '!' : ' ')
		: !b   ? '<'
		: !a   ? '>'
		       : '|');
	if (b) {
		set_row_style(out, b);
		put_line_number(table, b, CGDIFF_B);
		fputs("  ", out->file);
		put_call(table, out->file, b, CGDIFF_B, room);
		end_row_style(out, b);
	}
	fputc('\n', out->file);
}

static void put_side_by_side(struct table *table, const struct cgdiff_explanation *explanation)
{
	const struct cgdiff_row *row = explanation->rows, *end = row + explanation->row_count;
	const size_t fixed = line_columns(table) + 6;
	const int *widths = table->line_widths;
	const size_t widest = table->out->columns
				      ? (MAX(table->out->columns, fixed + 32) - fixed) / 2
				      : 4 * (size_t)PIPE_COLUMN;
	for (size_t i = 0; i < explanation->row_count; i++)
		for (int side = 0; side < 2; side++)
			table->column = MAX(table->column,
					    MIN(put_call(table, NULL, &row[i], side, 0), widest));
	fprintf(table->out->file, "%*s  %-*s  %*s\n", widths[CGDIFF_A],
		widths[CGDIFF_A] ? "line A" : "", (int)table->column, widths[CGDIFF_A] ? "" : "A",
		widths[CGDIFF_B], widths[CGDIFF_B] ? "line B" : "  B");
	while (row < end) {
		const size_t only_a = count_rows(row, end, CGDIFF_ROW_ONLY_A),
			     only_b = count_rows(row + only_a, end, CGDIFF_ROW_ONLY_B);
		for (size_t i = 0; i < MAX(only_a, only_b); i++)
			put_row_pair(table, i < only_a ? row + i : NULL,
				     i < only_b ? row + only_a + i : NULL);
		if (only_a + only_b == 0)
			put_row_pair(table, row, row);
		row += MAX(only_a + only_b, 1);
	}
}

void put_rows(const struct sink *out, const struct report *report,
	      const struct cgdiff_explanation *explanation)
{
	struct table table = { .out = out,
			       .explanation = explanation,
			       .outermost =
				       outermost_depth(explanation->rows, explanation->row_count) };
	for (int side = 0; side < 2; side++)
		if (report->has_lines[side])
			table.line_widths[side] = MAX(LINE_COLUMNS, line_digits(explanation) + 1);
	if (explanation->row_count == 0)
		return;
	/* Context from far up the stack must not push the difference itself off the screen. */
	const size_t before = count_rows(
		explanation->rows, explanation->rows + explanation->row_count, CGDIFF_ROW_BOTH);
	const uint32_t depth =
		before < explanation->row_count ? explanation->rows[before].call.depth : 0;
	table.outermost = MAX(table.outermost, depth - MIN(depth, LEVELS_ABOVE_HUNK));
	fputc('\n', out->file);
	if (report->settings->side_by_side)
		put_side_by_side(&table, explanation);
	else
		put_in_one_column(&table, explanation);
}
