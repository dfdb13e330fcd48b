/*
 * Learns rules under which two good runs are the same. It goes down from the root through the calls
 * that both runs make equally often, to where they first do not, and tries the narrowest rule
 * there. If a later round finds the same place again, that rule did not do, and a wider one
 * replaces it.
 */
#include <stdlib.h>

#include "formats/trace.h"
#include "plan/noise/census.h"
#include "plan/noise/learn.h"
#include "view/rules/pattern.h"

enum {
	MOST_ROUNDS = 64,
	BOTH_SIDES = 1 << CGDIFF_A | 1 << CGDIFF_B,
	SHARE_TO_BE_RELATED = 4 /* A quarter of the smaller run's stacks. */
};

struct learner {
	struct cg_census census;
	struct cgdiff_rules *rules;
	struct cgdiff_error *err;
	struct cg_interner
		known; /* The texts of the rules before this round, then of those wanted. */
	uint32_t earlier_rules;
	struct cg_text text;
	CG_ARRAY(uint32_t) pending;
};

static const char *name_of(const struct learner *learner, uint32_t context)
{
	return cg_interned(&learner->census.names, learner->census.contexts.at[context].name)
		->bytes;
}

static void put_pattern(struct learner *learner, uint32_t context)
{
	cg_append_pattern(&learner->text, cg_span_of(name_of(learner, context)), "", learner->err);
}

/* Spells "KEYWORD CALLER -> CALLEE" into `text`. Either context may be 0, which leaves it out. */
static struct cg_span spell(struct learner *learner, const char *keyword, uint32_t caller,
			    uint32_t callee)
{
	learner->text.count = 0;
	cg_text_printf(&learner->text, learner->err, "%s ", keyword);
	if (caller)
		put_pattern(learner, caller);
	if (caller && callee)
		cg_text_printf(&learner->text, learner->err, CG_CALLER_ARROW);
	if (callee)
		put_pattern(learner, callee);
	return (struct cg_span){ learner->text.at, learner->text.count };
}

/* Adds the rule unless it is there. Returns whether it is still untried. */
static bool try_rule(struct learner *learner, const char *keyword, uint32_t caller, uint32_t callee)
{
	const struct cg_span text = spell(learner, keyword, caller, callee);
	const uint32_t fresh = learner->known.table.count;
	uint32_t id;
	if (cg_failed(learner->err) ||
	    !cg_intern(&learner->known, text.at, text.length, &id, learner->err))
		return true;
	if (id == fresh)
		cg_rules_add_learnt(learner->rules, text.at, learner->err);
	return id >= learner->earlier_rules;
}

static void withdraw_rule(struct learner *learner, const char *keyword, uint32_t caller,
			  uint32_t callee)
{
	const struct cg_span text = spell(learner, keyword, caller, callee);
	if (!cg_failed(learner->err))
		cg_rules_withdraw(learner->rules, text.at);
}

/* As try_rule, for a rule that keeps the calls. Another stack may have ruled them out just now. */
static bool try_gently(struct learner *learner, const char *keyword, uint32_t parent,
		       uint32_t child)
{
	const struct cg_span wider = spell(learner, "ignore", parent, child);
	return cg_failed(learner->err) || cg_rules_contain(learner->rules, wider.at) ||
	       try_rule(learner, keyword, parent, child);
}

static void give_up_on(struct learner *learner, uint32_t parent, uint32_t child)
{
	withdraw_rule(learner, "ignore-repeats", parent, child);
	withdraw_rule(learner, "unordered", parent, child);
	try_rule(learner, "ignore", parent, child);
}

#define FOR_CHILDREN(child, contexts, parent)                                                      \
	for (uint32_t child = (contexts)[parent].first_child; (child);                             \
	     (child) = (contexts)[child].next_sibling)

/* `pattern` starts with the caller and its arrow. */
static void withdraw_rules_of_caller(struct cgdiff_rules *rules, struct cg_span pattern)
{
	const struct cg_span caller = cg_span_head(pattern, cg_find(pattern, CG_CALLER_ARROW));
	for (size_t i = rules->list.count; i-- > 0;) {
		const struct cg_rule *rule = &rules->list.at[i];
		if (rule->learnt && rule->caller && cg_equals(caller, rule->caller))
			cg_rules_withdraw(rules, rule->text);
	}
}

