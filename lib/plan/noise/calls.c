/*
 * Learns rules under which two good runs make the same calls. A round goes down their
 * calling-context tree through the calls that both make equally often, to where they first do not,
 * and tries the narrowest rule there. If a later round finds the same place again, that rule was
 * not enough, and a wider one replaces it.
 */
#include "plan/noise/learn.h"
#include "plan/tasks/tasks.h"
#include "survey/contexts.h"
#include "survey/runs.h"

enum {
	MOST_ROUNDS = 64,
	BOTH_SIDES = 1 << CGDIFF_A | 1 << CGDIFF_B,
	LEAST_SHARED_ONE_IN = 4 /* Of the smaller run's stacks. */
};

/* A call between jobs that only one run makes. The caller may be NULL. */
struct one_sided_call {
	const char *caller, *callee;
};

struct call_learner {
	struct cgdiff_rules *rules;
	struct cgdiff_error *err;
	struct cg_reopened_runs runs;
	struct cg_context_tree tree;
	CG_ARRAY(struct one_sided_call) one_sided;
	/* The texts of the `earlier_rules` from before this round, then of those that it tries. */
	struct cg_interner tried;
	uint32_t earlier_rules;
	struct cg_text text;
	CG_ARRAY(uint32_t) pending; /* Contexts under which the runs differ. */
};

#define FOR_CHILDREN(child, contexts, parent)                                                      \
	for (uint32_t child = (contexts)[parent].first_child; (child);                             \
	     (child) = (contexts)[child].next_sibling)

/* NULL for the root. */
static const char *name_of(const struct call_learner *learner, uint32_t context)
{
	return context ? cg_name(learner->runs.setup.names, learner->tree.contexts.at[context].name)
		       : NULL;
}

/* Leaves the rule in `text`. A parent of 0 stands for any caller, and a child of 0 for any callee.
 */
static bool spell(struct call_learner *learner, const char *keyword, uint32_t parent,
		  uint32_t child)
{
	return cg_spell_rule(&learner->text, keyword, name_of(learner, parent),
			     name_of(learner, child), learner->err);
}

/* Adds the rule in `text` unless it is there. Returns whether no earlier round has tried it. */
static bool try_spelt_rule(struct call_learner *learner)
{
	const uint32_t fresh = learner->tried.table.count;
	uint32_t id;
	if (!cg_intern(&learner->tried, learner->text.at, learner->text.count, &id, learner->err))
		return true;
	if (id == fresh)
		cg_rules_add_learnt(learner->rules, learner->text.at, learner->err);
	return id >= learner->earlier_rules;
}

static bool try_rule(struct call_learner *learner, const char *keyword, uint32_t parent,
		     uint32_t child)
{
	return !spell(learner, keyword, parent, child) || try_spelt_rule(learner);
}

static bool is_ignored(struct call_learner *learner, uint32_t parent, uint32_t child)
{
	return spell(learner, "ignore", parent, child) &&
	       cg_rules_contain(learner->rules, learner->text.at);
}

/* For a rule that keeps the calls, which another stack may have just had ignored altogether. */
static bool try_narrow_rule(struct call_learner *learner, const char *keyword, uint32_t parent,
			    uint32_t child)
{
	return is_ignored(learner, parent, child) || try_rule(learner, keyword, parent, child);
}

static void ignore_altogether(struct call_learner *learner, uint32_t parent, uint32_t child)
{
	if (spell(learner, "ignore-repeats", parent, child))
		cg_rules_withdraw(learner->rules, learner->text.at);
	if (spell(learner, "unordered", parent, child))
		cg_rules_withdraw(learner->rules, learner->text.at);
	try_rule(learner, "ignore", parent, child);
}

/* Replaces the learnt rules about a function's callees by one that ignores them all. */
static void ignore_all_callees(struct call_learner *learner, uint32_t parent)
{
	struct cgdiff_rules *rules = learner->rules;
	if (!spell(learner, "ignore", parent, 0))
		return;
	const struct cg_span pattern =
				     cg_span_from(cg_span_of(learner->text.at), strlen("ignore ")),
			     caller = cg_span_head(pattern, cg_find(pattern, CG_CALLER_ARROW));
	for (size_t i = rules->list.count; i-- > 0;) {
		const struct cg_rule *rule = &rules->list.at[i];
		if (rule->learnt && rule->caller && cg_equals(caller, rule->caller))
			cg_rules_withdraw(rules, rule->text);
	}
	cg_rules_add_learnt(rules, learner->text.at, learner->err);
}

