#include "instrument.h"

#include "arch.h"
#include "branches/branches.h"
#include "calls/callbacks.h"
#include "calls/calls.h"
#include "calls/counts.h"
#include "float_modes.h"
#include "flow/effects.h"
#include "options.h"
#include "pin/pin_waits.h"
#include "schedule/turns.h"
#include "syscalls/lookups.h"
#include "values/values.h"
#include "vary/conflicts.h"
#include "vary/switches.h"
#include "vary/unset.h"

struct translation {
	IRSB *block;
	const VexGuestLayout *layout;
	UWord section;
	struct branches *branches;
	Bool *is_on_stack; /* For each temporary: it was computed from the stack or frame pointer.
			    */
};

static IRExpr *read_sp(const struct translation *translation)
{
	return assign(translation->block, IRExpr_Get(translation->layout->offset_SP, Ity_I64));
}

static IRExpr *entry_sp(const struct translation *translation)
{
	return read_entry_sp(translation->block);
}

static void add_helper(const struct translation *translation, IRDirty *call)
{
	addStmtToIRSB(translation->block, IRStmt_Dirty(call));
}

static IRExpr *target_of(const IRConst *address)
{
	return mkIRExpr_HWord((HWord)look_up_target(address->Ico.U64));
}

/* Most jumps stay inside their function, and cost nothing. `guard` is NULL for always. */
static void add_jump(const struct translation *translation, const IRConst *to, IRExpr *guard)
{
	const Bool leaves =
		section_at(to->Ico.U64) != translation->section || is_function_entry(to->Ico.U64);
	if (!leaves && !is_unnamed_entry(to->Ico.U64))
		return;
	if (leaves)
		add_leaving(translation->branches, guard);
	IRExpr **arguments = mkIRExprVec_2(target_of(to), entry_sp(translation));
	IRDirty *call = leaves ? HELPER(on_jump, arguments) : HELPER(on_unnamed_jump, arguments);
	if (guard)
		call->guard = guard;
	add_helper(translation, call);
}

static void add_wait(const struct translation *translation)
{
	IRDirty *call = HELPER(pin_wait_starts, mkIRExprVec_0());
	call->nFxState = 1;
	call->fxState[0].fx = Ifx_Modify;
	call->fxState[0].offset = 0;
	call->fxState[0].size = (UShort)translation->layout->total_sizeB;
	call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
	add_helper(translation, call);
}

static void add_ending(const struct translation *translation)
{
	IRExpr *next = translation->block->next;
	const IRJumpKind kind = translation->block->jumpkind;
	const IRConst *to = next->tag == Iex_Const ? next->Iex.Const.con : NULL;
	add_last_step(translation->branches, translation->section);
	if (kind == Ijk_Ret && options.values)
		add_results(translation->block, translation->layout);
	/* Without this frame, the retpoline's return ends none, and so is the call that it stands
	 * for. */
	if (kind == Ijk_Call && to && ends_retpoline(to->Ico.U64))
		return;
	if (kind == Ijk_Call && to)
		add_helper(translation,
			   HELPER(on_call, mkIRExprVec_2(target_of(to), entry_sp(translation))));
	else if (kind == Ijk_Call || kind == Ijk_NoRedir)
		add_helper(translation,
			   HELPER(on_indirect_call, mkIRExprVec_2(next, entry_sp(translation))));
	else if (kind == Ijk_Ret)
		add_helper(translation,
			   HELPER(on_return, mkIRExprVec_2(next, read_sp(translation))));
	else if (kind == Ijk_Boring && to)
		add_jump(translation, to, NULL);
	else if (kind == Ijk_Boring)
		add_helper(translation,
			   HELPER(on_indirect_jump,
				  mkIRExprVec_3(next, entry_sp(translation),
						mkIRExpr_HWord(translation->section))));
	else if (kind == Ijk_Sys_syscall && options.pin)
		add_wait(translation);
	else if (kind == Ijk_Yield && options.pin)
		add_helper(translation, HELPER(on_spin, mkIRExprVec_0()));
	if (kind == Ijk_Ret && options.varies_memory)
		add_filling_at_return(translation->block, translation->layout);
}