static bool is_synchronising(const struct learner *learner, uint32_t context)
{
	const struct cg_span name = cg_span_of(name_of(learner, context));
	return cg_starts_with(name, "pthread_mutex_") || cg_starts_with(name, "pthread_cond_");
}

/*
 * A function that takes its locks a different number of times, and not in a plain loop, does
 * whatever the other threads leave it to do. A few runs show only some of its ways:
 *
 *	feed(lock unlock copy lock signal unlock)    feed(lock unlock new_worker copy)
 *
 * The loop around it then reads and writes as the answers come, in any order. A thread's first
 * frame holds too much for either rule.
 */
static void give_up_on_coordinator(struct learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->census.contexts.at;
	bool coordinates = false;
	FOR_CHILDREN (child, contexts, parent)
		coordinates |= is_synchronising(learner, child) &&
			       spell(learner, "ignore", parent, child).at &&
			       cg_rules_contain(learner->rules, learner->text.at);
	if (!coordinates || contexts[parent].parent == 0)
		return;
	spell(learner, "ignore", parent, 0);
	if (!cg_text_printf(&learner->text, learner->err, CG_CALLER_ARROW "*"))
		return;
	withdraw_rules_of_caller(learner->rules,
				 cg_span_from(cg_span_of(learner->text.at), strlen("ignore ")));
	cg_rules_add_learnt(learner->rules, learner->text.at, learner->err);
	uint32_t round = parent;
	while (round != 0 && !contexts[round].repeats)
		round = contexts[round].parent;
	const uint32_t loop = contexts[round].parent;
	if (contexts[loop].parent != 0)
		try_rule(learner, "unordered", loop, 0);
}

/* Some children are called more often in one run. */
static void learn_counts(struct learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->census.contexts.at;
	bool untried = false;
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].callers || (contexts[child].batches && parent == 0))
			untried |= try_rule(learner, "ignore", parent, child);
		else if (contexts[child].batches)
			untried |= try_gently(learner, "ignore-repeats", parent, child);
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].callers || (contexts[child].batches && !untried))
			give_up_on(learner, parent, child);
	give_up_on_coordinator(learner, parent);
}

/* The children do the same in both runs, but not in the same order, or not for the same caller. */
static void learn_order(struct learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->census.contexts.at;
	bool untried = false;
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].places && parent != 0 && contexts[parent].child_sets == 0)
			untried |= try_gently(learner, "unordered", parent, child);
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].places && !untried)
			give_up_on(learner, parent, child);
}

static void learn_under(struct learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->census.contexts.at;
	bool counts_differ = false, callees_differ = false;
	FOR_CHILDREN (child, contexts, parent) {
		if (contexts[child].callers || contexts[child].batches)
			counts_differ = true;
		else if (contexts[child].subtrees)
			callees_differ = CG_PUSH(learner->pending, child, learner->err);
	}
	if (counts_differ)
		learn_counts(learner, parent);
	else if (!callees_differ)
		learn_order(learner, parent);
}

/* Otherwise all generated code would pass for noise. Each process has a map of its own. */
static bool check_names(const struct learner *learner, struct cgdiff_trace *const traces[2])
{
	const struct cg_census *census = &learner->census;
	for (int side = 0; side < 2; side++)
		if (census->named_generated[!side] && !census->named_generated[side] &&
		    census->unnamed_generated[side])
			return cg_fail(
				learner->err, CGDIFF_ERR_USAGE,
				"%s has no names for its generated code, as %s has; store it with "
				"its own map first: cgdiff pack --jit-map MAP %s -o DUMP",
				traces[side]->source.label, traces[!side]->source.label,
				traces[side]->source.label);
	return true;
}

static bool check_kinship(const struct learner *learner, struct cgdiff_trace *const traces[2])
{
	size_t contexts[BOTH_SIDES + 1] = { 0 };
	for (size_t i = 1; i < learner->census.contexts.count; i++)
		contexts[learner->census.contexts.at[i].sides]++;
	const size_t shared = contexts[BOTH_SIDES];
	const char *labels[2] = { traces[0]->source.label, traces[1]->source.label };
	return shared * SHARE_TO_BE_RELATED >=
		       shared + CG_MIN(contexts[1 << CGDIFF_A], contexts[1 << CGDIFF_B]) ||
	       cg_fail(learner->err, CGDIFF_ERR_USAGE,
		       "%s has too little in common with %s to be another good run of it",
		       labels[1], labels[0]);
}

