#include "arch.h"

#include <libvex_guest_arm64.h>

#include "pin/pin.h"
#include "pin/pin_time.h"
#include "wire/flow.h"

#define REGISTER(name) offsetof(VexGuestARM64State, guest_##name)

_Static_assert(sizeof(VexGuestARM64State) <= CG_FLOW_GUEST_BYTES, "the flow has room for it");

/* As DWARF numbers them. */
enum {
	SP = 31,
	V0 = 64,
	VECTORS = 32
};

const Int stack_pointer_register = REGISTER(XSP);
const Int frame_pointer_register = REGISTER(X29);
const Int link_register = REGISTER(X30);
const Int result_address_register = REGISTER(X8);
const Int rounding_mode_register = NO_REGISTER; /* Valgrind heeds that mode here. */
const Int flush_mode_register = REGISTER(FPCR);
const Int result_register = REGISTER(X0);
const Int block_countdown = offsetof(VexGuestARM64State, host_EvC_COUNTER);
const Int syscall_number_register = REGISTER(X8);
const Int syscall_result_register = REGISTER(X0);
const Int syscall_argument_registers[] = { REGISTER(X0), REGISTER(X1), REGISTER(X2),
					   REGISTER(X3), REGISTER(X4), REGISTER(X5) };
const Int call_argument_registers[] = { REGISTER(X0), REGISTER(X1), REGISTER(X2), REGISTER(X3),
					REGISTER(X4), REGISTER(X5), REGISTER(X6), REGISTER(X7) };

static const void *place_of(const void *registers, UInt number)
{
	return (const UChar *)registers +
	       (number < SP    ? REGISTER(X0) + number * sizeof(ULong)
		: number == SP ? REGISTER(XSP)
			       : REGISTER(Q0) + number % VECTORS * sizeof(U128));
}

ULong register_of(const void *registers, UInt number)
{
	return *(const ULong *)place_of(registers, number);
}

ULong long_double_in(const void *registers, UInt number)
{
	return narrow_long_double(place_of(registers, number));
}

UShort dwarf_number_of(Int offset)
{
	const SizeT general = ((SizeT)offset - REGISTER(X0)) / sizeof(ULong),
		    vector = ((SizeT)offset - REGISTER(Q0)) / sizeof(U128);
	return general <= SP      ? (UShort)general
	       : vector < VECTORS ? (UShort)(V0 + vector)
				  : CG_NO_DWARF_REGISTER;
}

Bool holds_flags(Int offset)
{
	return offset == (Int)REGISTER(CC_DEP1) || offset == (Int)REGISTER(CC_DEP2);
}

Bool asks_to_flush(UWord mode)
{
	const UWord flush_to_zero = 1 << 24;
	return (mode & flush_to_zero) != 0;
}

/* VEX takes the plain branch `b` for a call. */
void correct_ending(IRSB *block)
{
	const UInt opcode_bits = 0xfc000000, plain_branch = 0x14000000;
	Int last = block->stmts_used - 1;
	while (last >= 0 && block->stmts[last]->tag != Ist_IMark)
		last--;
	const UInt *instruction = last >= 0 && block->jumpkind == Ijk_Call
					  ? program_memory(block->stmts[last]->Ist.IMark.addr,
							   sizeof(UInt), VKI_PROT_EXEC)
					  : NULL;
	if (instruction && (*instruction & opcode_bits) == plain_branch)
		block->jumpkind = Ijk_Boring;
}

Bool follows_call(Addr address)
{
	const UInt *before = program_memory(address - sizeof(UInt), sizeof(UInt), VKI_PROT_EXEC);
	/* bl or blr */
	return before &&
	       ((*before & 0xfc000000) == 0x94000000 || (*before & 0xfffffc1f) == 0xd63f0000);
}

Bool ends_retpoline(Addr address)
{
	(void)address;
	return False;
}

Bool starts_retpoline(Addr address)
{
	(void)address;
	return False;
}

static ULong pinned_frequency(void)
{
	return NS_PER_SECOND;
}

void pin_instruction(IRDirty *call)
{
	const HChar *name = call->cee->name;
	if (VG_STREQ(name, "arm64g_dirtyhelper_MRS_CNTVCT_EL0"))
		call->cee = mkIRCallee(0, name, read_pinned_clock);
	else if (VG_STREQ(name, "arm64g_dirtyhelper_MRS_CNTFRQ_EL0"))
		call->cee = mkIRCallee(0, name, pinned_frequency);
}
