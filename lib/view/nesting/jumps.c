#include "view/nesting/jumps.h"

#include <xxhash.h>

enum {
	LEVELS_SEARCHED = 64
};

enum target {
	OF_CALL,
	OF_STUB,
	OF_JUMP,
	OF_VFORK,
	OF_BRANCH,
	UNDECIDED, /* On arm64, until its first use. */
};

/* One logged depth. */
struct level {
	const struct cg_symbol *function; /* NULL if the level had no line. */
	uint32_t depth;                   /* Of that function's frame, without the jumps. */
	uint32_t caller;                  /* The level that the function returns to. */
	bool outlasts; /* It closes only when the function returns, and in place of its frame. */
	bool is_branch, is_stub, is_stale;
};

struct cg_jump_thread {
	CG_ARRAY(struct level) levels;
	uint32_t top;
	uint32_t vfork_depth; /* If the last call was of vfork; else 0. */
	uint32_t vfork_before_signal;
	struct level closed_branch; /* The outermost level with `outlasts` set, if one has just
				       closed. */
};

static enum target classify(const struct cg_jumps *jumps, const struct cg_symbol *symbol)
{
	struct cg_span name = cg_span_of(symbol->name);
	const struct cg_span object = cg_span_of(symbol->object);
	if (cg_take_mark(&name) == CG_TAIL_CALL && !jumps->uses_marks)
		return OF_JUMP;
	if (jumps->version == CG_FIRST_VIEW)
		return OF_CALL;
	if ((cg_is_cold_part(name) && cg_role_of(name, object) == CG_ROLE_PROGRAM) ||
	    (jumps->version > CG_SECOND_VIEW && cg_is_thunk(name)))
		return OF_JUMP;
	if (!jumps->arm64 || jumps->is_of_tracer)
		return jumps->version > CG_SECOND_VIEW && !jumps->arm64 && cg_equals(name, "vfork")
			       ? OF_VFORK
			       : OF_CALL;
	const enum cg_role role = cg_role_of(name, object);
	return role == CG_ROLE_PLT || role == CG_ROLE_STUB || role == CG_ROLE_RESOLVER ? OF_STUB
										       : UNDECIDED;
}

static bool learn_symbols(struct cg_jumps *jumps)
{
	const uint32_t count = cg_symbols_count(jumps->symbols);
	for (uint32_t id = (uint32_t)jumps->targets.count; id < count; id++)
		jumps->arm64 = jumps->arm64 || (jumps->version > CG_FIRST_VIEW &&
						cg_shows_arm64(jumps->symbols, id));
	while (jumps->targets.count < count) {
		const enum target target =
			classify(jumps, cg_symbol(jumps->symbols, (uint32_t)jumps->targets.count));
		jumps->active |= target != OF_CALL;
		if (!CG_PUSH(jumps->targets, (uint8_t)target, jumps->err))
			return false;
	}
	return true;
}

/* The nearest open level of the function that `target` lies inside, or NULL. */
static const struct level *find_owner(const struct level *levels, uint32_t top,
				      const struct cg_symbol *target)
{
	for (uint32_t at = top; at > 0 && top - at < LEVELS_SEARCHED; at--) {
		const struct cg_symbol *function = levels[at].function;
		if (function && function->object == target->object &&
		    function->offset < target->offset && strcmp(function->name, target->name) == 0)
			return &levels[at];
	}
	return NULL;
}

/* At the cap the open functions are not known, so any of this name will do. */
static bool decide(struct cg_jumps *jumps, struct cg_event call, const struct level *levels)
{
	const struct cg_symbol *symbol = cg_symbol(jumps->symbols, call.value);
	const uint64_t key = XXH3_64bits_withSeed(symbol->name, strlen(symbol->name),
						  symbol->object_id),
		       entry = cg_map_get(&jumps->entries, key);
	const bool is_branch =
		cg_event_kind(call) == CG_EVENT_CAPPED_CALL
			? entry != 0 && entry <= symbol->offset
			: find_owner(levels, cg_event_depth(call) - 1, symbol) != NULL;
	jumps->targets.at[call.value] = is_branch ? OF_BRANCH : OF_CALL;
	return is_branch || symbol->offset == UINT64_MAX ||
	       cg_map_set(&jumps->entries, key, symbol->offset + 1, jumps->err);
}

