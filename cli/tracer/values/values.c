#include "values/values.h"

#include "arch.h"
#include "calls/frames.h"
#include "values/plans.h"

enum {
	KNOWN_PAGES = 64,
	LOWEST_ADDRESS = 0x100000, /* Valgrind loads nothing below it. */
	NEAR_STACK_BYTES = 1 << 18
};

/* The state of the machine as a function starts or returns. */
struct machine {
	const void *registers;
	Addr entry_sp;
};

static Addr readable_pages[KNOWN_PAGES];

void forget_readable_pages(void)
{
	VG_(memset)(readable_pages, 0, sizeof(readable_pages));
}

/* A mapping may reach past the end of its file, which only the kernel knows. It reads the set of
 * signals before it finds that it is asked for nothing valid. */
static Bool kernel_can_read(Addr page)
{
	const SysRes outcome = VG_(do_syscall)(__NR_rt_sigprocmask, ~(UWord)0, page, 0,
					       sizeof(vki_sigset_t), 0, 0, 0, 0);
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

/* NULL if it cannot be read. */
static const UChar *memory_at(const struct machine *machine, struct cg_value_location spot,
			      SizeT size)
{
	const Addr address = (spot.base == CG_BASE_STACK ? machine->entry_sp
							 : returned_address(machine->registers)) +
			     (Addr)(Long)spot.offset;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return is_readable(address) && is_readable(address + size - 1) ? (UChar *)address : NULL;
}

static Bool fetch(const struct machine *machine, struct cg_value_location spot, ULong *number)
{
	if (LIKELY(spot.base < CG_BASE_STACK)) {
		*number = register_of(machine->registers, spot.base);
	} else {
		const SizeT size = (spot.shift + spot.bits + 7U) / 8;
		const UChar *bytes = memory_at(machine, spot, size);
		if (!bytes)
			return False;
		*number = 0;
		for (SizeT i = 0; i < size; i++)
			*number |= (ULong)bytes[i] << 8 * i;
	}
	*number = *number >> spot.shift & ~0ULL >> (64 - spot.bits);
	return True;
}

static Bool fetch_long_double(const struct machine *machine, struct cg_value_location spot,
			      ULong *number)
{
	if (spot.base < CG_BASE_STACK)
		return fetch(machine, spot, number);
	const UChar *bytes = memory_at(machine, spot, sizeof(long double));
	if (bytes)
		*number = narrow_long_double(bytes);
	return bytes != NULL;
}

static Bool is_mapped(Addr address)
{
	const NSegment *segment = VG_(am_find_nsegment)(address);
	return segment && (segment->kind & (SkAnonC | SkFileC | SkShmC));
}

/* Too many 32-bit numbers would look like addresses, so among those only stack addresses are
 * marked. */
static Bool is_address(const struct machine *machine, ULong number, UInt bits)
{
	if (number < LOWEST_ADDRESS)
		return False;
	if (bits < 64) {
		const UInt distance = (UInt)number - (UInt)machine->entry_sp + NEAR_STACK_BYTES;
		return distance < 2 * NEAR_STACK_BYTES &&
		       is_mapped(machine->entry_sp + distance - NEAR_STACK_BYTES);
	}
	return number >> 47 == 0 && (is_mapped(number) || is_mapped(number - 1));
}

static UChar *put_number(UChar *out, enum cg_form form, ULong number)
{
	const UInt count = number ? 8 - (UInt)__builtin_clzll(number) / 8 : 0;
	*out = (UChar)(form << CG_FORM_SHIFT | count);
	__builtin_memcpy(out + 1, &number, sizeof(number));
	return out + 1 + count;
}

static UChar *put_text(UChar *out, const struct machine *machine, const struct cg_read *read,
		       Addr address)
{
	ULong most = ~0ULL;
	if (!address || (read->kind != CG_READ_TEXT && !fetch(machine, read->bound, &most)))
		return put_number(out, CG_FORM_NUMBER, address != 0);
	if (read->kind == CG_READ_TEXT_UP_TO && most >= address)
		most -= address;
	else if (read->kind == CG_READ_TEXT_UP_TO)
		most = ~0ULL;
	const UChar *text = (UChar *)address; /* NOLINT(performance-no-int-to-ptr) */
	UChar *copy = out + 2;
	SizeT length = 0;
	enum cg_form form = CG_FORM_TEXT;
	for (; length < most; length++) {
		if ((length == 0 || VG_IS_PAGE_ALIGNED(address + length)) &&
		    !is_readable(address + length))
			return put_number(out, CG_FORM_NUMBER, 1);
		if (!text[length])
			break;
		if (length == CG_LONGEST_TEXT) {
			form = CG_FORM_START_OF_TEXT;
			break;
		}
		copy[length] = text[length];
	}
	out[0] = (UChar)(form << CG_FORM_SHIFT | 1);
	out[1] = (UChar)length;
	return copy + length;
}

static UChar *put_value(UChar *out, const struct machine *machine, const struct cg_read *read)
{
	ULong number;
	if (!(read->kind == CG_READ_LONG_DOUBLE ? fetch_long_double(machine, read->spot, &number)
						: fetch(machine, read->spot, &number)))
		return put_number(out, CG_FORM_MISSING, 0);
	if (read->kind >= CG_READ_TEXT)
		return put_text(out, machine, read, number);
	if (read->kind == CG_READ_INTEGER && is_address(machine, number, read->spot.bits))
		return put_number(out, CG_FORM_ADDRESS, number);
	return put_number(out, CG_FORM_NUMBER,
			  read->kind == CG_READ_POINTER ? number != 0 : number);
}

static void send_values(enum cg_record_kind kind, UInt depth, const struct machine *machine)
{
	static UInt data[CG_PACKET_BYTES / sizeof(UInt)];
	const struct target *target = running.frames[depth].target;
	const struct plan *plan = target->plan;
	const Bool is_result = kind == CG_RECORD_RETURNED;
	const struct cg_read *read = plan->reads + (is_result ? plan->argument_reads : 0);
	UChar *out = (UChar *)&data[1];
	data[0] = target->id;
	for (UInt left = is_result ? plan->result_reads : plan->argument_reads; left > 0; left--)
		out = put_value(out, machine, read++);
	if (running.sent_depth != running.depth)
		send_returns();
	send_words(data, (SizeT)(out - (UChar *)data));
	send_record(kind, running.depth - depth);
}

static void on_planned_address(Addr address, const void *registers)
{
	/* A loop may come back to the end of the prologue, and only the first time counts. */
	static const struct target *in_prologue;
	static Addr entry_sp;
	const struct target *target = running.frames[running.depth].target;
	if (running.depth <= running.floor || !target->plan)
		return;
	if (address == target->address) {
		in_prologue = target;
		entry_sp = stack_pointer_of(registers);
	}
	if (address != target->address + target->plan->delay || in_prologue != target ||
	    (target->plan->delay > 0 && entry_sp != running.frames[running.depth].sp))
		return;
	in_prologue = NULL;
	send_values(CG_RECORD_ARGUMENTS, running.depth, &(struct machine){ registers, entry_sp });
}

/* A function that ended in a tail call returns what its callee does. */
static void on_results(const void *registers)
{
	const Addr entry_sp = stack_pointer_of(registers) - RETURN_ADDRESS_BYTES;
	for (UInt depth = running.depth;
	     running.frames[depth].sp == entry_sp && depth > running.floor; depth--) {
		const struct target *target = running.frames[depth].target;
		if (target->plan && target->plan->result_reads > 0 && target->has_id)
			send_values(CG_RECORD_RETURNED, depth,
				    &(struct machine){ registers, entry_sp });
	}
}

void send_inherited_arguments(void)
{
	for (UInt depth = running.depth; depth > 0; depth--) {
		const struct target *target = running.frames[depth].target;
		if (!target->plan || !target->has_id)
			continue;
		send_words(&target->id, sizeof(target->id));
		send_record(CG_RECORD_ARGUMENTS, running.depth - depth);
	}
}

static void add_reader(IRSB *block, const VexGuestLayout *layout, IRDirty *call)
{
	call->nFxState = 1;
	call->fxState[0].fx = Ifx_Read;
	call->fxState[0].offset = 0;
	call->fxState[0].size = (UShort)layout->total_sizeB;
	call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
	addStmtToIRSB(block, IRStmt_Dirty(call));
}

void add_arguments(IRSB *block, const VexGuestLayout *layout, const IRStmt *statement)
{
	if (statement->tag == Ist_IMark && is_planned_address(statement->Ist.IMark.addr))
		add_reader(block, layout,
			   HELPER(on_planned_address,
				  mkIRExprVec_2(mkIRExpr_HWord(statement->Ist.IMark.addr),
						IRExpr_GSPTR())));
}

void add_results(IRSB *block, const VexGuestLayout *layout)
{
	add_reader(block, layout, HELPER(on_results, mkIRExprVec_1(IRExpr_GSPTR())));
}
