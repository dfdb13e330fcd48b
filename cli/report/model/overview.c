/* What is said of a comparison as a whole: its inputs, its totals, and what it left out. */
#include <string.h>

#include "report/model/sections.h"

enum {
	NAMES_SET_ASIDE = 3,
	NAME_SET_ASIDE_WIDTH = 26
};

/* The path may say it all, as does the command line that `run` was given. */
static bool command_adds_to_path(const struct cgdiff_trace_info *info)
{
	size_t path = strlen(info->path), command = info->command ? strlen(info->command) : 0;
	while (path > 0 && command > 0) {
		if (strchr("'\"\\", info->command[command - 1]))
			command--;
		else if (strchr("'\"\\", info->path[path - 1]))
			path--;
		else if (info->path[--path] != info->command[--command])
			return true;
	}
	return info->command && (command > 0 || (path > 0 && info->path[path - 1] != ' '));
}

void append_ending(char *text, size_t size, const struct cgdiff_trace_info *info)
{
	const size_t used = strlen(text);
	if (info->ending == CGDIFF_ENDING_SIGNAL)
		snprintf(text + used, size - used, ", died of %s", info->signal);
	else if (info->ending == CGDIFF_ENDING_CUT_OFF)
		snprintf(text + used, size - used, ", cut off");
	else if (info->exit_status >= 0)
		snprintf(text + used, size - used, ", exit status %d", info->exit_status);
}

/* "1,200 calls in 3 processes and 5 threads" */
static void describe_extent(char *text, size_t size, const struct report *report, int side)
{
	const uint32_t processes = report->inputs[side]->processes;
	const uint64_t pieces =
		report->profile ? report->profile->parts[side] : report->summary->threads[side];
	int used =
		snprintf(text, size, "%s", counted(report->summary->compared[side], "call").text);
	if (processes > 1)
		used += snprintf(text + used, size - (size_t)used, " in %s processes",
				 cgdiff_cardinal(processes).text);
	if (pieces > processes)
		snprintf(text + used, size - (size_t)used, " %s %s", processes > 1 ? "and" : "in",
			 counted(pieces, report->profile ? "part" : "thread").text);
}

/* As under `run CMD_A CMD_B -- ARG`. */
static bool command_extends_path(const struct cgdiff_trace_info *info)
{
	const size_t length = strlen(info->path);
	return info->command && strncmp(info->command, info->path, length) == 0 &&
	       info->command[length] == ' ';
}

void put_inputs(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const bool commands = command_adds_to_path(report->inputs[CGDIFF_A]) ||
			      command_adds_to_path(report->inputs[CGDIFF_B]);
	struct input_line lines[2];
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *info = report->inputs[side];
		struct input_line *line = &lines[side];
		*line = (struct input_line){ info->path, commands ? info->command : NULL,
					     "read in part" };
		if (command_extends_path(report->inputs[CGDIFF_A]) &&
		    command_extends_path(report->inputs[CGDIFF_B])) {
			line->path = info->command;
			line->command = NULL;
		}
		if (summary->complete)
			describe_extent(line->extent, sizeof(line->extent), report, side);
		if (!report->profile)
			append_ending(line->extent, sizeof(line->extent), info);
	}
	if (summary->toolchains)
		put_block(doc, BLOCK_ALERT, summary->toolchains, ".");
	doc->renderer->inputs(doc, lines);
	put_gap(doc);
}

void put_agreement(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	uint32_t kinds = 0;
	if (summary->verdict)
		put_block(doc, BLOCK_LEAD, summary->verdict, ".");
	if (summary->verdict && summary->first)
		put_gap(doc);
	if (summary->outcome != CGDIFF_UNKNOWN)
		return;
	for (size_t i = 0; i < summary->limit_count; i++)
		if (summary->limits[i].hole) {
			put_block(doc, BLOCK_DETAIL, summary->limits[i].text, ".");
			kinds |= 1U << summary->limits[i].kind;
		}
	for (size_t i = 0; i < report->notes.count; i++)
		put_block(doc, BLOCK_DETAIL, report->notes.at[i], ".");
	begin_block(doc, BLOCK_PARAGRAPH);
	for (uint32_t kind = 0, said = 0; kinds >> kind; kind++)
		if (kinds >> kind & 1)
			say(doc, "%s%s",
			    said++ ? "," : "To judge by what the traces hold, add --accept ",
			    cgdiff_doubt_name((enum cgdiff_doubt)kind));
	say(doc, ".");
	end_block(doc, BLOCK_PARAGRAPH);
}

void put_totals(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	put_gap(doc);
	if (!summary->complete) {
		say_block(doc, BLOCK_CAVEAT,
			  "Reading stopped here (--first), so later differences are not counted.");
		return;
	}
	begin_block(doc, BLOCK_PARAGRAPH);
	say_block(doc, BLOCK_STRONG, "%s:", counted(summary->hunks, "difference").text);
	say(doc, " %s only in A, %s only in B.", counted(summary->only[CGDIFF_A], "call").text,
	    cgdiff_cardinal(summary->only[CGDIFF_B]).text);
	if (!report->profile)
		say(doc, " The runs %s in step.", summary->end_in_step ? "end" : "do not end");
	end_block(doc, BLOCK_PARAGRAPH);
}

