/* Compares each event of two profiles, in total and function by function. */
#include <stdlib.h>

#include "aspects/costs/diff.h"

static const char *describe(const struct cg_cost_column *column)
{
	static const struct {
		const char *name, *description;
	} known[] = {
		{ "Ir", "instructions" },
		{ "Iop", "integer operations" },
		{ "Fop", "floating-point operations" },
		{ "Kr", "bytes that the kernel read" },
		{ "Kw", "bytes that the kernel wrote" },
		{ "Dr", "data reads" },
		{ "Dw", "data writes" },
		{ "I1mr", "L1 instruction misses" },
		{ "D1mr", "L1 read misses" },
		{ "D1mw", "L1 write misses" },
		{ "ILmr", "last-level instruction misses" },
		{ "DLmr", "last-level read misses" },
		{ "DLmw", "last-level write misses" },
		{ "Bc", "conditional branches" },
		{ "Bcm", "conditional branches mispredicted" },
		{ "Bi", "indirect branches" },
		{ "Bim", "indirect branches mispredicted" },
		{ "Ge", "global bus events" },
		{ "sysCount", "system calls" },
	};
	for (size_t i = 0; !column->description && i < CG_COUNT(known); i++)
		if (strcmp(column->name, known[i].name) == 0)
			return known[i].description;
	return column->description;
}

static bool drops_costs(const struct cg_graph *graph)
{
	return cg_graph_has_rule(graph, CG_IGNORE | CG_FOCUS | CG_THREAD_RULE);
}

static bool is_compared(const struct cg_graph *graph, struct cg_cost_centre centre)
{
	const struct cg_node *node = &graph->nodes.at[graph->nodes.at[centre.symbol].target];
	return cg_graph_keeps_thread(graph, centre.thread) &&
	       (!cg_graph_has_rule(graph, CG_IGNORE | CG_FOCUS) || (node->reach & CG_REACH_FOCUS));
}

/* Adds one side's costs to `costs`, where `ids` finds a name's entry. */
static bool add_costs(const struct cg_graph *graph, int side, struct cgdiff_event *event,
		      struct cg_costs *costs, struct cg_map *ids)
{
	const struct cg_profile *profile = &graph->profile;
	const struct cg_cost_column *column = cg_profile_column(profile, cg_span_of(event->name));
	struct cgdiff_error *err = graph->context->err;
	event->recorded[side] = column != NULL;
	if (!column)
		return true;
	/* Lacking a summary, callgrind_annotate also adds in what stands under a count of 0. */
	event->total[side] = profile->has_summary ? column->stated : column->sum + column->uncalled;
	for (size_t i = 0; i < profile->centres.count; i++) {
		const int64_t own = cg_own_cost(column, i);
		if (own == 0 || !is_compared(graph, profile->centres.at[i]))
			continue;
		const uint32_t name = graph->nodes.at[profile->centres.at[i].symbol].name;
		const struct cgdiff_cost fresh = { .name = cg_name(graph->context->names, name) };
		size_t id;
		if (!cg_index_pair(ids, 0, name, &id, err) ||
		    (id == costs->count && !CG_PUSH(*costs, fresh, err)))
			return false;
		if (!cg_add_cost(&costs->at[id].own[side], own) ||
		    !cg_add_cost(&event->compared[side], own))
			return cg_fail(err, CGDIFF_ERR_LIMIT,
				       "%s has costs that add up to more than 2^62",
				       graph->trace->source.label);
	}
	return true;
}

static uint64_t size_of_change(const int64_t values[2])
{
	return (uint64_t)(CG_MAX(values[0], values[1]) - CG_MIN(values[0], values[1]));
}

static int largest_first(const void *left, const void *right)
{
	const struct cgdiff_cost *a = left, *b = right;
	const int order = cg_order(size_of_change(b->own), size_of_change(a->own));
	return order ? order : strcmp(a->name, b->name);
}

static bool is_over_limit(const struct cgdiff_profile_options *options, const int64_t values[2])
{
	const int64_t base[2] = { 0, values[0] };
	return options->limits_cost &&
	       (double)size_of_change(values) * 100 >
		       options->cost_limit_percent * (double)size_of_change(base);
}

/* With further good runs, the limit counts from the nearest end of their range. */
static bool is_within_noise(struct cgdiff_profile_diff *diff, const struct cgdiff_event *event)
{
	int64_t least = event->compared[CGDIFF_A], most = least;
	for (size_t i = 0; diff->noise && i < diff->noise->costs.count; i++) {
		const struct cg_good_cost *cost = &diff->noise->costs.at[i];
		if (strcmp(cost->event, event->name) == 0) {
			least = CG_MIN(least, cost->total);
			most = CG_MAX(most, cost->total);
		}
	}
	const int64_t b = event->compared[CGDIFF_B];
	return !is_over_limit(&diff->options,
			      (const int64_t[]){ CG_MAX(least, CG_MIN(most, b)), b }) &&
	       cg_add_limit(&diff->limits, &diff->fault, CG_LIMIT_COST_WITHIN_NOISE,
			    .numbers = { (uint64_t)CG_MAX(least, 0), (uint64_t)CG_MAX(most, 0) },
			    .texts = { event->name });
}

static bool compare_event(struct cgdiff_profile_diff *diff, const struct cg_cost_column *column)
{
	struct cgdiff_event *event = &diff->events[diff->summary.event_count];
	struct cg_costs *costs = &diff->changes[diff->summary.event_count++];
	*event = (struct cgdiff_event){ .name = column->name, .description = describe(column) };
	struct cg_map ids = { 0 };
	bool ok = true, stated = true;
	for (int side = 0; ok && side < diff->sides; side++) {
		const struct cg_graph *graph = &diff->graphs[side];
		ok = add_costs(graph, side, event, costs, &ids);
		stated &= graph->profile.has_summary && !drops_costs(graph);
	}
	free(ids.slots);
	/* A summary also covers the little that callgrind could give to no function. */
	if (stated)
		memcpy(event->compared, event->total, sizeof(event->compared));
	if (diff->sides == 2 && event->recorded[0] != event->recorded[1])
		return ok;
	event->over_limit =
		is_over_limit(&diff->options, event->compared) && !is_within_noise(diff, event);
	cg_sort(costs->at, costs->count, sizeof(*costs->at), largest_first);
	event->changes = costs->at;
	while (event->change_count < costs->count &&
	       size_of_change(costs->at[event->change_count].own) > 0)
		event->change_count++;
	return ok;
}

bool cg_compare_costs(struct cgdiff_profile_diff *diff)
{
	diff->summary.events = diff->events;
	for (int side = 0; side < diff->sides; side++) {
		const struct cg_profile *profile = &diff->graphs[side].profile;
		for (size_t i = 0; i < profile->column_count; i++) {
			const struct cg_cost_column *column = &profile->columns[i];
			const bool done =
				side == CGDIFF_B && cg_profile_column(&diff->graphs[0].profile,
								      cg_span_of(column->name));
			if (!done && !compare_event(diff, column))
				return false;
		}
	}
	return true;
}
