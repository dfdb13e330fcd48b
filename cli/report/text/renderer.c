#include <string.h>

#include "report/text/text.h"
#include "support/escape.h"

enum {
	WIDEST_NAME = 1024,
	LONGEST_COMMAND = 60,
	STACK_COLUMNS = 100,
	CELL_WIDTH = 14
};

size_t put_name(FILE *file, const char *name, size_t width)
{
	char buffer[WIDEST_NAME];
	return put_text(file, width ? cgdiff_shorten_name(name, buffer,
							  MIN(MAX(width, 8) + 1, sizeof(buffer)))
				    : name);
}

size_t put_spelled(const struct sink *out, FILE *file, const char *name, size_t width)
{
	return put_name(file, spelled(out, name, width), out->speller ? 0 : width);
}

static size_t put_cells(FILE *file, enum block row, const char *const *cells)
{
	const char *mark = row == BLOCK_ROW_A ? "-" : row == BLOCK_ROW_B ? "+" : "";
	int taken = fprintf(file, "%s%*s", mark, CELL_WIDTH - (int)strlen(mark), *cells);
	while (*++cells)
		taken += fprintf(file, " %*s", CELL_WIDTH, *cells);
	return (size_t)taken + put_text(file, "   ");
}

static void put_input_lines(const struct document *doc, const struct input_line inputs[2])
{
	const struct sink *out = doc->out;
	const size_t room = out->columns ? LONGEST_COMMAND : 0;
	size_t path_width = 0, command_width = 0;
	for (int side = 0; side < 2; side++) {
		path_width = MAX(path_width, put_text(NULL, inputs[side].path) + 3);
		if (inputs[side].command)
			command_width =
				MAX(command_width, put_name(NULL, inputs[side].command, room) + 3);
	}
	for (int side = 0; side < 2; side++) {
		const struct input_line *input = &inputs[side];
		set_style(out, side == CGDIFF_A ? STYLE_A : STYLE_B);
		say(doc, "%c  ", side_letter(side));
		const size_t path = put_text(out->file, input->path);
		set_style(out, STYLE_PLAIN);
		say(doc, "%*s", (int)(path_width - path), "");
		const size_t command =
			input->command ? put_name(out->file, input->command, room) : 0;
		say(doc, "%*s", (int)(command_width - command), "");
		put_block(doc, BLOCK_PARAGRAPH, input->extent, "");
	}
}

static void put_frames(const struct document *doc, const struct frame *frames, size_t count,
		       bool one_to_a_line)
{
	const struct sink *out = doc->out;
	const size_t columns = out->columns ? out->columns : STACK_COLUMNS,
		     room = name_room(out, out->columns / 3);
	size_t taken = 0;
	set_style(out, STYLE_PLACE);
	for (const struct frame *frame = frames; frame < frames + count; frame++) {
		char suffix[48] = "";
		if (!frame->name)
			snprintf(suffix, sizeof(suffix), "(%s frames)",
				 cgdiff_cardinal(frame->number).text);
		else if (frame->number > 1)
			snprintf(suffix, sizeof(suffix), " #%s",
				 cgdiff_cardinal(frame->number).text);
		const char *name = frame->name ? frame->name : "";
		const size_t width =
			put_spelled(out, NULL, name, room) + strlen(suffix) + strlen(" > ");
		const bool breaks = taken > 0 && (one_to_a_line || taken + width > columns);
		fputs(taken == 0 ? "  " : breaks ? "\n  > " : " > ", out->file);
		taken = (breaks ? 1 : taken) + width;
		put_spelled(out, out->file, name, room);
		fputs(suffix, out->file);
		put_frame_details(doc, frame);
	}
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
}

const struct renderer text_renderer = {
	.tags = {
		[BLOCK_GAP] = { "", "\n" },
		[BLOCK_PARAGRAPH] = { "", "\n" },
		[BLOCK_LEAD] = { "", "\n" },
		[BLOCK_ALERT] = { "", "\n" },
		[BLOCK_CAVEAT] = { "", "\n" },
		[BLOCK_DETAIL] = { "  ", "\n" },
		[BLOCK_FOOTNOTE] = { "", "\n" },
		[BLOCK_CAPTION] = { "", ":\n" },
		[BLOCK_ITEM] = { "  ", "\n" },
		[BLOCK_CODE_LINE] = { "  ", "\n" },
		[BLOCK_HEAD_ROW] = { "", "\n" },
		[BLOCK_ROW] = { "", "\n" },
		[BLOCK_TOTAL_ROW] = { "", "\n" },
		[BLOCK_ROW_A] = { "", "\n" },
		[BLOCK_ROW_B] = { "", "\n" },
		[BLOCK_SUBLINE] = { "\n          ", "" },
		[BLOCK_ASIDE] = { "   ", "" },
		[BLOCK_INDENTED] = { "  ", "" },
	},
	.styles = { [BLOCK_LEAD] = STYLE_BOLD, [BLOCK_ALERT] = STYLE_BOLD, [BLOCK_TOTAL_ROW] = STYLE_BOLD,
		    [BLOCK_LABEL] = STYLE_BOLD, [BLOCK_ROW_A] = STYLE_A, [BLOCK_ROW_B] = STYLE_B },
	.outer_frames = 2,
	.inner_frames = 8,
	.list_lines = 10,
	.code_lines = 12,
	.words = put_text,
	.name = put_name,
	.cells = put_cells,
	.inputs = put_input_lines,
	.frames = put_frames,
};
