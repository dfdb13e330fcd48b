/* The text reports on two profiles, and on one. */
#include <stdlib.h>

#include "profile/profile.h"
#include "report/text.h"
#include "report/tree.h"
#include "support/escape.h"

enum {
	SHOWN_EDGES = 20,
	SHOWN_FRAMES = 10,
	SHOWN_FOR_FIRST_EVENT = 8,
	SHOWN_FOR_OTHER_EVENTS = 3,
	COSTLIEST = 15,
	LONGEST_COMMAND = 60,
	NUMBER_WIDTH = 14,
};

/* `plus` goes before a number above 0. */
static struct cgdiff_number signed_number(int64_t value, const char *plus)
{
	struct cgdiff_number number;
	snprintf(number.text, sizeof(number.text), "%.1s%.30s",
		 value < 0   ? "-"
		 : value > 0 ? plus
			     : "",
		 cgdiff_cardinal((uint64_t)llabs(value)).text);
	return number;
}

static size_t shown(const struct profile_report *report, size_t count, size_t usual)
{
	return report->settings->all ? count : MIN(count, usual);
}

static void put_inputs(const struct sink *out, const struct profile_report *report)
{
	const struct cgdiff_profile_summary *summary = report->summary;
	const size_t room = out->columns ? LONGEST_COMMAND : 0;
	size_t path_width = 0, command_width = 0;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *info = report->inputs[side];
		path_width = MAX(path_width, put_text(NULL, info->path) + 3);
		if (info->command)
			command_width = MAX(command_width, put_name(NULL, info->command, room) + 3);
	}
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *info = report->inputs[side];
		set_style(out, side == CGDIFF_A ? STYLE_A : STYLE_B);
		fprintf(out->file, "%c  ", side_letter(side));
		const size_t path = put_text(out->file, info->path);
		set_style(out, STYLE_PLAIN);
		fprintf(out->file, "%*s", (int)(path_width - path), "");
		const size_t command = info->command ? put_name(out->file, info->command, room) : 0;
		fprintf(out->file, "%*s%s call%s", (int)(command_width - command), "",
			cgdiff_cardinal(summary->compared[side]).text,
			plural(summary->compared[side]));
		if (summary->parts[side] > 1)
			fprintf(out->file, " in %s parts",
				cgdiff_cardinal(summary->parts[side]).text);
		fputc('\n', out->file);
	}
}

static void put_stack(const struct sink *out, const struct profile_report *report,
		      const struct cgdiff_edge *edge)
{
	const char *frames[SHOWN_FRAMES];
	const size_t depth = cgdiff_profile_stack(report->diff, edge, frames, COUNT(frames));
	fputs(depth > 0 ? "The outermost difference is in:\n  " : "", out->file);
	set_style(out, STYLE_PLACE);
	if (depth > COUNT(frames))
		fprintf(out->file, "(%s frames) > ", cgdiff_cardinal(depth - COUNT(frames)).text);
	for (size_t i = 0; i < MIN(depth, COUNT(frames)); i++) {
		fputs(i > 0 ? " > " : "", out->file);
		put_name(out->file, frames[i], name_room(out, out->columns / 3));
	}
	set_style(out, STYLE_PLAIN);
	fputs(depth > 0 ? "\n" : "", out->file);
}

static void put_part(const struct sink *out, const struct cgdiff_part *part)
{
	const int side = part->number[CGDIFF_A] == 0;
	fprintf(out->file, "The first part that differs is part %s",
		cgdiff_cardinal(part->number[side]).text);
	if (part->number[!side] != part->number[side])
		fprintf(out->file, " of %c", side_letter(side));
	if (part->trigger) {
		fputs(" (ended by ", out->file);
		put_text(out->file, part->trigger);
		fputc(')', out->file);
	}
	fputs(part->approximate ? ".\nApproximate: the runs may be cut at different places.\n"
				: ".\n",
	      out->file);
}

