/* What depends on the architecture. Only amd64 is supported. */
#ifndef TRACER_ARCH_H
#define TRACER_ARCH_H

#include "core.h"

enum {
	RETURN_ADDRESS_BYTES = sizeof(Addr), /* A call pushes this many. */
	SYSCALL_ARGUMENTS = 6,
	CALL_ARGUMENTS = 6 /* In registers. */
};

struct syscall {
	const HChar *name; /* As --trace-syscalls=yes prints it; NULL if Valgrind lacks the call. */
	UChar paths;       /* A bit for each argument that it prints as a string. */
};

struct syscall describe_syscall(UInt number);

/* Offsets in the guest state. */
extern const Int stack_pointer_register, rounding_mode_register, emulation_note_register;
extern const Int result_register;
extern const Int block_countdown; /* The blocks that a thread may still run in its time slice. */
extern const Int syscall_number_register, syscall_result_register;
extern const Int syscall_argument_registers[SYSCALL_ARGUMENTS];
extern const Int call_argument_registers[CALL_ARGUMENTS];

/* `registers` is the guest state, and `number` is DWARF's. A vector register gives its lowest word,
 * and the top of the x87 stack a double. */
ULong register_of(const void *registers, UInt number);
/* Both take an offset in the guest state. The number is CG_NO_DWARF_REGISTER if it has none. */
UShort dwarf_number_of(Int offset);
Bool holds_flags(Int offset);
Addr stack_pointer_of(const void *registers);
/* Of the frame whose stack pointer was this on entry; 0 if it cannot be read. */
Addr return_address_at(Addr sp);
/* Where a function that returns in memory has left its result. */
Addr returned_address(const void *registers);
/* The bits of the nearest double. */
ULong narrow_long_double(const void *bytes);

/* Whether the code there replaces or drops its return address, and returns: a retpoline's end. */
Bool ends_retpoline(Addr address);
/* Whether the code there calls such an end. */
Bool starts_retpoline(Addr address);

/* Whether a file that starts with these bytes of ELF is a program for this tool. */
Bool is_native_elf(const UChar *head, SizeT length);

/* Makes an instruction that reads the cycle counter or a random number use the pinned source. */
void pin_instruction(IRDirty *call);

#endif
