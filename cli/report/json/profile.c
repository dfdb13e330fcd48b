/* The JSON report on two profiles: the keys of the one on logs, null where they need order. */
#include "report/json/json.h"

enum {
	DEEPEST_STACK = 256
};

/* The members that say what kind of difference an edge is, and where. */
static void json_place(struct json *json, const struct report *report,
		       const struct cgdiff_edge *edge)
{
	const char *frames[DEEPEST_STACK];
	const size_t depth =
		cgdiff_profile_stack(report->summary->costs, edge, frames, COUNT(frames));
	json_string(json, "kind",
		    cgdiff_kind_name(edge->calls[CGDIFF_A] == 0   ? CGDIFF_INSERTED
				     : edge->calls[CGDIFF_B] == 0 ? CGDIFF_REMOVED
								  : CGDIFF_LOOP));
	json_strings(json, "stack", frames, MIN(depth, COUNT(frames)));
	if (depth > COUNT(frames))
		json_number(json, "stack_omitted", depth - COUNT(frames));
	json_string(json, "caller", edge->caller);
	json_string(json, "callee", edge->callee);
}

static void json_part(struct json *json, const struct cgdiff_part *part)
{
	if (!part) {
		json_string(json, "part", NULL);
		return;
	}
	json_number(json, "part", part->number[part->number[CGDIFF_A] == 0]);
	json_string(json, "trigger", part->trigger);
	json_string(json, "precision",
		    cgdiff_precision_name(part->approximate ? CGDIFF_APPROXIMATE : CGDIFF_EXACT));
}

void json_profile_first(struct json *json, const struct report *report)
{
	const struct cgdiff_profile_summary *summary = report->costs;
	const struct cgdiff_edge *edge = summary->first;
	json_open(json, "first", '{', false);
	if (edge) {
		json_place(json, report, edge);
	} else {
		json_string(json, "kind", "cost");
		json_strings(json, "stack", NULL, 0);
	}
	json_string(json, "sentence", summary->sentence);
	json_string(json, "ordinal", NULL);
	json_part(json, summary->part);
	for (int side = 0; side < 2; side++) {
		json_open(json, side_key(side), '{', true);
		json_string(json, "thread", NULL);
		json_string(json, "line", NULL);
		json_string(json, "next",
			    edge && edge->calls[side] > edge->calls[!side] ? edge->callee : NULL);
		if (edge)
			json_number(json, "count", edge->calls[side]);
		json_close(json, '}');
	}
	json_strings(json, "hints", NULL, 0);
	json_close(json, '}');
}

static void json_edge(struct json *json, const struct report *report,
		      const struct cgdiff_edge *edge)
{
	json_open(json, NULL, '{', true);
	json_place(json, report, edge);
	for (int side = 0; side < 2; side++) {
		const uint64_t excess = edge->calls[side] - MIN(edge->calls[0], edge->calls[1]);
		json_open(json, side_key(side), '{', true);
		json_string(json, "line", NULL);
		json_number(json, "calls", excess);
		json_string(json, "name", excess > 0 ? edge->callee : NULL);
		json_number(json, "count", edge->calls[side]);
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void json_event(struct json *json, const struct report *report,
		       const struct cgdiff_event *event)
{
	json_open(json, NULL, '{', false);
	json_string(json, "event", event->name);
	for (int side = 0; side < 2; side++)
		json_integer(json, side_key(side), event->compared[side]);
	json_bool(json, "over_limit", event->over_limit);
	json_open(json, "functions", '[', false);
	for (size_t i = 0; i < shown_of(report, event->change_count, JSON_LIST_LENGTH); i++) {
		json_open(json, NULL, '{', true);
		json_string(json, "name", event->changes[i].name);
		for (int side = 0; side < 2; side++)
			json_integer(json, side_key(side), event->changes[i].own[side]);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

void json_profile_edges(struct json *json, const struct report *report)
{
	const struct cgdiff_profile_summary *summary = report->profile;
	json_open(json, "hunks", '[', false);
	for (size_t i = 0; i < shown_of(report, summary->edge_count, JSON_LIST_LENGTH); i++)
		json_edge(json, report, &summary->edges[i]);
	json_close(json, ']');
}

void json_costs(struct json *json, const struct report *report)
{
	const struct cgdiff_profile_summary *summary = report->costs;
	json_open(json, "costs", '[', false);
	for (size_t i = 0; i < summary->event_count; i++)
		if (summary->events[i].recorded[CGDIFF_A] && summary->events[i].recorded[CGDIFF_B])
			json_event(json, report, &summary->events[i]);
	json_close(json, ']');
}
