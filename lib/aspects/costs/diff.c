/* A comparison of two profiles: its course, its verdict and its words. */
#include "aspects/costs/diff.h"

#include <stdlib.h>

static bool is_profile(const struct cgdiff_trace *trace)
{
	return trace && trace->ops->format == CGDIFF_FORMAT_PROFILE;
}

static bool check_request(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2])
{
	diff->context.of_counts = !is_profile(traces[CGDIFF_A]) && !is_profile(traces[CGDIFF_B]);
	for (int side = 0; !diff->context.of_counts && side < 2; side++)
		if (traces[side] && !is_profile(traces[side]))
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

static bool warn_of_mismatch(struct cgdiff_profile_diff *diff, int side)
{
	const struct cgdiff_profile_summary *summary = &diff->summary;
	const char *label = diff->graphs[side].trace->source.label;
	struct cg_text events = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < summary->event_count; i++)
		if (!summary->events[i].recorded[!side])
			ok = cg_text_printf(&events, &diff->fault, " %s", summary->events[i].name);
	ok = ok && (!events.at || cg_strings_printf(&diff->caveats.warnings, &diff->fault,
						    "only %s records these events, so they are not "
						    "compared:%s",
						    label, events.at));
	free(events.at);
	return ok &&
	       (summary->parts[side] == 1 || summary->parts[!side] > 1 ||
		cg_strings_printf(&diff->caveats.warnings, &diff->fault,
				  "only %s has several parts, so their sum is compared", label));
}

static bool has_unnamed_difference(const struct cgdiff_profile_summary *summary, int side)
{
	for (size_t i = 0; i < summary->edge_count; i++)
		if (summary->edges[i].calls[!side] == 0 &&
		    cg_is_unnamed(cg_span_of(summary->edges[i].callee)))
			return true;
	return false;
}

static bool gather_caveats(struct cgdiff_profile_diff *diff)
{
	struct cg_caveat_list *list = &diff->caveats;
	struct cg_matcher *matchers[2] = { diff->graphs[0].matcher, diff->graphs[1].matcher };
	for (int side = 0; side < diff->sides; side++)
		if (!cg_trace_warnings(diff->graphs[side].trace, &list->warnings, &diff->fault) ||
		    (diff->sides == 2 && !warn_of_mismatch(diff, side)))
			return false;
	if (has_unnamed_difference(&diff->summary, CGDIFF_A) &&
	    has_unnamed_difference(&diff->summary, CGDIFF_B) &&
	    !cg_strings_printf(&list->warnings, &diff->fault,
			       "functions without a name are known by their address, which means "
			       "nothing across builds"))
		return false;
	size_t idle_count;
	if (!cg_find_idle_rules(matchers, (size_t)diff->sides, &list->notices, &list->idle_rules,
				&idle_count, &diff->fault))
		return false;
	cg_caveat_list_publish(list, idle_count);
	diff->summary.caveats = &list->lent;
	return true;
}

static bool has_cost(const struct cgdiff_profile_diff *diff, int side)
{
	for (size_t i = 0; i < diff->summary.event_count; i++)
		if (diff->events[i].compared[side] != 0 &&
		    (diff->sides == 1 || diff->events[i].recorded[!side]))
			return true;
	return false;
}

