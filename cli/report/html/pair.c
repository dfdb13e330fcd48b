/* The HTML report on a pair: a page of its own, or a shorter part of a batch's page. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/html/map.h"
#include "report/html/page.h"
#include "support/escape.h"

enum {
	MARKS_IN_BATCH = 12,
	TABLE_ROWS = 12,
	TABLE_ROWS_IN_BATCH = 6
};

struct pair_page {
	struct map map;
	char prefix[32]; /* Of the ids of its differences. */
};

static void put_difference(FILE *file, const struct pair_page *page, const struct mark *mark)
{
	fprintf(file, "<details class=\"item\"><summary id=\"%s%" PRIu64 "\"><b>%s</b> %s",
		page->prefix, mark->number, cgdiff_cardinal(mark->number).text, mark->heading);
	if (mark->count > 1)
		fprintf(file, " <small>(the largest of %s here)</small>",
			cgdiff_cardinal(mark->count).text);
	fprintf(file, "</summary>\n%s</details>\n", mark->body);
}

/* The line that sums a hunk up, a NUL, and what unfolds under that line. */
static void put_hunk(const struct document *doc, const struct report *report,
		     const struct cgdiff_hunk *hunk, const struct cgdiff_explanation *explanation)
{
	FILE *file = doc->out->file;
	const struct cgdiff_hunk_side *a = &hunk->side[CGDIFF_A], *b = &hunk->side[CGDIFF_B];
	say(doc, "<span class=\"kind\">%s</span> ", cgdiff_kind_name(hunk->kind));
	html_labelled(file, hunk->stack_depth > 0 ? hunk->stack[hunk->stack_depth - 1] : NULL,
		      explanation->sentence, explanation->names);
	html_sizes(file, a->calls, b->calls);
	fputc('\0', file);
	say(doc, "<p>After %s", counted(a->index, "call").text);
	if (a->index != b->index)
		say(doc, " of A and %s of B", cgdiff_cardinal(b->index).text);
	put_hunk_place(doc, hunk);
	put_precision(doc, hunk, !report->settings->first);
	html_tree(file, report->has_lines, explanation);
}

static bool describe(struct report *report, const struct cgdiff_hunk *hunk, struct mark *mark,
		     struct cgdiff_error *err)
{
	const struct cgdiff_explanation *explanation;
	struct sink memory = { 0 };
	size_t length;
	if (cgdiff_comparison_explain(report->comparison, &explanation, err) != CGDIFF_OK ||
	    !(memory.file = checked(open_memstream(&mark->heading, &length))))
		return false;
	put_hunk(&(struct document){ &memory, &html_renderer }, report, hunk, explanation);
	const bool whole = !ferror(memory.file);
	if (!checked(fclose(memory.file) == 0 && whole ? mark->heading : NULL))
		return false;
	mark->body = mark->heading + strlen(mark->heading) + 1;
	return true;
}

/* Under --all every difference waits in the spool; otherwise the map keeps those that it shows. */
static bool keep_hunk(struct report *report, const struct cgdiff_hunk *hunk,
		      struct cgdiff_error *err)
{
	struct pair_page *page = report->state;
	struct mark *mark = map_add(&page->map, hunk);
	if (!report->settings->all)
		return !mark || describe(report, hunk, mark, err);
	struct mark own = { .number = page->map.differences };
	const bool ok = (report->spool.file || spool_open(&report->spool, &report->out)) &&
			describe(report, hunk, &own, err);
	if (ok)
		put_difference(report->spool.file, page, &own);
	free(own.heading);
	return ok;
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	struct pair_page *page = report->state = checked(malloc(sizeof(*page)));
	if (!page)
		return false;
	*page = (struct pair_page){ .map.most = report->pair_number ? MARKS_IN_BATCH : MOST_MARKS,
				    .prefix = "d" };
	if (report->pair_number)
		snprintf(page->prefix, sizeof(page->prefix), "p%zu-d", report->pair_number);
	const struct cgdiff_hunk *hunk;
	while (has_pulled(report, cgdiff_comparison_next(report->comparison, &hunk, err)))
		if (!keep_hunk(report, hunk, err))
			return false;
	return err->status == CGDIFF_OK;
}

