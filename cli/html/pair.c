#include "html/pair.h"

#include <inttypes.h>
#include <stdlib.h>

#include "html/account.h"
#include "html/map.h"
#include "html/page.h"
#include "html/totals.h"
#include "report/json_report.h"
#include "report/text.h"
#include "support/escape.h"

enum {
	EMBEDDED_MARKS = 12,
	TABLE_ROWS = 12,
	EMBEDDED_TABLE_ROWS = 6,
	NOISE_LINES = 100
};

struct pair_page {
	struct map map;
	bool embedded;
	char prefix[32]; /* Of the ids of its differences. */
};

static bool start_page(struct report *report, size_t most_marks)
{
	struct pair_page *page = report->state = checked(calloc(1, sizeof(*page)));
	if (page)
		*page = (struct pair_page){ .map.most = most_marks, .prefix = "d" };
	return page != NULL;
}

bool html_embed(struct report *report, size_t index)
{
	if (!start_page(report, EMBEDDED_MARKS))
		return false;
	struct pair_page *page = report->state;
	page->embedded = true;
	snprintf(page->prefix, sizeof(page->prefix), "p%zu-d", index + 1);
	return true;
}

static void put_difference(FILE *file, const struct pair_page *page, const struct mark *mark)
{
	fprintf(file, "<details class=\"item\"><summary id=\"%s%" PRIu64 "\"><b>%s</b> %s",
		page->prefix, mark->number, cgdiff_cardinal(mark->number).text, mark->heading);
	if (mark->count > 1)
		fprintf(file, " <small>(the largest of %s here)</small>",
			cgdiff_cardinal(mark->count).text);
	fprintf(file, "</summary>\n%s</details>\n", mark->body);
}

static bool describe(struct report *report, const struct cgdiff_hunk *hunk, struct mark *mark,
		     struct cgdiff_error *err)
{
	const struct cgdiff_explanation *explanation;
	struct capture capture;
	if (cgdiff_comparison_explain(report->comparison, &explanation, err) != CGDIFF_OK ||
	    !capture_open(&capture))
		return false;
	html_hunk_heading(capture.sink.file, hunk, explanation);
	if (!(mark->heading = capture_close(&capture)) || !capture_open(&capture))
		return false;
	html_hunk_body(capture.sink.file, hunk, explanation, !report->settings->first);
	return (mark->body = capture_close(&capture)) != NULL;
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
	free(own.body);
	return ok;
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	if (!report->state && !start_page(report, MOST_MARKS))
		return false;
	const struct cgdiff_hunk *hunk;
	enum cgdiff_status status;
	while ((status = cgdiff_comparison_next(report->comparison, &hunk, err)) == CGDIFF_OK)
		if (!keep_hunk(report, hunk, err))
			return false;
	return status == CGDIFF_END;
}

static bool put_input(FILE *file, const struct report *report, int side)
{
	const struct cgdiff_trace_info *info = report->inputs[side];
	fprintf(file, "<tr><td><b class=\"%s\">%c</b></td><td>", side_key(side), side_letter(side));
	html_code(file, info->path);
	fputs("</td><td class=\"faint\">", file);
	if (info->command)
		html_code(file, info->command);
	fputs("</td><td>", file);
	struct capture capture;
	if (!capture_open(&capture))
		return false;
	put_extent(&capture.sink, report->summary, side);
	put_ending(&capture.sink, info);
	const bool ok = html_captured(file, &capture);
	fputs("</td></tr>\n", file);
	return ok;
}

static bool put_list(FILE *file, struct report *report, int level)
{
	const struct pair_page *page = report->state;
	fprintf(file, "<h%d>Differences</h%d>\n", level, level);
	if (!report->settings->all && page->map.count < page->map.differences)
		fprintf(file,
			"<p class=\"faint\">%zu of them, from all along the runs. --all lists "
			"every one.</p>\n",
			page->map.count);
	fputs("<div class=\"card list\">\n", file);
	for (size_t i = 0; !report->settings->all && i < page->map.count; i++)
		put_difference(file, page, &page->map.marks[i]);
	const bool ok = spool_drain(&report->spool, &report->out);
	fputs("</div>\n", file);
	return ok;
}

