#include "view/nesting/placement_cache.h"

enum {
	LEAST_DEPTH = 4 /* Nearer the root, the depth itself matters. */
};

/*
 * As one number, a level is loaded, moved by a difference and stored in a step each. That is exact:
 * a difference is only ever added to a base with the same state as the one it was taken from, so
 * any borrow between the state and the depth is undone.
 */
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

static inline struct cg_placement_key key_of(const struct cg_level *levels, size_t base,
					     struct cg_event call)
{
	return (struct cg_placement_key){
		.rise = as_number(levels[base]) - as_number(levels[base - 1]),
		.call = (uint64_t)levels[base].state << 32 | (call.value * 2 + call.tag - base),
	};
}

static inline size_t index_of(struct cg_placement_key key)
{
	return (size_t)((key.rise * 9 + key.call) * 0x9e3779b97f4a7c15U >>
			(64 - CG_PLACEMENT_BITS));
}

/* The loop's state, copied so that it can stay in registers. */
struct loop_state {
	const struct cg_function *functions;
	struct cg_level *levels;
	struct cg_call *out;
	struct cg_hidden_call *hidden;
	uint64_t origin; /* The line, as in a call. */
	uint32_t top, exact;
};

static inline void show(struct loop_state *run, struct cg_event call, struct cg_level own,
			uint32_t flags)
{
	const uint32_t shape = own.depth << CG_CALL_DEPTH_SHIFT | cg_logged_mark(call.tag) | flags;
	*run->out++ = (struct cg_call){ run->functions[call.value].name, shape,
					run->origin | call.value };
}

static inline bool take_plain(struct loop_state *run, struct cg_event call)
{
	if (call.tag - 1 > run->top)
		return false;
	const struct cg_level parent = run->levels[call.tag - 1];
	if (parent.state != run->functions[call.value].plain)
		return false;
	const struct cg_level own =
		as_level(as_number(parent) + as_number((struct cg_level){ .depth = 1 }));
	run->levels[call.tag] = own;
	show(run, call, own, run->exact);
	return true;
}

static inline bool replay(const struct cg_placement_cache *cache, uint32_t generation,
			  struct loop_state *run, struct cg_event call)
{
	if (call.tag > run->top + 2 || call.tag < LEAST_DEPTH)
		return false;
	const size_t above = CG_MIN(run->top, call.tag - 1);
	const struct cg_placement_key key = key_of(run->levels, above, call);
	const struct cg_cached_placement *known = &cache->entries[index_of(key)];
	if (known->key.rise != key.rise || known->key.call != key.call ||
	    known->generation != generation + 1)
		return false;
	const uint64_t base = as_number(run->levels[above]);
	const struct cg_level own = as_level(base + known->own);
	run->levels[call.tag - 1] = as_level(base + known->parent);
	run->levels[call.tag] = own;
	if (known->fate == CG_SHOWN)
		show(run, call, own, known->flags);
	else if (known->fate == CG_HIDDEN)
		*run->hidden++ = (struct cg_hidden_call){ run->functions[call.value].name,
							  call.tag | known->flags,
							  run->origin | call.value };
	return true;
}

size_t cg_replay_placements(const struct cg_placement_cache *cache,
			    const struct cg_functions *functions, struct cg_levels *levels,
			    const struct cg_event *events, size_t count, uint64_t line,
			    struct cg_chunk *chunk)
{
	struct loop_state run = {
		.functions = functions->by_symbol.at,
		.levels = levels->at,
		.out = chunk->calls.at + chunk->calls.count,
		.hidden = chunk->hidden.at + chunk->hidden.count,
		.origin = cg_origin(line, 0),
		.top = levels->top,
		.exact = functions->exact,
	};
	const uint32_t generation = functions->generation;
	/* Any other kind of event has a greater tag. */
	const uint32_t deepest = (uint32_t)levels->capacity - 1;
	const struct cg_event *at = events;
	for (const struct cg_event *end = events + count; at < end; at++) {
		const struct cg_event call = *at;
		if (call.tag - 1 >= deepest ||
		    !(CG_LIKELY(take_plain(&run, call)) || replay(cache, generation, &run, call)))
			break;
		run.top = call.tag;
		run.origin += cg_origin(1, 0);
	}
	levels->top = run.top;
	levels->at_cap &= at == events;
	chunk->calls.count = (size_t)(run.out - chunk->calls.at);
	chunk->hidden.count = (size_t)(run.hidden - chunk->hidden.at);
	return (size_t)(at - events);
}

struct cg_cache_miss cg_note_miss(struct cg_placement_cache *cache,
				  const struct cg_functions *functions,
				  const struct cg_levels *levels, struct cg_event call)
{
	const struct cg_function *function = &functions->by_symbol.at[call.value];
	const uint32_t above = CG_MIN(levels->top, call.tag - 1);
	/* Placing any other call reads or changes more than an entry holds. */
	const bool simple_role = function->role == CG_ROLE_RUNTIME ||
				 function->role == CG_ROLE_PLT ||
				 (function->role == CG_ROLE_PROGRAM && !function->unnamed);
	if (!simple_role || function->is_setjmp || function->is_finalize || levels->after_setjmp ||
	    call.tag < LEAST_DEPTH || call.tag > levels->top + 2 ||
	    (levels->at[above].flags & CG_LEVEL_GENERATED))
		return (struct cg_cache_miss){ 0 };
	const struct cg_placement_key key = key_of(levels->at, above, call);
	/* If this very call adds to what is known, its entry is out of date at once. */
	return (struct cg_cache_miss){ &cache->entries[index_of(key)], key,
				       as_number(levels->at[above]), functions->generation + 1 };
}

void cg_cache_placement(const struct cg_cache_miss *miss, const struct cg_level *own,
			const struct cg_placement *placed)
{
	if (miss->entry)
		*miss->entry = (struct cg_cached_placement){ miss->key,
							     as_number(own[-1]) - miss->base,
							     as_number(*own) - miss->base,
							     miss->generation,
							     placed->flags,
							     placed->fate };
}
