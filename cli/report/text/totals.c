/* The end of the text report: what all the differences add up to. */
#include <inttypes.h>

#include "report/text/text.h"
#include "support/escape.h"

enum {

	SHOWN_NAMES = 6,
	NAMES_COLUMNS = 100, /* A list takes no more names once it is this wide. */
	SHOWN_CHANGES = 5
};

static void put_group(const struct document *doc, const struct report *report, size_t index)
{
	const struct sink *out = doc->out;
	const struct cgdiff_group *group = &report->summary->groups[index];
	const char *process = group->process;
	fprintf(out->file, "%7s x %s", cgdiff_cardinal(group->hunks).text,
		cgdiff_kind_name(group->kind));
	if (group->place) {
		fputs(" in ", out->file);
		set_style(out, STYLE_PLACE);
		put_spelled(out, out->file, group->place, name_room(out, 56));
		set_style(out, STYLE_PLAIN);
	}
	if (process && group->kind != CGDIFF_PROCESS)
		put_process(doc, process);
	const int side = side_with_line(report, group);
	fprintf(out->file, " (-%s +%s calls", cgdiff_cardinal(group->calls[CGDIFF_A]).text,
		cgdiff_cardinal(group->calls[CGDIFF_B]).text);
	if (side >= 0)
		fprintf(out->file, "; %sat line %" PRIu64 " of %c",
			group->hunks > 1 ? "first " : "", group->line[side], side_letter(side));
	fputs(")\n          ", out->file);
	put_sentence(doc, group->sentence, group->names);
	fputc('\n', out->file);
}

static void put_lone_functions(const struct sink *out, const struct cgdiff_summary *summary,
			       int side)
{
	const bool is_partial = summary->hidden[!side].by_rules > 0 || summary->set_aside_count > 0;
	size_t found = 0, shown = 0, taken = 0;
	for (size_t i = 0; i < summary->count_count; i++) {
		if (summary->counts[i].calls[!side] > 0 || found++ >= SHOWN_NAMES ||
		    taken > NAMES_COLUMNS)
			continue;
		if (shown++ == 0)
			fprintf(out->file,
				"%s %c calls: ", is_partial ? "In what was compared, only" : "Only",
				side_letter(side));
		else
			fputs(", ", out->file);
		taken += put_spelled(out, out->file, summary->counts[i].name,
				     name_room(out, out->columns / 2));
	}
	if (found > shown)
		fprintf(out->file, " and %s more", cgdiff_cardinal(found - shown).text);
	if (found > 0)
		fputc('\n', out->file);
}

static void put_changed_counts(const struct sink *out, const struct cgdiff_summary *summary)
{
	size_t shown = 0;
	for (size_t i = 0; i < summary->count_count && shown < SHOWN_CHANGES; i++) {
		const struct cgdiff_count *count = &summary->counts[i];
		if (count->calls[CGDIFF_A] == 0 || count->calls[CGDIFF_B] == 0)
			continue;
		if (shown++ == 0)
			fputs("Largest changes in call counts:\n", out->file);
		const int taken = fprintf(out->file, "%11s -> %-11s ",
					  cgdiff_cardinal(count->calls[CGDIFF_A]).text,
					  cgdiff_cardinal(count->calls[CGDIFF_B]).text);
		put_spelled(out, out->file, count->name, name_room(out, (size_t)taken));
		fputc('\n', out->file);
	}
}

void put_breakdown(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct sink *out = doc->out;
	for (size_t i = 0; summary->hunks > 1 && i < MIN(summary->group_count, SHOWN_GROUPS); i++)
		put_group(doc, report, i);
	if (summary->group_count > SHOWN_GROUPS)
		fprintf(out->file,
			"%7s more group%s. --focus FUNCTION looks into one; --all prints all.\n",
			cgdiff_cardinal(summary->group_count - SHOWN_GROUPS).text,
			plural(summary->group_count - SHOWN_GROUPS));
	put_approximation(doc, summary);
	put_lone_functions(out, summary, CGDIFF_A);
	put_lone_functions(out, summary, CGDIFF_B);
	put_changed_counts(out, summary);
}
