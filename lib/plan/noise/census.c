#include "plan/noise/census.h"

#include <stdlib.h>

#include "plan/tasks/tasks.h"

/* A call that has not returned. */
struct visit {
	uint32_t context;
	uint64_t serial;
	uint64_t subtree, child_set, children;
};

struct count {
	struct cg_census *census;
	struct cgdiff_error *err;
	enum cgdiff_side side;
	uint64_t sign; /* Subtracts for A, adds for B. */
	uint64_t serial;
	struct cg_map name_ids; /* By a name's address, which is fixed while the cursor lives. */
	CG_ARRAY(struct visit) open;
};

static bool find_name(struct count *count, const char *name, uint32_t *id)
{
	return cg_number_name(&count->census->names, &count->name_ids, name, id, count->err);
}

/* Returns 0 on failure. */
static uint32_t find_context(struct count *count, uint32_t parent, uint32_t name)
{
	struct cg_census *census = count->census;
	const uint64_t key = (uint64_t)parent << 32 | name;
	const uint32_t known = (uint32_t)cg_map_get(&census->by_parent, key);
	const uint32_t fresh = (uint32_t)census->contexts.count;
	if (known)
		return known;
	if (fresh == CG_MAX_CONTEXTS)
		return cg_fail(count->err, CGDIFF_ERR_LIMIT,
			       "noise cannot be learnt from over %s distinct stacks; narrow the "
			       "runs with --focus or --max-depth",
			       cgdiff_cardinal(CG_MAX_CONTEXTS).text);
	const struct cg_context context = { .name = name,
					    .parent = parent,
					    .next_sibling =
						    census->contexts.at[parent].first_child };
	if (!CG_PUSH(census->contexts, context, count->err) ||
	    !cg_map_set(&census->by_parent, key, fresh, count->err))
		return 0;
	census->contexts.at[parent].first_child = fresh;
	return fresh;
}

static void close_visit(struct count *count)
{
	const struct visit *visit = &count->open.at[--count->open.count];
	struct cg_context *context = &count->census->contexts.at[visit->context];
	const uint64_t subtree = cg_scatter(visit->subtree);
	context->subtrees += count->sign * subtree;
	context->child_sets += count->sign * cg_scatter(visit->child_set);
	if (count->open.count == 0)
		return;
	struct visit *parent = &count->open.at[count->open.count - 1];
	context->places += count->sign * cg_scatter(subtree + parent->children++);
	parent->subtree = cg_mix(parent->subtree, subtree);
	parent->child_set += subtree;
}

static bool open_visit(struct count *count, uint32_t context, uint64_t seed)
{
	const struct visit visit = { .context = context,
				     .serial = ++count->serial,
				     .subtree = seed };
	return CG_PUSH(count->open, visit, count->err);
}

static bool take_call(struct count *count, const struct cgdiff_call *call, bool new_thread)
{
	while (count->open.count > (new_thread ? 0 : call->depth))
		close_visit(count);
	uint32_t name;
	if ((count->open.count == 0 && !open_visit(count, 0, 0)) ||
	    !find_name(count, call->name, &name))
		return false;
	const struct visit *parent = &count->open.at[count->open.count - 1];
	const uint32_t index = find_context(count, parent->context, name);
	if (index == 0)
		return false;
	struct cg_context *context = &count->census->contexts.at[index];
	if (context->open_visit != parent->serial) {
		context->open_visit = parent->serial;
		context->open_batch = 0;
		context->callers += count->sign;
	}
	/* The terms of one batch telescope to the hash of its size. */
	context->batches += count->sign *
			    (cg_scatter(context->open_batch + 1) - cg_scatter(context->open_batch));
	context->repeats |= context->open_batch++ > 0;
	if (call->flags & CGDIFF_CALL_GENERATED)
		(call->flags & CGDIFF_CALL_UNNAMED ? count->census->unnamed_generated
						   : count->census->named_generated)[count->side] =
			true;
	context->sides |= (uint8_t)(1 << count->side);
	return open_visit(count, index, name + 1);
}

static struct count start_count(struct cg_census *census, enum cgdiff_side side,
				struct cgdiff_error *err)
{
	if (census->contexts.count == 0)
		(void)CG_PUSH(census->contexts, (struct cg_context){ 0 }, err);
	return (struct count){ .census = census,
			       .err = err,
			       .side = side,
			       .sign = side == CGDIFF_A ? UINT64_MAX : 1,
			       .serial = (uint64_t)side << 63 };
}

