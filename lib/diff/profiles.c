/* The verdict on two profiles, or on the costs of two recordings. */
#include "aspects/costs/diff.h"
#include "diff/caveats.h"
#include "words/findings.h"
#include "words/limits.h"

static bool has_cost(const struct cgdiff_profile_diff *diff, int side)
{
	for (size_t i = 0; i < diff->summary.event_count; i++)
		if (diff->events[i].compared[side] != 0 &&
		    (diff->sides == 1 || diff->events[i].recorded[!side]))
			return true;
	return false;
}

/* "The same" must rest on something: on calls, or on costs that have a limit. */
static bool check_grounds(struct cgdiff_profile_diff *diff, int side)
{
	const struct cg_source *source = &diff->graphs[side].trace->source;
	struct cgdiff_error *err = &diff->fault;
	const bool judges_cost = diff->options.limits_cost || diff->sides == 1;
	if (diff->summary.compared[side] > 0 || (judges_cost && has_cost(diff, side)))
		return true;
	if (diff->summary.hidden[side].by_rules > 0)
		return cg_blame_rules(source->label, &diff->limits, err);
	if (source->calls > 0)
		return cg_blame_view(source->label, err);
	return cg_fail(
		err, CGDIFF_ERR_EMPTY,
		has_cost(diff, side)
			? "%s has costs but no call counts; --cost-limit PERCENT compares costs"
			: "%s has no calls, and no costs to compare",
		source->label);
}

static void conclude(struct cgdiff_profile_diff *diff)
{
	struct cgdiff_profile_summary *summary = &diff->summary;
	const struct cgdiff_edge *edge = summary->first;
	struct cg_sentence sentence = { 0 };
	if (edge) {
		const bool departs = cg_departures_find(diff->noise, edge->caller, edge->callee);
		sentence = cg_word_edge(diff->words, edge, departs ? diff->noise->good_runs : 0);
		summary->place = edge->callee;
	}
	for (size_t i = 0; !sentence.text && i < summary->event_count; i++) {
		const struct cgdiff_event *event = &summary->events[i];
		if (!event->over_limit)
			continue;
		sentence = cg_word_cost(diff->words, event);
		summary->place = event->change_count > 0 ? event->changes[0].name : event->name;
	}
	summary->sentence = sentence.text;
	summary->names = sentence.names;
	summary->same = !sentence.text;
	summary->caveats = &diff->limits.lent;
}

static bool compare(struct cgdiff_profile_diff *diff, struct cgdiff_trace *const traces[2],
		    const struct cgdiff_profile_options *options)
{
	const struct cg_source *const sources[] = { &traces[CGDIFF_A]->source,
						    &traces[traces[CGDIFF_B] != NULL]->source };
	diff->words = cg_allocate(sizeof(*diff->words), &diff->fault);
	if (!diff->words || !cg_compare_profiles(diff, traces, options))
		return false;
	diff->words->err = &diff->fault;
	for (int side = 0; !diff->context.of_counts && side < diff->sides; side++)
		if (!check_grounds(diff, side))
			return false;
	conclude(diff);
	cg_word_limits(&diff->limits, sources, 0, &diff->fault);
	return !cg_failed(&diff->fault);
}

enum cgdiff_status cgdiff_profile_diff_new(struct cgdiff_profile_diff **out, struct cgdiff_trace *a,
					   struct cgdiff_trace *b,
					   const struct cgdiff_profile_options *options,
					   struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = cg_allocate(sizeof(**out), &fault);
	if (*out && !compare(*out, (struct cgdiff_trace *const[]){ a, b }, options)) {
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
	if (diff->words)
		cg_words_free(diff->words);
	free(diff->words);
	cg_profile_diff_release(diff);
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
