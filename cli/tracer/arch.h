/*
 * What depends on the machine. Each has a folder under arch/, with its traits.h.
 *
 * Frames are known by the stack pointer on entry, as on x86-64, where a call pushes its return
 * address. Where a call pushes nothing, the tool counts as if it did.
 */
#ifndef TRACER_ARCH_H
#define TRACER_ARCH_H

#include "core.h"

enum {
	RETURN_ADDRESS_BYTES = sizeof(Addr),
	SYSCALL_ARGUMENTS = 6,
	NO_REGISTER = -1
};

/* Of the stack pointer at a function's entry. */
static inline Addr as_if_pushed(Addr sp)
{
	return sp - UNPUSHED_BYTES;
}

/* Offsets in the guest state, or NO_REGISTER. */
extern const Int stack_pointer_register, frame_pointer_register;
extern const Int link_register; /* Where a call leaves its return address, if not on the stack. */
extern const Int result_register;
/* On entry, it says where a result in memory is to go, unless a function hands that back. */
extern const Int result_address_register;
/* Valgrind does not heed what these two are set to. */
extern const Int rounding_mode_register, flush_mode_register;
extern const Int block_countdown; /* The blocks that a thread may still run in its time slice. */
extern const Int syscall_number_register, syscall_result_register;
extern const Int syscall_argument_registers[SYSCALL_ARGUMENTS];
extern const Int call_argument_registers[CALL_ARGUMENTS];

/* For translated code at a function's entry, or at the call of one. */
static inline IRExpr *read_entry_sp(IRSB *block)
{
	IRExpr *sp = read_word(block, stack_pointer_register);
	return UNPUSHED_BYTES == 0
		       ? sp
		       : assign(block, IRExpr_Binop(Iop_Sub64, sp, mkIRExpr_HWord(UNPUSHED_BYTES)));
}

/* `registers` is the guest state. */
static inline ULong word_in(const void *registers, Int offset)
{
	return *(const ULong *)((const UChar *)registers + offset);
}

/* The bits of the nearest double. */
static inline ULong narrow_long_double(const void *bytes)
{
	long double wide;
	ULong bits;
	__builtin_memcpy(&wide, bytes, sizeof(wide));
	__builtin_memcpy(&bits, &(double){ (double)wide }, sizeof(bits));
	return bits;
}

/* In both, `number` is DWARF's. A vector register gives its lowest word. */
ULong register_of(const void *registers, UInt number);
ULong long_double_in(const void *registers, UInt number); /* Narrowed. */
/* Both take an offset in the guest state. The number is CG_NO_DWARF_REGISTER if it has none. */
UShort dwarf_number_of(Int offset);
Bool holds_flags(Int offset);
/* Whether this value of flush_mode_register asks to take subnormal numbers for zero. */
Bool asks_to_flush(UWord mode);

/* Makes a block end in a call only if its last instruction is one. */
void correct_ending(IRSB *block);
/* Only where a call pushes nothing: whether the instruction before the address is one. */
Bool follows_call(Addr address);
/* Whether the code there replaces or drops its return address, and returns: a retpoline's end. */
Bool ends_retpoline(Addr address);
/* Whether the code there calls such an end. */
Bool starts_retpoline(Addr address);

/* Makes an instruction that reads the cycle counter or a random number use the pinned source. */
void pin_instruction(IRDirty *call);

#endif
