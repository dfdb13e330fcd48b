#include "values/machine.h"

#include "arch.h"

enum {
	KNOWN_PAGES = 64,
	KNOWN_RESULTS = 1 << 12,
	STACK_ALIGNMENT = 16,
	/* In the core's ThreadState, the registers follow three small numbers. */
	REGISTERS_AT = 16
};

static struct result {
	Addr entry_sp, address;
} results[KNOWN_RESULTS];

static Addr readable_pages[KNOWN_PAGES];

const void *running_registers(void)
{
	static ThreadId known;
	static const UChar *registers;
	const ThreadId tid = VG_(get_running_tid)();
	if (UNLIKELY(tid != known)) {
		known = tid;
		registers = (const UChar *)VG_(get_ThreadState)(tid) + REGISTERS_AT;
		tl_assert(word_in(registers, stack_pointer_register) == VG_(get_SP)(tid));
	}
	return registers;
}

static struct result *result_of(const struct machine *machine)
{
	return &results[machine->entry_sp / STACK_ALIGNMENT % KNOWN_RESULTS];
}

void note_result_address(const struct machine *machine)
{
	if (result_address_register != NO_REGISTER)
		*result_of(machine) =
			(struct result){ machine->entry_sp,
					 word_in(machine->registers, result_address_register) };
}

void forget_readable_pages(void)
{
	VG_(memset)(readable_pages, 0, sizeof(readable_pages));
}

/* A mapping may reach past the end of its file, which only the kernel knows. This system call reads
 * a set of signals from the page, and only then fails for its invalid first argument. */
static Bool kernel_can_read(Addr page)
{
	const SysRes outcome =
		system_call(__NR_rt_sigprocmask, ~(UWord)0, page, 0, sizeof(vki_sigset_t));
	return sr_Err(outcome) != VKI_EFAULT;
}

static Bool is_readable(Addr address)
{
	const Addr page = VG_PGROUNDDN(address);
	Addr *known = &readable_pages[page / VKI_PAGE_SIZE % KNOWN_PAGES];
	if (UNLIKELY(*known != page)) {
		if (!program_memory(page, 1, VKI_PROT_READ) ||
		    (VG_(am_find_nsegment)(page)->kind != SkAnonC && !kernel_can_read(page)))
			return False;
		*known = page;
	}
	return page != 0;
}

const UChar *readable_bytes(Addr address, SizeT size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return is_readable(address) && is_readable(address + size - 1) ? (UChar *)address : NULL;
}

Addr return_address_of(const struct machine *machine)
{
	if (link_register != NO_REGISTER)
		return word_in(machine->registers, link_register);
	const Addr *top = (const Addr *)readable_bytes(machine->entry_sp, sizeof(Addr));
	return top ? *top : 0;
}

static ULong base_of(const struct machine *machine, const struct cg_value_location *at)
{
	if (at->base == CG_BASE_RESULT_ADDRESS)
		return result_of(machine)->entry_sp == machine->entry_sp
			       ? result_of(machine)->address
			       : 0;
	return at->base == CG_BASE_ENTRY_SP ? machine->entry_sp
					    : register_of(machine->registers, at->base);
}

Addr address_of(const struct machine *machine, const struct cg_value_location *at)
{
	const Addr first = (Addr)base_of(machine, at) + (Addr)(Long)at->offsets[0];
	if (at->loads == 1)
		return first;
	const UChar *bytes = readable_bytes(first, sizeof(Addr));
	Addr pointer = 0;
	if (bytes)
		__builtin_memcpy(&pointer, bytes, sizeof(pointer));
	return pointer ? pointer + (Addr)(Long)at->offsets[1] : 0;
}

Bool fetch(const struct machine *machine, const struct cg_value_location *at, ULong *number)
{
	if (at->loads == 0) {
		*number = base_of(machine, at);
	} else {
		const SizeT size = (at->shift + at->bits + 7U) / 8;
		const UChar *bytes = readable_bytes(address_of(machine, at), size);
		if (!bytes)
			return False;
		*number = 0;
		for (SizeT i = 0; i < size; i++)
			*number |= (ULong)bytes[i] << 8 * i;
	}
	*number = *number >> at->shift & ~0ULL >> (64 - at->bits);
	return True;
}
