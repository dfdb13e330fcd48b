#include "report/html/page.h"
#include "support/escape.h"

/* Lines wrap in a browser, so columns are not counted. */
static size_t put_name(FILE *file, const char *name, size_t room)
{
	(void)room;
	html_code(file, name);
	return 0;
}

static size_t put_cells(FILE *file, enum block row, const char *const *cells)
{
	const char *element = row == BLOCK_HEAD_ROW ? "th" : "td";
	for (; *cells; cells++)
		fprintf(file, "<%s class=\"number\">%s</%s>", element, *cells, element);
	fprintf(file, "<%s>", element);
	return 0;
}

static void put_input_lines(const struct document *doc, const struct input_line inputs[2])
{
	say(doc, "<table class=\"inputs\">\n");
	for (int side = 0; side < 2; side++) {
		say(doc, "<tr><td><b class=\"%s\">%c</b></td><td>", side_key(side),
		    side_letter(side));
		html_code(doc->out->file, inputs[side].path);
		say(doc, "</td><td class=\"faint\">");
		html_labelled(doc->out->file, inputs[side].command, NULL, NULL);
		say(doc, "</td><td>");
		put_words(doc, inputs[side].extent);
		say(doc, "</td></tr>\n");
	}
	say(doc, "</table>\n");
}

static void put_frames(const struct document *doc, const struct frame *frames, size_t count,
		       bool one_to_a_line)
{
	say(doc, "<ol class=\"stack%s\" aria-label=\"Call stack\">\n",
	    one_to_a_line ? " sources" : "");
	for (const struct frame *frame = frames; frame < frames + count; frame++) {
		if (!frame->name) {
			say(doc, "<li class=\"faint\">%s</li>\n",
			    counted(frame->number, "frame").text);
			continue;
		}
		say(doc, "<li>");
		html_code(doc->out->file, frame->name);
		if (frame->number > 1)
			say_block(doc, BLOCK_ASIDE, "#%s", cgdiff_cardinal(frame->number).text);
		put_frame_details(doc, frame);
		say(doc, "</li>\n");
	}
	say(doc, "</ol>\n");
}

const struct renderer html_renderer = {
	.tags = {
		[BLOCK_PARAGRAPH] = { "<p>", "</p>\n" },
		[BLOCK_LEAD] = { "<p class=\"lead\">", "</p>\n" },
		[BLOCK_ALERT] = { "<p class=\"warning\">", "</p>\n" },
		[BLOCK_CAVEAT] = { "<p class=\"warning\">", "</p>\n" },
		[BLOCK_DETAIL] = { "<p>", "</p>\n" },
		[BLOCK_FOOTNOTE] = { "<p class=\"faint\">", "</p>\n" },
		[BLOCK_CAPTION] = { "<h2>", "</h2>\n" },
		[BLOCK_LIST] = { "<ul class=\"card plain\">\n", "</ul>\n" },
		[BLOCK_ITEM] = { "<li><code>", "</code></li>\n" },
		[BLOCK_CODE] = { "<pre>", "</pre>\n" },
		[BLOCK_CODE_LINE] = { "", "\n" },
		[BLOCK_TABLE] = { "<div class=\"card\"><table class=\"ruled\">\n", "</table></div>\n" },
		[BLOCK_HEAD_ROW] = { "<tr>", "</th></tr>\n" },
		[BLOCK_ROW] = { "<tr>", "</td></tr>\n" },
		[BLOCK_TOTAL_ROW] = { "<tr class=\"total\">", "</td></tr>\n" },
		[BLOCK_ROW_A] = { "<tr class=\"a\">", "</td></tr>\n" },
		[BLOCK_ROW_B] = { "<tr class=\"b\">", "</td></tr>\n" },
		[BLOCK_LABEL] = { "<td class=\"label\"><b>", "</b></td><td>" },
		[BLOCK_SUBLINE] = { "<pre>", "</pre>" },
		[BLOCK_FOLDED] = { "<details><summary class=\"faint\">Source and stack</summary>", "</details>" },
		[BLOCK_STRONG] = { "<b>", "</b>" },
		[BLOCK_ASIDE] = { " <small>", "</small>" },
		[BLOCK_INDENTED] = { "<div class=\"indented\">", "</div>" },
	},
	.outer_frames = 4,
	.inner_frames = 12,
	.list_lines = 100,
	.code_lines = SIZE_MAX,
	.words = put_markup,
	.name = put_name,
	.cells = put_cells,
	.inputs = put_input_lines,
	.frames = put_frames,
};
