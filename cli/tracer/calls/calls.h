/*
 * What counts as a call. Old recordings must compare as equal, so the rules are callgrind's:
 *
 * - A frame ends when the stack pointer rises above it. The jump or return that does so is not a
 * call.
 * - A jump is a call if it goes to a function's first byte, or to another section or object.
 * - So is a return that ends no frame.
 * - The function that the lazy resolver jumps to takes the resolver's place.
 *
 * What the tool sees beyond that has a mark (see protocol.h), so that a view can do without it.
 *
 * Translated code calls these as it leaves a block. `sp` is the stack pointer at the destination.
 */
#ifndef TRACER_CALLS_H
#define TRACER_CALLS_H

#include "calls/targets.h"

void on_call(struct target *target, Addr sp);
void on_indirect_call(Addr address, Addr sp);
/* Only for a jump that is known to count as a call. */
void on_jump(struct target *target, Addr sp);
/* For a jump to where a function without a symbol starts. */
void on_unnamed_jump(struct target *target, Addr sp);
void on_indirect_jump(Addr address, Addr sp, UWord from_section);
void on_return(Addr address, Addr sp);
/* The stack pointer is given a value that may be on another stack. */
void on_stack_pointer_load(Addr old_sp);

#endif
