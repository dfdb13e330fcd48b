/* Noise in profiles, which is in how often each edge is taken and in what the whole run costs. */
#include "plan/noise/learn.h"

enum {
	MOST_PARTS = 64 /* A round finds the noise that shows only within one part. */
};

struct profile_pair {
	struct cgdiff_trace *traces[2];
	struct cgdiff_profile_diff *diff;
};

/* NULL on failure. Close the pair either way. */
static const struct cgdiff_profile_summary *
compare(struct profile_pair *pair, struct cgdiff_trace *a, struct cgdiff_trace *other,
	const struct cgdiff_view *view, struct cgdiff_error *err)
{
	/* Without a cost limit, profiles that have costs but no calls would be refused. */
	const struct cgdiff_profile_options options = {
		.size = sizeof(options),
		.view = view,
		.limits_cost = cgdiff_trace_info(a)->format == CGDIFF_FORMAT_PROFILE
	};
	pair->diff = NULL;
	return cg_reopen_pair(pair->traces, a, other, err) &&
			       cgdiff_profile_diff_new(&pair->diff, pair->traces[0],
						       pair->traces[1], &options, err) == CGDIFF_OK
		       ? cgdiff_profile_summary(pair->diff)
		       : NULL;
}

static void close_pair(const struct profile_pair *pair)
{
	cgdiff_profile_diff_free(pair->diff);
	cg_close_pair(pair->traces);
}

static bool spell_rule(struct cg_text *text, const struct cgdiff_edge *edge,
		       struct cgdiff_error *err)
{
	return cg_spell_rule(text, "ignore-count", edge->caller, edge->callee, err);
}

static bool is_one_sided(const struct cgdiff_edge *edge)
{
	return edge->calls[CGDIFF_A] == 0 || edge->calls[CGDIFF_B] == 0;
}

/* `optional` gets the rules for the edges that only some good runs have. */
static bool find_optional(struct cg_interner *optional,
			  const struct cgdiff_profile_summary *summary, struct cgdiff_error *err)
{
	struct cg_text text = { 0 };
	uint32_t id;
	for (size_t i = 0; i < summary->edge_count; i++)
		if (is_one_sided(&summary->edges[i]) && spell_rule(&text, &summary->edges[i], err))
			cg_intern(optional, text.at, text.count, &id, err);
	free(text.at);
	return !cg_failed(err);
}

static bool add_departures(struct cg_departures *departures, const struct cg_interner *optional,
			   const struct cgdiff_profile_summary *summary, struct cgdiff_error *err)
{
	struct cg_text text = { 0 };
	uint32_t id;
	for (size_t i = 0; i < summary->edge_count; i++) {
		const struct cgdiff_edge *edge = &summary->edges[i];
		if (!is_one_sided(edge) || !spell_rule(&text, edge, err) ||
		    cg_find_interned(optional, text.at, text.count, &id))
			continue;
		struct cg_departure *departure =
			cg_departures_add(departures, edge->caller, edge->callee, err);
		if (departure)
			departure->side = edge->calls[CGDIFF_A] > 0 ? CGDIFF_A : CGDIFF_B;
	}
	free(text.at);
	return !cg_failed(err);
}

static bool find_departures(struct cg_departures *departures, const struct cg_noise_runs *runs,
			    const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct cg_interner *optional = cg_allocate(sizeof(*optional), err);
	bool ok = optional != NULL;
	for (size_t i = 0; ok && i <= runs->good_count; i++) {
		struct profile_pair pair;
		const bool is_good = i < runs->good_count;
		const struct cgdiff_profile_summary *summary =
			compare(&pair, runs->a, is_good ? runs->good[i] : runs->b, view, err);
		ok = summary && (is_good ? find_optional(optional, summary, err)
					 : add_departures(departures, optional, summary, err));
		close_pair(&pair);
	}
	if (optional)
		cg_interner_free(optional);
	free(optional);
	return ok;
}

/* Returns whether there is more to learn. */
static bool learn_round(struct cgdiff_rules *rules, struct cgdiff_trace *a,
			struct cgdiff_trace *good, const struct cgdiff_view *view,
			struct cgdiff_error *err)
{
	struct profile_pair pair;
	struct cg_text text = { 0 };
	const struct cgdiff_profile_summary *summary = compare(&pair, a, good, view, err);
	for (size_t i = 0; summary && i < summary->edge_count; i++)
		if (spell_rule(&text, &summary->edges[i], err))
			cg_rules_add_learnt(rules, text.at, err);
	const bool has_parts = summary && summary->part;
	free(text.at);
	close_pair(&pair);
	return has_parts && !cg_failed(err);
}

bool cg_learn_edges(struct cgdiff_rules *rules, struct cg_departures *departures,
		    const struct cg_noise_runs *runs, const struct cgdiff_view *view,
		    struct cgdiff_error *err)
{
	if (!find_departures(departures, runs, view, err))
		return false;
	for (size_t i = 0; i < runs->good_count && !cg_failed(err); i++)
		for (int round = 0;
		     round < MOST_PARTS && learn_round(rules, runs->a, runs->good[i], view, err);
		     round++)
			continue;
	return !cg_failed(err);
}

bool cg_learn_costs(struct cg_departures *departures, const struct cg_noise_runs *runs,
		    const struct cgdiff_view *view, struct cgdiff_error *err)
{
	for (size_t i = 0; i < runs->good_count && !cg_failed(err); i++) {
		struct profile_pair pair;
		const struct cgdiff_profile_summary *summary =
			compare(&pair, runs->a, runs->good[i], view, err);
		for (size_t k = 0; summary && k < summary->event_count; k++) {
			const struct cgdiff_event *event = &summary->events[k];
			const struct cg_good_cost cost = {
				cg_departures_keep(departures, event->name, err), event->compared[1]
			};
			if (cost.event && event->recorded[0] && event->recorded[1])
				(void)CG_PUSH(departures->costs, cost, err);
		}
		close_pair(&pair);
	}
	return !cg_failed(err);
}
