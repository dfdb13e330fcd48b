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
	const uint32_t rise = (levels[elder].depth - levels[elder - 1].depth) & 0x7f;
	return (struct cg_situation){
		.levels = (uint64_t)levels[elder].state << 32 | levels[elder - 1].state,
		.call = (uint64_t)lessons << 32 | event.value << 8 | rise << 1 |
			(event.tag - 1 - elder),
	};
}

static inline size_t place_of(struct cg_situation situation)
{
	return (size_t)((situation.levels * 9 + situation.call) * 0x9e3779b97f4a7c15U >>
			(64 - CG_SHORTCUT_BITS));
}

static inline struct cg_level deepened(struct cg_level level, uint32_t by)
{
	level.depth += by;
	return level;
}

/* The loop's state, apart from the nesting so that it can stay in registers. */
struct run {
	const struct cg_function *functions;
	struct cg_level *levels;
	struct cg_call *out;
	uint64_t origin; /* The line, as in a call. */
	uint32_t top, exact;
};

static inline void emit(struct run *run, struct cg_event event, uint32_t depth, uint32_t flags)
{
	const uint32_t shape = depth << CG_CALL_DEPTH_SHIFT | cg_logged_mark(event.tag) | flags;
	*run->out++ = (struct cg_call){ run->functions[event.value].name, shape,
					run->origin | event.value };
}

static inline bool take_plain(struct run *run, struct cg_event event)
{
	if (event.tag > run->top + 1)
		return false;
	struct cg_level *own = run->levels + event.tag;
	const uint32_t state = own[-1].state, depth = own[-1].depth + 1;
	if (state != run->functions[event.value].plain)
		return false;
	own->state = state;
	own->depth = depth;
	emit(run, event, depth, run->exact);
	return true;
}

static inline bool replay(struct cg_nesting *nesting, struct run *run, struct cg_event event)
{
	if (event.tag > run->top + 2 || event.tag < LEAST_DEPTH)
		return false;
	const uint32_t elder = elder_of(run->top, event.tag), base = run->levels[elder].depth;
	const struct cg_situation situation =
		situation_of(run->levels, elder, event, nesting->lessons);
	const struct cg_shortcut *known = &nesting->shortcuts[place_of(situation)];
	if (known->situation.levels != situation.levels || known->situation.call != situation.call)
		return false;
	run->levels[event.tag - 1] = deepened(known->parent, base);
	run->levels[event.tag] = deepened(known->own, base);
	if (known->shown) {
		emit(run, event, known->own.depth + base, known->flags);
		return true;
	}
	nesting->counts.runtime++;
	if (known->noted)
		cg_emit(&nesting->chunk->notes, (struct cg_call){ run->functions[event.value].name,
								  event.tag << CG_CALL_DEPTH_SHIFT,
								  run->origin | event.value });
	return true;
}

size_t cg_take_known_calls(struct cg_nesting *nesting, const struct cg_event *events, size_t count)
{
	struct cg_slot *slot = nesting->slot;
	struct cg_calls *calls = &nesting->chunk->calls;
	struct run run = { nesting->functions.at,       slot->levels.at, calls->at + calls->count,
			   nesting->line << CG_ID_BITS, slot->top,       nesting->exact };
	/* Any other kind of event has a greater tag. */
	const uint32_t deepest = (uint32_t)slot->levels.capacity - 1;
	const struct cg_event *at = events;
	for (const struct cg_event *end = events + count; at < end; at++) {
		const struct cg_event event = *at;
		if (event.tag - 1 >= deepest ||
		    !(CG_LIKELY(take_plain(&run, event)) || replay(nesting, &run, event)))
			break;
		run.top = event.tag;
		run.origin += CG_MAX_IDS;
	}
	slot->top = run.top;
	slot->at_cap &= at == events;
	calls->count = (size_t)(run.out - calls->at);
	nesting->line += (size_t)(at - events);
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
	if (!cg_place_call(nesting, event, nesting->line))
		return false;
	const struct cg_level *own = &slot->levels.at[event.tag];
	const bool shown = chunk->calls.count > calls;
	nesting->shortcuts[place_of(situation)] = (struct cg_shortcut){
		.situation = situation,
		.parent = deepened(own[-1], -base),
		.own = deepened(*own, -base),
		.flags = shown ? chunk->calls.at[calls].shape & CG_CALL_FLAGS : 0,
		.shown = shown,
		.noted = chunk->notes.count > notes,
	};
	return true;
}