static Bool is_on_stack(const struct translation *translation, const IRExpr *value)
{
	if (value->tag == Iex_Get)
		return value->Iex.Get.offset == translation->layout->offset_SP ||
		       value->Iex.Get.offset == frame_pointer_register;
	if (value->tag == Iex_Binop)
		value = value->Iex.Binop.arg1;
	return value->tag == Iex_RdTmp && translation->is_on_stack[value->Iex.RdTmp.tmp];
}

/* `mov (%rdi), %rsp` may switch stacks. A push, `sub $64, %rsp` and `leave` do not. */
static void watch_stack_pointer(const struct translation *translation, const IRStmt *statement)
{
	if (statement->tag == Ist_WrTmp)
		translation->is_on_stack[statement->Ist.WrTmp.tmp] =
			is_on_stack(translation, statement->Ist.WrTmp.data);
	if (statement->tag != Ist_Put ||
	    statement->Ist.Put.offset != translation->layout->offset_SP ||
	    is_on_stack(translation, statement->Ist.Put.data))
		return;
	add_helper(translation, HELPER(on_stack_pointer_load, mkIRExprVec_1(read_sp(translation))));
	if (statement->Ist.Put.data->tag == Iex_RdTmp)
		translation->is_on_stack[statement->Ist.Put.data->Iex.RdTmp.tmp] = True;
}

/* The exit comes before all else that is added for the instruction, since that starts over. */
static void allow_interruption(const struct translation *translation, const IRSB *original,
			       Int mark, struct tally *tally)
{
	IRExpr *is_due = add_interruption(translation->block, original, mark, translation->layout);
	if (!is_due)
		return;
	add_counting(translation->block, tally);
	flow_before_exit(is_due);
	addStmtToIRSB(translation->block,
		      IRStmt_Exit(is_due, Ijk_Yield,
				  IRConst_U64(original->stmts[mark]->Ist.IMark.addr),
				  translation->layout->offset_IP));
}

static void watch_start(const struct translation *translation, Addr start)
{
	watch_lookup_start(translation->block, start);
	watch_callbacks(translation->block, start);
	if (options.varies_memory)
		add_filling_at_start(translation->block, start);
}

IRSB *instrument_block(const IRSB *original, const VexGuestLayout *layout, Addr start)
{
	const SizeT flag_bytes = (SizeT)original->tyenv->types_used + 1;
	IRSB *block = deepCopyIRSBExceptStmts(original);
	struct branches branches = start_branches(original, block, start);
	const struct translation translation = { block, layout, section_at(start), &branches,
						 VG_(memset)(LibVEX_Alloc(flag_bytes), 0,
							     flag_bytes) };
	struct tally tally = { 0 };
	Bool has_started = False;
	flow_starts_block(original, block, layout, start);
	for (Int i = 0; i < original->stmts_used; i++) {
		IRStmt *statement = original->stmts[i];
		if (statement->tag == Ist_IMark) {
			allow_interruption(&translation, original, i, &tally);
			if (!has_started)
				watch_start(&translation, start);
			has_started = True;
		}
		add_conflict_check(block, original, i, layout);
		if (options.varies_memory)
			add_filling(block, original, i, layout);
		watch_stack_pointer(&translation, statement);
		add_branch(&branches, i);
		if (options.counts)
			tally_statement(&tally, statement);
		if (statement->tag == Ist_Exit)
			add_counting(translation.block, &tally);
		if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring)
			add_jump(&translation, statement->Ist.Exit.dst, statement->Ist.Exit.guard);
		if (statement->tag == Ist_Dirty && options.pin)
			pin_instruction(statement->Ist.Dirty.details);
		flow_before_statement(i);
		addStmtToIRSB(translation.block, statement);
		watch_float_modes(block, statement, start);
		flow_after_statement(i);
		if (options.values)
			add_arguments(translation.block, layout, statement);
	}
	add_counting(translation.block, &tally);
	watch_lookup_end(translation.block, layout);
	flow_ends_block();
	add_ending(&translation);
	return translation.block;
}
