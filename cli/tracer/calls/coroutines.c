/* Programs do not declare their stacks, so each is identified by the range that its stack pointer
 * has covered. */
#include "calls/coroutines.h"

#include "calls/frames.h"

enum {
	MARGIN = 256, /* Code that switches stacks pushes and pops a few words as it does so. */
	SMALLEST_STACK = 1024
};

struct saved_frame {
	struct frame frame;
	Addr return_address;
};

struct range {
	Addr low, high;
};

struct suspended_stack {
	struct range range;
	UInt count;
	struct saved_frame frames[];
};

static OSet *suspended; /* Of the whole process: another thread may resume one. */

/* Ranges that overlap are equal. */
static Word order_ranges(const void *key, const void *element)
{
	const struct range *a = key, *b = element;
	return a->high < b->low ? -1 : a->low > b->high;
}

static Bool holds(Addr low, Addr high, Addr sp)
{
	return sp + MARGIN >= low && sp <= high + MARGIN;
}

static Addr word_at(Addr address)
{
	const Addr *word = program_memory(address, sizeof(Addr), VKI_PROT_READ);
	return word ? *word : 0;
}

static void save_innermost_stack(Addr low)
{
	const struct stack *stack = last_item(running.stacks);
	const struct range range = { VG_MIN(low, stack->high), stack->high };
	const UInt count = running.depth - stack->base;
	if (stack->is_for_signal || count == 0)
		return;
	if (!suspended)
		suspended = VG_(OSetGen_Create)(0, order_ranges, VG_(malloc), CG_TRACER_NAME,
						VG_(free));
	for (void *stale; (stale = VG_(OSetGen_Remove)(suspended, &range));)
		VG_(OSetGen_FreeNode)(suspended, stale);
	struct suspended_stack *saved = VG_(OSetGen_AllocNode)(
		suspended, sizeof(*saved) + count * sizeof(struct saved_frame));
	saved->range = range;
	saved->count = count;
	for (UInt i = 0; i < count; i++) {
		const struct frame frame = running.frames[stack->base + 1 + i];
		saved->frames[i] = (struct saved_frame){ frame, word_at(frame.sp) };
	}
	VG_(OSetGen_Insert)(suspended, saved);
}

static Bool resume_stack(Addr left_sp, Addr sp, enum arrival arrival)
{
	const struct range range = { sp, sp + MARGIN };
	struct suspended_stack *saved = suspended ? VG_(OSetGen_Remove)(suspended, &range) : NULL;
	if (!saved)
		return False;
	UInt open = saved->count;
	while (open > 0 && saved->frames[open - 1].frame.sp < sp)
		open--;
	/* The coroutine may have been abandoned, and its memory put to another use. */
	const Bool alive =
		arrival != ARRIVES_AT_ENTRY && open > 0 &&
		saved->frames[open - 1].return_address == word_at(saved->frames[open - 1].frame.sp);
	if (alive) {
		push_stack(left_sp, saved->range.high, False);
		for (UInt i = 0; i < open; i++) {
			struct target *target = saved->frames[i].frame.target;
			push_frame(target->mark == UNMARKED ? marked_target(target, RESUMED)
							    : target,
				   saved->frames[i].frame.sp);
		}
	}
	VG_(OSetGen_FreeNode)(suspended, saved);
	return alive;
}

/*
 * `char stack[16384]` in an open frame is a stack within a stack. A longjmp to that frame would
 * land just above the frame that it called, and not a whole stack's length away.
 */
static Bool is_inside_frame(Addr sp, UInt base, UInt top)
{
	UInt depth = top;
	while (depth > base && running.frames[depth].sp < sp)
		depth--;
	return depth < top && sp - running.frames[depth + 1].sp > SMALLEST_STACK;
}

/* The index of the innermost of the thread's stacks that holds `sp`, or -1. */
static Word find_stack(Addr left_sp, Addr sp, Bool may_be_new)
{
	const Word innermost = VG_(sizeXA)(running.stacks) - 1;
	UInt top = running.depth;
	for (Word i = innermost; i >= 0; i--) {
		const struct stack *stack = VG_(indexXA)(running.stacks, i);
		if (holds(i == innermost ? left_sp : stack->low, stack->high, sp))
			return may_be_new && is_inside_frame(sp, stack->base, top) ? -1 : i;
		top = stack->base;
	}
	return -1;
}

enum stack_change follow_stack_pointer(Addr sp, enum arrival arrival)
{
	const struct stack *current = last_item(running.stacks);
	const Bool loaded = running.left_sp != 0;
	Addr left_sp = running.left_sp;
	running.left_sp = 0;
	if (!loaded)
		left_sp = running.depth > current->base ? running.frames[running.depth].sp
							: current->high;
	if (loaded && resume_stack(left_sp, sp, arrival))
		return KNOWN_STACK;
	const Word index =
		find_stack(left_sp, sp, loaded ? arrival != ARRIVES_BY_JUMP : sp < left_sp);
	if (index == VG_(sizeXA)(running.stacks) - 1)
		return SAME_STACK;
	if (index < 0 && sp < left_sp && (!loaded || left_sp - sp < SMALLEST_STACK))
		return SAME_STACK;
	if (index < 0) {
		push_stack(left_sp, sp, False);
		return NEW_STACK;
	}
	while (VG_(sizeXA)(running.stacks) > index + 1) {
		save_innermost_stack(left_sp);
		pop_stack();
		left_sp = ((struct stack *)last_item(running.stacks))->low;
	}
	return KNOWN_STACK;
}
