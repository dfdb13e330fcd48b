#include "float_modes.h"

#include "arch.h"
#include "calls/targets.h"

static Bool flushes, is_watched;

/* Which numbers a value holds. */
struct lanes {
	UInt bits, count;
};

static const struct {
	IROp first, last;
	struct lanes lanes;
} vector_operations[] = {
	{ Iop_Add32Fx4, Iop_RSqrtStep32Fx4, { 32, 4 } },
	{ Iop_Add32F0x4, Iop_RSqrtEst32F0x4, { 32, 1 } },
	{ Iop_Add64Fx2, Iop_RSqrtStep64Fx2, { 64, 2 } },
	{ Iop_Add64F0x2, Iop_Sqrt64F0x2, { 64, 1 } },
	{ Iop_Add64Fx4, Iop_Div64Fx4, { 64, 4 } },
	{ Iop_Add32Fx8, Iop_Div32Fx8, { 32, 8 } },
	{ Iop_Sqrt32Fx8, Iop_Sqrt32Fx8, { 32, 8 } },
	{ Iop_Sqrt64Fx4, Iop_Sqrt64Fx4, { 64, 4 } },
	{ Iop_RSqrtEst32Fx8, Iop_Min32Fx8, { 32, 8 } },
	{ Iop_Max64Fx4, Iop_Min64Fx4, { 64, 4 } },
};

static void say_once(Bool *said, const HChar *message)
{
	if (!*said)
		VG_(umsg)("%s\n", message);
	*said = True;
}

static void on_rounding_mode(UWord mode)
{
	static Bool said;
	if (mode != Irrm_NEAREST)
		say_once(&said, CG_SAYS_ROUNDING);
}

static void on_flush_mode(UWord mode)
{
	flushes |= asks_to_flush(mode);
}

/* A subnormal number has no bit of its exponent set, and is not zero. */
static void on_numbers(ULong word, UWord bits, UWord count)
{
	static Bool said;
	const ULong magnitude = bits == 32 ? 0x7fffffff : ~0ULL >> 1,
		    smallest_normal = 1ULL << (bits == 32 ? 23 : 52);
	for (; count > 0; count--, word >>= 32)
		if (UNLIKELY((word & magnitude) != 0 && (word & magnitude) < smallest_normal))
			say_once(&said, CG_SAYS_SUBNORMAL);
}

static void watch_word(IRSB *block, IRExpr *word, UInt bits, UInt count)
{
	addStmtToIRSB(block,
		      IRStmt_Dirty(HELPER(on_numbers, mkIRExprVec_3(word, mkIRExpr_HWord(bits),
								    mkIRExpr_HWord(count)))));
}

static void watch_vector(IRSB *block, IRExpr *vector, struct lanes lanes)
{
	static const IROp halves[] = { Iop_V128to64, Iop_V128HIto64 },
			  quarters[] = { Iop_V256to64_0, Iop_V256to64_1, Iop_V256to64_2,
					 Iop_V256to64_3 };
	const IRType type = typeOfIRExpr(block->tyenv, vector);
	const UInt per_word = VG_MIN(64 / lanes.bits, lanes.count);
	if (vector->tag != Iex_RdTmp || (type != Ity_V128 && type != Ity_V256))
		return;
	for (UInt i = 0; i < lanes.count / per_word; i++)
		watch_word(block,
			   assign(block, IRExpr_Unop(type == Ity_V128 ? halves[i % 2] : quarters[i],
						     vector)),
			   lanes.bits, per_word);
}

static void watch_vector_operation(IRSB *block, IRExpr *result, const IRExpr *value)
{
	IROp operation = Iop_INVALID;
	IRExpr *values[3] = { result };
	if (value->tag == Iex_Unop) {
		operation = value->Iex.Unop.op;
		values[1] = value->Iex.Unop.arg;
	} else if (value->tag == Iex_Binop) {
		operation = value->Iex.Binop.op;
		values[1] = value->Iex.Binop.arg1;
		values[2] = value->Iex.Binop.arg2;
	} else if (value->tag == Iex_Triop) { /* The first is the rounding mode. */
		operation = value->Iex.Triop.details->op;
		values[1] = value->Iex.Triop.details->arg2;
		values[2] = value->Iex.Triop.details->arg3;
	}
	for (SizeT row = 0; row < COUNT(vector_operations); row++)
		if (operation >= vector_operations[row].first &&
		    operation <= vector_operations[row].last)
			for (SizeT i = 0; i < COUNT(values) && values[i]; i++)
				watch_vector(block, values[i], vector_operations[row].lanes);
}

/* VEX has scalar types only for conversions, comparisons and fused operations. */
static void watch_assignment(IRSB *block, IRTemp temporary, const IRExpr *value)
{
	IRExpr *result = IRExpr_RdTmp(temporary);
	const IRType type = typeOfIRTemp(block->tyenv, temporary);
	if (type == Ity_F64)
		watch_word(block, assign(block, IRExpr_Unop(Iop_ReinterpF64asI64, result)), 64, 1);
	else if (type == Ity_F32)
		watch_word(block,
			   assign(block, IRExpr_Unop(Iop_32Uto64,
						     assign(block, IRExpr_Unop(Iop_ReinterpF32asI32,
									       result)))),
			   32, 1);
	else if (type == Ity_V128 || type == Ity_V256)
		watch_vector_operation(block, result, value);
}

static void on_long_double(void)
{
	static Bool said;
	say_once(&said, CG_SAYS_LONG_DOUBLE);
}

/* Only the x87 unit has registers that are found by an index. The runtime uses it to print. */
static Bool computes_with_x87(const IRStmt *statement, const IRSB *block, Addr start)
{
	if (statement->tag != Ist_PutI || statement->Ist.PutI.details->data->tag != Iex_RdTmp)
		return False;
	for (Int i = block->stmts_used - 1; i >= 0 && block->stmts[i]->tag != Ist_IMark; i--)
		if (block->stmts[i]->tag == Ist_WrTmp &&
		    block->stmts[i]->Ist.WrTmp.data->tag == Iex_Triop)
			return is_own_code(start);
	return False;
}

void watch_float_modes(IRSB *block, const IRStmt *statement, Addr start)
{
	if (computes_with_x87(statement, block, start))
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(on_long_double, mkIRExprVec_0())));
	if (statement->tag == Ist_WrTmp && is_watched)
		watch_assignment(block, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data);
	if (statement->tag != Ist_Put)
		return;
	IRExpr *value = statement->Ist.Put.data;
	if (statement->Ist.Put.offset == rounding_mode_register)
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(on_rounding_mode, mkIRExprVec_1(value))));
	if (statement->Ist.Put.offset == flush_mode_register)
		addStmtToIRSB(
			block,
			IRStmt_Dirty(HELPER(
				on_flush_mode,
				mkIRExprVec_1(assign(block, IRExpr_Unop(Iop_32Uto64, value))))));
}

/* On x86-64, setting the mode ends the translated code's turn, so nothing has run unwatched. */
void apply_float_modes(void)
{
	if (flushes && !is_watched)
		discard_all_translations();
	is_watched = flushes;
}
