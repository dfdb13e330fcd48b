#include "align/stacks.h"

#include <stdlib.h>

#include "symbols/libraries.h"

enum {
	ROOT_SCOPE = 1,
	COMPARED_FLAGS = CG_CALL_GAP | CG_CALL_CAPPED
};

bool cg_stacks_start(struct cg_stacks *stacks, struct cg_lane *a, struct cg_lane *b)
{
	for (size_t i = 0; i < stacks->names_met.count; i++) {
		const uint32_t id = cg_name_id(stacks->names_met.at[i]);
		stacks->tallies.at[id] = (struct cg_tally){ 0 };
		for (int side = 0; side < 2; side++)
			if (id < stacks->only[side].capacity)
				stacks->only[side].at[id] = 0;
	}
	stacks->names_met.count = 0;
	stacks->in_step = stacks->logged_alike = false;
	for (int side = 0; side < 2; side++) {
		struct cg_stack *stack = &stacks->side[side];
		stack->lane = side ? b : a;
		stack->at = stack->top = 0;
		if (!CG_RESERVE(stack->frames, 1U, stacks->err))
			return false;
		stack->frames.at[0] = (struct cg_frame){ .scope = ROOT_SCOPE };
	}
	return true;
}

void cg_stacks_free(const struct cg_stacks *stacks)
{
	free(stacks->side[0].frames.at);
	free(stacks->side[1].frames.at);
	free(stacks->tallies.at);
	free(stacks->only[0].at);
	free(stacks->only[1].at);
	free(stacks->names_met.at);
	free(stacks->moved.at);
}

/* Makes room for `count` more calls of a side, so that counting them cannot fail. */
static bool prepare(struct cg_stacks *stacks, int side, size_t count, uint32_t last_depth)
{
	struct cg_stack *stack = &stacks->side[side];
	return CG_RESERVE(stacks->tallies, stack->lane->side->name_count, stacks->err) &&
	       CG_RESERVE(stacks->names_met, stacks->names_met.count + count + 1, stacks->err) &&
	       CG_RESERVE(stack->frames, (size_t)last_depth + 1, stacks->err);
}

static void meet(struct cg_stacks *stacks, uint32_t name, uint64_t position)
{
	struct cg_tally *tally = &stacks->tallies.at[cg_name_id(name)];
	if (tally->first == 0) {
		tally->first = position + 1;
		stacks->names_met.at[stacks->names_met.count++] = name;
	}
}

static const char *object_of(const struct cg_stack *stack, const struct cg_call *call)
{
	return cg_call_symbol(call) == CG_NO_SYMBOL
		       ? ""
		       : cg_symbol(&stack->lane->side->trace->source.symbols, cg_call_symbol(call))
				 ->object;
}

/* Once for each name, which keeps it out of the loop over equal calls. */
__attribute__((noinline)) static void meet_partners(struct cg_stacks *stacks,
						    const struct cg_call *a,
						    const struct cg_call *b, uint64_t position)
{
	const struct cg_moved_function function = {
		a->name, { object_of(&stacks->side[0], a), object_of(&stacks->side[1], b) }
	};
	meet(stacks, a->name, position);
	if (stacks->moved.count == CG_MOST_MOVED ||
	    !cg_is_other_library(function.objects[0], function.objects[1]))
		return;
	for (size_t i = 0; i < stacks->moved.count; i++)
		if (stacks->moved.at[i].name == a->name)
			return;
	(void)CG_PUSH(stacks->moved, function, stacks->err);
}

static inline void count_shared(struct cg_stacks *stacks, const struct cg_call *a,
				const struct cg_call *b, uint64_t position)
{
	if (!CG_LIKELY(stacks->tallies.at[cg_name_id(a->name)].shared++ > 0))
		meet_partners(stacks, a, b, position);
}

static bool count_alone(struct cg_stacks *stacks, int side, uint32_t name)
{
	meet(stacks, name, stacks->side[0].at);
	if (!CG_RESERVE(stacks->only[side], (size_t)cg_name_id(name) + 1, stacks->err))
		return false;
	stacks->only[side].at[cg_name_id(name)]++;
	return true;
}