static void put_verdict(const struct sink *out, const struct profile_report *report)
{
	const struct cgdiff_profile_summary *summary = report->summary;
	const bool counted = summary->compared[CGDIFF_A] + summary->compared[CGDIFF_B] > 0;
	fputs(counted ? "Profiles hold no order of calls, so their counts are compared.\n"
		      : "These profiles hold no order and no counts of calls, so their costs are "
			"compared.\n",
	      out->file);
	if (summary->part)
		put_part(out, summary->part);
	if (summary->first)
		put_stack(out, report, summary->first);
	set_style(out, STYLE_BOLD);
	if (counted && !summary->first)
		fputs("The runs made the same calls. ", out->file);
	if (summary->sentence) {
		fputs(summary->part ? "In that part: " : "", out->file);
		put_text(out->file, summary->sentence);
		fputc('.', out->file);
	} else {
		fputs(report->settings->limits_cost ? "Every cost is within the limit."
						    : "Costs count only with --cost-limit.",
		      out->file);
	}
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
}

static void put_edge_names(const struct sink *out, const struct cgdiff_edge *edge, int taken)
{
	const size_t room = name_room(out, (size_t)taken + 3);
	const size_t caller = put_name(out->file, edge->caller, room / 2);
	fputs(" > ", out->file);
	put_name(out->file, edge->callee, room - MIN(caller, room / 2));
}

static void put_edges(const struct sink *out, const struct profile_report *report)
{
	const struct cgdiff_profile_summary *summary = report->summary;
	const size_t count = shown(report, summary->edge_count, SHOWN_EDGES);
	fprintf(out->file, "\n %*s %*s   caller > callee, outermost first\n", NUMBER_WIDTH - 1,
		"calls in A", NUMBER_WIDTH, "calls in B");
	for (size_t i = 0; i < count; i++) {
		const struct cgdiff_edge *edge = &summary->edges[i];
		const bool appeared = edge->calls[CGDIFF_A] == 0,
			   vanished = edge->calls[CGDIFF_B] == 0;
		set_style(out, appeared ? STYLE_B : vanished ? STYLE_A : STYLE_PLAIN);
		put_edge_names(out, edge,
			       fprintf(out->file, "%c%*s %*s   ",
				       appeared   ? '+'
				       : vanished ? '-'
						  : ' ',
				       NUMBER_WIDTH - 1,
				       cgdiff_cardinal(edge->calls[CGDIFF_A]).text, NUMBER_WIDTH,
				       cgdiff_cardinal(edge->calls[CGDIFF_B]).text));
		set_style(out, STYLE_PLAIN);
		fputc('\n', out->file);
	}
	if (count < summary->edge_count)
		fprintf(out->file, "%*s   and %s more; --all lists them\n", 2 * NUMBER_WIDTH + 1,
			"", cgdiff_cardinal(summary->edge_count - count).text);
	fprintf(out->file, "\n%s difference%s: %s call%s only in A, %s only in B.\n",
		cgdiff_cardinal(summary->edge_count).text, plural(summary->edge_count),
		cgdiff_cardinal(summary->only[CGDIFF_A]).text, plural(summary->only[CGDIFF_A]),
		cgdiff_cardinal(summary->only[CGDIFF_B]).text);
}

static void put_event_name(const struct sink *out, const struct cgdiff_event *event)
{
	put_text(out->file, event->name);
	if (event->description) {
		fputs(", ", out->file);
		put_text(out->file, event->description);
	}
}

static size_t put_change(const struct sink *out, const int64_t values[2])
{
	return (size_t)fprintf(out->file, "%*s %*s %*s   ", NUMBER_WIDTH,
			       signed_number(values[0], "").text, NUMBER_WIDTH,
			       signed_number(values[1], "").text, NUMBER_WIDTH,
			       signed_number(values[1] - values[0], "+").text);
}

