#include "values/values.h"

#include "arch.h"
#include "calls/frames.h"
#include "values/buffers.h"
#include "values/numbers.h"
#include "values/texts.h"

enum {
	/* The most that a value takes, with its notes, unless it is a long text. */
	VALUE_BYTES = CG_TEXT_START_BYTES + 17
};
_Static_assert(sizeof(UInt) + (SizeT)CG_MOST_READS * VALUE_BYTES <= CG_PACKET_BYTES,
	       "all values fit a payload");

/* A function whose prologue is running. */
struct prologue {
	const struct target *target;
	Addr entry_sp;
};

static Bool fetch_long_double(const struct machine *machine, const struct cg_value_location *at,
			      ULong *number)
{
	if (at->loads == 0) {
		*number = long_double_in(machine->registers, at->base);
		return True;
	}
	const UChar *bytes = readable_bytes(address_of(machine, at), sizeof(long double));
	if (bytes)
		*number = narrow_long_double(bytes);
	return bytes != NULL;
}

/* `spare` is the room beyond VALUE_BYTES. */
static UChar *put_value(UChar *out, SizeT spare, const struct machine *machine,
			const struct cg_read *read)
{
	ULong number;
	if (!(read->kind == CG_READ_LONG_DOUBLE ? fetch_long_double(machine, &read->at, &number)
						: fetch(machine, &read->at, &number)))
		return put_number(out, CG_FORM_MISSING, 0);
	if (read->kind >= CG_READ_TEXT)
		return put_text(out, spare, machine, read, number);
	if (read->kind == CG_READ_POINTER) {
		note_pointer(number);
		return put_number(out, CG_FORM_NUMBER, number != 0);
	}
	if ((read->flags & CG_READ_MAY_BE_OUTPUT) &&
	    count_set_bytes(address_of(machine, &read->at), (read->at.bits + 7U) / 8) == 0)
		out = put_number(out, CG_FORM_SET_BYTES, 0);
	return read->kind == CG_READ_INTEGER ? put_integer(out, machine, read, number)
					     : put_number(out, CG_FORM_NUMBER, number);
}

static void send_values(enum cg_record_kind kind, UInt depth, const struct machine *machine)
{
	/* put_number writes a whole word, however short the number. */
	static UInt data[(CG_PACKET_BYTES + sizeof(ULong)) / sizeof(UInt)];
	const struct target *target = running.frames[depth].target;
	const struct plan *plan = target->plan;
	const Bool is_result = kind == CG_RECORD_RETURNED;
	const struct cg_read *read = plan->reads + (is_result ? plan->argument_reads : 0);
	UChar *out = (UChar *)&data[1];
	data[0] = target->id;
	for (SizeT left = is_result ? plan->result_reads : plan->argument_reads; left > 0; left--) {
		const SizeT needed = (SizeT)(out - (UChar *)data) + left * VALUE_BYTES;
		out = put_value(out, CG_PACKET_BYTES - needed, machine, read++);
	}
	if (running.sent_depth != running.depth)
		send_returns();
	send_words(data, (SizeT)(out - (UChar *)data));
	send_record(kind, running.depth - depth);
}

static void on_planned_address(Addr address)
{
	/* By thread. A loop may come back to the end of a prologue, and only the first time counts.
	 */
	static struct prologue *prologues;
	const struct target *target = running.frames[running.depth].target;
	if (running.depth <= running.floor || !target->plan || target->plan->allocates)
		return;
	if (UNLIKELY(!prologues))
		prologues = allocate(VG_N_THREADS * sizeof(*prologues));
	struct prologue *prologue = &prologues[VG_(get_running_tid)()];
	const void *registers = running_registers();
	if (address == target->address) {
		*prologue = (struct prologue){
			target, as_if_pushed(word_in(registers, stack_pointer_register))
		};
		note_result_address(&(struct machine){ registers, prologue->entry_sp });
	}
	if (address != target->address + target->plan->delay || prologue->target != target ||
	    (target->plan->delay > 0 && prologue->entry_sp != running.frames[running.depth].sp))
		return;
	prologue->target = NULL;
	const struct machine machine = { registers, prologue->entry_sp };
	send_values(CG_RECORD_ARGUMENTS, running.depth, &machine);
	if (target->plan->buffer_count > 0)
		copy_buffers(&machine, target->plan);
}

/* A function that ended in a tail call returns what its callee does. */
static void on_results(void)
{
	const void *registers = running_registers();
	const Addr entry_sp = word_in(registers, stack_pointer_register) - RETURN_ADDRESS_BYTES;
	for (UInt depth = running.depth;
	     running.frames[depth].sp == entry_sp && depth > running.floor; depth--) {
		const struct target *target = running.frames[depth].target;
		if (target->plan && target->plan->allocates)
			note_pointer(word_in(registers, result_register));
		else if (target->plan && target->plan->result_reads > 0 && target->has_id)
			send_values(CG_RECORD_RETURNED, depth,
				    &(struct machine){ registers, entry_sp });
	}
}

void send_inherited_arguments(void)
{
	for (UInt depth = running.depth; depth > 0; depth--) {
		const struct target *target = running.frames[depth].target;
		if (!target->plan || target->plan->allocates || !target->has_id)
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
				  mkIRExprVec_1(mkIRExpr_HWord(statement->Ist.IMark.addr))));
}

void add_results(IRSB *block, const VexGuestLayout *layout)
{
	add_reader(block, layout, HELPER(on_results, mkIRExprVec_0()));
}