static bool check_endings(const struct learner *learner, struct cgdiff_trace *const traces[2])
{
	const struct cgdiff_trace_info *a = cgdiff_trace_info(traces[0]),
				       *b = cgdiff_trace_info(traces[1]);
	return a->ending == b->ending ||
	       cg_fail(learner->err, CGDIFF_ERR_USAGE,
		       "%s is not as good a run as %s: its ending is '%s', not '%s'", b->path,
		       a->path, cgdiff_ending_name(b->ending), cgdiff_ending_name(a->ending));
}

static bool learn(struct learner *learner, struct cgdiff_trace *const traces[2],
		  const struct cgdiff_view *given)
{
	struct cgdiff_error *err = learner->err;
	struct cgdiff_view view;
	if (!cg_copy_options(&view, sizeof(view), given, err))
		return false;
	view.size = sizeof(view);
	view.rules = learner->rules;
	/* What is left of runs whose jobs have cancelled says little of their kinship. */
	const bool has_tasks = cg_rules_have_action(learner->rules, CG_TASK);
	if (!(has_tasks
		      ? cg_census_add_pools(&learner->census, traces, &view, err)
		      : cg_census_add(&learner->census, CGDIFF_A, traces[0], &view, err) &&
				cg_census_add(&learner->census, CGDIFF_B, traces[1], &view, err)) ||
	    !check_names(learner, traces) || (!has_tasks && !check_kinship(learner, traces)) ||
	    !check_endings(learner, traces))
		return false;
	for (size_t i = 0; i < cgdiff_rules_count(learner->rules); i++) {
		const char *text = cgdiff_rules_text(learner->rules, i);
		uint32_t id;
		if (!cg_intern(&learner->known, text, strlen(text), &id, err))
			return false;
	}
	learner->earlier_rules = learner->known.table.count;
	for (size_t i = 0; i < learner->census.lone_chores.count; i++)
		try_rule(learner, "ignore", learner->census.lone_chores.at[i].caller,
			 learner->census.lone_chores.at[i].callee);
	if (learner->census.contexts.at[0].subtrees)
		learn_under(learner, 0);
	while (learner->pending.count > 0 && !cg_failed(err))
		learn_under(learner, learner->pending.at[--learner->pending.count]);
	return learner->known.table.count > learner->earlier_rules;
}

enum cgdiff_status cgdiff_rules_learn(struct cgdiff_rules *rules, struct cgdiff_trace *a,
				      struct cgdiff_trace *b, const struct cgdiff_view *view,
				      struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct learner *learner = cg_allocate(sizeof(*learner), &fault);
	if (!learner)
		return cg_report(&fault, err);
	learner->rules = rules;
	learner->err = &fault;
	const bool learnt = learn(learner, (struct cgdiff_trace *const[]){ a, b }, view);
	cg_census_free(&learner->census);
	cg_interner_free(&learner->known);
	free(learner->text.at);
	free(learner->pending.at);
	free(learner);
	return learnt || cg_failed(&fault) ? cg_report(&fault, err) : CGDIFF_END;
}

bool cg_learn_calls(struct cgdiff_rules *rules, struct cgdiff_trace *a, struct cgdiff_trace *good,
		    const struct cgdiff_view *view, struct cgdiff_error *err)
{
	enum cgdiff_status status = CGDIFF_OK;
	for (int round = 0; status == CGDIFF_OK && round < MOST_ROUNDS; round++) {
		struct cgdiff_trace *again[2];
		status = cg_reopen_pair(again, a, good, err)
				 ? cgdiff_rules_learn(rules, again[0], again[1], view, err)
				 : err->status;
		cg_close_pair(again);
	}
	return status == CGDIFF_END ||
	       (status == CGDIFF_OK &&
		cg_strings_printf(
			&rules->warnings, err,
			"some of the noise in %s is left, as learning did not come to an end",
			good->source.label));
}
