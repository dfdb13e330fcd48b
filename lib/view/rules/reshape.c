#include "view/rules/reshape.h"

#include <stdlib.h>

enum {
	LONGEST_BODY = 32,
	HOLDS_CHILDREN = CG_RESHAPING | CG_HAS_RESHAPED_CHILDREN
};

struct cg_open_call {
	uint64_t start, hash;
	const char *name;
	uint32_t depth, actions;
	size_t first_child;
	bool has_movable; /* Among its children. */
	bool has_job;     /* Jobs in a row are no repeats: which follow each other is chance. */
};

struct cg_child {
	uint64_t start, size, hash;
	const char *name;
	bool movable, repeatable;
};

static struct cg_ranked_call *held_at(const struct cg_reshaper *reshaper, uint64_t position)
{
	return reshaper->held.at + (position - reshaper->given_up);
}

static bool same_calls(const struct cg_ranked_call *a, const struct cg_ranked_call *b,
		       uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		if (a[i].call.name != b[i].call.name ||
		    cg_call_depth(&a[i].call) != cg_call_depth(&b[i].call))
			return false;
	return true;
}

/* The round that stays also speaks for the loops inside the one that goes. */
static void mark_round(const struct cg_reshaper *reshaper, const struct cg_child *round,
		       size_t body, uint64_t size)
{
	struct cg_ranked_call *stays = held_at(reshaper, round->start);
	for (const struct cg_ranked_call *goes = stays + size; size-- > 0; stays++, goes++) {
		stays->rank.repeated |= goes->rank.repeated;
		if (stays->rank.body == 0) {
			stays->rank.body = goes->rank.body;
			stays->rank.place = goes->rank.place;
		}
	}
	if (body == 1)
		held_at(reshaper, round->start)->rank.repeated = true;
	for (size_t i = 0; body > 1 && i < body; i++) {
		struct cg_rank *rank = &held_at(reshaper, round[i].start)->rank;
		rank->body = body & CG_RANK_BODY_MASK;
		rank->place = i & CG_RANK_BODY_MASK;
	}
}

/* Drops the last children of `parent` if they repeat those before them. */
static void drop_repeat(struct cg_reshaper *reshaper, const struct cg_open_call *parent)
{
	const size_t count = reshaper->children.count - parent->first_child;
	const struct cg_child *end = reshaper->children.at + reshaper->children.count;
	for (size_t body = 1; body <= CG_MIN(count / 2, LONGEST_BODY); body++) {
		const struct cg_child *second = end - body, *first = second - body;
		size_t equal = 0;
		while (equal < body && second[equal].repeatable &&
		       first[equal].hash == second[equal].hash)
			equal++;
		const uint64_t size = second->start - first->start;
		if (equal == body && second->start + size == end[-1].start + end[-1].size &&
		    same_calls(held_at(reshaper, first->start), held_at(reshaper, second->start),
			       size)) {
			mark_round(reshaper, first, body, size);
			reshaper->held.count -= (size_t)size;
			reshaper->children.count -= body;
			return;
		}
	}
}

static int by_content(const void *left, const void *right)
{
	const struct cg_child *a = left, *b = right;
	const int names = strcmp(a->name, b->name);
	return names                ? names
	       : a->hash != b->hash ? cg_order(a->hash, b->hash)
				    : cg_order(a->start, b->start);
}

/* Leaves the parent's movable children, sorted, just past `children`. Returns how many. */
static size_t sort_movable(struct cg_reshaper *reshaper, size_t first_child)
{
	struct cg_child *movable = reshaper->children.at + reshaper->children.count;
	size_t count = 0, kept = 0;
	for (size_t i = first_child; i < reshaper->children.count; i++)
		if (reshaper->children.at[i].movable)
			movable[count++] = reshaper->children.at[i];
	cg_sort(movable, count, sizeof(*movable), by_content);
	for (size_t i = 0; i < count; i++)
		if (!movable[i].repeatable || kept == 0 ||
		    movable[i].size != movable[kept - 1].size ||
		    !same_calls(held_at(reshaper, movable[i].start),
				held_at(reshaper, movable[kept - 1].start), movable[i].size))
			movable[kept++] = movable[i];
	return kept;
}

/* The movable children trade places among themselves. The others stay where they are. */
static bool sort_children(struct cg_reshaper *reshaper, const struct cg_open_call *parent,
			  struct cgdiff_error *err)
{
	const size_t count = reshaper->children.count - parent->first_child;
	if (count < 2 || !parent->has_movable)
		return true;
	const uint64_t start = reshaper->children.at[parent->first_child].start;
	if (!CG_RESERVE(reshaper->sorted,
			(size_t)(reshaper->given_up + reshaper->held.count - start), err) ||
	    !CG_RESERVE(reshaper->children, reshaper->children.count + count, err))
		return false;
	struct cg_child *children = reshaper->children.at + parent->first_child;
	const struct cg_child *next = children + count,
			      *end = next + sort_movable(reshaper, parent->first_child);
	size_t kept = 0, size = 0;
	for (size_t i = 0; i < count; i++) {
		if (children[i].movable && next == end)
			continue;
		const struct cg_child child = children[i].movable ? *next++ : children[i];
		memcpy(reshaper->sorted.at + size, held_at(reshaper, child.start),
		       (size_t)child.size * sizeof(struct cg_ranked_call));
		size += (size_t)child.size;
		children[kept++] = child;
	}
	memcpy(held_at(reshaper, start), reshaper->sorted.at, size * sizeof(struct cg_ranked_call));
	reshaper->held.count = (size_t)(start - reshaper->given_up) + size;
	reshaper->children.count = parent->first_child + kept;
	return true;
}

