#include "values/numbers.h"

enum {
	LOWEST_ADDRESS = 0x100000, /* Valgrind loads nothing below it. */
	NEAR_STACK_BYTES = 1 << 18,
	POINTER_BITS = 1 << 28, /* One for each word of 2 GiB. Only pages in use take memory. */
	KNOWN_CALL_SITES = 1 << 12,
	LONGEST_CALL_LINES = 12 /* __LINE__ may stand on any line of a call. */
};

static UChar *pointers;

static UWord bit_of(Addr address)
{
	return address / sizeof(Addr) % POINTER_BITS;
}

void note_pointer(Addr address)
{
	if (UNLIKELY(!pointers))
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is 0 on failure. */
		pointers = (UChar *)sr_Res(VG_(am_mmap_anon_float_valgrind)(POINTER_BITS / 8));
	if (pointers)
		pointers[bit_of(address) / 8] |= (UChar)(1 << bit_of(address) % 8);
}

Bool is_mapped(Addr address)
{
	const NSegment *segment = address >= LOWEST_ADDRESS && address >> 47 == 0
					  ? VG_(am_find_nsegment)(address)
					  : NULL;
	return segment && (segment->kind & (SkAnonC | SkFileC | SkShmC));
}

static Bool starts_symbol(Addr address)
{
	const DiEpoch now = VG_(current_DiEpoch)();
	const HChar *name;
	PtrdiffT offset;
	return VG_(get_fnname_if_entry)(now, address, &name) ||
	       (VG_(get_datasym_and_offset)(now, address, &name, &offset) && offset == 0);
}

/* A heap of 400 MB holds every amount from 80 to 480 million, so being mapped proves little. */
static enum cg_form form_of(const struct machine *machine, ULong number, UInt bits)
{
	const ULong mask = ~0ULL >> (64 - bits),
		    distance = (number - machine->entry_sp + NEAR_STACK_BYTES) & mask;
	if (distance < 2 * NEAR_STACK_BYTES &&
	    is_mapped(machine->entry_sp + distance - NEAR_STACK_BYTES))
		return CG_FORM_ADDRESS;
	if (bits < 64 || !(is_mapped(number) || is_mapped(number - 1)))
		return CG_FORM_NUMBER;
	return (pointers && pointers[bit_of(number) / 8] >> bit_of(number) % 8 & 1) ||
			       starts_symbol(number)
		       ? CG_FORM_ADDRESS
		       : CG_FORM_MAPPED;
}

/* 0 if it is not known. */
static UInt line_of_call(const struct machine *machine)
{
	static struct call_site {
		Addr return_address;
		UInt line;
	} sites[KNOWN_CALL_SITES];
	const Addr address = return_address_of(machine);
	if (!address)
		return 0;
	struct call_site *site = &sites[address % KNOWN_CALL_SITES];
	if (site->return_address != address) {
		*site = (struct call_site){ address, 0 };
		VG_(get_linenum)(VG_(current_DiEpoch)(), address - 1, &site->line);
	}
	return site->line;
}

UChar *put_integer(UChar *out, const struct machine *machine, const struct cg_read *read,
		   ULong number)
{
	if (number >= LOWEST_ADDRESS)
		return put_number(out, form_of(machine, number, read->at.bits), number);
	const ULong line = number > 0 ? line_of_call(machine) : 0,
		    slack = read->flags & CG_READ_NAMES_LINE ? LONGEST_CALL_LINES : 0;
	if (line > 0 && number + slack >= line && number <= line + slack)
		out = put_number(out, CG_FORM_CALL_LINE, line);
	return put_number(out, CG_FORM_NUMBER, number);
}
