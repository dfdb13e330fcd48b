/*
 * The view's hot loop. Most calls go from one function of an object to another, and need no
 * thought. For most others, where a call goes depends only on its symbol, on the two levels above
 * it and on what has been learnt so far, so program.c is asked once and its answer is replayed.
 */
#include "view/levels.h"

enum {
	LEAST_DEPTH = 4 /* Nearer the root, the depth itself matters. */
};

/* The deepest level above the call that had a line. One level may lie between them. */
static inline uint32_t elder_of(uint32_t top, uint32_t depth)
{
	return CG_MIN(top, depth - 1);
}

static inline struct cg_situation situation_of(const struct cg_level *levels, uint32_t elder,
					       struct cg_event event, uint32_t lessons)
{
	const uint32_t rise = levels[elder].depth - levels[elder - 1].depth;
	return (struct cg_situation){
		.elder = levels[elder].state,
		.caller = levels[elder - 1].state,
		.call = (uint64_t)lessons << 32 | event.value << 3 | CG_MIN(rise, 2) << 1 |
			(event.tag - 1 - elder),
	};
}

static inline size_t place_of(struct cg_situation situation)
{
	const uint64_t key = situation.call + situation.elder * 9 + situation.caller * 65;
	return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - CG_SHORTCUT_BITS));
}

static inline bool is_same(struct cg_situation a, struct cg_situation b)
{
	return ((a.elder ^ b.elder) | (a.caller ^ b.caller) | (a.call ^ b.call)) == 0;
}

static inline void set_level(struct cg_level *level, uint64_t state, uint32_t depth)
{
	level->state = state;
	level->depth = depth;
}

size_t cg_take_known_calls(struct cg_nesting *nesting, const struct cg_event *events, size_t count)
{
	struct cg_slot *slot = nesting->slot;
	struct cg_chunk *chunk = nesting->chunk;
	const struct cg_function *functions = nesting->functions.at;
	struct cg_level *restrict levels = slot->levels.at;
	struct cg_call *restrict out = chunk->calls.at + chunk->calls.count;
	const uint32_t deepest = (uint32_t)slot->levels.capacity - 1, exact = nesting->exact;
	const struct cg_event *at = events, *end = events + count;
	uint64_t line = nesting->line;
	uint32_t top = slot->top;
	for (; at < end && at->tag <= deepest; top = at++->tag, line++) {
		const uint32_t depth = at->tag, symbol = at->value;
		const struct cg_function *function = &functions[symbol];
		if (depth <= top + 1 && levels[depth - 1].state == function->plain) {
			const uint32_t view_depth = levels[depth - 1].depth + 1;
			set_level(&levels[depth], function->plain, view_depth);
			*out++ = cg_call(function->name, view_depth, exact, symbol, line);
			continue;
		}
		if (depth > top + 2 || depth < LEAST_DEPTH)
			break;
		const uint32_t elder = elder_of(top, depth), base = levels[elder].depth;
		const struct cg_situation situation =
			situation_of(levels, elder, *at, nesting->lessons);
		const struct cg_shortcut *known = &nesting->shortcuts[place_of(situation)];
		if (!is_same(known->situation, situation))
			break;
		set_level(&levels[depth - 1], known->parent_state, base + known->parent_rise);
		set_level(&levels[depth], known->state, base + known->rise);
		if (known->shown) {
			*out++ = cg_call(function->name, base + known->rise, known->flags, symbol,
					 line);
			continue;
		}
		nesting->counts.runtime++;
		if (known->noted)
			cg_emit(&chunk->notes, cg_call(function->name, depth, 0, symbol, line));
	}
	slot->top = top;
	slot->at_cap &= at == events;
	chunk->calls.count = (size_t)(out - chunk->calls.at);
	nesting->line = line;
	return (size_t)(at - events);
}

/* Whether placing the call reads and changes nothing but what a shortcut holds. */
static bool can_replay(const struct cg_nesting *nesting, struct cg_event event)
{
	const struct cg_function *function = &nesting->functions.at[event.value];
	const struct cg_slot *slot = nesting->slot;
	const bool simple_role = function->role == CG_ROLE_RUNTIME ||
				 function->role == CG_ROLE_PLT ||
				 (function->role == CG_ROLE_PROGRAM && !function->unnamed);
	return simple_role && !function->is_setjmp && !slot->after_setjmp && !nesting->all &&
	       cg_event_kind(event) == CG_EVENT_CALL && event.tag >= LEAST_DEPTH &&
	       event.tag <= slot->top + 2 &&
	       !(slot->levels.at[elder_of(slot->top, event.tag)].flags & CG_LEVEL_GENERATED);
}

bool cg_place_and_remember(struct cg_nesting *nesting, struct cg_event event)
{
	if (!can_replay(nesting, event))
		return cg_place_call(nesting, event, nesting->line);
	const struct cg_slot *slot = nesting->slot;
	const struct cg_chunk *chunk = nesting->chunk;
	const uint32_t elder = elder_of(slot->top, event.tag), base = slot->levels.at[elder].depth;
	const size_t calls = chunk->calls.count, notes = chunk->notes.count;
	/* If this very call teaches something, the situation never recurs. */
	const struct cg_situation situation =
		situation_of(slot->levels.at, elder, event, nesting->lessons);
	const bool is_usual = base - slot->levels.at[elder - 1].depth <= 1;
	if (!cg_place_call(nesting, event, nesting->line))
		return false;
	const struct cg_level *own = &slot->levels.at[event.tag];
	const bool shown = chunk->calls.count > calls;
	if (is_usual)
		nesting->shortcuts[place_of(situation)] = (struct cg_shortcut){
			.situation = situation,
			.parent_state = own[-1].state,
			.state = own->state,
			.parent_rise = own[-1].depth - base,
			.rise = own->depth - base,
			.flags = shown ? chunk->calls.at[calls].shape & CG_CALL_FLAGS : 0,
			.shown = shown,
			.noted = chunk->notes.count > notes,
		};
	return true;
}