static void end_count(struct count *count)
{
	while (count->open.count > 0)
		close_visit(count);
	free(count->name_ids.slots);
	free(count->open.at);
}

bool cg_census_add(struct cg_census *census, enum cgdiff_side side, struct cgdiff_trace *trace,
		   const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct count count = start_count(census, side, err);
	struct cgdiff_cursor *cursor;
	struct cgdiff_call call;
	struct cgdiff_thread thread, last = { 0 };
	if (cg_failed(err) || cgdiff_cursor_new(&cursor, trace, view, err) != CGDIFF_OK)
		return false;
	while (cgdiff_cursor_next(cursor, &call, &thread, err) == CGDIFF_OK &&
	       take_call(&count, &call, thread.number != last.number || thread.use != last.use))
		last = thread;
	end_count(&count);
	census->unnamed_generated[side] |= cgdiff_cursor_hidden(cursor)->generated > 0;
	cgdiff_cursor_free(cursor);
	return !cg_failed(err);
}

/* Of an excerpt, only what lies under the callers that it has for show. */
static bool take_lane(struct count *count, struct cg_lane *lane)
{
	const uint64_t start = lane->excerpt ? lane->excerpt->index : 0;
	struct cg_call found;
	for (uint64_t at = start; cg_lane_get(lane, at, &found); at++) {
		struct cgdiff_call call = cg_side_describe(lane->side, &found);
		call.depth -= (uint32_t)start;
		if (!take_call(count, &call, at == start))
			return false;
	}
	return !cg_failed(count->err);
}

static uint32_t find_named_context(struct count *count, uint32_t parent, const char *name)
{
	uint32_t id;
	return find_name(count, name, &id) ? find_context(count, parent, id) : 0;
}

static bool take_chore(struct count *count, struct cg_lane *lane)
{
	struct cg_lone_chore chore = { 0 };
	struct cg_call call;
	if (!cg_lane_get(lane, lane->excerpt->index, &call))
		return false;
	if (lane->excerpt->caller)
		chore.caller = find_named_context(count, 0, lane->excerpt->caller);
	chore.callee = find_named_context(count, chore.caller, cg_side_name(lane->side, &call));
	return !cg_failed(count->err) && CG_PUSH(count->census->lone_chores, chore, count->err);
}

static void take_pools(struct count counts[2], struct cg_side *const sides[2],
		       struct cg_tasks *tasks)
{
	bool ok = true;
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; ok && i < sides[side]->lanes.count; i++)
			ok = take_lane(&counts[side], sides[side]->lanes.at[i]);
	for (struct cg_lane *lanes[2]; ok && cg_tasks_next(tasks, lanes);)
		for (int side = 0; ok && side < 2; side++)
			ok = !lanes[side] ||
			     (lanes[side]->excerpt->is_job ? take_lane : take_chore)(&counts[side],
										     lanes[side]);
}

bool cg_census_add_pools(struct cg_census *census, struct cgdiff_trace *const traces[2],
			 const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct count counts[2] = { start_count(census, CGDIFF_A, err),
				   start_count(census, CGDIFF_B, err) };
	struct cg_view_setup setup = { 0 };
	struct cg_exchange exchange = { 0 };
	struct cg_side *sides[2] = { NULL, NULL };
	cg_exchange_init(&exchange);
	bool ok = !cg_failed(err) && cg_view_setup_init(&setup, view, traces, 2, err);
	for (int side = 0; ok && side < 2; side++)
		ok = (sides[side] = cg_side_new(traces[side], &setup, &exchange, err)) != NULL;
	struct cg_tasks *tasks = ok ? cg_tasks_new(sides, &setup, err) : NULL;
	if (tasks)
		take_pools(counts, sides, tasks);
	cg_tasks_free(tasks);
	for (int side = 0; side < 2; side++) {
		end_count(&counts[side]);
		cg_side_free(sides[side]);
	}
	cg_exchange_destroy(&exchange);
	cg_view_setup_free(&setup);
	return !cg_failed(err);
}

void cg_census_free(struct cg_census *census)
{
	cg_interner_free(&census->names);
	free(census->contexts.at);
	free(census->by_parent.slots);
	free(census->lone_chores.at);
}
