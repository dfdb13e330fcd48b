/* A batch as one page: each group explained once, then the pairs that need no explaining. */
#include "batch/batch.h"
#include "report/html/page.h"
#include "support/escape.h"

/* These keep the page small however much failed, unless --all is given. */
enum {
	EXPLAINED_GROUPS = 30,
	LISTED_WARNINGS = 100
};

static const char *const section_ids[SECTIONS] = {
	[SECTION_MISSING] = "missing", [SECTION_ERRORS] = "errors", [SECTION_UNKNOWN] = "unknown",
	[SECTION_LIMITED] = "limited", [SECTION_NEW_CASES] = "new", [SECTION_UPDATED] = "updated",
	[SECTION_PRUNED] = "removed",
};

static void put_chip(FILE *file, const char *id, size_t count, const char *label)
{
	if (count > 0)
		fprintf(file, "<a class=\"chip %s\" href=\"#%s\"><b>%s</b> %s</a>\n", id, id,
			cgdiff_cardinal(count).text, label);
}

static const char *agreement(const struct batch *batch)
{
	return batch->settings.decisive & ~(uint32_t)CGDIFF_ASPECT_CALLS
		       ? "agreed in what was compared"
		       : "made the same calls";
}

static void put_overview(FILE *file, const struct batch *batch)
{
	const size_t *tally = batch->open_tally,
		     settled = batch->entries[SECTION_UPDATED] + batch->entries[SECTION_PRUNED],
		     failed = batch->suite.count - tally[VERDICT_SAME] - settled;
	const size_t limited = batch->entries[SECTION_LIMITED];
	if (failed > 0)
		fprintf(file, "<h1>%s of %s failed", cgdiff_cardinal(failed).text,
			counted(batch->suite.count, "pair").text);
	else if (settled > 0)
		fprintf(file, "<h1 class=\"same\">%s changed", counted(settled, "baseline").text);
	else
		fprintf(file, "<h1 class=\"same\">Every pair %s", agreement(batch));
	if (failed == 0 && limited > 0)
		fprintf(file, ", %s with limits", cgdiff_cardinal(limited).text);
	fputs("</h1>\n<nav aria-label=\"Verdicts\">\n", file);
	put_chip(file, "diverged", tally[VERDICT_DIVERGED], "diverged");
	put_chip(file, "unknown", tally[VERDICT_UNKNOWN], "unknown");
	put_chip(file, "missing", tally[VERDICT_MISSING], "missing");
	put_chip(file, "errors", tally[VERDICT_ERROR],
		 tally[VERDICT_ERROR] == 1 ? "error" : "errors");
	put_chip(file, "same", tally[VERDICT_SAME], "same");
	put_chip(file, "limited", limited, "with limits");
	put_chip(file, "updated", batch->entries[SECTION_UPDATED], "accepted");
	put_chip(file, "removed", batch->entries[SECTION_PRUNED], "removed");
	put_chip(file, "new", batch->entries[SECTION_NEW_CASES], "with new test cases");
	fputs("</nav>\n", file);
}

static void put_members(FILE *file, const struct batch *batch, const struct group *group)
{
	fputs("<ul class=\"pairs\">\n", file);
	for (size_t i = 0; i < group->count; i++) {
		const struct outcome *member = group->members[i];
		fputs("<li>", file);
		html_code(file, pair_of(batch, member)->name);
		if (member->differences > 0)
			fprintf(file, " <small>%s</small>",
				counted(member->differences, "difference").text);
		fputs("</li>\n", file);
	}
	fputs("</ul>\n", file);
}

static bool put_group(FILE *file, const struct batch *batch, size_t index)
{
	const struct group *group = &batch->groups[index];
	const struct outcome *first = group->members[0];
	fprintf(file, "<details class=\"card group\"%s><summary><b>",
		batch->group_count == 1 ? " open=\"\"" : "");
	if (group->count == 1)
		put_markup(file, pair_of(batch, first)->name);
	else
		fprintf(file, "%s pairs", cgdiff_cardinal(group->count).text);
	fputs("</b>", file);
	if (first->place) {
		fputs(" in ", file);
		html_code(file, first->place);
	}
	fputs(": ", file);
	put_markup(file, first->short_message);
	fputs("</summary>\n", file);
	if (group->count > 1)
		put_members(file, batch, group);
	const size_t explained = batch->settings.all ? group->count : index < EXPLAINED_GROUPS;
	if (explained == 0)
		fputs("<p class=\"faint\">--all explains this group too.</p>\n", file);
	for (size_t i = 0; i < explained; i++) {
		fputs("<article>\n", file);
		if (!put_saved(file, &group->members[i]->report, AS_IT_IS))
			return false;
		fputs("</article>\n", file);
	}
	fputs("</details>\n", file);
	return true;
}

static void put_entry(FILE *file, const char *name, const char *text)
{
	fputs("<li>", file);
	html_labelled(file, name, text, NULL);
	fputs("</li>\n", file);
}

static void put_section(FILE *file, const struct batch *batch, enum section section)
{
	fprintf(file, "<h2 id=\"%s\">%s</h2>\n<ul class=\"card plain\">\n", section_ids[section],
		section_titles[section]);
	for (size_t i = 0; i < batch->suite.count; i++) {
		const char *text = entry_of(&batch->outcomes[i], section);
		if (text)
			put_entry(file, batch->suite.pairs[i].name, text);
	}
	fputs("</ul>\n", file);
}

static void put_warnings(FILE *file, const struct batch *batch)
{
	const size_t most = batch->settings.all ? SIZE_MAX : LISTED_WARNINGS;
	size_t count = 0;
	for (size_t i = 0; i < batch->suite.warnings.count; i++)
		html_warning(file, NULL, batch->suite.warnings.at[i]);
	for (size_t i = 0; i < batch->suite.count; i++)
		for (size_t j = 0; j < batch->outcomes[i].warnings.count; j++)
			if (count++ < most)
				html_warning(file, batch->suite.pairs[i].name,
					     batch->outcomes[i].warnings.at[j]);
	if (count > most)
		fprintf(file, "<p class=\"faint\">%s; --all lists them.</p>\n",
			counted(count - most, "more warning").text);
}

static void put_same(FILE *file, const struct batch *batch)
{
	const size_t count = batch->tally[VERDICT_SAME];
	if (count == 0)
		return;
	fprintf(file,
		"<h2>Same</h2>\n<details class=\"card\"><summary id=\"same\"><b>%s</b> %s"
		"</summary>\n<ul class=\"pairs\">\n",
		counted(count, "pair").text, agreement(batch));
	for (size_t i = 0; i < batch->suite.count; i++)
		if (batch->outcomes[i].verdict == VERDICT_SAME)
			put_entry(file, batch->suite.pairs[i].name, NULL);
	fputs("</ul></details>\n", file);
}

static bool write_page(const struct batch *batch, const struct sink *out)
{
	FILE *file = out->file;
	html_open_title(file);
	put_tally(file, batch);
	html_open_body(file);
	put_overview(file, batch);
	if (batch->group_count > 0)
		fputs("<h2 id=\"diverged\">Diverged, by first difference</h2>\n", file);
	for (size_t i = 0; i < batch->group_count; i++)
		if (!put_group(file, batch, i))
			return false;
	for (enum section section = 0; section < SECTIONS; section++)
		if (batch->entries[section] > 0)
			put_section(file, batch, section);
	put_same(file, batch);
	put_warnings(file, batch);
	html_close_page(file);
	return true;
}

const struct batch_format html_batch = { .write = write_page };
