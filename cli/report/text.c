/* The text report: the first divergence in full, then the rest in sum. */
#include "report/text.h"

#include <string.h>

#include "report/report.h"
#include "report/rows.h"
#include "report/tree.h"
#include "support/escape.h"

enum {
	OUTER_FRAMES = 2,
	INNER_FRAMES = 8,
	STACK_COLUMNS = 100,
	LONGEST_COMMAND = 60,
	CRASH_LINES = 12,
	RULE_LINES = 10
};

void put_ending(const struct sink *out, const struct cgdiff_trace_info *info)
{
	if (info->ending == CGDIFF_ENDING_SIGNAL) {
		fputs(", died of ", out->file);
		put_text(out->file, info->signal);
	} else if (info->ending == CGDIFF_ENDING_CUT_OFF) {
		fputs(", cut off", out->file);
	} else if (info->exit_status >= 0) {
		fprintf(out->file, ", exit status %d", info->exit_status);
	}
}

void put_extent(const struct sink *out, const struct cgdiff_summary *summary, int side)
{
	if (summary->complete)
		fprintf(out->file, "%s call%s", cgdiff_cardinal(summary->compared[side]).text,
			plural(summary->compared[side]));
	else
		fputs("read in part", out->file);
	if (summary->threads[side] > 1 && summary->complete)
		fprintf(out->file, " in %s threads", cgdiff_cardinal(summary->threads[side]).text);
}

/* NULL if the path says it all, as does the command line that `run` was given. */
static const char *command_to_show(const struct cgdiff_trace_info *info)
{
	if (!info->command)
		return NULL;
	size_t path = strlen(info->path), command = strlen(info->command);
	while (path > 0 && command > 0) {
		if (strchr("'\"\\", info->command[command - 1]))
			command--;
		else if (strchr("'\"\\", info->path[path - 1]))
			path--;
		else if (info->path[--path] != info->command[--command])
			return info->command;
	}
	return command > 0 || (path > 0 && info->path[path - 1] != ' ') ? info->command : NULL;
}

static void put_inputs(const struct report *report)
{
	const struct sink *out = &report->out;
	const size_t command_room = out->columns ? LONGEST_COMMAND : 0;
	size_t path_width = 0, command_width = 0;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *info = report->inputs[side];
		path_width = MAX(path_width, put_text(NULL, info->path));
		if (command_to_show(info))
			command_width =
				MAX(command_width, put_name(NULL, info->command, command_room) + 3);
	}
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *info = report->inputs[side];
		set_style(out, side == CGDIFF_A ? STYLE_A : STYLE_B);
		fprintf(out->file, "%c  ", side_letter(side));
		const size_t path = put_text(out->file, info->path);
		set_style(out, STYLE_PLAIN);
		fprintf(out->file, "%*s", (int)(path_width - path + 3), "");
		const size_t command = info->command && command_width
					       ? put_name(out->file, info->command, command_room)
					       : 0;
		fprintf(out->file, "%*s", (int)(command_width - MIN(command, command_width)), "");
		put_extent(out, report->summary, side);
		put_ending(out, info);
		fputc('\n', out->file);
	}
}

static void put_source(const struct sink *out, const char *before, const struct source_line *source)
{
	if (!source->file)
		return;
	fputs(before, out->file);
	put_text(out->file, source->file);
	fprintf(out->file, ":%u", source->line);
}

/* A stack to be shown. `ordinals` and `sources` may be NULL. */
struct stack {
	const char *const *names;
	size_t depth, omitted;
	const uint64_t *ordinals;
	const struct source_line *sources;
};

/* Frames follow each other on a line, or with sources stand one below the other. */
static void put_stack(const struct sink *out, const struct stack *stack)
{
	const size_t columns = out->columns ? out->columns : STACK_COLUMNS,
		     room = name_room(out, out->columns / 3);
	size_t taken = 0;
	set_style(out, STYLE_PLACE);
	for (size_t i = 0; i < stack->depth; i++) {
		const bool elided =
			(i == 0 && stack->omitted > 0) ||
			(i == OUTER_FRAMES && stack->depth > OUTER_FRAMES + INNER_FRAMES + 1);
		char suffix[48] = "";
		if (elided) {
			snprintf(suffix, sizeof(suffix), "(%s frames)",
				 cgdiff_cardinal(stack->omitted + stack->depth - INNER_FRAMES - i)
					 .text);
			i = stack->depth - INNER_FRAMES - 1;
		} else if (stack->ordinals && stack->ordinals[i] > 1 && i + 1 < stack->depth) {
			snprintf(suffix, sizeof(suffix), " #%s",
				 cgdiff_cardinal(stack->ordinals[i]).text);
		}
		const char *name = elided ? "" : stack->names[i];
		const size_t width = put_name(NULL, name, room) + strlen(suffix) + strlen(" > ");
		const bool breaks = taken > 0 && (stack->sources || taken + width > columns);
		fputs(taken == 0 ? "  " : breaks ? "\n  > " : " > ", out->file);
		taken = (breaks ? 1 : taken) + width;
		put_name(out->file, name, room);
		fputs(suffix, out->file);
		if (stack->sources && !elided)
			put_source(out, "   ", &stack->sources[i]);
	}
	set_style(out, STYLE_PLAIN);
	if (stack->depth > 0)
		fputc('\n', out->file);
}

