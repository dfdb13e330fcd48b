/* A comparison of two profiles: its course and its verdict. */
#include "aspects/costs/diff.h"

#include <stdlib.h>

static bool check_request(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2])
{
	diff->context.of_counts =
		!cg_is_profile(traces[CGDIFF_A]) && !cg_is_profile(traces[CGDIFF_B]);
	for (int side = 0; !diff->context.of_counts && side < 2; side++)
		if (traces[side] && !cg_is_profile(traces[side]))
			return cg_fail(
				&diff->fault, CGDIFF_ERR_USAGE,
				"%s is not a profile, and a profile, which holds no order of "
				"calls, can be compared only with another profile",
				traces[side]->source.label);
	if (diff->context.view.syscalls && !diff->context.of_counts)
		return cg_fail(&diff->fault, CGDIFF_ERR_USAGE,
			       "a profile holds no system calls to compare");
	return !diff->options.limits_cost || diff->options.cost_limit_percent >= 0 ||
	       cg_fail(&diff->fault, CGDIFF_ERR_USAGE, "a cost limit must be 0 or more");
}

static bool set_up_context(struct cg_graph_context *context)
{
	const struct cg_graph_frame outside = { 0 };
	context->names = cg_names_new(context->err);
	return context->names && CG_PUSH(context->frames, outside, context->err) &&
	       cg_names_add(context->names, cg_span_of(CG_RUNTIME_CALLER), &context->runtime_caller,
			    context->err) &&
	       cg_names_add(context->names, cg_span_of(CG_ANY_CALLER), &context->any_caller,
			    context->err);
}

static bool note_mismatch(struct cgdiff_profile_diff *diff, int side)
{
	const struct cgdiff_profile_summary *summary = &diff->summary;

	struct cg_text events = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < summary->event_count; i++)
		if (!summary->events[i].recorded[!side])
			ok = cg_text_printf(&events, &diff->fault, " %s", summary->events[i].name);
	ok = ok && (!events.at || cg_add_limit(&diff->limits, &diff->fault, CG_LIMIT_LONE_EVENTS,
					       .sides = cg_side_bit(side), .texts = { events.at }));
	free(events.at);
	return ok && (summary->parts[side] == 1 || summary->parts[!side] > 1 ||
		      cg_add_limit(&diff->limits, &diff->fault, CG_LIMIT_LONE_PARTS,
				   .sides = cg_side_bit(side)));
}

static bool has_unnamed_difference(const struct cgdiff_profile_summary *summary, int side)
{
	for (size_t i = 0; i < summary->edge_count; i++)
		if (summary->edges[i].calls[!side] == 0 &&
		    cg_is_unnamed(cg_span_of(summary->edges[i].callee)))
			return true;
	return false;
}

static bool gather_limits(struct cgdiff_profile_diff *diff)
{
	struct cg_matcher *matchers[2] = { diff->graphs[0].matcher, diff->graphs[1].matcher };
	for (int side = 0; side < diff->sides; side++)
		if (!cg_limits_add_stored(&diff->limits, &diff->graphs[side].trace->source.facts,
					  side, &diff->fault) ||
		    (diff->sides == 2 && !note_mismatch(diff, side)))
			return false;
	return (!has_unnamed_difference(&diff->summary, CGDIFF_A) ||
		!has_unnamed_difference(&diff->summary, CGDIFF_B) ||
		cg_add_limit(&diff->limits, &diff->fault, CG_LIMIT_KNOWN_BY_ADDRESS)) &&
	       cg_find_idle_rules(matchers, (size_t)diff->sides, &diff->limits, &diff->fault);
}

static bool check_limit_applies(struct cgdiff_profile_diff *diff)
{
	for (size_t i = 0; i < diff->summary.event_count; i++)
		if (diff->events[i].recorded[0] && diff->events[i].recorded[1])
			return true;
	return !diff->options.limits_cost || diff->sides == 1 ||
	       cg_fail(&diff->fault, CGDIFF_ERR_USAGE,
		       "the profiles have no event in common, so a cost limit cannot be checked");
}