static void close_levels(struct cg_jump_thread *thread, uint32_t top)
{
	for (; thread->top > top; thread->top--) {
		const struct level *level = &thread->levels.at[thread->top];
		if (level->outlasts)
			thread->closed_branch = *level;
	}
}

/*
 * A branch's frame lasts until its function returns. Callgrind then closes it in place of the
 * function's own, which stays open with the stubs and tail calls that led to it:
 *
 *     > process
 *      > strcspn
 *       > strcspn      a branch
 *       > validate     at the branch's depth and on the stack of strcspn's caller, who calls this
 */
static bool has_returned(const struct cg_jumps *jumps, const struct cg_jump_thread *thread,
			 const struct cg_symbol *callee)
{
	const struct level *top = &thread->levels.at[thread->top], *branch = &thread->closed_branch;
	if (!branch->outlasts || jumps->next_is_tail)
		return branch->outlasts;
	/* A level 1 log shows the stack only by two words on it, which may have changed. Without
	 * that sign it may also be a tail call that has no line, as is common inside the runtime.
	 */
	return !branch->is_stale && top->function && branch->function == top->function &&
	       (callee->object != top->function->object ||
		cg_role_of(cg_span_of(callee->name), cg_span_of(callee->object)) ==
			CG_ROLE_PROGRAM);
}

static void pass_to_caller(struct cg_jump_thread *thread)
{
	struct level *levels = thread->levels.at;
	const uint32_t caller = levels[thread->top].caller;
	for (uint32_t at = caller + 1; at <= thread->top; at++) {
		levels[at] = levels[caller];
		levels[at].is_branch = levels[at].outlasts = levels[at].is_stale = true;
	}
}

static void open_frame(struct cg_jump_thread *thread, const struct cg_symbol *function,
		       bool is_tail)
{
	struct level *parent = &thread->levels.at[thread->top++];
	const bool passes_on =
		thread->top > 1 && !parent->is_branch &&
		(!parent->function || parent->is_stub || (is_tail && parent->function != function));
	parent[1] = (struct level){ .function = function,
				    .depth = parent->depth + 1,
				    .caller = passes_on ? parent->caller : thread->top - 1 };
}

static bool may_be_inside_function(const struct cg_symbols *symbols, uint32_t id)
{
	const struct cg_symbol *place = cg_symbol(symbols, id);
	bool found = cg_is_unnamed(cg_span_of(place->name));
	while (!found && id-- > 0) {
		const struct cg_symbol *function = cg_symbol(symbols, id);
		found = function->object == place->object && function->offset < place->offset &&
			strcmp(function->name, place->name) == 0;
	}
	return found;
}

