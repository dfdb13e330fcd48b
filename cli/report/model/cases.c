/* What is said of the test cases of a pair. */
#include <string.h>

#include "report/model/sections.h"

enum {
	SHOWN_CASE_GROUPS = 10,
	SHOWN_CASE_NAMES = 5
};

static bool are_alike(const struct cgdiff_case *a, const struct cgdiff_case *b)
{
	return a->verdict == b->verdict &&
	       (!a->signature || !b->signature || strcmp(a->signature, b->signature) == 0);
}

static bool is_first_of_its_kind(const struct cgdiff_summary *summary,
				 const struct cgdiff_case *own)
{
	const struct cgdiff_case *first = summary->cases;
	while (!are_alike(first, own))
		first++;
	return first == own;
}

static void put_case_group(const struct document *doc, const struct report *report,
			   const struct cgdiff_case *first)
{
	const struct cgdiff_summary *summary = report->summary;
	const size_t most = shown_of(report, SIZE_MAX, SHOWN_CASE_NAMES);
	size_t count = 0;
	begin_block(doc, BLOCK_ROW);
	say_block(doc, BLOCK_LABEL, "%-*s", LABEL_WIDTH,
		  first->verdict == CGDIFF_CASE_DIVERGED
			  ? "differs"
			  : cgdiff_case_verdict_name(first->verdict));
	for (const struct cgdiff_case *own = first; own < summary->cases + summary->case_count;
	     own++) {
		if (!are_alike(first, own) || count++ >= most)
			continue;
		say(doc, own == first ? "" : ", ");
		put_words(doc, own->name);
	}
	if (count > most)
		say(doc, " and %s more", cgdiff_cardinal(count - most).text);
	if (first->sentence) {
		begin_block(doc, BLOCK_SUBLINE);
		put_sentence(doc, first->sentence, first->names);
		end_block(doc, BLOCK_SUBLINE);
	}
	end_block(doc, BLOCK_ROW);
}

void put_case_tally(FILE *file, const struct cgdiff_case *cases, size_t count)
{
	size_t tally[CGDIFF_CASE_MISSING + 1] = { 0 };
	for (size_t i = 0; i < count; i++)
		tally[cases[i].verdict]++;
	fputs(counted(count, "test case").text, file);
	for (enum cgdiff_case_verdict verdict = 0, said = 0; verdict < COUNT(tally); verdict++)
		if (tally[verdict] > 0)
			fprintf(file, "%s %s %s", said++ ? "," : ":",
				cgdiff_cardinal(tally[verdict]).text,
				cgdiff_case_verdict_name(verdict));
}

void put_cases(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	size_t groups = 0;
	if (summary->case_count == 0)
		return;
	begin_block(doc, BLOCK_LEAD);
	put_case_tally(doc->out->file, summary->cases, summary->case_count);
	say(doc, ".");
	end_block(doc, BLOCK_LEAD);
	for (const struct cgdiff_case *own = summary->cases;
	     own < summary->cases + summary->case_count; own++) {
		if (own->verdict == CGDIFF_CASE_SAME || own->verdict == CGDIFF_CASE_UNKNOWN ||
		    !is_first_of_its_kind(summary, own))
			continue;
		if (groups == 0)
			begin_block(doc, BLOCK_TABLE);
		if (groups++ < shown_of(report, SIZE_MAX, SHOWN_CASE_GROUPS) ||
		    own->verdict != CGDIFF_CASE_DIVERGED)
			put_case_group(doc, report, own);
	}
	if (groups > 0)
		end_block(doc, BLOCK_TABLE);
	if (groups > shown_of(report, SIZE_MAX, SHOWN_CASE_GROUPS))
		say_block(doc, BLOCK_FOOTNOTE, "--all lists every case.");
	put_gap(doc);
}