/*
 * A function that takes its locks a different number of times, and not in a plain loop, does
 * whatever the other threads leave it to do. A few runs show only some of what it may call:
 *
 *	feed(lock unlock copy lock signal unlock)    feed(lock unlock new_worker copy)
 *
 * So all its callees are ignored. The loop around it reads and writes as the answers come, so its
 * calls become unordered. A thread's first frame gets neither rule, which would hide too much.
 */
static void learn_coordinator(struct call_learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->tree.contexts.at;
	bool coordinates = false;
	FOR_CHILDREN (child, contexts, parent)
		coordinates |= (cg_sync_of(cg_span_of(name_of(learner, child))) & CG_SYNC_LOCKS) &&
			       is_ignored(learner, parent, child);
	if (!coordinates || contexts[parent].parent == 0)
		return;
	ignore_all_callees(learner, parent);
	uint32_t round = parent;
	while (round != 0 && !contexts[round].repeats)
		round = contexts[round].parent;
	const uint32_t loop = contexts[round].parent;
	if (contexts[loop].parent != 0)
		try_rule(learner, "unordered", 0, loop);
}

/* The calls that start and reap child processes, in a context and under it. */
struct child_work {
	uint64_t starts, waits;
	bool reaps; /* It makes such a wait itself. */
	bool polls; /* One that does is called repeatedly from here. */
	bool is_ignored;
};

static void count_child_work(const struct call_learner *learner, struct child_work *work)
{
	const struct cg_context *contexts = learner->tree.contexts.at;
	/* A context comes after its parent. */
	for (uint32_t id = (uint32_t)learner->tree.contexts.count; id-- > 1;) {
		const struct cg_span name = cg_span_of(name_of(learner, id));
		struct child_work *parent = &work[contexts[id].parent];
		const bool waits = cg_is_one_of(name, "wait waitpid wait3 wait4 waitid"),
			   starts = cg_is_one_of(name, "fork vfork posix_spawn posix_spawnp");
		parent->waits += waits ? contexts[id].calls : work[id].waits;
		parent->starts += starts ? contexts[id].calls : work[id].starts;
		parent->reaps |= waits;
		parent->polls |= work[id].reaps && contexts[id].repeats;
	}
}

/*
 * A function that starts children, and asks for their ends more often than it has started one, runs
 * them side by side, as make -j does. What it does next depends on which has ended, and a few runs
 * show few of the orders. So once it differs at all, all its callees are ignored. The children are
 * still compared. Returns whether there is such a function.
 */
static bool learn_schedulers(struct call_learner *learner)
{
	const struct cg_context *contexts = learner->tree.contexts.at;
	struct child_work *work =
		cg_allocate(learner->tree.contexts.count * sizeof(*work), learner->err);
	bool found = false;
	if (!work)
		return false;
	count_child_work(learner, work);
	for (uint32_t id = 1; id < learner->tree.contexts.count; id++) {
		const uint32_t parent = contexts[id].parent;
		work[id].is_ignored = work[parent].is_ignored;
		if (work[id].is_ignored || parent == 0 || !work[id].polls ||
		    !contexts[id].subtrees || work[id].starts == 0 ||
		    work[id].waits <= work[id].starts || is_ignored(learner, id, 0))
			continue;
		ignore_all_callees(learner, id);
		found = work[id].is_ignored = true;
	}
	free(work);
	return found;
}

/* Some children are called more often in one run. */
static void learn_counts(struct call_learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->tree.contexts.at;
	bool untried = false;
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].callers || (contexts[child].counts && parent == 0))
			untried |= try_rule(learner, "ignore", parent, child);
		else if (contexts[child].counts)
			untried |= try_narrow_rule(learner, "ignore-repeats", parent, child);
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].callers || (contexts[child].counts && !untried))
			ignore_altogether(learner, parent, child);
	learn_coordinator(learner, parent);
}

/* The children do the same in both runs, but not in the same order, or not for the same caller. */
static void learn_order(struct call_learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->tree.contexts.at;
	bool untried = false;
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].positions && parent != 0 && contexts[parent].child_sets == 0)
			untried |= try_narrow_rule(learner, "unordered", parent, child);
	FOR_CHILDREN (child, contexts, parent)
		if (contexts[child].positions && !untried)
			ignore_altogether(learner, parent, child);
}