void put_hidden(const struct document *doc, const char *label, const struct cgdiff_hidden *a,
		const struct cgdiff_hidden *b)
{
	const struct {
		uint64_t a, b;
		const char *what;
	} kinds[] = {
		{ a->runtime, b->runtime, "inside the loader and the C runtime (see --view all)" },
		{ a->generated, b->generated, "into unnamed generated code" },
		{ a->by_rules, b->by_rules, "dropped by rules" },
	};
	size_t said = 0;
	for (size_t i = 0; i < COUNT(kinds); i++) {
		if (kinds[i].a + kinds[i].b == 0)
			continue;
		if (said == 0)
			begin_block(doc, BLOCK_FOOTNOTE);
		say(doc, "%s", said++ == 0 ? label : "; ");
		if (kinds[i].a == kinds[i].b)
			say(doc, "%s %s", counted(kinds[i].a, "call").text, kinds[i].what);
		else
			say(doc, "%s and %s calls %s", cgdiff_cardinal(kinds[i].a).text,
			    cgdiff_cardinal(kinds[i].b).text, kinds[i].what);
	}
	if (said == 0)
		return;
	say(doc, ".");
	end_block(doc, BLOCK_FOOTNOTE);
}

static void end_list(const struct document *doc, size_t count, size_t shown, const char *advice)
{
	if (count > shown)
		say_block(doc, BLOCK_ITEM, "and %s more%s", cgdiff_cardinal(count - shown).text,
			  advice);
	end_block(doc, BLOCK_LIST);
}

/* A pruned dump's rules apply to both sides, though nobody gave them now. */
static void put_stored_rules(const struct document *doc, struct cgdiff_trace *const *traces)
{
	const int side = !cgdiff_trace_fact(traces[CGDIFF_A], "rule", &(size_t){ 0 });
	size_t position = 0, count = 0;
	const char *rule = cgdiff_trace_fact(traces[side], "rule", &position);
	if (!rule)
		return;
	say_block(doc, BLOCK_CAPTION, "%c was stored with these rules", side_letter(side));
	begin_block(doc, BLOCK_LIST);
	for (; rule; rule = cgdiff_trace_fact(traces[side], "rule", &position))
		if (count++ < doc->renderer->list_lines)
			put_block(doc, BLOCK_ITEM, rule, "");
	end_list(doc, count, doc->renderer->list_lines, "");
}

static void put_noise(const struct document *doc, const struct report *report)
{
	const struct cgdiff_rules *rules = report->summary->rules;
	const size_t most = shown_of(report, SIZE_MAX, doc->renderer->list_lines);
	size_t count = 0;
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++) {
		if (!cgdiff_rules_is_learnt(rules, i))
			continue;
		if (count == 0) {
			say_block(doc, BLOCK_CAPTION,
				  "Discounted as noise, since the %s differ there",
				  counted(cgdiff_rules_good_runs(rules), "good run").text);
			begin_block(doc, BLOCK_LIST);
		}
		if (count++ < most)
			put_block(doc, BLOCK_ITEM, cgdiff_rules_text(rules, i), "");
	}
	if (count > 0)
		end_list(doc, count, most, " (--all or --save-rules lists them)");
}

void put_approximation(const struct document *doc, const struct cgdiff_summary *summary)
{
	if (summary->complete && summary->approximate_hunks > 0 && summary->hunks > 1)
		say_block(doc, BLOCK_CAVEAT,
			  "Approximate: %s of them; a larger --window may find smaller ones.",
			  cgdiff_cardinal(summary->approximate_hunks).text);
}

static void put_set_aside(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const size_t shown = shown_of(report, summary->set_aside_count, NAMES_SET_ASIDE);
	uint64_t calls[2] = { 0, 0 };
	/* Where nothing else differs, the report has shown these calls. */
	if (shown == 0 || (summary->verdict && summary->first && !summary->same))
		return;
	for (size_t i = 0; i < summary->set_aside_count; i++)
		for (int side = 0; side < 2; side++)
			calls[side] += summary->set_aside[i].calls[side];
	begin_block(doc, report->settings->all ? BLOCK_CAPTION : BLOCK_FOOTNOTE);
	say(doc, "Set aside as inlining, builtins or library code: %s in A and %s in B",
	    counted(calls[CGDIFF_A], "call").text, cgdiff_cardinal(calls[CGDIFF_B]).text);
	if (report->settings->all) {
		end_block(doc, BLOCK_CAPTION);
		begin_block(doc, BLOCK_TABLE);
		for (const struct cgdiff_count *count = summary->set_aside;
		     count < summary->set_aside + shown; count++) {
			put_code(doc, count->name,
				 begin_row(doc, BLOCK_ROW,
					   CELLS(cgdiff_cardinal(count->calls[CGDIFF_A]).text,
						 cgdiff_cardinal(count->calls[CGDIFF_B]).text)));
			end_block(doc, BLOCK_ROW);
		}
		end_block(doc, BLOCK_TABLE);
		return;
	}
	for (size_t i = 0; i < shown; i++) {
		say(doc, i == 0 ? ", of " : ", ");
		put_code_within(doc, summary->set_aside[i].name, NAME_SET_ASIDE_WIDTH);
	}
	if (summary->set_aside_count > shown)
		say(doc, " and %s more (--all lists them)",
		    cgdiff_cardinal(summary->set_aside_count - shown).text);
	say(doc, ".");
	end_block(doc, BLOCK_FOOTNOTE);
}

void put_omissions(const struct document *doc, const struct report *report)
{
	const struct cgdiff_hidden *hidden = report->summary->hidden;
	put_stored_rules(doc, report->summary->traces);
	put_noise(doc, report);
	put_set_aside(doc, report);
	put_unread(doc, report);
	if (has_costs(report) && !shows_costs(report))
		say_block(doc, BLOCK_FOOTNOTE,
			  "Not compared: the counts of operations (see --cost-limit).");
	if (report->summary->complete)
		put_hidden(doc, shows_costs(report) ? "\nNot compared: " : "Not compared: ",
			   &hidden[CGDIFF_A], &hidden[CGDIFF_B]);
}
