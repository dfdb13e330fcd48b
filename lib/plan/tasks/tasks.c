#include "plan/tasks/pool.h"

struct cg_tasks {
	struct cg_pool pool;
	struct cg_unmatched_list unmatched;
	size_t next;
	struct cg_lane lanes[2];
	struct cg_tape details[2]; /* Of those lanes. */
	struct cg_excerpt excerpts[2];
	uint32_t thread_counts[2];
};

bool cg_has_tasks(const struct cg_view_setup *setup)
{
	return cg_rules_have_action(setup->view.rules, CG_TASK) ||
	       cg_rules_have_action(setup->stored, CG_TASK);
}

static bool count_calls(struct cg_side *side, struct cg_tape *tape)
{
	size_t length;
	uint64_t at = 0;
	if (!CG_RESERVE(side->true_counts, side->name_count, side->err))
		return false;
	for (const struct cg_call *calls; (calls = cg_tape_span(tape, at, &length)); at += length)
		for (size_t i = 0; i < length; i++)
			side->true_counts.at[cg_name_id(calls[i].name)]++;
	return !cg_failed(side->err);
}

/* Takes the calls off the side's lanes. Children count only if both sides have recorded theirs. */
static bool take_threads(struct cg_tasks *tasks, int side, bool children)
{
	struct cg_pool *pool = &tasks->pool;
	struct cg_side *own = pool->sides[side];
	const bool counted = own->true_counts.capacity > 0;
	for (size_t i = 0; i < own->lanes.count; i++) {
		struct cg_lane *lane = own->lanes.at[i];
		const struct cg_pool_thread thread = { .lane = lane,
						       .calls = lane->calls,
						       .details = *lane->details,
						       .ranks = lane->ranks,
						       .links.store = own->store,
						       .side = side };
		if (lane->calls.count == 0 || (lane->process > 0 && !children))
			continue;
		if ((!counted && !count_calls(own, &lane->calls)) ||
		    !CG_PUSH(pool->threads, thread, pool->err))
			return false;
		tasks->thread_counts[side]++;
		lane->calls = (struct cg_tape){ .store = own->store };
		*lane->details = lane->calls;
		lane->ranks = NULL;
	}
	return true;
}

static bool fill_pool(struct cg_tasks *tasks, const struct cg_view_setup *setup)
{
	struct cg_pool *pool = &tasks->pool;
	const struct cgdiff_rules *const rules[] = { setup->view.rules, setup->stored };
	for (int side = 0; side < 2; side++) {
		while (cg_side_pull(pool->sides[side]))
			continue;
		for (size_t i = 0; i < CG_COUNT(rules); i++)
			if (cg_rules_have_action(rules[i], CG_TASK))
				pool->matchers[side][i] = cg_matcher_new(
					rules[i], NULL, &pool->sides[side]->trace->source.symbols,
					setup->names, pool->err);
	}
	if (cg_failed(pool->err))
		return false;
	const bool children = !cg_lacks_children(&pool->sides[0]->trace->source) &&
			      !cg_lacks_children(&pool->sides[1]->trace->source);
	pool->aspects = pool->sides[0]->aspects & pool->sides[1]->aspects;
	pool->value_rules.sets[0] = setup->view.rules;
	pool->value_rules.sets[1] = setup->stored_for_values;
	pool->traits = cg_allocate((size_t)cg_names_count(setup->names) + 1, pool->err);
	return pool->traits && take_threads(tasks, CGDIFF_A, children) &&
	       take_threads(tasks, CGDIFF_B, children);
}

/* In the order of A's run, then what only B has. */
static int by_line(const void *left, const void *right)
{
	const struct cg_pool_call *a = ((const struct cg_unmatched *)left)->calls,
				  *b = ((const struct cg_unmatched *)right)->calls;
	const int side = a[CGDIFF_A].thread == NULL;
	return side != (b[CGDIFF_A].thread == NULL) ? (side ? 1 : -1)
						    : cg_order(a[side].line, b[side].line);
}

struct cg_tasks *cg_tasks_new(struct cg_side *const sides[2], const struct cg_view_setup *setup,
			      struct cgdiff_error *err)
{
	struct cg_tasks *tasks = cg_allocate(sizeof(*tasks), err);
	if (!tasks)
		return NULL;
	struct cg_pool *pool = &tasks->pool;
	*pool = (struct cg_pool){ .err = err, .sides = { sides[0], sides[1] } };
	bool ok = fill_pool(tasks, setup) && cg_find_workers(pool) &&
		  cg_find_unmatched_jobs(pool, &tasks->unmatched) &&
		  cg_find_unmatched_between_jobs(pool, &tasks->unmatched);
	for (size_t i = 0; ok && i < pool->threads.count; i++)
		ok = cg_refill_lane(pool, &pool->threads.at[i]);
	if (!ok) {
		cg_tasks_free(tasks);
		return NULL;
	}
	cg_sort(tasks->unmatched.at, tasks->unmatched.count, sizeof(*tasks->unmatched.at), by_line);
	return tasks;
}

static void clear_lanes(struct cg_tasks *tasks)
{
	for (int side = 0; side < 2; side++) {
		struct cg_side *own = tasks->pool.sides[side];
		if (tasks->lanes[side].side)
			cg_lane_clear(&tasks->lanes[side]);
		tasks->details[side] = (struct cg_tape){ .store = own->store };
		tasks->lanes[side] = (struct cg_lane){ .side = own,
						       .calls.store = own->store,
						       .hidden.store = own->store,
						       .syscalls.store = own->store,
						       .details = &tasks->details[side],
						       .ended = true };
	}
}

void cg_tasks_free(struct cg_tasks *tasks)
{
	if (!tasks)
		return;
	struct cg_pool *pool = &tasks->pool;
	clear_lanes(tasks);
	for (size_t i = 0; i < pool->threads.count; i++) {
		struct cg_pool_thread *thread = &pool->threads.at[i];
		cg_tape_free(&thread->calls);
		cg_tape_free(&thread->details);
		cg_tape_free(&thread->links);
		if (thread->ranks)
			cg_tape_free(thread->ranks);
		free(thread->ranks);
	}
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < CG_COUNT(pool->matchers[side]); i++)
			cg_matcher_free(pool->matchers[side][i]);
	cg_value_rules_free(&pool->value_rules);
	free(pool->threads.at);
	free(pool->traits);
	free(tasks->unmatched.at);
	free(tasks);
}

bool cg_tasks_next(struct cg_tasks *tasks, struct cg_lane *lanes[2])
{
	if (tasks->next == tasks->unmatched.count)
		return false;
	const struct cg_unmatched *entry = &tasks->unmatched.at[tasks->next++];
	clear_lanes(tasks);
	for (int side = 0; side < 2; side++)
		lanes[side] = entry->calls[side].thread ? &tasks->lanes[side] : NULL;
	return cg_cut_excerpts(&tasks->pool, entry, tasks->lanes, tasks->excerpts);
}

void cg_tasks_correct_summary(const struct cg_tasks *tasks, struct cgdiff_summary *summary)
{
	memcpy(summary->threads, tasks->thread_counts, sizeof(tasks->thread_counts));
}