static void learn_under(struct call_learner *learner, uint32_t parent)
{
	const struct cg_context *contexts = learner->tree.contexts.at;
	bool counts_differ = false, callees_differ = false;
	FOR_CHILDREN (child, contexts, parent) {
		if (contexts[child].callers || contexts[child].counts)
			counts_differ = true;
		else if (contexts[child].subtrees)
			callees_differ = CG_PUSH(learner->pending, child, learner->err);
	}
	if (counts_differ)
		learn_counts(learner, parent);
	else if (!callees_differ)
		learn_order(learner, parent);
}

static bool add_excerpt(struct call_learner *learner, struct cg_lane *lane, enum cgdiff_side side)
{
	struct cg_call call;
	if (lane->excerpt->is_job)
		return cg_contexts_add_excerpt(&learner->tree, lane, side);
	if (!cg_lane_get(lane, lane->excerpt->index, &call))
		return false;
	const struct one_sided_call found = { lane->excerpt->caller,
					      cg_side_name(lane->side, &call) };
	return CG_PUSH(learner->one_sided, found, learner->err);
}

/* Under a task rule, the tree gets the calls that have an order, and each unmatched job. */
static bool read_runs(struct call_learner *learner)
{
	struct cg_side *const *sides = learner->runs.sides;
	struct cg_tasks *tasks = cg_has_tasks(&learner->runs.setup)
					 ? cg_tasks_new(sides, &learner->runs.setup, learner->err)
					 : NULL;
	bool ok = !cg_failed(learner->err) &&
		  cg_contexts_add_side(&learner->tree, sides[CGDIFF_A], CGDIFF_A) &&
		  cg_contexts_add_side(&learner->tree, sides[CGDIFF_B], CGDIFF_B);
	for (struct cg_lane *lanes[2]; ok && tasks && cg_tasks_next(tasks, lanes);)
		for (enum cgdiff_side side = CGDIFF_A; ok && side <= CGDIFF_B; side++)
			ok = !lanes[side] || add_excerpt(learner, lanes[side], side);
	cg_tasks_free(tasks);
	for (int side = 0; side < 2 && !cg_failed(learner->err); side++)
		if (cg_side_stop(sides[side]) &&
		    cg_pipeline_check(sides[side]->pipeline, learner->err) &&
		    sides[side]->calls == 0)
			cg_fail(learner->err, CGDIFF_ERR_EMPTY,
				"%s has no call to compare in this view and under these rules",
				sides[side]->trace->source.label);
	return !cg_failed(learner->err);
}

/* `wanted` is CGDIFF_CALL_UNNAMED for code without a name, or 0 for code with one. */
static bool calls_generated_code(const struct cg_side *side, uint32_t wanted)
{
	for (size_t i = 0; i < side->first_calls.count; i++)
		if ((cg_side_describe(side, &side->first_calls.at[i]).flags &
		     (CGDIFF_CALL_GENERATED | CGDIFF_CALL_UNNAMED)) ==
		    (CGDIFF_CALL_GENERATED | wanted))
			return true;
	return wanted && cg_pipeline_hidden(side->pipeline).generated > 0;
}

/* If only one run had a JIT map, all generated code would pass for noise. */
static bool check_jit_maps(struct cg_side *const sides[2], struct cgdiff_error *err)
{
	for (int side = 0; side < 2; side++)
		if (calls_generated_code(sides[!side], 0) &&
		    !calls_generated_code(sides[side], 0) &&
		    calls_generated_code(sides[side], CGDIFF_CALL_UNNAMED))
			return cg_fail(
				err, CGDIFF_ERR_USAGE,
				"%s has no names for its generated code, as %s has; store it with "
				"its own map first: cgdiff pack --jit-map MAP %s -o DUMP",
				sides[side]->trace->source.label, sides[!side]->trace->source.label,
				sides[side]->trace->source.label);
	return true;
}