static bool put_differences(FILE *file, struct report *report)
{
	const struct pair_page *page = report->state;
	const struct cgdiff_summary *summary = report->summary;
	const bool single = page->map.differences == 1;
	const int level = page->embedded ? 3 : 2;
	const size_t rows = report->settings->all ? SIZE_MAX
			    : page->embedded      ? EMBEDDED_TABLE_ROWS
						  : TABLE_ROWS;
	fprintf(file, "<section class=\"card\"><div id=\"%s%s\">\n", page->prefix,
		single ? "1" : "-first");
	html_divergence(file, report);
	fprintf(file, "</div></section>\n<h%d>Along the runs</h%d>\n", level, level);
	html_totals(file, summary);
	html_strip(file, &page->map, summary->compared, page->prefix);
	fprintf(file,
		"<p class=\"faint\">Each run goes from left to right%s. A mark leads to its "
		"difference%s.</p>\n",
		MAX(summary->threads[CGDIFF_A], summary->threads[CGDIFF_B]) > 1
			? ", one thread after another"
			: "",
		page->map.count < page->map.differences
			? "; a pale one stands for several, with matching calls among them"
			: "");
	if (summary->complete)
		html_groups(file, summary, rows, level);
	if (!single && !put_list(file, report, level))
		return false;
	if (summary->complete)
		html_counts(file, summary, rows, level);
	return true;
}

static void put_noise(FILE *file, const struct string_list *noise, bool all)
{
	const size_t shown = all ? noise->count : MIN(noise->count, NOISE_LINES);
	if (shown == 0)
		return;
	fputs("<h2>Discounted as noise, since good runs differ there</h2>\n"
	      "<ul class=\"card plain\">\n",
	      file);
	for (size_t i = 0; i < shown; i++) {
		fputs("<li>", file);
		html_code(file, noise->at[i]);
		fputs("</li>\n", file);
	}
	if (shown < noise->count)
		fprintf(file,
			"<li class=\"faint\">And %s more; --all or --save-rules lists them.</li>\n",
			cgdiff_cardinal(noise->count - shown).text);
	fputs("</ul>\n", file);
}

static void put_warnings(FILE *file, const struct report *report)
{
	html_caveats(file, report->summary->caveats);
	for (size_t i = 0; i < report->findings.warnings.count; i++)
		html_warning(file, NULL, report->findings.warnings.at[i]);
}

static bool put_content(FILE *file, struct report *report, bool with_warnings)
{
	const struct cgdiff_summary *summary = report->summary;
	fputs("<table class=\"inputs\">\n", file);
	if (!put_input(file, report, CGDIFF_A) || !put_input(file, report, CGDIFF_B))
		return false;
	fputs("</table>\n", file);
	if (with_warnings)
		put_warnings(file, report);
	if (!summary->same && !put_differences(file, report))
		return false;
	put_noise(file, &report->findings.noise, report->settings->all);
	if (summary->complete) {
		fputs("<p class=\"faint\">", file);
		put_hidden(&(struct sink){ .file = file },
			   "Not compared: ", &summary->hidden[CGDIFF_A],
			   &summary->hidden[CGDIFF_B]);
		fputs("</p>\n", file);
	}
	return true;
}

static bool write_report(struct report *report)
{
	const bool embedded = ((const struct pair_page *)report->state)->embedded;
	FILE *file = report->out.file;
	if (embedded)
		fputs("<article>\n", file);
	else
		html_open_pair(file, report->inputs, report->summary->verdict);
	if (!put_content(file, report, !embedded))
		return false;
	if (embedded)
		fputs("</article>\n", file);
	else
		html_close_page(file);
	return true;
}

static void release(struct report *report)
{
	struct pair_page *page = report->state;
	if (page)
		map_free(&page->map);
	free(page);
}

const struct report_writer html_writer = { gather, write_report, release };