static bool put_list(const struct document *doc, const struct report *report, int level)
{
	const struct pair_page *page = report->state;
	say(doc, "<h%d>Differences</h%d>\n", level, level);
	if (!report->settings->all && page->map.count < page->map.differences)
		say_block(doc, BLOCK_FOOTNOTE,
			  "%zu of them, from all along the runs. --all lists every one.",
			  page->map.count);
	say(doc, "<div class=\"card list\">\n");
	for (size_t i = 0; !report->settings->all && i < page->map.count; i++)
		put_difference(doc->out->file, page, &page->map.marks[i]);
	const bool ok = spool_drain(&report->spool, doc->out);
	say(doc, "</div>\n");
	return ok;
}

static bool put_differences(const struct document *doc, const struct report *report)
{
	FILE *file = doc->out->file;
	const struct pair_page *page = report->state;
	const struct cgdiff_summary *summary = report->summary;
	const bool single = page->map.differences == 1;
	const int level = report->pair_number ? 3 : 2;
	const size_t rows =
		shown_of(report, SIZE_MAX, report->pair_number ? TABLE_ROWS_IN_BATCH : TABLE_ROWS);
	say(doc, "<section class=\"card\"><div id=\"%s%s\">\n", page->prefix,
	    single ? "1" : "-first");
	put_divergence(doc, report);
	html_tree(file, report->has_lines, summary->first->explanation);

	put_debugging_aids(doc, report);
	say(doc, "</div></section>\n<h%d>Along the runs</h%d>\n", level, level);
	put_totals(doc, report);
	put_approximation(doc, summary);
	html_strip(file, &page->map, summary->compared, page->prefix);
	say_block(doc, BLOCK_FOOTNOTE,
		  "Each run goes from left to right%s. A mark leads to its difference%s.",
		  MAX(summary->threads[CGDIFF_A], summary->threads[CGDIFF_B]) > 1
			  ? ", one thread after another"
			  : "",
		  page->map.count < page->map.differences
			  ? "; a pale one stands for several, with matching calls among them"
			  : "");
	if (summary->complete)
		html_groups(doc, report, rows, level);
	if (!single && !put_list(doc, report, level))
		return false;
	if (summary->complete)
		html_counts(file, summary, rows, level);
	return true;
}

static bool is_in_cost_alone(const struct cgdiff_summary *summary)
{
	return summary->ordered && summary->lead && summary->lead->aspect == CGDIFF_ASPECT_COUNTS;
}

static bool put_content(const struct document *doc, const struct report *report)
{
	if (report->flakiness) {
		put_flakiness(doc, report);
		return true;
	}
	put_inputs(doc, report);
	/* A batch lists its pairs' warnings itself. */
	for (size_t i = 0; !report->pair_number && i < report->summary->caveats->warning_count; i++)
		html_warning(doc->out->file, NULL, report->summary->caveats->warnings[i]);
	put_cases(doc, report);
	put_incidents(doc, report);
	put_cause(doc, report);
	put_firsts(doc, report);
	put_first_stacks(doc, report);
	if (!report->summary->same && !is_in_cost_alone(report->summary))
		put_agreement(doc, report);
	if (report->profile)
		put_profile_differences(doc, report);
	else if (report->summary->first && !put_differences(doc, report))
		return false;
	if (!report->summary->first)
		put_debugging_aids(doc, report);
	if (!report->profile)
		put_counts(doc, report);
	put_omissions(doc, report);
	return true;
}

static bool write_report(struct report *report)
{
	const struct document doc = { &report->out, &html_renderer };
	const char *verdict = report->summary->same ? report->summary->verdict : NULL;
	FILE *file = report->out.file;
	if (report->pair_number)
		return put_content(&doc, report);
	html_open_title(file);
	put_markup(file, report->inputs[CGDIFF_A]->path);
	fputs(" and ", file);
	put_markup(file, report->inputs[CGDIFF_B]->path);
	html_open_body(file);
	fputs(verdict ? "<h1 class=\"same\">" : "<h1>", file);
	put_markup(file, verdict                                      ? verdict
			 : report->summary->outcome == CGDIFF_UNKNOWN ? "The traces cannot tell"
			 : is_in_cost_alone(report->summary)
				 ? "The runs diverge in cost, not in their calls"
				 : "The runs diverge");
	fputs("</h1>\n", file);
	const bool ok = put_content(&doc, report);
	html_close_page(file);
	return ok;
}

static void release(struct report *report)
{
	struct pair_page *page = report->state;
	if (page)
		map_free(&page->map);
	free(page);
}

const struct report_format html_format = { .gather = gather,
					   .write = write_report,
					   .release = release };
