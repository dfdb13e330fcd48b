#include "batch/batch.h"

#include <stdlib.h>
#include <string.h>

const char *const section_titles[SECTIONS] = {
	[SECTION_MISSING] = "Missing",          [SECTION_ERRORS] = "Errors",
	[SECTION_UNKNOWN] = "Unknown",          [SECTION_LIMITED] = "Same, with limits",
	[SECTION_NEW_CASES] = "New test cases", [SECTION_UPDATED] = "Accepted",
	[SECTION_PRUNED] = "Removed",
};

size_t count_cases(const struct outcome *outcome, enum cgdiff_case_verdict verdict)
{
	size_t count = 0;
	for (size_t i = 0; i < outcome->case_count; i++)
		count += outcome->cases[i].verdict == verdict;
	return count;
}

const char *what_was_accepted(const struct outcome *outcome)
{
	return outcome->verdict == VERDICT_MISSING ? "a new baseline"
	       : outcome->verdict == VERDICT_SAME  ? outcome->new_cases
	       : outcome->short_message            ? outcome->short_message
	       : outcome->message                  ? outcome->message
						   : "another run";
}

const char *entry_of(const struct outcome *outcome, enum section section)
{
	if (section == SECTION_UPDATED)
		return outcome->updated ? what_was_accepted(outcome) : NULL;
	if (section == SECTION_PRUNED)
		return outcome->was_pruned ? "it has no fresh trace" : NULL;
	if (is_settled(outcome))
		return NULL;
	if (section == SECTION_NEW_CASES)
		return outcome->new_cases;
	if (section == SECTION_LIMITED)
		return outcome->verdict == VERDICT_SAME ? outcome->message : NULL;
	const enum verdict listed = section == SECTION_MISSING   ? VERDICT_MISSING
				    : section == SECTION_UNKNOWN ? VERDICT_UNKNOWN
								 : VERDICT_ERROR;
	return outcome->verdict == listed ? message_of(outcome) : NULL;
}

static int compare_signatures(const void *left, const void *right)
{
	const struct outcome *a = *(const struct outcome *const *)left,
			     *b = *(const struct outcome *const *)right;
	const int order = strcmp(a->signature, b->signature);
	return order ? order : (a > b) - (a < b);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->members[0] > b->members[0]) - (a->members[0] < b->members[0]);
}

static bool form_groups(struct batch *batch)
{
	const size_t count = batch->tally[VERDICT_DIVERGED];
	if (!(batch->diverged = checked(calloc(count, sizeof(*batch->diverged)))) ||
	    !(batch->groups = checked(calloc(count, sizeof(*batch->groups)))))
		return false;
	const struct outcome **diverged = batch->diverged;
	for (size_t i = 0, found = 0; found < count; i++)
		if (batch->outcomes[i].verdict == VERDICT_DIVERGED)
			diverged[found++] = &batch->outcomes[i];
	qsort(diverged, count, sizeof(*diverged), compare_signatures);
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || strcmp(diverged[i - 1]->signature, diverged[i]->signature) != 0)
			batch->groups[batch->group_count++].members = &diverged[i];
		batch->groups[batch->group_count - 1].count++;
	}
	qsort(batch->groups, batch->group_count, sizeof(*batch->groups), compare_groups);
	for (size_t group = 0; group < batch->group_count; group++)
		for (size_t i = 0; i < batch->groups[group].count; i++)
			batch->outcomes[batch->groups[group].members[i] - batch->outcomes].group =
				group;
	return true;
}

bool sum_up(struct batch *batch)
{
	for (size_t i = 0; i < batch->suite.count; i++) {
		batch->tally[batch->outcomes[i].verdict]++;
		batch->open_tally[batch->outcomes[i].verdict] += !is_settled(&batch->outcomes[i]);
		for (enum section section = 0; section < SECTIONS; section++)
			batch->entries[section] += entry_of(&batch->outcomes[i], section) != NULL;
	}
	/* A quiet batch stops before it knows where its pairs diverge. */
	return batch->settings.quiet || batch->tally[VERDICT_DIVERGED] == 0 || form_groups(batch);
}

static void put_count(FILE *file, size_t *said, size_t count, const char *what)
{
	if (count > 0)
		fprintf(file, "%s %s %s", (*said)++ ? "," : ":", cgdiff_cardinal(count).text, what);
}

void put_tally(FILE *file, const struct batch *batch)
{
	const size_t *tally = batch->open_tally;
	size_t said = 0;
	fputs(counted(batch->suite.count, "pair").text, file);
	if (!batch->update && tally[VERDICT_SAME] == 0)
		said += (size_t)fprintf(file, ": 0 same");
	put_count(file, &said, tally[VERDICT_SAME], "same");
	if (batch->entries[SECTION_LIMITED] > 0)
		fprintf(file, " (%s with limits)",
			cgdiff_cardinal(batch->entries[SECTION_LIMITED]).text);
	put_count(file, &said, batch->entries[SECTION_UPDATED], "accepted");
	put_count(file, &said, batch->entries[SECTION_PRUNED], "removed");
	put_count(file, &said, tally[VERDICT_DIVERGED], "diverged");
	if (tally[VERDICT_DIVERGED] > 1)
		fprintf(file, " in %s", counted(batch->group_count, "group").text);
	put_count(file, &said, tally[VERDICT_UNKNOWN], "unknown");
	put_count(file, &said, tally[VERDICT_MISSING], "missing");
	put_count(file, &said, tally[VERDICT_ERROR],
		  tally[VERDICT_ERROR] == 1 ? "error" : "errors");
	fputc('.', file);
}

void batch_free(struct batch *batch)
{
	for (size_t i = 0; batch->outcomes && i < batch->suite.count; i++) {
		struct outcome *outcome = &batch->outcomes[i];
		free(outcome->message);
		free(outcome->short_message);
		free(outcome->new_cases);
		free(outcome->cases);
		string_list_free(&outcome->case_texts);
		free(outcome->place);
		free(outcome->signature);
		string_list_free(&outcome->warnings);
	}
	for (size_t i = 0; batch->idle_rules && i < cgdiff_rules_count(batch->settings.view.rules);
	     i++)
		free(batch->idle_rules[i].message);
	for (size_t i = 0; i < batch->spool_count; i++)
		spool_close(&batch->spools[i]);
	free(batch->outcomes);
	free(batch->idle_rules);
	free(batch->spools);
	free(batch->diverged);
	free(batch->groups);
	suite_free(&batch->suite);
}
