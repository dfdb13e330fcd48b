#include "calls/calls.h"

#include "arch.h"
#include "branches/paths.h"
#include "calls/coroutines.h"
#include "calls/frames.h"

/* A loop may jump to its function's first byte for ever. After this many rounds, they are recorded
 * side by side instead of nested. */
enum {
	LONGEST_JUMP_CHAIN = 10000,
	DEEPEST_JUMP = 500000
};

#define RARE __attribute__((noinline))

static Bool stays_in_frame(Addr sp)
{
	return sp <= running.frames[running.depth].sp && !running.left_sp;
}

static RARE void call_elsewhere(struct target *target, Addr sp)
{
	follow_stack_pointer(sp, ARRIVES_AT_ENTRY);
	unwind_frames(sp);
	push_frame(target, sp);
}

void on_call(struct target *target, Addr sp)
{
	if (LIKELY(stays_in_frame(sp)))
		push_frame(target, sp);
	else
		call_elsewhere(target, sp);
}

void on_indirect_call(Addr address, Addr sp)
{
	struct target *target = target_at(address);
	on_call(UNLIKELY(target->is_callback) ? marked_target(target, CALLBACK) : target, sp);
}

static Bool is_too_deep(void)
{
	const struct frame *top = &running.frames[running.depth];
	return running.depth > LONGEST_JUMP_CHAIN &&
	       (top[-LONGEST_JUMP_CHAIN].sp == top->sp ||
		(running.depth > DEEPEST_JUMP && top[-1].sp == top->sp));
}

static void push_jump(struct target *target, Addr sp)
{
	const struct frame top = running.frames[running.depth];
	if (running.depth > running.floor) {
		if (UNLIKELY(top.target->is_resolver || is_too_deep()))
			running.depth--;
		sp = top.sp;
	} else if (running.depth > 0) {
		/* A handler has no frame, and the return of a function that it jumps to ends none.
		 */
		const struct stack *stack = last_item(running.stacks);
		sp = running.depth > stack->base ? top.sp : stack->high + RETURN_ADDRESS_BYTES;
	}
	push_frame(target, sp);
}

/* A jump or return that may leave the frame, or the stack. */
static RARE void go_elsewhere(struct target *target, Addr sp, enum arrival arrival, Bool is_call)
{
	send_path();
	const Bool is_entry = inspect_target(target) && target->is_entry;
	const enum stack_change change =
		follow_stack_pointer(sp, is_entry ? ARRIVES_AT_ENTRY : arrival);
	if (change == NEW_STACK || (change == KNOWN_STACK && is_entry)) {
		unwind_frames(sp + 1);
		push_frame(target, sp);
	} else if (!unwind_frames(sp) && change == SAME_STACK && is_call) {
		push_jump(target, sp);
	}
}

void on_jump(struct target *target, Addr sp)
{
	if (LIKELY(stays_in_frame(sp)))
		push_jump(target, sp);
	else
		go_elsewhere(target, sp, ARRIVES_BY_JUMP, True);
}

/* The unwind tables also have an entry for a function's cold part, which is entered with the
 * function's stack still in use. And a jump to the function's own start is a loop. */
void on_unnamed_jump(struct target *target, Addr sp)
{
	const struct frame *top = &running.frames[running.depth];
	if (sp != top->sp || running.left_sp || target->address == top->target->address)
		return;
	send_path();
	push_jump(marked_target(target, TAIL_CALL), sp);
}

/* Where calls push nothing, the stack pointer does not tell a tail call from a jump back into the
 * caller, as by longjmp or an exception. */
static Bool goes_back(const struct target *target, UWord from_section)
{
	return !target->is_entry && !target->is_unnamed_entry && from_section != Vg_SectPLT &&
	       (target->section != from_section
			? follows_call(target->address) || is_own_code(target->address)
			: running.left_sp && follows_call(target->address));
}

void on_indirect_jump(Addr address, Addr sp, UWord from_section)
{
	struct target *target = target_at(address);
	if (UNLIKELY(!target->inspected) && !inspect_target(target))
		return;
	if (UNPUSHED_BYTES > 0 && goes_back(target, from_section))
		sp += UNPUSHED_BYTES;
	if (target->is_entry || target->section != from_section)
		on_jump(target, sp);
	else if (UNLIKELY(!stays_in_frame(sp)))
		go_elsewhere(target, sp, ARRIVES_BY_JUMP, False);
	else if (UNLIKELY(target->is_unnamed_entry))
		on_unnamed_jump(target, sp);
}

static RARE void return_elsewhere(Addr address, Addr sp)
{
	go_elsewhere(target_at(address), sp, ARRIVES_BY_RETURN, running.depth > 0);
}

void on_return(Addr address, Addr sp)
{
	const Addr entry_sp = sp - RETURN_ADDRESS_BYTES;
	UInt depth = running.depth;
	while (running.frames[depth].sp == entry_sp)
		depth--;
	if (LIKELY(depth < running.depth && depth >= running.floor && !running.left_sp))
		running.depth = depth;
	else
		return_elsewhere(address, sp);
}

void on_stack_pointer_load(Addr old_sp)
{
	if (!running.left_sp)
		running.left_sp = old_sp;
}