/* Opens a frame without a partner for a call that has been counted. */
static struct cg_frame *open_frame(struct cg_stacks *stacks, int side, const struct cg_call *call,
				   uint64_t index)
{
	struct cg_stack *stack = &stacks->side[side];
	const struct cg_frame *parent = cg_parent(stack, call);
	struct cg_frame *frame = &stack->frames.at[cg_call_depth(call)];
	*frame = (struct cg_frame){
		*call,         index,         cg_calls_so_far(stacks, side, cg_name_id(call->name)),
		parent->scope, parent->floor, UINT32_MAX
	};
	stack->top = cg_call_depth(call);
	return frame;
}

static void open_partners(struct cg_stacks *stacks, const struct cg_call *a,
			  const struct cg_call *b, uint64_t offset)
{
	struct cg_frame *frame_a = open_frame(stacks, 0, a, stacks->side[0].at + offset);
	struct cg_frame *frame_b = open_frame(stacks, 1, b, stacks->side[1].at + offset);
	stacks->logged_alike = cg_logged_alike(a, b);
	/* Beside a capped call, the other side's nesting counts for nothing. */
	if (cg_call_is(a, CG_CALL_CAPPED) != cg_call_is(b, CG_CALL_CAPPED))
		return;
	const uint32_t depth_a = cg_call_depth(a), depth_b = cg_call_depth(b);
	if (frame_a->scope != frame_b->scope)
		frame_a->in_step_from = depth_a;
	else if (frame_a->floor == depth_a - 1 && frame_b->floor == depth_b - 1)
		frame_a->in_step_from = frame_a[-1].in_step_from;
	else
		frame_a->in_step_from = depth_a - 1;
	frame_a->scope = frame_b->scope = frame_a->index + ROOT_SCOPE + 1;
	frame_a->floor = depth_a;
	frame_b->floor = depth_b;
}

bool cg_pass_pair(struct cg_stacks *stacks, const struct cg_call calls[2])
{
	if (!prepare(stacks, 0, 1, cg_call_depth(&calls[0])) ||
	    !prepare(stacks, 1, 1, cg_call_depth(&calls[1])))
		return false;
	if (calls[0].name == calls[1].name)
		count_shared(stacks, &calls[0], &calls[1], stacks->side[0].at);
	else if (!count_alone(stacks, 0, calls[0].name) || !count_alone(stacks, 1, calls[1].name))
		return false;
	open_partners(stacks, &calls[0], &calls[1], 0);
	stacks->side[0].at++;
	stacks->side[1].at++;
	stacks->in_step = true;
	return true;
}

/*
 * Of many calls only the last one and its ancestors leave a frame behind. Finds them from the
 * back, leaves each one's offset in its frame, and returns the depth of the outermost.
 */
static uint32_t find_open_calls(struct cg_frame *frames, const struct cg_call *calls, size_t count,
				uint32_t lowest)
{
	uint32_t above = UINT32_MAX;
	while (above != lowest && count-- > 0) {
		if (cg_call_depth(&calls[count]) < above) {
			above = cg_call_depth(&calls[count]);
			frames[above].index = count;
		}
	}
	return above;
}

/* One number, so that a call is compared in one step. The depth is in the top bits: adding a shift
 * of depths carries into nothing, and a smaller number is a shallower call or as deep. */
static inline uint64_t shape_and_name(const struct cg_call *call)
{
	return (uint64_t)call->shape << 32 | call->name;
}

/* How many calls are equal, and deeper than `floor`. *lowest is the least depth among them. */
static size_t count_equal(const struct cg_call *a, const struct cg_call *b, size_t count,
			  uint32_t shift, uint32_t floor, uint32_t *lowest)
{
	const uint64_t mask =
		~((uint64_t)((CG_CALL_FLAGS | CG_CALL_LOGGED) & ~COMPARED_FLAGS) << 32);
	uint64_t least = UINT64_MAX << (32 + CG_CALL_DEPTH_SHIFT);
	size_t i = 0;
	for (; i < count; i++) {
		const uint64_t own = shape_and_name(&a[i]);
		if (((own + ((uint64_t)shift << 32)) ^ shape_and_name(&b[i])) & mask)
			break;
		if (CG_LIKELY(own >= least))
			continue;
		if (cg_call_depth(&a[i]) <= floor)
			break;
		least = (uint64_t)cg_call_depth(&a[i]) << (32 + CG_CALL_DEPTH_SHIFT);
	}
	*lowest = (uint32_t)(least >> (32 + CG_CALL_DEPTH_SHIFT));
	return i;
}

