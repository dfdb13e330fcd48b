/* Operations are those of VEX's optimised code, so they include the arithmetic of addresses. */
#include "calls/counts.h"

#include "calls/frames.h"
#include "calls/threads.h"

/* A tally is packed into one word. A block has at most 100 instructions. */
enum {
	TALLY_BITS = 12,
	TALLY_MAX = (1 << TALLY_BITS) - 1
};

/* Each lane of a vector counts, and a fused multiply-add counts twice. */
static const struct operations {
	IROp first, last;
	enum cg_count_kind kind;
	UInt weight;
} operations[] = {
#define INTEGER(first, last, weight)                                                               \
	{                                                                                          \
		Iop_##first, Iop_##last, CG_COUNT_INTEGER_OPERATIONS, weight                       \
	}
#define FLOAT(first, last, weight)                                                                 \
	{                                                                                          \
		Iop_##first, Iop_##last, CG_COUNT_FLOAT_OPERATIONS, weight                         \
	}
	/* clang-format off */
	INTEGER(Add8, Not64, 1), INTEGER(MullS8, CmpLE64U, 1), INTEGER(DivU32, ModS128, 1),
	FLOAT(AddF64, CmpF128, 1), FLOAT(AtanF64, RoundF32toInt, 1), FLOAT(MAddF32, MSubF64, 2),
	FLOAT(Add32Fx4, RSqrtStep32Fx4, 4), FLOAT(Add32F0x4, RSqrtEst32F0x4, 1),
	FLOAT(Add64Fx2, RSqrtStep64Fx2, 2), FLOAT(Add64F0x2, Sqrt64F0x2, 1),
	FLOAT(Add64Fx4, Div64Fx4, 4), FLOAT(Add32Fx8, Div32Fx8, 8), FLOAT(Sqrt32Fx8, Sqrt32Fx8, 8),
	FLOAT(Sqrt64Fx4, Sqrt64Fx4, 4), FLOAT(RSqrtEst32Fx8, Min32Fx8, 8),
	FLOAT(Max64Fx4, Min64Fx4, 4),
	/* The width of an integer lane is not told apart: a vector counts once. */
	INTEGER(Add8x8, Sar32x2, 1), INTEGER(NotV128, Rol64x2, 1), INTEGER(AndV256, Avg16Ux16, 1),
	/* clang-format on */
};

static void count(enum cg_count_kind kind, ULong amount)
{
	struct target *function = running_function();
	if (!function->counts && announce_target(function))
		function->counts = allocate(CG_COUNT_KINDS * sizeof(ULong));
	if (function->counts)
		function->counts[kind] += amount;
}

static void count_tally(UWord packed)
{
	ULong *counts =
		running.depth > running.floor ? running.frames[running.depth].target->counts : NULL;
	if (UNLIKELY(!counts)) {
		count(CG_COUNT_INSTRUCTIONS, 0);
		counts = running_function()->counts;
	}
	for (UInt kind = 0; counts && kind <= CG_COUNT_STORES; kind++)
		counts[kind] += packed >> kind * TALLY_BITS & TALLY_MAX;
}

void count_kernel(CorePart part, ThreadId tid, enum cg_count_kind kind, SizeT size)
{
	if (part == Vg_CoreSysCall) {
		switch_to_thread(tid);
		count(kind, size);
	}
}

static void kernel_reads(CorePart part, ThreadId tid, const HChar *what, Addr address, SizeT size)
{
	(void)what;
	if (program_memory(address, size, VKI_PROT_READ))
		count_kernel(part, tid, CG_COUNT_KERNEL_READ_BYTES, size);
}

static void kernel_reads_string(CorePart part, ThreadId tid, const HChar *what, Addr address)
{
	const HChar *text = program_string(address);
	if (text)
		kernel_reads(part, tid, what, address, VG_(strlen)(text) + 1);
}

void counts_init(void)
{
	VG_(track_pre_mem_read)(kernel_reads);
	VG_(track_pre_mem_read_asciiz)(kernel_reads_string);
}

static void tally_operation(struct tally *tally, IROp operation)
{
	for (const struct operations *row = operations; row < operations + COUNT(operations); row++)
		if (operation >= row->first && operation <= row->last)
			tally->of[row->kind] += row->weight;
}

static void tally_expression(struct tally *tally, const IRExpr *expression)
{
	if (expression->tag == Iex_Load)
		tally->of[CG_COUNT_LOADS]++;
	else if (expression->tag == Iex_Unop)
		tally_operation(tally, expression->Iex.Unop.op);
	else if (expression->tag == Iex_Binop)
		tally_operation(tally, expression->Iex.Binop.op);
	else if (expression->tag == Iex_Triop)
		tally_operation(tally, expression->Iex.Triop.details->op);
	else if (expression->tag == Iex_Qop)
		tally_operation(tally, expression->Iex.Qop.details->op);
}

void tally_statement(struct tally *tally, const IRStmt *statement)
{
	const IRStmtTag tag = statement->tag;
	const IREffect effect = tag == Ist_Dirty ? statement->Ist.Dirty.details->mFx : Ifx_None;
	const Bool modifies = tag == Ist_CAS || effect == Ifx_Modify;
	if (tag == Ist_WrTmp)
		tally_expression(tally, statement->Ist.WrTmp.data);
	tally->of[CG_COUNT_INSTRUCTIONS] += tag == Ist_IMark;
	tally->of[CG_COUNT_LOADS] += tag == Ist_LoadG || effect == Ifx_Read || modifies;
	tally->of[CG_COUNT_STORES] +=
		tag == Ist_Store || tag == Ist_StoreG || effect == Ifx_Write || modifies;
}

void add_counting(IRSB *block, struct tally *tally)
{
	UWord packed = 0;
	for (SizeT kind = 0; kind < COUNT(tally->of); kind++)
		packed |= (UWord)VG_MIN(tally->of[kind], TALLY_MAX) << kind * TALLY_BITS;
	*tally = (struct tally){ 0 };
	if (packed)
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(count_tally,
							 mkIRExprVec_1(mkIRExpr_HWord(packed)))));
}