static bool close_call(struct cg_reshaper *reshaper, struct cgdiff_error *err)
{
	const struct cg_open_call call = reshaper->open.at[--reshaper->open.count];
	if (!sort_children(reshaper, &call, err))
		return false;
	struct cg_child self = { call.start,
				 reshaper->given_up + reshaper->held.count - call.start,
				 call.hash,
				 call.name,
				 call.actions & CG_MOVABLE,
				 (call.actions & CG_REPEATABLE) && !call.has_job };
	for (size_t i = call.first_child; i < reshaper->children.count; i++)
		self.hash = cg_mix(self.hash, reshaper->children.at[i].hash);
	self.hash = cg_mix(self.hash, self.size);
	reshaper->children.count = call.first_child;
	if (reshaper->open.count == 0 || self.start < reshaper->given_up)
		return true;
	struct cg_open_call *parent = &reshaper->open.at[reshaper->open.count - 1];
	parent->has_job |= call.has_job;
	if (!(parent->actions & HOLDS_CHILDREN)) {
		parent->hash = cg_mix(parent->hash, self.hash);
		return true;
	}
	if (!CG_PUSH(reshaper->children, self, err))
		return false;
	if (self.repeatable)
		drop_repeat(reshaper, parent);
	return true;
}

/* Passes on the oldest `count` calls, and forgets the children that start among them. */
static bool give_up(struct cg_reshaper *reshaper, size_t count, struct cg_kept *out,
		    struct cgdiff_error *err)
{
	if (count == 0)
		return true;
	for (size_t i = 0; i < count; i++)
		if (!cg_keep(out, &reshaper->held.at[i], err))
			return false;
	reshaper->held.count -= count;
	memmove(reshaper->held.at, reshaper->held.at + count,
		reshaper->held.count * sizeof(struct cg_ranked_call));
	reshaper->given_up += count;

	size_t gone = 0;
	while (gone < reshaper->children.count &&
	       reshaper->children.at[gone].start < reshaper->given_up)
		gone++;
	reshaper->children.count -= gone;
	if (gone > 0)
		memmove(reshaper->children.at, reshaper->children.at + gone,
			reshaper->children.count * sizeof(struct cg_child));
	for (size_t i = 0; i < reshaper->open.count; i++) {
		struct cg_open_call *call = &reshaper->open.at[i];
		call->first_child -= CG_MIN(call->first_child, gone);
		reshaper->overflowed |= call->has_movable && call->start < reshaper->given_up;
	}
	return true;
}

static bool close_from(struct cg_reshaper *reshaper, uint32_t depth, struct cg_kept *out,
		       struct cgdiff_error *err)
{
	while (reshaper->open.count > 0 &&
	       reshaper->open.at[reshaper->open.count - 1].depth >= depth)
		if (!close_call(reshaper, err))
			return false;
	return reshaper->open.count > 0 || give_up(reshaper, reshaper->held.count, out, err);
}

bool cg_reshape(struct cg_reshaper *reshaper, const struct cg_matcher *matcher,
		struct cg_ranked_call next, uint32_t actions, struct cg_kept *out)
{
	const struct cg_call call = next.call;
	struct cgdiff_error *err = matcher->err;
	if (!close_from(reshaper, cg_call_depth(&call), out, err))
		return false;
	if (reshaper->open.count == 0 && (matcher->everywhere & CG_IGNORE_REPEATS)) {
		const struct cg_open_call root = { .name = "", .actions = CG_IGNORE_REPEATS };
		if (!CG_PUSH(reshaper->open, root, err))
			return false;
	}
	if (reshaper->open.count == 0 && !(actions & HOLDS_CHILDREN))
		return cg_keep(out, &next, err);
	if (reshaper->held.count == CG_MAX_HELD_CALLS &&
	    !give_up(reshaper, CG_MAX_HELD_CALLS / 2, out, err))
		return false;
	if (reshaper->open.count > 0) {
		struct cg_open_call *parent = &reshaper->open.at[reshaper->open.count - 1];
		actions |= (parent->actions & CG_RESHAPING) << CG_AMONG_SIBLINGS_SHIFT;
		parent->has_movable |= (actions & CG_MOVABLE) != 0;
	}
	const struct cg_open_call open = {
		.start = reshaper->given_up + reshaper->held.count,
		.hash = cg_name_hash(matcher->names, call.name),
		.name = cg_name(matcher->names, call.name),
		.depth = cg_call_depth(&call),
		.actions = actions,
		.first_child = reshaper->children.count,
		.has_job = actions & CG_TASK,
	};
	return CG_PUSH(reshaper->open, open, err) && CG_PUSH(reshaper->held, next, err);
}

bool cg_reshaper_finish(struct cg_reshaper *reshaper, const struct cg_matcher *matcher,
			struct cg_kept *out)
{
	return close_from(reshaper, 0, out, matcher->err);
}

void cg_reshaper_free(struct cg_reshaper *reshaper)
{
	free(reshaper->held.at);
	free(reshaper->open.at);
	free(reshaper->children.at);
	free(reshaper->sorted.at);
}
