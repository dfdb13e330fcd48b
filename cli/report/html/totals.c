/* The tables that break the totals down. */
#include <inttypes.h>

#include "report/html/page.h"

static void open_table(FILE *file, int level, const char *title, const char *columns)
{
	fprintf(file, "<h%d>%s</h%d>\n<div class=\"card\"><table class=\"ruled\">\n<tr>%s</tr>\n",
		level, title, level, columns);
}

static void close_table(FILE *file, size_t rows, size_t most)
{
	fputs("</table>\n", file);
	if (rows > most)
		fprintf(file, "<p class=\"faint\">And %s more; --all lists them.</p>\n",
			cgdiff_cardinal(rows - most).text);
	fputs("</div>\n", file);
}

static bool has_a_log(const struct report *report)
{
	return report->has_lines[CGDIFF_A] || report->has_lines[CGDIFF_B];
}

static void put_group(const struct document *doc, const struct report *report, size_t index)
{
	FILE *file = doc->out->file;
	const struct cgdiff_group *group = &report->summary->groups[index];
	const char *process = group->process;
	const int side = side_with_line(report, group);
	fprintf(file, "<tr><td class=\"number\">%s</td><td><span class=\"kind\">%s</span></td><td>",
		cgdiff_cardinal(group->hunks).text, cgdiff_kind_name(group->kind));
	html_labelled(file, group->place, group->sentence, group->names);
	if (process && group->kind != CGDIFF_PROCESS) {
		begin_block(doc, BLOCK_ASIDE);
		put_process(doc, process);
		end_block(doc, BLOCK_ASIDE);
	}
	fputs("</td><td class=\"number\">", file);
	html_sizes(file, group->calls[CGDIFF_A], group->calls[CGDIFF_B]);
	if (has_a_log(report))
		fputs("</td><td class=\"number\">", file);
	if (side >= 0)
		fprintf(file, "%" PRIu64 " of %c", group->line[side], side_letter(side));
	fputs("</td></tr>\n", file);
}

static void put_count(FILE *file, const struct cgdiff_count *count)
{
	const uint64_t a = count->calls[CGDIFF_A], b = count->calls[CGDIFF_B];
	fprintf(file,
		"<tr><td class=\"number\">%s</td><td class=\"number\">%s</td><td class=\"number\">",
		cgdiff_cardinal(a).text, cgdiff_cardinal(b).text);
	html_sizes(file, a - MIN(a, b), b - MIN(a, b));
	fputs("</td><td>", file);
	html_code(file, count->name);
	if (a == 0 || b == 0)
		fprintf(file, " <span class=\"kind\">only %c</span>", side_letter(a == 0));
	fputs("</td></tr>\n", file);
}

/* A function that only one side calls is telling, however few its calls: those get rows too. */
void html_counts(FILE *file, const struct cgdiff_summary *summary, size_t most, int level)
{
	if (summary->count_count == 0)
		return;
	size_t shown = 0, lone = 0;
	open_table(file, level, "Call counts that changed",
		   "<th class=\"number\">A</th><th class=\"number\">B</th>"
		   "<th class=\"number\">Change</th><th>Function</th>");
	for (size_t i = 0; i < summary->count_count; i++) {
		const struct cgdiff_count *count = &summary->counts[i];
		const bool is_lone = count->calls[CGDIFF_A] == 0 || count->calls[CGDIFF_B] == 0;
		if (is_lone ? lone >= most : shown - lone >= most)
			continue;
		put_count(file, count);
		shown++;
		lone += is_lone;
	}
	close_table(file, summary->count_count, shown);
}

#define GROUP_COLUMNS                                                                              \
	"<th class=\"number\">Times</th><th>Kind</th><th>The first of them</th><th "               \
	"class=\"number\">Calls</th>"

void html_groups(const struct document *doc, const struct report *report, size_t most, int level)
{
	FILE *file = doc->out->file;
	const struct cgdiff_summary *summary = report->summary;
	/* A few differences, all unlike, are better read in their own list. */
	if (summary->group_count == summary->hunks && summary->hunks <= most)
		return;
	open_table(file, level, "Differences by kind and place",
		   has_a_log(report) ? GROUP_COLUMNS "<th class=\"number\">Line</th>"
				     : GROUP_COLUMNS);
	for (size_t i = 0; i < MIN(summary->group_count, most); i++)
		put_group(doc, report, i);
	close_table(file, summary->group_count, most);
}
