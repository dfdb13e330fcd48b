#include "arch.h"

#include <libvex_emnote.h>
#include <libvex_guest_amd64.h>

#include "pin/pin.h"
#include "wire/flow.h"

#define REGISTER(name) offsetof(VexGuestAMD64State, guest_##name)

const Int stack_pointer_register = REGISTER(RSP);
const Int frame_pointer_register = REGISTER(RBP);
const Int link_register = NO_REGISTER;
const Int result_address_register = NO_REGISTER;
const Int rounding_mode_register = REGISTER(SSEROUND);
const Int flush_mode_register = REGISTER(EMNOTE);
const Int result_register = REGISTER(RAX);
const Int block_countdown = offsetof(VexGuestAMD64State, host_EvC_COUNTER);
const Int syscall_number_register = REGISTER(RAX);
const Int syscall_result_register = REGISTER(RAX);
const Int syscall_argument_registers[] = { REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
					   REGISTER(R10), REGISTER(R8),  REGISTER(R9) };
const Int call_argument_registers[] = { REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
					REGISTER(RCX), REGISTER(R8),  REGISTER(R9) };

ULong register_of(const void *registers, UInt number)
{
	enum {
		XMM0 = 17,
		XMM15 = 32
	};
	static const UShort offsets[] = { REGISTER(RAX), REGISTER(RDX), REGISTER(RCX),
					  REGISTER(RBX), REGISTER(RSI), REGISTER(RDI),
					  REGISTER(RBP), REGISTER(RSP), REGISTER(R8),
					  REGISTER(R9) };
	const VexGuestAMD64State *state = registers;
	if (number < COUNT(offsets))
		return *(const ULong *)((const UChar *)state + offsets[number]);
	if (number >= XMM0 && number <= XMM15)
		return *(const ULong *)((const UChar *)state + REGISTER(YMM0) +
					(number - XMM0) * sizeof(U256));
	return state->guest_FPREG[state->guest_FTOP % COUNT(state->guest_FPREG)];
}

/* Valgrind keeps the x87 stack as doubles. */
ULong long_double_in(const void *registers, UInt number)
{
	return register_of(registers, number);
}

/* Valgrind only makes a note of that mode. */
Bool asks_to_flush(UWord mode)
{
	return mode == EmWarn_X86_fz || mode == EmWarn_X86_daz;
}

void correct_ending(IRSB *block)
{
	(void)block;
}

Bool follows_call(Addr address)
{
	(void)address;
	return False;
}

Bool ends_retpoline(Addr address)
{
	const UChar *code = program_memory(address, 6, VKI_PROT_READ);
	if (!code)
		return False;
	/* mov %REGISTER, (%rsp); ret. The masks leave out which register it is. */
	const Bool replaces = (code[0] & 0xfb) == 0x48 && code[1] == 0x89 &&
			      (code[2] & 0xc7) == 0x04 && code[3] == 0x24 && code[4] == 0xc3;
	/* lea 8(%rsp), %rsp; ret */
	return replaces || VG_(memcmp)(code, "\x48\x8d\x64\x24\x08\xc3", 6) == 0;
}

Bool starts_retpoline(Addr address)
{
	enum {
		CALL = 0xe8,
		CALL_BYTES = 5
	};
	const UChar *code = program_memory(address, CALL_BYTES, VKI_PROT_READ);
	Int distance;
	if (!code || code[0] != CALL)
		return False;
	VG_(memcpy)(&distance, code + 1, sizeof(distance));
	return ends_retpoline(address + CALL_BYTES + (Addr)(Long)distance);
}

/* The counter runs at 1 GHz. */
static ULong pinned_rdtsc(void)
{
	return read_pinned_clock();
}

static void pinned_rdtscp(VexGuestAMD64State *state)
{
	const ULong cycles = pinned_rdtsc();
	state->guest_RAX = (UInt)cycles;
	state->guest_RDX = cycles >> 32;
	state->guest_RCX = 0;
}

/* VEX expects 32 bits, and above them the carry flag that means success. */
static ULong pinned_rdrand(void)
{
	return (UInt)draw_pinned_number() | 1ULL << 32;
}

void pin_instruction(IRDirty *call)
{
	static const struct {
		const HChar *name;
		void *replacement;
	} helpers[] = {
		{ "amd64g_dirtyhelper_RDTSC", pinned_rdtsc },
		{ "amd64g_dirtyhelper_RDTSCP", pinned_rdtscp },
		{ "amd64g_dirtyhelper_RDRAND", pinned_rdrand },
		{ "amd64g_dirtyhelper_RDSEED", pinned_rdrand },
	};
	for (SizeT i = 0; i < COUNT(helpers); i++)
		if (VG_STREQ(call->cee->name, helpers[i].name))
			call->cee = mkIRCallee(0, helpers[i].name, helpers[i].replacement);
}

UShort dwarf_number_of(Int offset)
{
	static const UShort numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	const SizeT general = ((SizeT)offset - REGISTER(RAX)) / sizeof(ULong),
		    in_vectors = (SizeT)offset - REGISTER(YMM0), vector = in_vectors / sizeof(U256);
	/* AVX clears the upper half after each narrower result, and that is no result itself. */
	const Bool is_vector = vector < 16 && in_vectors % sizeof(U256) < sizeof(U128);
	return general < COUNT(numbers)         ? numbers[general]
	       : is_vector                      ? (UShort)(17 + vector)
	       : offset == (Int)REGISTER(FPREG) ? 33
						: CG_NO_DWARF_REGISTER;
}

Bool holds_flags(Int offset)
{
	return offset == (Int)REGISTER(CC_DEP1) || offset == (Int)REGISTER(CC_DEP2);
}