/* "The same" must rest on something: on calls, or on costs that have a limit. */
static bool check_evidence(struct cgdiff_profile_diff *diff, int side)
{
	const struct cg_source *source = &diff->graphs[side].trace->source;
	const struct cg_strings *notices = &diff->caveats.notices;
	struct cgdiff_error *err = &diff->fault;
	const bool judges_cost = diff->options.limits_cost || diff->sides == 1;
	if (diff->summary.compared[side] > 0 || (judges_cost && has_cost(diff, side)))
		return true;
	if (diff->summary.hidden[side].by_rules > 0)
		return cg_fail(err, CGDIFF_ERR_EMPTY, "the rules leave no call of %s: %s",
			       source->label,
			       notices->count > 0 ? notices->at[0] : "drop or narrow one of them");
	if (source->calls > 0)
		return cg_fail(err, CGDIFF_ERR_EMPTY,
			       "%s has no call of the program itself, only of the loader and the "
			       "runtime; --view all compares those",
			       source->label);
	return cg_fail(
		err, CGDIFF_ERR_EMPTY,
		has_cost(diff, side)
			? "%s has costs but no call counts; --cost-limit PERCENT compares costs"
			: "%s has no calls, and no costs to compare",
		source->label);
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

static bool say_count(struct cgdiff_profile_diff *diff, uint64_t calls)
{
	return calls <= 1 ? cg_text_printf(&diff->sentence, &diff->fault, calls ? "once" : "never")
			  : cg_text_printf(&diff->sentence, &diff->fault, "%s times",
					   cgdiff_cardinal(calls).text);
}

static bool say_edge(struct cgdiff_profile_diff *diff, const struct cgdiff_edge *edge)
{
	struct cg_text *text = &diff->sentence;
	struct cgdiff_error *err = &diff->fault;
	const int lead = edge->calls[CGDIFF_A] == 0;
	const char *caller = edge->caller, *callee = edge->callee;
	diff->summary.place = edge->callee;
	const bool ok =
		strcmp(caller, CG_ANY_CALLER) == 0
			? cg_text_printf(text, err, "%s is called ", callee)
			: cg_text_printf(text, err, "%s calls %s ",
					 strcmp(caller, CG_RUNTIME_CALLER) ? caller : "The runtime",
					 callee);
	return ok && say_count(diff, edge->calls[lead]) &&
	       cg_text_printf(text, err, " in %c, but ", "AB"[lead]) &&
	       say_count(diff, edge->calls[!lead]) &&
	       cg_text_printf(text, err, " in %c", "AB"[!lead]) &&
	       (!cg_departures_find(diff->noise, edge->caller, edge->callee) ||
		cg_text_printf(text, err, "; %s of the %u good runs makes that call",
			       lead == CGDIFF_B ? "none" : "each", diff->noise->good_runs));
}

static bool say_cost(struct cgdiff_profile_diff *diff, const struct cgdiff_event *event)
{
	const int64_t change = event->compared[1] - event->compared[0];
	diff->summary.place = event->change_count > 0 ? event->changes[0].name : event->name;
	return cg_text_printf(&diff->sentence, &diff->fault,
			      "%s is %s %s in B, which is over the limit", event->name,
			      cgdiff_cardinal((uint64_t)llabs(change)).text,
			      change > 0 ? "higher" : "lower");
}

static bool conclude(struct cgdiff_profile_diff *diff)
{
	struct cgdiff_profile_summary *summary = &diff->summary;
	bool ok = !summary->first || say_edge(diff, summary->first);
	for (size_t i = 0; ok && !diff->sentence.at && i < summary->event_count; i++)
		ok = !summary->events[i].over_limit || say_cost(diff, &summary->events[i]);
	summary->sentence = diff->sentence.at;
	summary->same = !summary->sentence;
	return ok;
}

/* Why a trace's counts cannot be narrowed by rules, in words that follow its name; else NULL. */
static const char *obstacle_to_rules(const struct cgdiff_trace *trace,
				     const struct cgdiff_rules *rules)
{
	if (cg_facts_get(&trace->source.facts, CG_FACT_RULE))
		return "was pruned of calls, but not of their counts";
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action == CG_THREAD_RULE)
			return "has the counts of all threads together";
	return cgdiff_rules_count(rules) > 0 && trace->claimed && !cg_trace_can_reopen(trace)
		       ? "cannot be read again"
		       : NULL;
}

/* Rules that narrowed one side alone would pass for a change in cost. */
static bool drop_unusable_rules(struct cgdiff_profile_diff *diff,
				struct cgdiff_trace *const traces[2])
{
	for (int side = 0; side < 2 && traces[side]; side++) {
		const char *obstacle = obstacle_to_rules(traces[side], diff->context.view.rules);
		if (!obstacle)
			continue;
		diff->context.view.rules = NULL;
		return cg_strings_printf(
			&diff->caveats.warnings, &diff->fault,
			"%s %s, so the costs are those of the whole run, whatever the rules",
			traces[side]->source.label, obstacle);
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
	if (!cg_compare_costs(diff))
		return false;
	cg_caveat_list_publish(&diff->caveats, 0);
	diff->summary.caveats = &diff->caveats.lent;
	return conclude(diff);
}

static bool compare(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2],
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
	return cg_compare_edges(diff) && cg_compare_costs(diff) && gather_caveats(diff) &&
	       check_limit_applies(diff) && check_evidence(diff, CGDIFF_A) &&
	       (diff->sides == 1 || check_evidence(diff, CGDIFF_B)) && conclude(diff);
}

enum cgdiff_status cgdiff_profile_diff_new(struct cgdiff_profile_diff **out, struct cgdiff_trace *a,
					   struct cgdiff_trace *b,
					   const struct cgdiff_profile_options *options,
					   struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_trace *const traces[2] = { a, b };
	*out = cg_allocate(sizeof(**out), &fault);
	if (*out && !compare(*out, traces, options)) {
		fault = (*out)->fault;
		cgdiff_profile_diff_free(*out);
		*out = NULL;
	}
	return cg_report(&fault, err);
}

void cgdiff_profile_diff_free(struct cgdiff_profile_diff *diff)
{
	if (!diff)
		return;
	for (int side = 0; side < 2; side++)
		cg_graph_free(&diff->graphs[side]);
	for (size_t i = 0; i < diff->summary.event_count; i++)
		free(diff->changes[i].at);
	cg_names_free(diff->context.names);
	free(diff->context.frames.at);
	free(diff->edges.at);
	free(diff->part_edges.at);
	free(diff->sentence.at);
	cg_caveat_list_free(&diff->caveats);
	free(diff);
}

const struct cgdiff_profile_summary *cgdiff_profile_summary(const struct cgdiff_profile_diff *diff)
{
	return &diff->summary;
}

size_t cgdiff_profile_stack(const struct cgdiff_profile_diff *diff, const struct cgdiff_edge *edge,
			    const char **frames, size_t room)
{
	const struct cg_graph_frame *frame = &diff->context.frames.at[edge->place];
	const size_t depth = frame->depth;
	for (size_t at = CG_MIN(room, depth); at > 0;
	     frame = &diff->context.frames.at[frame->parent])
		frames[--at] = frame->name;
	return depth;
}