/* Once equal jobs have cancelled, what is left cannot tell whether the runs are related. */
static bool check_related(const struct call_learner *learner)
{
	struct cgdiff_trace *const *traces = learner->runs.traces;
	size_t contexts[BOTH_SIDES + 1] = { 0 };
	for (size_t i = 1; i < learner->tree.contexts.count; i++)
		contexts[learner->tree.contexts.at[i].sides]++;
	const size_t shared = contexts[BOTH_SIDES];
	return cg_has_tasks(&learner->runs.setup) ||
	       shared * LEAST_SHARED_ONE_IN >=
		       shared + CG_MIN(contexts[1 << CGDIFF_A], contexts[1 << CGDIFF_B]) ||
	       cg_fail(learner->err, CGDIFF_ERR_USAGE,
		       "%s has too little in common with %s to be another good run of it",
		       traces[1]->source.label, traces[0]->source.label);
}

static bool check_endings(struct cgdiff_trace *const traces[2], struct cgdiff_error *err)
{
	const struct cgdiff_trace_info *a = cgdiff_trace_info(traces[0]),
				       *b = cgdiff_trace_info(traces[1]);
	return a->ending == b->ending ||
	       cg_fail(err, CGDIFF_ERR_USAGE,
		       "%s is not as good a run as %s: its ending is '%s', not '%s'", b->path,
		       a->path, cgdiff_ending_name(b->ending), cgdiff_ending_name(a->ending));
}

/* Returns whether it tried a new rule. */
static bool add_rules(struct call_learner *learner)
{
	for (size_t i = 0; i < cgdiff_rules_count(learner->rules); i++) {
		const char *text = cgdiff_rules_text(learner->rules, i);
		uint32_t id;
		if (!cg_intern(&learner->tried, text, strlen(text), &id, learner->err))
			return false;
	}
	learner->earlier_rules = learner->tried.table.count;
	for (size_t i = 0; i < learner->one_sided.count; i++)
		if (cg_spell_rule(&learner->text, "ignore", learner->one_sided.at[i].caller,
				  learner->one_sided.at[i].callee, learner->err))
			try_spelt_rule(learner);
	if (learner->tree.contexts.count > 0 && learner->tree.contexts.at[0].subtrees) {
		if (learn_schedulers(learner))
			return true;
		learn_under(learner, 0);
	}
	while (learner->pending.count > 0 && !cg_failed(learner->err))
		learn_under(learner, learner->pending.at[--learner->pending.count]);
	return learner->tried.table.count > learner->earlier_rules;
}

/* Returns whether another round is needed. */
static bool learn_round(struct cgdiff_rules *rules, struct cgdiff_trace *a,
			struct cgdiff_trace *good, const struct cgdiff_view *view,
			struct cgdiff_error *err)
{
	struct call_learner *learner = cg_allocate(sizeof(*learner), err);
	if (!learner)
		return false;
	struct cg_reopened_runs *runs = &learner->runs;
	learner->rules = rules;
	learner->err = err;
	const bool learnt = cg_runs_reopen(runs, a, good, view, err) && cg_runs_start(runs, err) &&
			    read_runs(learner) && check_jit_maps(runs->sides, err) &&
			    check_related(learner) && check_endings(runs->traces, err) &&
			    add_rules(learner);
	cg_runs_close(runs);
	cg_contexts_free(&learner->tree);
	cg_interner_free(&learner->tried);
	free(learner->one_sided.at);
	free(learner->text.at);
	free(learner->pending.at);
	free(learner);
	return learnt && !cg_failed(err);
}

enum cgdiff_status cgdiff_rules_learn(struct cgdiff_rules *rules, struct cgdiff_trace *a,
				      struct cgdiff_trace *b, const struct cgdiff_view *given,
				      struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_view view;
	if (!cg_copy_options(&view, sizeof(view), given, &fault))
		return cg_report(&fault, err);
	view.size = sizeof(view);
	view.rules = rules;
	return learn_round(rules, a, b, &view, &fault) || cg_failed(&fault) ? cg_report(&fault, err)
									    : CGDIFF_END;
}

bool cg_learn_calls(struct cgdiff_rules *rules, struct cgdiff_trace *a, struct cgdiff_trace *good,
		    const struct cgdiff_view *view, struct cgdiff_error *err)
{
	for (int round = 0; round < MOST_ROUNDS; round++)
		if (!learn_round(rules, a, good, view, err))
			return !cg_failed(err);
	return cg_strings_printf(&rules->still_noisy, err, "%s", good->source.label);
}