static void put_event(const struct sink *out, const struct cgdiff_event *event, size_t count)
{
	const int64_t *compared = event->compared;
	set_style(out, STYLE_BOLD);
	put_change(out, compared);
	put_event_name(out, event);
	if (compared[0] != 0 && compared[0] != compared[1])
		fprintf(out->file, ": %+.2f%%",
			100.0 * (double)(compared[1] - compared[0]) / (double)llabs(compared[0]));
	fputs(event->over_limit ? ", over the limit" : "", out->file);
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
	for (size_t i = 0; i < count; i++) {
		const size_t taken =
			put_change(out, event->changes[i].own) + put_indent(out->file, 1);
		put_name(out->file, event->changes[i].name, name_room(out, taken));
		fputc('\n', out->file);
	}
}

static void put_costs(const struct sink *out, const struct profile_report *report)
{
	size_t events = 0;
	for (size_t i = 0; i < report->summary->event_count; i++) {
		const struct cgdiff_event *event = &report->summary->events[i];
		if (!event->recorded[CGDIFF_A] || !event->recorded[CGDIFF_B])
			continue;
		if (events++ == 0)
			fprintf(out->file, "\n%*s %*s %*s   event, and where it changed most\n",
				NUMBER_WIDTH, "cost in A", NUMBER_WIDTH, "cost in B", NUMBER_WIDTH,
				"change");
		put_event(out, event,
			  shown(report, event->change_count,
				events == 1 ? SHOWN_FOR_FIRST_EVENT : SHOWN_FOR_OTHER_EVENTS));
	}
}

void put_profile_report(const struct sink *out, const struct profile_report *report)
{
	const struct cgdiff_profile_summary *summary = report->summary;
	put_inputs(out, report);
	fputc('\n', out->file);
	put_verdict(out, report);
	if (summary->edge_count > 0)
		put_edges(out, report);
	put_costs(out, report);
	put_hidden(out, "\nNot compared: ", &summary->hidden[CGDIFF_A], &summary->hidden[CGDIFF_B]);
}

static void put_stats(const struct sink *out, const struct profile_report *report)
{
	const struct cgdiff_profile_summary *summary = report->summary;
	const struct cgdiff_trace_info *info = report->inputs[CGDIFF_A];
	if (info->command) {
		fputs("Command  ", out->file);
		put_text(out->file, info->command);
		fputc('\n', out->file);
	}
	fprintf(out->file, "Calls    %s of %s counted\nParts    %s\n",
		cgdiff_cardinal(summary->compared[CGDIFF_A]).text,
		cgdiff_cardinal(info->calls).text, cgdiff_cardinal(summary->parts[CGDIFF_A]).text);
	put_hidden(out, "Hidden   ", summary->hidden, summary->hidden);
	for (size_t i = 0; i < summary->event_count; i++) {
		const struct cgdiff_event *event = &summary->events[i];
		fprintf(out->file, "\n%*s   ", NUMBER_WIDTH,
			signed_number(event->compared[CGDIFF_A], "").text);
		put_event_name(out, event);
		fputc('\n', out->file);
		const size_t count =
			MIN(event->change_count, i == 0 ? COSTLIEST : SHOWN_FOR_OTHER_EVENTS);
		for (size_t k = 0; k < count; k++) {
			const int taken =
				fprintf(out->file, "%*s     ", NUMBER_WIDTH,
					signed_number(event->changes[k].own[CGDIFF_A], "").text);
			put_name(out->file, event->changes[k].name, name_room(out, (size_t)taken));
			fputc('\n', out->file);
		}
	}
}

void put_profile(const struct sink *out, const struct profile_report *report, bool stats)
{
	const struct cgdiff_profile_summary *summary = report->summary;
	if (stats || summary->edge_count == 0) {
		put_stats(out, report);
		return;
	}
	fprintf(out->file, "%*s   caller > callee, outermost first; a profile holds no order\n",
		NUMBER_WIDTH, "calls");
	for (size_t i = 0; i < summary->edge_count; i++) {
		const struct cgdiff_edge *edge = &summary->edges[i];
		put_edge_names(out, edge,
			       fprintf(out->file, "%*s   ", NUMBER_WIDTH,
				       cgdiff_cardinal(edge->calls[CGDIFF_A]).text));
		fputc('\n', out->file);
	}
}
