/* What is said of a varied run, and of a search for one that fails. */
#include <string.h>

#include "report/model/sections.h"

enum {
	SHOWN_INCIDENTS = 12
};

static bool is_of_kind(const struct cgdiff_step *step, const char *kind)
{
	return strcmp(step->kind, kind) == 0;
}

void put_incidents(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct cgdiff_step *steps = summary->incidents;
	size_t shown = 0, left_out = 0;
	if (summary->incident_count == 0)
		return;
	if (steps->side == CGDIFF_A)
		say_block(doc, BLOCK_CAPTION, "In A");
	begin_block(doc, BLOCK_TABLE);
	for (const struct cgdiff_step *step = steps; step < steps + summary->incident_count;
	     step++) {
		const bool is_wait = is_of_kind(step, "deadlock");
		if (!is_wait && shown++ >= shown_of(report, SIZE_MAX, SHOWN_INCIDENTS)) {
			left_out++;
			continue;
		}
		const struct cgdiff_line *line = &step->source[step->side];
		const bool is_new_line = step == steps ||
					 line->number != step[-1].source[step->side].number ||
					 line->file != step[-1].source[step->side].file;
		put_step(doc, step,
			 is_of_kind(step, "access") ? "  then"
			 : is_wait                  ? "stuck"
						    : step->kind,
			 is_new_line);
	}
	end_block(doc, BLOCK_TABLE);
	if (left_out > 0)
		say_block(doc, BLOCK_FOOTNOTE, "%s left out; --all prints all.",
			  counted(left_out, "more step").text);
	if (!shown_cause(report))
		put_gap(doc);
}

/* Where a step opens onto its stack, it is not shown again. */
static void put_waiting_stacks(const struct document *doc, const struct cgdiff_summary *summary)
{
	for (size_t i = 0; i < summary->incident_count && !doc->renderer->tags[BLOCK_FOLDED][0];
	     i++) {
		const struct cgdiff_step *step = &summary->incidents[i];
		if (!is_of_kind(step, "deadlock") || step->stack_depth[step->side] < 2)
			continue;
		say_block(doc, BLOCK_PARAGRAPH, "Thread %u is in:", step->thread);
		put_stack(doc, &(struct stack){ .frames = step->stack[step->side],
						.depth = step->stack_depth[step->side] });
		put_gap(doc);
	}
}

static void put_symptoms(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct cgdiff_finding *shown = shown_cause(report) ? summary->cause->symptom : NULL;
	size_t count = 0;
	for (size_t i = 0; i < summary->first_count; i++) {
		if (summary->firsts[i] == shown ||
		    !(summary->firsts[i]->aspect & report->settings->decisive))
			continue;
		if (count++ == 0)
			begin_block(doc, BLOCK_TABLE);
		put_first(doc, summary->firsts[i]);
	}
	if (count == 0)
		return;
	end_block(doc, BLOCK_TABLE);
	put_gap(doc);
}

void put_flakiness(const struct document *doc, const struct report *report)
{
	const struct cgdiff_flakiness *found = report->flakiness;
	put_block(doc, BLOCK_LEAD, found->sentence, ".");
	if (found->kind == CGDIFF_NOTHING_FOUND) {
		say_block(doc, BLOCK_PARAGRAPH,
			  "That does not show that it cannot fail; --runs tries more seeds.");
	} else {
		put_gap(doc);
		put_inputs(doc, report);
		put_incidents(doc, report);
		put_cause(doc, report);
		put_symptoms(doc, report);
		put_waiting_stacks(doc, report->summary);
		put_crashes(doc, report);
		if (report->summary->outcome == CGDIFF_UNKNOWN)
			put_agreement(doc, report);
	}
	if (found->leftover.kind != CGDIFF_UNDISTURBED) {
		begin_block(doc, BLOCK_PARAGRAPH);
		say(doc, "The first run left ");
		put_words(doc, found->leftover.path);
		say(doc, " changed, and later runs started from that.");
		end_block(doc, BLOCK_PARAGRAPH);
	}
	if (report->repeat_command) {
		say_block(doc, BLOCK_PARAGRAPH, "To repeat the failure:");
		put_code_line(doc, "", report->repeat_command);
	}
}
