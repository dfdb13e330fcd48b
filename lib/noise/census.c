#include "noise/census.h"

#include <stdlib.h>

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

/* A sum tells multisets apart only if its terms are far from linear. */
static uint64_t scatter(uint64_t value)
{
	return cg_mix(cg_mix(value, 1), value);
}

static bool find_name(struct count *count, const char *name, uint32_t *id)
{
	const uint64_t known = cg_map_get(&count->name_ids, (uintptr_t)name);
	*id = (uint32_t)known - 1;
	return known || (cg_intern(&count->census->names, name, strlen(name), id, count->err) &&
			 cg_map_set(&count->name_ids, (uintptr_t)name, *id + 1, count->err));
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
	const uint64_t subtree = scatter(visit->subtree);
	context->subtrees += count->sign * subtree;
	context->child_sets += count->sign * scatter(visit->child_set);
	if (count->open.count == 0)
		return;
	struct visit *parent = &count->open.at[count->open.count - 1];
	context->places += count->sign * scatter(subtree + parent->children++);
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
	context->batches +=
		count->sign * (scatter(context->open_batch + 1) - scatter(context->open_batch));
	context->open_batch++;
	if (call->flags & CGDIFF_CALL_GENERATED)
		(call->flags & CGDIFF_CALL_UNNAMED ? count->census->unnamed_generated
						   : count->census->named_generated)[count->side] =
			true;
	context->sides |= (uint8_t)(1 << count->side);
	return open_visit(count, index, name + 1);
}

bool cg_census_add(struct cg_census *census, enum cgdiff_side side, struct cgdiff_trace *trace,
		   const struct cgdiff_view *view, struct cgdiff_error *err)
{
	struct count count = { .census = census,
			       .err = err,
			       .side = side,
			       .sign = side == CGDIFF_A ? UINT64_MAX : 1,
			       .serial = (uint64_t)side << 63 };
	struct cgdiff_cursor *cursor;
	struct cgdiff_call call;
	struct cgdiff_thread thread, last = { 0 };
	if ((census->contexts.count == 0 &&
	     !CG_PUSH(census->contexts, (struct cg_context){ 0 }, err)) ||
	    cgdiff_cursor_new(&cursor, trace, view, err) != CGDIFF_OK)
		return false;
	while (cgdiff_cursor_next(cursor, &call, &thread, err) == CGDIFF_OK &&
	       take_call(&count, &call, thread.number != last.number || thread.use != last.use))
		last = thread;
	while (count.open.count > 0)
		close_visit(&count);
	census->unnamed_generated[side] |= cgdiff_cursor_hidden(cursor)->generated > 0;
	cgdiff_cursor_free(cursor);
	free(count.name_ids.slots);
	free(count.open.at);
	return !cg_failed(err);
}

void cg_census_free(struct cg_census *census)
{
	cg_interner_free(&census->names);
	free(census->contexts.at);
	free(census->by_parent.slots);
}
