/* What is said of two profiles, and of one. See cgdiff-profile(5). */
#include <stdlib.h>

#include "report/model/sections.h"

enum {
	SHOWN_EDGES = 20,
	SHOWN_FRAMES = 10,
	SHOWN_FOR_FIRST_EVENT = 8,
	SHOWN_FOR_OTHER_EVENTS = 3,
	COSTLIEST = 15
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

static void put_outermost_difference(const struct document *doc, const struct report *report)
{
	const char *frames[SHOWN_FRAMES];
	const size_t depth = cgdiff_profile_stack(report->summary->costs, report->profile->first,
						  frames, COUNT(frames)),
		     kept = MIN(depth, COUNT(frames));
	if (depth == 0)
		return;
	say_block(doc, BLOCK_PARAGRAPH, "The outermost difference is in:");
	put_stack(doc, &(struct stack){ .names = frames, .depth = kept, .omitted = depth - kept });
}

static void put_part(const struct document *doc, const struct cgdiff_part *part)
{
	const int side = part->number[CGDIFF_A] == 0;
	begin_block(doc, BLOCK_PARAGRAPH);
	say(doc, "The first part that differs is part %s",
	    cgdiff_cardinal(part->number[side]).text);
	if (part->number[!side] != part->number[side])
		say(doc, " of %c", side_letter(side));
	if (part->trigger) {
		say(doc, " (ended by ");
		put_words(doc, part->trigger);
	}
	say(doc, "%s", part->trigger ? ")." : ".");
	end_block(doc, BLOCK_PARAGRAPH);
	if (part->approximate)
		say_block(doc, BLOCK_CAVEAT,
			  "Approximate: the runs may be cut at different places.");
}

static const char *verdict_on_costs(const struct report *report)
{
	return report->costs->sentence         ? report->costs->sentence
	       : report->settings->limits_cost ? "Every cost is within the limit"
					       : "Costs count only with --cost-limit";
}

static void put_verdict(const struct document *doc, const struct report *report)
{
	const struct cgdiff_profile_summary *profile = report->profile;
	const bool has_calls = profile->compared[CGDIFF_A] + profile->compared[CGDIFF_B] > 0;
	say_block(doc, BLOCK_PARAGRAPH, "%s are compared.",
		  has_calls
			  ? "Profiles hold no order of calls, so their counts"
			  : "These profiles hold no order and no counts of calls, so their costs");
	if (profile->part)
		put_part(doc, profile->part);
	if (profile->first)
		put_outermost_difference(doc, report);
	begin_block(doc, BLOCK_LEAD);
	if (has_calls && !profile->first)
		say(doc, "The runs made the same calls. ");
	if (profile->sentence && profile->part)
		say(doc, "In that part: ");
	put_sentence(doc, verdict_on_costs(report), profile->names);
	say(doc, ".");
	end_block(doc, BLOCK_LEAD);
}

static void begin_table(const struct document *doc, const char *const *cells, const char *label)
{
	begin_block(doc, BLOCK_TABLE);
	begin_row(doc, BLOCK_HEAD_ROW, cells);
	put_words(doc, label);
	end_block(doc, BLOCK_HEAD_ROW);
}

static void put_edge(const struct document *doc, enum block row, const struct cgdiff_edge *edge,
		     bool both_sides)
{
	const struct cgdiff_number a = cgdiff_cardinal(edge->calls[CGDIFF_A]),
				   b = cgdiff_cardinal(edge->calls[CGDIFF_B]);
	const size_t taken = begin_row(doc, row, CELLS(a.text, both_sides ? b.text : NULL));
	const size_t room = name_room(doc->out, taken + 3);
	const size_t caller = put_code_within(doc, edge->caller, room / 2);
	put_words(doc, " > ");
	put_code_within(doc, edge->callee, room - MIN(caller, room / 2));
	end_block(doc, row);
}

static void put_edges(const struct document *doc, const struct report *report)
{
	const struct cgdiff_profile_summary *profile = report->profile;
	const size_t count = shown_of(report, profile->edge_count, SHOWN_EDGES);
	put_gap(doc);
	begin_table(doc, CELLS("calls in A", "calls in B"), "caller > callee, outermost first");
	for (const struct cgdiff_edge *edge = profile->edges; edge < profile->edges + count; edge++)
		put_edge(doc,
			 edge->calls[CGDIFF_A] == 0   ? BLOCK_ROW_B
			 : edge->calls[CGDIFF_B] == 0 ? BLOCK_ROW_A
						      : BLOCK_ROW,
			 edge, true);
	if (count < profile->edge_count) {
		begin_row(doc, BLOCK_ROW, CELLS("", ""));
		say(doc, "and %s more; --all lists them",
		    cgdiff_cardinal(profile->edge_count - count).text);
		end_block(doc, BLOCK_ROW);
	}
	end_block(doc, BLOCK_TABLE);
	put_totals(doc, report);
}

static size_t begin_cost(const struct document *doc, enum block row, const int64_t costs[2],
			 bool both_sides)
{
	const struct cgdiff_number a = signed_number(costs[CGDIFF_A], ""),
				   b = signed_number(costs[CGDIFF_B], ""),
				   change = signed_number(costs[CGDIFF_B] - costs[CGDIFF_A], "+");
	return begin_row(doc, row, CELLS(a.text, both_sides ? b.text : NULL, change.text));
}

/* The event's total, and under it `count` functions. */
static void put_event(const struct document *doc, const struct cgdiff_event *event, size_t count,
		      bool both_sides)
{
	const int64_t a = event->compared[CGDIFF_A], b = event->compared[CGDIFF_B];
	begin_cost(doc, BLOCK_TOTAL_ROW, event->compared, both_sides);
	put_words(doc, event->name);
	if (event->description) {
		say(doc, ", ");
		put_words(doc, event->description);
	}
	if (both_sides && a != 0 && a != b)
		say(doc, ": %+.2f%%", 100.0 * (double)(b - a) / (double)llabs(a));
	if (event->over_limit)
		say(doc, ", over the limit");
	end_block(doc, BLOCK_TOTAL_ROW);
	for (size_t i = 0; i < count; i++) {
		const size_t taken = begin_cost(doc, BLOCK_ROW, event->changes[i].own, both_sides);
		begin_block(doc, BLOCK_INDENTED);
		put_code(doc, event->changes[i].name, taken + 2);
		end_block(doc, BLOCK_INDENTED);
		end_block(doc, BLOCK_ROW);
	}
}

static void put_costs(const struct document *doc, const struct report *report)
{
	size_t events = 0;
	for (size_t i = 0; i < report->costs->event_count; i++) {
		const struct cgdiff_event *event = &report->costs->events[i];
		if (!event->recorded[CGDIFF_A] || !event->recorded[CGDIFF_B])
			continue;
		if (events++ == 0) {
			put_gap(doc);
			begin_table(doc, CELLS("cost in A", "cost in B", "change"),
				    "event, and where it changed most");
		}
		const size_t usual = events == 1 ? SHOWN_FOR_FIRST_EVENT : SHOWN_FOR_OTHER_EVENTS;
		put_event(doc, event, shown_of(report, event->change_count, usual), true);
	}
	if (events > 0)
		end_block(doc, BLOCK_TABLE);
}

void put_profile_differences(const struct document *doc, const struct report *report)
{
	put_verdict(doc, report);
	if (report->profile->edge_count > 0)
		put_edges(doc, report);
	put_costs(doc, report);
}

void put_counts(const struct document *doc, const struct report *report)
{
	if (!shows_costs(report))
		return;
	if (report->summary->first)
		put_gap(doc);
	put_block(doc, report->costs->same ? BLOCK_PARAGRAPH : BLOCK_LEAD, verdict_on_costs(report),
		  ".");
	put_costs(doc, report);
}

void put_profile_edges(const struct document *doc, const struct cgdiff_profile_summary *profile)
{
	begin_table(doc, CELLS("calls"),
		    "caller > callee, outermost first; a profile holds no order");
	for (size_t i = 0; i < profile->edge_count; i++)
		put_edge(doc, BLOCK_ROW, &profile->edges[i], false);
	end_block(doc, BLOCK_TABLE);
}

void put_profile_costs(const struct document *doc, const struct cgdiff_profile_summary *profile)
{
	begin_block(doc, BLOCK_TABLE);
	for (size_t i = 0; i < profile->event_count; i++) {
		const size_t usual = i == 0 ? COSTLIEST : SHOWN_FOR_OTHER_EVENTS;
		put_gap(doc);
		put_event(doc, &profile->events[i], MIN(profile->events[i].change_count, usual),
			  false);
	}
	end_block(doc, BLOCK_TABLE);
}