uint64_t cg_pass_equal(struct cg_stacks *stacks, uint64_t most)
{
	struct cg_stack *a = &stacks->side[0], *b = &stacks->side[1];
	/* Reading on may move either side's calls, so it comes before both spans. */
	if (!stacks->in_step || most == 0 || !cg_lane_has(a->lane, a->at) ||
	    !cg_lane_has(b->lane, b->at))
		return 0;
	size_t length_a, length_b;
	const struct cg_call *calls_a = cg_tape_span(&a->lane->calls, a->at, &length_a);
	const struct cg_call *calls_b = cg_tape_span(&b->lane->calls, b->at, &length_b);
	if (!calls_a || !calls_b)
		return 0;
	uint32_t lowest;
	const size_t count =
		count_equal(calls_a, calls_b, (size_t)CG_MIN(most, CG_MIN(length_a, length_b)),
			    (b->top - a->top) << CG_CALL_DEPTH_SHIFT,
			    a->frames.at[a->top].in_step_from, &lowest);
	if (count == 0 || !prepare(stacks, 0, count, cg_call_depth(&calls_a[count - 1])) ||
	    !prepare(stacks, 1, count, cg_call_depth(&calls_b[count - 1])))
		return 0;
	size_t counted = 0;
	const uint64_t start = a->at;
	for (uint32_t depth = find_open_calls(a->frames.at, calls_a, count, lowest);
	     counted < count; depth++) {
		const size_t open = (size_t)a->frames.at[depth].index;
		for (; counted <= open; counted++)
			count_shared(stacks, &calls_a[counted], &calls_b[counted], start + counted);
		open_partners(stacks, &calls_a[open], &calls_b[open], open);
	}
	a->at += count;
	b->at += count;
	return count;
}

bool cg_pass_alone(struct cg_stacks *stacks, int side, uint64_t count)
{
	struct cg_stack *stack = &stacks->side[side];
	const uint64_t end = stack->at + count;
	size_t length;
	for (const struct cg_call *calls;
	     (calls = cg_lane_span(stack->lane, stack->at, end, &length)); stack->at += length) {
		if (!prepare(stacks, side, length, cg_call_depth(&calls[length - 1])))
			return false;
		size_t counted = 0;
		for (uint32_t depth = find_open_calls(stack->frames.at, calls, length, 0);
		     counted < length; depth++) {
			const size_t open = (size_t)stack->frames.at[depth].index;
			for (; counted <= open; counted++)
				if (!count_alone(stacks, side, calls[counted].name))
					return false;
			open_frame(stacks, side, &calls[open], stack->at + open);
		}
		stacks->in_step = stacks->logged_alike = false;
	}
	return !cg_failed(stacks->err);
}

bool cg_pass_resuming(struct cg_stacks *stacks, int side, uint64_t count)
{
	struct cg_stack *stack = &stacks->side[side];
	struct cg_frame left[CG_MOST_RESUMED];
	struct cg_call last;
	if (!cg_lane_get(stack->lane, stack->at + count - 1, &last))
		return false;
	const uint32_t levels = CG_MIN(cg_call_depth(&last), CG_MOST_RESUMED),
		       outermost = cg_call_depth(&last) + 1 - levels;
	memcpy(left, stack->frames.at + outermost, levels * sizeof(*left));
	if (!cg_pass_alone(stacks, side, count))
		return false;
	for (uint32_t i = 0; i < levels; i++) {
		struct cg_frame *frame = &stack->frames.at[outermost + i];
		frame->scope = left[i].scope;
		frame->floor = left[i].floor;
		frame->in_step_from = left[i].in_step_from;
	}
	return true;
}

uint32_t cg_depth_of_scope(const struct cg_stack *stack, uint64_t scope)
{
	uint32_t low = 0, high = stack->top;
	while (low < high) {
		const uint32_t middle = high - (high - low) / 2;
		if (stack->frames.at[middle].scope <= scope)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

bool cg_rewind(struct cg_stacks *stacks, uint32_t depth)
{
	struct cg_stack *a = &stacks->side[0], *b = &stacks->side[1];
	const uint64_t start = a->frames.at[depth].index;
	size_t length;
	uint64_t at = start;
	for (const struct cg_call *calls; (calls = cg_lane_span(a->lane, at, a->at, &length));
	     at += length)
		for (size_t i = 0; i < length; i++)
			stacks->tallies.at[cg_name_id(calls[i].name)].shared--;
	b->at -= a->at - start;
	b->top -= a->top - (depth - 1);
	a->at = start;
	a->top = depth - 1;
	stacks->in_step = stacks->logged_alike = false;
	return !cg_failed(stacks->err);
}
