#include "calls/frames.h"

#include "arch.h"

enum {
	FIRST_CAPACITY = 64,
	MKSTEMP_FRAMES = 8 /* The most frames between mkstemp and its system calls. */
};

struct thread running;

static void set_floor(void)
{
	const struct stack *stack = last_item(running.stacks);
	const struct handler *handler = last_item(running.handlers);
	running.floor = handler ? VG_MAX(handler->base, stack->base) : stack->base;
}

void start_frames(Addr ip, Addr sp)
{
	running = (struct thread){ .frames = allocate(FIRST_CAPACITY * sizeof(struct frame)),
				   .capacity = FIRST_CAPACITY,
				   .stacks = new_array(sizeof(struct stack)),
				   .handlers = new_array(sizeof(struct handler)) };
	running.frames[0] = (struct frame){ ~(Addr)0, target_at(ip) };
	VG_(addToXA)(running.stacks, &(struct stack){ .high = sp });
}

void free_frames(void)
{
	VG_(free)(running.frames);
	VG_(deleteXA)(running.stacks);
	VG_(deleteXA)(running.handlers);
	running = (struct thread){ 0 };
}

void send_returns(void)
{
	if (running.sent_depth > running.depth)
		send_record(CG_RECORD_RETURN, running.sent_depth - running.depth);
	running.sent_depth = running.depth;
}

void push_frame_slowly(struct target *target, Addr sp)
{
	if (!announce_target(target))
		return;
	if (running.depth + 1 == running.capacity) {
		running.capacity *= 2;
		running.frames = VG_(realloc)(CG_TRACER_NAME, running.frames,
					      running.capacity * sizeof(struct frame));
	}
	send_returns();
	push_easy_frame(target, sp);
}

static Bool is_running(const struct target *function)
{
	for (Word i = 0; i < VG_(sizeXA)(running.handlers); i++)
		if (((struct handler *)VG_(indexXA)(running.handlers, i))->target == function)
			return True;
	for (UInt depth = 1; depth <= running.depth; depth++)
		if (running.frames[depth].target == function)
			return True;
	return False;
}

static void end_handler(void)
{
	const struct handler handler = *(struct handler *)last_item(running.handlers);
	VG_(dropTailXA)(running.handlers, 1);
	set_floor();
	send_returns();
	send_record(CG_RECORD_SIGNAL_END, handler.signal);
	running.depth = handler.base;
	/* Callgrind names a handler only when its function's outermost call ends. */
	if (handler.target && !is_running(handler.target) && announce_target(handler.target))
		send_record(CG_RECORD_HANDLER, handler.target->id);
}

void pop_frames(UInt depth)
{
	for (struct handler *last; (last = last_item(running.handlers)) && last->base > depth;) {
		running.depth = last->base;
		end_handler();
	}
	running.depth = depth;
}

/* A handler may also jump back into the very frame that it interrupted, and end no frame. */
static Bool has_left_handler(Addr sp)
{
	const struct handler *handler = last_item(running.handlers);
	return handler && handler->stack_count == VG_(sizeXA)(running.stacks) &&
	       sp > handler->sp + RETURN_ADDRESS_BYTES;
}

Bool unwind_frames(Addr sp)
{
	const struct stack *stack = last_item(running.stacks);
	UInt depth = running.depth;
	while (depth > stack->base && running.frames[depth].sp < sp)
		depth--;
	Bool unwound = depth < running.depth;
	pop_frames(depth);
	for (; has_left_handler(sp); unwound = True)
		end_handler();
	return unwound;
}

void push_stack(Addr left_sp, Addr high, Bool is_for_signal)
{
	const struct stack stack = { 0, high, running.depth, is_for_signal };
	((struct stack *)last_item(running.stacks))->low = left_sp;
	VG_(addToXA)(running.stacks, &stack);
	set_floor();
}

void pop_stack(void)
{
	const Word count = VG_(sizeXA)(running.stacks);
	pop_frames(((struct stack *)last_item(running.stacks))->base);
	for (struct handler *last;
	     (last = last_item(running.handlers)) && last->stack_count >= count;)
		end_handler();
	VG_(dropTailXA)(running.stacks, 1);
	set_floor();
}

void signal_arrives(UInt signal, Addr sp)
{
	const struct handler handler = { .interrupted_sp = sp,
					 .interrupted_left_sp = running.left_sp,
					 .base = running.depth,
					 .signal = signal,
					 .stack_count = VG_(sizeXA)(running.stacks) };
	VG_(addToXA)(running.handlers, &handler);
	set_floor();
	send_returns();
	send_record(CG_RECORD_SIGNAL, signal);
}

void note_handler(Addr ip, Addr sp)
{
	struct handler *handler = last_item(running.handlers);
	if (!handler || handler->target)
		return;
	handler->target = target_at(ip);
	handler->sp = sp;
	/* On a stack that lies higher, the interrupted frames would seem to be over. */
	if (sp > handler->interrupted_sp || running.left_sp) {
		push_stack(running.left_sp ? running.left_sp : handler->interrupted_sp, sp, True);
		handler->stack_count++;
	}
	running.left_sp = 0;
}

void signal_returns(void)
{
	const struct handler *last = last_item(running.handlers);
	if (!last)
		return; /* It ended when a coroutine switch left it. */
	const struct handler handler = *last;
	while (VG_(sizeXA)(running.stacks) > handler.stack_count)
		pop_stack();
	end_handler();
	const struct stack *stack = last_item(running.stacks);
	if (stack->is_for_signal && stack->high == handler.sp)
		pop_stack();
	running.left_sp = handler.interrupted_left_sp;
}

void end_handlers(void)
{
	while (last_item(running.handlers))
		end_handler();
}

void resend_frames(void)
{
	Word next = 0;
	for (UInt depth = 0; depth <= running.depth; depth++) {
		struct target *target = running.frames[depth].target;
		/* Only code that has been unloaded since can fail. The thread's first function is
		 * used instead. */
		if (depth > 0 && !announce_target(target))
			announce_target(target = running.frames[0].target);
		if (depth > 0)
			send_record(0, target->id);
		for (; next < VG_(sizeXA)(running.handlers); next++) {
			const struct handler *handler = VG_(indexXA)(running.handlers, next);
			if (handler->base > depth)
				break;
			send_record(CG_RECORD_SIGNAL, handler->signal);
		}
	}
	running.sent_depth = running.depth;
}

struct target *running_function(void)
{
	const struct handler *handler =
		running.depth == running.floor ? last_item(running.handlers) : NULL;
	return handler && handler->target && handler->base == running.depth
		       ? handler->target
		       : running.frames[running.depth].target;
}

Bool is_inventing_file_name(void)
{
	for (UInt up = 0; up < MKSTEMP_FRAMES && up < running.depth; up++)
		if (running.frames[running.depth - up].target->invents_file_name)
			return True;
	return False;
}