void put_threads(const struct sink *out, const struct cgdiff_thread threads[2])
{
	const struct cgdiff_thread main_thread = { 1, 1 };
	if (!threads[0].number || !threads[1].number ||
	    (same_thread(threads[0], main_thread) && same_thread(threads[1], main_thread)))
		return;
	fputs(" in ", out->file);
	put_thread(out->file, threads[0]);
	if (!same_thread(threads[0], threads[1])) {
		fputs(" of A and ", out->file);
		put_thread(out->file, threads[1]);
		fputs(" of B", out->file);
	}
}

void put_parting(const struct sink *out, const struct cgdiff_divergence *first)
{
	fputs("The runs part", out->file);
	put_threads(out,
		    (struct cgdiff_thread[]){ first->side[0]->thread, first->side[1]->thread });
	if (first->matched > 0)
		fprintf(out->file, " after %s matching call%s",
			cgdiff_cardinal(first->matched).text, plural(first->matched));
	else if (first->side[0]->action != CGDIFF_ABSENT && first->side[1]->action != CGDIFF_ABSENT)
		fputs(" at the first call", out->file);
}

/* ", in the 3rd call of f:" and the stack. */
static void put_place(const struct sink *out, const struct stack *stack, uint64_t ordinal)
{
	if (stack->depth > 0) {
		fputs(", in ", out->file);
		if (ordinal > 1)
			fprintf(out->file, "the %s call of ", cgdiff_ordinal(ordinal).text);
		put_name(out->file, stack->names[stack->depth - 1],
			 name_room(out, out->columns * 2 / 3));
	}
	fputs(":\n", out->file);
	if (stack->depth > 1 || stack->sources)
		put_stack(out, stack);
}

const char *precision_remark(enum cgdiff_precision precision, bool complete)
{
	if (precision == CGDIFF_DEPTH_CAPPED)
		return "Depth-capped: the log shows these calls' order, but not how they nest.";
	if (precision == CGDIFF_EXACT)
		return "";
	return complete ? "Approximate: a smaller difference may exist; try a larger --window."
			: "Approximate: a guess from a short look ahead; leave out --first to be "
			  "sure.";
}

static void put_sentence(const struct sink *out, enum style style, const char *sentence)
{
	set_style(out, style);
	put_text(out->file, sentence);
	fputc('.', out->file);
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
}

static void put_account(const struct sink *out, const struct cgdiff_hunk *hunk,
			const struct cgdiff_explanation *explanation, bool complete)
{
	put_sentence(out, STYLE_BOLD, explanation->sentence);
	if (hunk->precision != CGDIFF_EXACT)
		fprintf(out->file, "%s\n", precision_remark(hunk->precision, complete));
}

static void put_findings(const struct sink *out, const struct cgdiff_divergence *first,
			 const struct findings *findings)
{
	for (int side = 0; side < 2; side++) {
		if (!findings->calls[side].file)
			continue;
		fprintf(out->file, "  %c calls ", side_letter(side));
		put_name(out->file, first->side[side]->call.name, name_room(out, out->columns / 2));
		put_source(out, "   ", &findings->calls[side]);
		fputc('\n', out->file);
	}
	if (findings->branch.file) {
		set_style(out, STYLE_BOLD);
		put_source(out, "The runs take different branches at ", &findings->branch);
		set_style(out, STYLE_PLAIN);
		fputs(findings->branch_text ? ":\n    " : ".", out->file);
		put_text(out->file, findings->branch_text ? findings->branch_text : "");
		fputc('\n', out->file);
	}
	for (size_t i = 0; i < findings->notes.count; i++)
		put_sentence(out, STYLE_PLAIN, findings->notes.at[i]);
}

static void put_divergence(const struct sink *out, const struct cgdiff_summary *summary,
			   const struct findings *findings)
{
	const struct cgdiff_divergence *first = summary->first;
	const struct stack stack = { first->stack, first->stack_depth, 0,
				     first->side[CGDIFF_A]->ordinals, findings->frames };
	if (summary->unrelated)
		put_sentence(out, STYLE_BOLD,
			     "These traces are unrelated: they have next to nothing in common");
	put_parting(out, first);
	put_place(out, &stack, first->ordinal);
	put_account(out, first->hunk, first->explanation, summary->complete);
	for (size_t i = 0; i < first->hint_count; i++)
		put_sentence(out, STYLE_PLAIN, first->hints[i]);
	put_findings(out, first, findings);
}

static void put_crash_report(const struct sink *out, int side, const char *report)
{
	fprintf(out->file, "\nValgrind on %c:\n", side_letter(side));
	for (size_t lines = 0; *report && lines < CRASH_LINES; lines++) {
		char line[512];
		const size_t length = strcspn(report, "\n");
		snprintf(line, sizeof(line), "  %.*s", (int)length, report);
		put_text(out->file, line);
		fputc('\n', out->file);
		report += length + (report[length] == '\n');
	}
}

