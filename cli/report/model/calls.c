/* What is said of a place where two traces differ. */
#include <string.h>

#include "report/model/sections.h"

enum {
	LONGEST_CODE_LINE = 510,
	LONGEST_QUOTED_COMMAND = 40
};

void put_thread(FILE *file, size_t (*words)(FILE *, const char *), const char *process,
		struct cgdiff_thread thread)
{
	if (process) {
		fputs("process ", file);
		words(file, process);
		if (thread.number > 1)
			fprintf(file, ", thread %u", thread.number);
		return;
	}
	fprintf(file, "thread %u", thread.number);
	if (thread.use > 1)
		fprintf(file, " (its %s use)", cgdiff_ordinal(thread.use).text);
}

static void quote_process(const struct document *doc, const char *command, bool whole)
{
	char shown[LONGEST_CODE_LINE];
	size_t length = 0;
	while (command[length] &&
	       (whole || command[length] != ' ' || (length > 0 && command[length - 1] == '\\')))
		length++;
	snprintf(shown, sizeof(shown), "%.*s", (int)length, command);
	say(doc, " in the process `");
	put_words(doc, shown);
	say(doc, "`");
}

static bool is_short(const char *command)
{
	return strlen(command) <= LONGEST_QUOTED_COMMAND;
}

void put_process(const struct document *doc, const char *command)
{
	quote_process(doc, command, is_short(command));
}

/* Whether a sentence can give the command of the hunk's process whole, for both sides. */
static bool is_quoted_whole(const struct cgdiff_hunk *hunk)
{
	const char *a = hunk->process[CGDIFF_A], *b = hunk->process[CGDIFF_B];
	return is_short(process_of(hunk)) && (!a || !b || strcmp(a, b) == 0);
}

/* " in thread 2", " in the process `ls`" or the like; nothing for the first main threads. */
static void put_threads(const struct document *doc, const struct cgdiff_hunk *hunk)
{
	const struct cgdiff_thread main_thread = { 1, 1 };
	struct cgdiff_thread a = hunk->side[CGDIFF_A].thread, b = hunk->side[CGDIFF_B].thread;
	if (process_of(hunk) && hunk->kind != CGDIFF_PROCESS)
		quote_process(doc, process_of(hunk), is_quoted_whole(hunk));
	/* Uses are counted over all processes, so they say nothing of one. */
	if (process_of(hunk))
		a.use = b.use = 1;
	if (!a.number || !b.number || (same_thread(a, main_thread) && same_thread(b, main_thread)))
		return;
	say(doc, process_of(hunk) ? ", in " : " in ");
	put_thread(doc->out->file, NULL, NULL, a);
	if (!same_thread(a, b)) {
		say(doc, " of A and ");
		put_thread(doc->out->file, NULL, NULL, b);
		say(doc, " of B");
	}
}

/* What the sentence left out of the commands. */
static void put_commands(const struct document *doc, const struct cgdiff_hunk *hunk)
{
	if (!process_of(hunk) || is_quoted_whole(hunk))
		return;
	for (int side = 0; side < 2; side++)
		if (hunk->process[side])
			put_block(doc, BLOCK_DETAIL,
				  side == CGDIFF_A ? "A's process: " : "B's process: ",
				  hunk->process[side]);
}

/* ", in the 3rd call of f:", which ends the paragraph, and the stack. */
static void put_place(const struct document *doc, const char *lead, const struct stack *stack,
		      uint64_t ordinal)
{
	if (stack->depth > 0 && (stack->frames || stack->names)) {
		say(doc, ", %s ", lead);
		if (ordinal > 1)
			say(doc, "the %s call of ", cgdiff_ordinal(ordinal).text);
		put_code(doc,
			 stack->frames ? stack->frames[stack->depth - 1].call.name
				       : stack->names[stack->depth - 1],
			 doc->out->columns * 2 / 3);
	}
	say(doc, ":");
	end_block(doc, BLOCK_PARAGRAPH);
	if (stack->depth > 1 || has_sources(stack->frames, stack->depth))
		put_stack(doc, stack);
}

void put_hunk_place(const struct document *doc, const struct cgdiff_hunk *hunk)
{
	const struct stack stack = { NULL, hunk->stack, hunk->stack_depth, hunk->stack_omitted };
	put_threads(doc, hunk);
	put_place(doc, "in", &stack, hunk->ordinal);
}

void put_precision(const struct document *doc, const struct cgdiff_hunk *hunk, bool complete)
{
	if (hunk->precision == CGDIFF_DEPTH_CAPPED)
		put_block(doc, BLOCK_CAVEAT,
			  "Depth-capped: the log shows these calls' order, but not how they nest",
			  ".");
	else if (hunk->precision == CGDIFF_APPROXIMATE)
		say_block(
			doc, BLOCK_CAVEAT, "Approximate: %s.",
			complete ? "a smaller difference may exist; try a larger --window"
				 : "a guess from a short look ahead; leave out --first to be sure");
}

