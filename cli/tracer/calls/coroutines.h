/*
 * Programs with several stacks in one thread. The frames of a stack that is switched to nest under
 * the frame that switched. A switch back to a stack further out ends them, and they are kept: when
 * their stack is resumed, they are sent again, marked as resumed.
 */
#ifndef TRACER_COROUTINES_H
#define TRACER_COROUTINES_H

#include "core.h"

enum stack_change {
	SAME_STACK,
	KNOWN_STACK,
	NEW_STACK
};

/* How control passes to the code that runs with the new stack pointer. */
enum arrival {
	ARRIVES_BY_JUMP,
	ARRIVES_BY_RETURN,
	ARRIVES_AT_ENTRY,
};

/* Makes the stack that holds `sp` the running thread's innermost. */
enum stack_change follow_stack_pointer(Addr sp, enum arrival arrival);

#endif