static void put_hidden_count(const struct sink *out, const char **separator, uint64_t a, uint64_t b,
			     const char *what)
{
	if (a + b == 0)
		return;
	fprintf(out->file, "%s%s", *separator, cgdiff_cardinal(a).text);
	if (a != b)
		fprintf(out->file, " and %s", cgdiff_cardinal(b).text);
	fprintf(out->file, " call%s %s", a == b ? plural(a) : "s", what);
	*separator = "; ";
}

void put_hidden(const struct sink *out, const char *label, const struct cgdiff_hidden *a,
		const struct cgdiff_hidden *b)
{
	const char *separator = label;
	put_hidden_count(out, &separator, a->runtime, b->runtime,
			 "inside the loader and the C runtime (see --view all)");
	put_hidden_count(out, &separator, a->generated, b->generated,
			 "into unnamed generated code");
	put_hidden_count(out, &separator, a->by_rules, b->by_rules, "dropped by rules");
	if (separator != label)
		fputs(".\n", out->file);
}

static void put_noise(const struct sink *out, const struct string_list *noise, bool all)
{
	const size_t shown = all ? noise->count : MIN(noise->count, RULE_LINES);
	if (noise->count > 0)
		fputs("Discounted as noise, since good runs differ there:\n", out->file);
	for (size_t i = 0; i < shown; i++) {
		fputs("  ", out->file);
		put_text(out->file, noise->at[i]);
		fputc('\n', out->file);
	}
	if (shown < noise->count)
		fprintf(out->file, "  and %s more (--all or --save-rules lists them)\n",
			cgdiff_cardinal(noise->count - shown).text);
}

/* A pruned dump's rules apply to both sides, though nobody gave them now. */
static void put_stored_rules(const struct sink *out, struct cgdiff_trace *const *traces)
{
	const int side = !cgdiff_trace_fact(traces[CGDIFF_A], "rule", &(size_t){ 0 });
	const char *rule;
	size_t count = 0;
	for (size_t position = 0; (rule = cgdiff_trace_fact(traces[side], "rule", &position));) {
		if (count == 0)
			fprintf(out->file, "%c was stored with these rules:\n", side_letter(side));
		if (count++ >= RULE_LINES)
			continue;
		fputs("  ", out->file);
		put_text(out->file, rule);
		fputc('\n', out->file);
	}
	if (count > RULE_LINES)
		fprintf(out->file, "  and %s more\n", cgdiff_cardinal(count - RULE_LINES).text);
}

static void keep_hunk(struct report *report, const struct cgdiff_hunk *hunk,
		      const struct cgdiff_explanation *explanation)
{
	const struct sink *spool = &report->spool;
	const struct stack stack = { hunk->stack, hunk->stack_depth, hunk->stack_omitted, NULL,
				     NULL };
	fprintf(spool->file, "\nDifference %s", cgdiff_cardinal(report->hunks_kept + 1).text);
	put_threads(spool, (struct cgdiff_thread[]){ hunk->side[0].thread, hunk->side[1].thread });
	put_place(spool, &stack, hunk->ordinal);
	put_account(spool, hunk, explanation, true);
	put_rows(spool, explanation, report->settings->side_by_side);
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	return gather_hunks(report, report->settings->all ? UINT64_MAX : 0, keep_hunk, err);
}

static bool put_differences(struct report *report)
{
	const struct sink *out = &report->out;
	const struct cgdiff_summary *summary = report->summary;
	put_divergence(out, summary, &report->findings);
	if (report->hunks_kept < 2)
		put_rows(out, summary->first->explanation, report->settings->side_by_side);
	else if (!spool_drain(&report->spool, out))
		return false;
	for (int side = 0; side < 2; side++)
		if (report->inputs[side]->crash_report)
			put_crash_report(out, side, report->inputs[side]->crash_report);
	for (int side = 0; side < 2; side++) {
		if (!report->findings.gdb[side])
			continue;
		fprintf(out->file, "\nTo stop %c there:\n  ", side_letter(side));
		put_text(out->file, report->findings.gdb[side]);
		fputc('\n', out->file);
	}
	fputc('\n', out->file);
	put_totals(out, summary);
	return true;
}

static bool write_report(struct report *report)
{
	const struct sink *out = &report->out;
	const struct cgdiff_summary *summary = report->summary;
	put_inputs(report);
	fputc('\n', out->file);
	if (summary->same)
		put_sentence(out, STYLE_BOLD, summary->verdict);
	else if (!put_differences(report))
		return false;
	put_stored_rules(out, report->traces);
	put_noise(out, &report->findings.noise, report->settings->all);
	if (summary->complete)
		put_hidden(out, "Not compared: ", &summary->hidden[CGDIFF_A],
			   &summary->hidden[CGDIFF_B]);
	return true;
}

const struct report_writer text_writer = { gather, write_report, NULL };
