#include "html/account.h"

#include "html/page.h"
#include "html/tree.h"
#include "report/text.h"
#include "support/escape.h"

enum {
	OUTER_FRAMES = 4,
	INNER_FRAMES = 12
};

/* `ordinals` and `sources` may be NULL. */
struct frames {
	const char *const *names;
	size_t depth, omitted;
	const uint64_t *ordinals;
	const struct source_line *sources;
};

static void put_source(FILE *file, const struct source_line *source)
{
	put_markup(file, source->file);
	fprintf(file, ":%u", source->line);
}

static void put_frame(FILE *file, const struct frames *frames, size_t index)
{
	fputs("<li>", file);
	html_code(file, frames->names[index]);
	if (frames->ordinals && frames->ordinals[index] > 1)
		fprintf(file, " <small>#%s</small>", cgdiff_cardinal(frames->ordinals[index]).text);
	if (frames->sources && frames->sources[index].file) {
		fputs(" <small>", file);
		put_source(file, &frames->sources[index]);
		fputs("</small>", file);
	}
	fputs("</li>\n", file);
}

static void put_stack(FILE *file, const struct frames *frames)
{
	if (frames->depth == 0)
		return;
	const size_t outer = frames->omitted > 0 ? 0 : MIN(frames->depth, OUTER_FRAMES);
	const size_t inner = MIN(frames->depth - outer, INNER_FRAMES);
	const size_t left_out = frames->omitted + frames->depth - outer - inner;
	fprintf(file, "<ol class=\"stack%s\" aria-label=\"Call stack\">\n",
		frames->sources ? " sources" : "");
	for (size_t i = 0; i < outer; i++)
		put_frame(file, frames, i);
	if (left_out > 0)
		fprintf(file, "<li class=\"faint\">%s frame%s</li>\n",
			cgdiff_cardinal(left_out).text, plural(left_out));
	for (size_t i = frames->depth - inner; i < frames->depth; i++)
		put_frame(file, frames, i);
	fputs("</ol>\n", file);
}

/* ", in the 3rd call of f:" and the stack. It ends the paragraph. */
static void put_place(FILE *file, const struct frames *frames, uint64_t ordinal)
{
	if (frames->depth > 0) {
		fputs(", in ", file);
		if (ordinal > 1)
			fprintf(file, "the %s call of ", cgdiff_ordinal(ordinal).text);
		html_code(file, frames->names[frames->depth - 1]);
	}
	fputs(":</p>\n", file);
	if (frames->depth > 1 || frames->sources)
		put_stack(file, frames);
}

static void put_sentence(FILE *file, const char *class, const char *sentence)
{
	fprintf(file, "<p class=\"%s\">", class);
	put_markup(file, sentence);
	fputs(".</p>\n", file);
}

static void put_precision(FILE *file, const struct cgdiff_hunk *hunk, bool complete)
{
	if (hunk->precision == CGDIFF_EXACT)
		return;
	fputs("<p class=\"warning\">", file);
	put_markup(file, precision_remark(hunk->precision, complete));
	fputs("</p>\n", file);
}

static void put_block(FILE *file, const char *text)
{
	fputs("<pre>", file);
	put_markup_lines(file, text);
	fputs("</pre>\n", file);
}

static void put_findings(FILE *file, const struct cgdiff_divergence *first,
			 const struct findings *findings)
{
	for (int side = 0; side < 2; side++) {
		if (!findings->calls[side].file)
			continue;
		fprintf(file, "<p>%c calls ", side_letter(side));
		html_code(file, first->side[side]->call.name);
		fputs(" <small>", file);
		put_source(file, &findings->calls[side]);
		fputs("</small></p>\n", file);
	}
	if (findings->branch.file) {
		fputs("<p><b>The runs take different branches at ", file);
		put_source(file, &findings->branch);
		fprintf(file, "%c</b></p>\n", findings->branch_text ? ':' : '.');
		if (findings->branch_text)
			put_block(file, findings->branch_text);
	}
	for (size_t i = 0; i < findings->notes.count; i++)
		put_sentence(file, "hint", findings->notes.at[i]);
}

static void put_leads(FILE *file, const struct report *report)
{
	for (int side = 0; side < 2; side++) {
		if (!report->inputs[side]->crash_report)
			continue;
		fprintf(file, "<p>Valgrind on %c:</p>\n", side_letter(side));
		put_block(file, report->inputs[side]->crash_report);
	}
	for (int side = 0; side < 2; side++) {
		if (!report->findings.gdb[side])
			continue;
		fprintf(file, "<p>To stop %c there:</p>\n", side_letter(side));
		put_block(file, report->findings.gdb[side]);
	}
}

void html_divergence(FILE *file, const struct report *report)
{
	const struct cgdiff_divergence *first = report->summary->first;
	const struct frames frames = { first->stack, first->stack_depth, 0,
				       first->side[CGDIFF_A]->ordinals, report->findings.frames };
	if (report->summary->unrelated)
		put_sentence(file, "warning",
			     "These traces are unrelated: they have next to nothing in common");
	fputs("<p>", file);
	put_parting(&(struct sink){ .file = file }, first);
	put_place(file, &frames, first->ordinal);
	put_sentence(file, "lead", first->explanation->sentence);
	put_precision(file, first->hunk, report->summary->complete);
	for (size_t i = 0; i < first->hint_count; i++)
		put_sentence(file, "hint", first->hints[i]);
	put_findings(file, first, &report->findings);
	html_tree(file, first->explanation);
	put_leads(file, report);
}

void html_sizes(FILE *file, uint64_t only_a, uint64_t only_b)
{
	if (only_a > 0)
		fprintf(file, " <small class=\"a\">&#8722;%s</small>",
			cgdiff_cardinal(only_a).text);
	if (only_b > 0)
		fprintf(file, " <small class=\"b\">+%s</small>", cgdiff_cardinal(only_b).text);
}

void html_hunk_heading(FILE *file, const struct cgdiff_hunk *hunk,
		       const struct cgdiff_explanation *explanation)
{
	fprintf(file, "<span class=\"kind\">%s</span> ", cgdiff_kind_name(hunk->kind));
	if (hunk->stack_depth > 0) {
		html_code(file, hunk->stack[hunk->stack_depth - 1]);
		fputs(": ", file);
	}
	put_markup(file, explanation->sentence);
	html_sizes(file, hunk->side[CGDIFF_A].calls, hunk->side[CGDIFF_B].calls);
}

void html_hunk_body(FILE *file, const struct cgdiff_hunk *hunk,
		    const struct cgdiff_explanation *explanation, bool complete)
{
	const struct frames frames = { hunk->stack, hunk->stack_depth, hunk->stack_omitted, NULL,
				       NULL };
	const struct cgdiff_hunk_side *sides = hunk->side;
	fprintf(file, "<p>After %s call%s", cgdiff_cardinal(sides[CGDIFF_A].index).text,
		plural(sides[CGDIFF_A].index));
	if (sides[CGDIFF_A].index != sides[CGDIFF_B].index)
		fprintf(file, " of A and %s of B", cgdiff_cardinal(sides[CGDIFF_B].index).text);
	put_threads(&(struct sink){ .file = file },
		    (struct cgdiff_thread[]){ sides[CGDIFF_A].thread, sides[CGDIFF_B].thread });
	put_place(file, &frames, hunk->ordinal);
	put_precision(file, hunk, complete);
	html_tree(file, explanation);
}