static bool take_call(struct cg_jumps *jumps, struct cg_jump_thread *thread, struct cg_event *call)
{
	const uint32_t depth = cg_event_depth(*call);
	if (!CG_RESERVE(thread->levels, (size_t)depth + 1, jumps->err))
		return false;
	struct level *levels = thread->levels.at;
	const bool capped = cg_event_kind(*call) == CG_EVENT_CAPPED_CALL;
	close_levels(thread, depth - 1);
	const struct cg_symbol *symbol = cg_symbol(jumps->symbols, call->value);
	if (!capped && thread->top + 1 == depth && has_returned(jumps, thread, symbol))
		pass_to_caller(thread);
	thread->closed_branch.outlasts &= capped;
	while (thread->top + 1 < depth)
		open_frame(thread, NULL, false);
	if (jumps->targets.at[call->value] == UNDECIDED && !decide(jumps, *call, levels))
		return false;
	/* vfork pops its return address, so its frame ends early, and its return passes for a call.
	 */
	if (depth <= thread->vfork_depth && jumps->targets.at[call->value] == OF_CALL &&
	    may_be_inside_function(jumps->symbols, call->value))
		jumps->targets.at[call->value] = OF_JUMP;
	const enum target target = jumps->targets.at[call->value];
	thread->vfork_depth = target == OF_VFORK ? depth : 0;
	if (target != OF_JUMP && target != OF_BRANCH) {
		open_frame(thread, symbol, jumps->next_is_tail);
		levels[depth].is_stub = target == OF_STUB;
		*call = cg_event(cg_event_kind(*call), call->value, levels[depth].depth);
		return true;
	}
	const struct level *owner =
		target == OF_BRANCH ? find_owner(levels, depth - 1, symbol) : NULL;
	levels[++thread->top] = owner ? *owner : levels[depth - 1];
	levels[depth].is_stale = false;
	levels[depth].is_branch = owner != NULL;
	/* A function with no stack of its own returns as it should. */
	const bool on_callers_stack =
		jumps->next_is_tail && owner == &levels[depth - 1] && !owner->outlasts;
	levels[depth].outlasts = target == OF_BRANCH && !on_callers_stack;
	*call = cg_event(CG_EVENT_LINES, 1, 0);
	jumps->found = true;
	return true;
}

bool cg_remove_jumps(struct cg_jumps *jumps, struct cg_batch *batch, struct cg_emitter place)
{
	size_t thread = 0;
	if (!learn_symbols(jumps))
		return false;
	for (size_t i = 0; jumps->active && i < batch->count;
	     i += cg_event_size(batch->events[i])) {
		struct cg_event *event = &batch->events[i];
		const enum cg_event_kind kind = cg_event_kind(*event);
		const uint32_t depth = cg_event_depth(*event);
		if (i == 0 || !(cg_event_is_call(*event) || cg_event_is_detail(*event))) {
			cg_follow(&place, *event);
			if (!cg_thread_index(&jumps->indexes, place, &thread, jumps->err) ||
			    !CG_RESERVE(jumps->threads, thread + 1, jumps->err))
				return false;
		}
		struct cg_jump_thread *own = &jumps->threads.at[thread];
		if (kind <= CG_EVENT_CAPPED_CALL && !take_call(jumps, own, event))
			return false;
		if (kind == CG_EVENT_BREAK || kind == CG_EVENT_NEW_THREAD || kind == CG_EVENT_EXEC)
			own->top = own->vfork_depth = own->vfork_before_signal = 0;
		if (kind == CG_EVENT_SIGNAL && own->vfork_depth > 0) {
			own->vfork_before_signal = own->vfork_depth;
			own->vfork_depth = 0;
		} else if (kind == CG_EVENT_SIGNAL_END) {
			own->vfork_depth = own->vfork_before_signal;
			own->vfork_before_signal = 0;
		}
		if (kind == CG_EVENT_RETURN && own->top > 0) {
			close_levels(own, depth);
			*event = cg_event(kind, 0,
					  own->levels.at[own->top].depth + depth - own->top);
		}
		if (cg_event_is_detail(*event) && own->top > 0)
			*event = cg_event(kind, event->value,
					  own->levels.at[CG_MIN(depth, own->top)].depth);
		if (kind != CG_EVENT_LINES)
			jumps->next_is_tail = kind == CG_EVENT_SAME_STACK;
	}
	return true;
}

void cg_jumps_free(const struct cg_jumps *jumps)
{
	for (size_t i = 0; i < jumps->threads.capacity; i++)
		free(jumps->threads.at[i].levels.at);
	free(jumps->threads.at);
	free(jumps->indexes.slots);
	free(jumps->targets.at);
	free(jumps->entries.slots);
}
