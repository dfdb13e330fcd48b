#include "pin/pin_start.h"

#include "arch.h"
#include "options.h"
#include "pin/pin.h"
#include "vary/incidents.h"

enum {
	AT_NULL = 0,
	AT_RANDOM = 25,
	AT_RANDOM_BYTES = 16,
	STACK_ALIGNMENT = 16,
	STACK_STEP_BYTES = 128 << 10 /* More than nearly any environment takes. */
};

/* Returns the end of the auxiliary vector, which follows the environment. */
static Addr pin_auxiliary_vector(void)
{
	HChar **variable = VG_(client_envp);
	while (*variable)
		variable++;
	UWord *entry = (UWord *)(variable + 1);
	for (; entry[0] != AT_NULL; entry += 2)
		for (SizeT i = 0; entry[0] == AT_RANDOM && i < AT_RANDOM_BYTES; i++)
			((UChar **)entry)[1][i] = (UChar)draw_pinned_number();
	return (Addr)(entry + 2);
}

/* The stack starts below the arguments and the environment, so one more variable moves every frame,
 * and Lua seeds its hashes with a frame's address. A copy of their table lets it start elsewhere.
 */
static void pin_stack(ThreadId tid, Addr table_end)
{
	const Addr table = VG_(get_SP)(tid), top = VG_(thread_get_stack_max)(tid);
	const SizeT length = table_end - table;
	const SizeT shift =
		options.varies_addresses
			? VG_ROUNDDN(seeded(FOR_STACK, 0) % STACK_STEP_BYTES, STACK_ALIGNMENT)
			: 0;
	const Addr copy = VG_PGROUNDUP(top) - shift -
			  VG_ROUNDUP(VG_PGROUNDUP(top) - table + length, STACK_STEP_BYTES);
	if (top - copy > VG_(thread_get_stack_size)(tid) / 2 ||
	    !VG_(extend_stack)(tid, copy - VKI_PAGE_SIZE))
		return;
	VG_(memcpy)
	(program_memory(copy, length, VKI_PROT_WRITE), program_memory(table, length, VKI_PROT_READ),
	 length);
	VG_(set_shadow_regs_area)
	(tid, 0, stack_pointer_register, sizeof(copy), (const UChar *)&copy);
}

void pin_start(ThreadId tid)
{
	pin_stack(tid, pin_auxiliary_vector());
}