static bool has_thread_rule(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action == CG_THREAD_RULE)
			return true;
	return false;
}

/* Rules that narrowed one side alone would pass for a change in cost. */
static bool drop_unusable_rules(struct cgdiff_profile_diff *diff,
				struct cgdiff_trace *const traces[2])
{
	const struct cgdiff_rules *rules = diff->context.view.rules;
	for (int side = 0; side < 2 && traces[side]; side++) {
		enum cg_limit_code code = CG_LIMIT_COSTS_READ_ONCE;
		if (cg_facts_get(&traces[side]->source.facts, CG_FACT_RULE))
			code = CG_LIMIT_COSTS_OF_PRUNED;
		else if (has_thread_rule(rules))
			code = CG_LIMIT_COSTS_OF_THREADS;
		else if (cgdiff_rules_count(rules) == 0 || !traces[side]->claimed ||
			 cg_trace_can_reopen(traces[side]))
			continue;
		diff->context.view.rules = NULL;
		return cg_add_limit(&diff->limits, &diff->fault, code, .sides = cg_side_bit(side));
	}
	return true;
}

/* A process hands in its counts as it ends, so one that was killed leaves none. */
static bool check_counts(struct cgdiff_profile_diff *diff, int side)
{
	const struct cg_source *source = &diff->graphs[side].trace->source;
	if (!diff->options.limits_cost)
		return true;
	if (cg_facts_get(&source->facts, CG_FACT_TRACER) &&
	    cg_facts_ending(&source->facts) == CGDIFF_ENDING_CUT_OFF)
		return cg_fail(&diff->fault, CGDIFF_ERR_INCONCLUSIVE,
			       "no verdict: %s is cut off, and a cost limit needs a whole run, "
			       "recorded with --keep counts",
			       source->label);
	return source->counts.count > 0 || cg_fail(&diff->fault, CGDIFF_ERR_USAGE,
						   "%s holds no costs for --cost-limit; record it "
						   "with --keep counts, or compare two profiles",
						   source->label);
}

static bool compare_counts(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2])
{
	if (!drop_unusable_rules(diff, traces))
		return false;
	for (int side = 0; side < 2 && traces[side]; side++)
		if (!cg_graph_build(&diff->graphs[side], traces[side], &diff->context) ||
		    !check_counts(diff, side))
			return false;
	return cg_compare_costs(diff);
}

bool cg_compare_profiles(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2],
			 const struct cgdiff_profile_options *options)
{
	struct cgdiff_error *err = diff->context.err = &diff->fault;
	diff->sides = traces[CGDIFF_B] ? 2 : 1;
	if (!cg_copy_options(&diff->options, sizeof(diff->options), options, err) ||
	    !cg_copy_options(&diff->context.view, sizeof(diff->context.view), diff->options.view,
			     err) ||
	    !check_request(diff, traces) || !set_up_context(&diff->context))
		return false;
	diff->noise = diff->context.view.rules ? diff->context.view.rules->departures : NULL;
	if (diff->context.of_counts)
		return compare_counts(diff, traces);
	for (int side = 0; side < 2; side++) {
		if (traces[side] &&
		    !cg_graph_build(&diff->graphs[side], traces[side], &diff->context))
			return false;
		diff->summary.hidden[side] = diff->graphs[side].hidden;
	}
	return cg_compare_edges(diff) && cg_compare_costs(diff) && gather_limits(diff) &&
	       check_limit_applies(diff);
}

void cg_profile_diff_release(struct cgdiff_profile_diff *diff)
{
	for (int side = 0; side < 2; side++)
		cg_graph_free(&diff->graphs[side]);
	for (size_t i = 0; i < diff->summary.event_count; i++)
		free(diff->changes[i].at);
	cg_names_free(diff->context.names);
	free(diff->context.frames.at);
	free(diff->edges.at);
	free(diff->part_edges.at);
	cg_limits_free(&diff->limits);
}