void put_code_line(const struct document *doc, const char *indent, const char *text)
{
	begin_block(doc, BLOCK_CODE);
	put_block(doc, BLOCK_CODE_LINE, indent, text);
	end_block(doc, BLOCK_CODE);
}

static void put_lines(const struct document *doc, const struct cgdiff_finding *first)
{
	for (int side = 0; side < 2; side++) {
		if (!first->source[side].file)
			continue;
		begin_block(doc, BLOCK_DETAIL);
		say(doc, "%c calls ", side_letter(side));
		put_code(doc, first->side[side]->call.name, doc->out->columns / 2);
		put_source(doc, "", first->source[side]);
		end_block(doc, BLOCK_DETAIL);
	}
	const struct cgdiff_finding *branch = first->branch;
	if (!branch)
		return;
	begin_block(doc, BLOCK_LEAD);
	say(doc, "The runs take different branches at ");
	put_words(doc, shown_path(branch->source[CGDIFF_A].file));
	say(doc, ":%u%c", branch->source[CGDIFF_A].number, branch->code ? ':' : '.');
	end_block(doc, BLOCK_LEAD);
	if (branch->code)
		put_code_line(doc, "  ", branch->code);
}

void put_divergence(const struct document *doc, const struct report *report)
{
	const struct cgdiff_finding *first = report->summary->first;
	const struct cgdiff_place *a = first->side[CGDIFF_A], *b = first->side[CGDIFF_B];
	const struct stack stack = { .frames = first->stack, .depth = first->stack_depth };
	if (report->summary->unrelated)
		say_block(doc, BLOCK_ALERT,
			  "These traces are unrelated: they have next to nothing in common.");
	begin_block(doc, BLOCK_PARAGRAPH);
	say(doc, first->promoted ? "B departs from the good runs" : "The runs diverge");
	if (has_children(report) && !process_of(first->hunk))
		say(doc, " in the first process");
	struct cgdiff_hunk hunk = *first->hunk;
	if (first->promoted && (a->action == CGDIFF_ABSENT || b->action == CGDIFF_ABSENT))
		hunk.side[CGDIFF_A].thread = hunk.side[CGDIFF_B].thread =
			(a->action == CGDIFF_ABSENT ? b : a)->thread;
	put_threads(doc, &hunk);
	if (!first->promoted && first->matched > 0)
		say(doc, " after %s", counted(first->matched, "matching call").text);
	else if (!first->promoted && a->action != CGDIFF_ABSENT && b->action != CGDIFF_ABSENT)
		say(doc, " at the first call");
	/* With no later call, nothing shows whether the last one had returned. */
	const bool both_end = a->action == CGDIFF_ENDS && b->action == CGDIFF_ENDS;
	put_place(doc, both_end ? "the last being" : "in", &stack, first->ordinal);
	put_sentence_block(doc, BLOCK_LEAD, first->sentence, first->names);
	put_commands(doc, first->hunk);
	put_precision(doc, first->hunk, report->summary->complete);
	put_lines(doc, first);
	put_hints(doc, first);
	for (size_t i = 0; i < report->notes.count; i++)
		put_block(doc, BLOCK_PARAGRAPH, report->notes.at[i], ".");
}

static void put_crash_report(const struct document *doc, int side, const char *text)
{
	put_gap(doc);
	say_block(doc, BLOCK_PARAGRAPH, "Valgrind on %c:", side_letter(side));
	begin_block(doc, BLOCK_CODE);
	for (size_t lines = 0; *text && lines < doc->renderer->code_lines; lines++) {
		char line[LONGEST_CODE_LINE];
		const size_t length = strcspn(text, "\n");
		snprintf(line, sizeof(line), "%.*s", (int)length, text);
		put_block(doc, BLOCK_CODE_LINE, line, "");
		text += length + (text[length] == '\n');
	}
	end_block(doc, BLOCK_CODE);
}

void put_crashes(const struct document *doc, const struct report *report)
{
	for (int side = 0; side < 2; side++)
		if (report->inputs[side]->crash_report)
			put_crash_report(doc, side, report->inputs[side]->crash_report);
}

void put_debugging_aids(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	if (summary->first)
		put_crashes(doc, report);
	for (size_t i = 0;
	     summary->outcome != CGDIFF_UNKNOWN && !summary->first && i < report->notes.count; i++)
		put_block(doc, BLOCK_PARAGRAPH, report->notes.at[i], ".");
	for (int side = 0; side < 2; side++) {
		if (!report->gdb[side])
			continue;
		put_gap(doc);
		say_block(doc, BLOCK_PARAGRAPH, "To stop %c %s:", side_letter(side),
			  report->gdb_stops_at_cause ? "at the cause" : "there");
		put_code_line(doc, "", report->gdb[side]);
	}
}
