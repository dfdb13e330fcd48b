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

/* As one number, a level is loaded, moved by a difference and stored in a step each. */
static inline uint64_t as_number(struct cg_level level)
{
	uint64_t number;
	memcpy(&number, &level, sizeof(number));
	return number;
}

static inline struct cg_level as_level(uint64_t number)
{
	struct cg_level level;
	memcpy(&level, &number, sizeof(level));
	return level;
}

static inline struct cg_situation situation_of(const struct cg_level *levels, size_t elder,
					       struct cg_event event)
{
	return (struct cg_situation){
		.rise = as_number(levels[elder]) - as_number(levels[elder - 1]),
		.call = (uint64_t)levels[elder].state << 32 | (event.value * 2 + event.tag - elder),
	};
}

static inline size_t place_of(struct cg_situation situation)
{
	return (size_t)((situation.rise * 9 + situation.call) * 0x9e3779b97f4a7c15U >>
			(64 - CG_SHORTCUT_BITS));
}

/* The loop's state, apart from the nesting so that it can stay in registers. */
struct run {
	const struct cg_function *functions;
	struct cg_level *levels;
	struct cg_call *out;
	uint64_t origin; /* The line, as in a call. */
	uint32_t top, exact;
};

static inline void emit(struct run *run, struct cg_event event, struct cg_level own, uint32_t flags)
{
	const uint32_t shape = own.depth << CG_CALL_DEPTH_SHIFT | flags;
	*run->out++ = (struct cg_call){ run->functions[event.value].name, shape,
					run->origin | event.value };
}

static inline bool take_plain(struct run *run, struct cg_event event)
{
	if (event.tag - 1 > run->top)
		return false;
	const struct cg_level parent = run->levels[event.tag - 1];
	if (parent.state != run->functions[event.value].plain)
		return false;
	const struct cg_level own =
		as_level(as_number(parent) + as_number((struct cg_level){ .depth = 1 }));
	run->levels[event.tag] = own;
	emit(run, event, own, cg_logged_mark(event.tag) | run->exact);
	return true;
}

static inline bool replay(struct cg_nesting *nesting, struct run *run, struct cg_event event)
{
	if (event.tag > run->top + 2 || event.tag < LEAST_DEPTH)
		return false;
	const size_t elder = elder_of(run->top, event.tag);
	const struct cg_situation situation = situation_of(run->levels, elder, event);
	const struct cg_shortcut *known = &nesting->shortcuts[place_of(situation)];
	if (known->situation.rise != situation.rise || known->situation.call != situation.call ||
	    known->lessons != nesting->lessons)
		return false;
	const uint64_t base = as_number(run->levels[elder]);
	const struct cg_level own = as_level(base + known->own);
	run->levels[event.tag - 1] = as_level(base + known->parent);
	run->levels[event.tag] = own;
	if (known->shown) {
		emit(run, event, own, cg_logged_mark(event.tag) | known->flags);
		return true;
	}
	nesting->counts.runtime++;
	if (known->noted)
		cg_add_call(&nesting->chunk->notes,
			    (struct cg_call){ run->functions[event.value].name,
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
	const uint32_t elder = elder_of(slot->top, event.tag);
	const uint64_t base = as_number(slot->levels.at[elder]);
	const size_t calls = chunk->calls.count, notes = chunk->notes.count;
	const struct cg_situation situation = situation_of(slot->levels.at, elder, event);
	/* If this very call teaches something, the shortcut is never taken. */
	const uint32_t lessons = nesting->lessons;
	if (!cg_place_call(nesting, event, nesting->line))
		return false;
	const struct cg_level *own = &slot->levels.at[event.tag];
	const bool shown = chunk->calls.count > calls;
	nesting->shortcuts[place_of(situation)] = (struct cg_shortcut){
		.situation = situation,
		.parent = as_number(own[-1]) - base,
		.own = as_number(*own) - base,
		.lessons = lessons,
		.flags = shown ? chunk->calls.at[calls].shape & CG_CALL_FLAGS : 0,
		.shown = shown,
		.noted = chunk->notes.count > notes,
	};
	return true;
}
