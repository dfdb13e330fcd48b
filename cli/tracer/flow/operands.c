#include "flow/operands.h"

#include "arch.h"
#include "wire/flow.h"

enum {
	MOST_INPUTS = 8,
	MOST_OPERATIONS = 8, /* One upon another, in one instruction. */
};

Bool is_followed_register(const VexGuestLayout *layout, Int offset)
{
	for (Int i = 0; i < layout->n_alwaysDefd; i++)
		if (offset >= layout->alwaysDefd[i].offset &&
		    offset < layout->alwaysDefd[i].offset + layout->alwaysDefd[i].size)
			return False;
	return offset != layout->offset_SP && offset != layout->offset_IP;
}

/* What a value is computed from, up to a NULL, and by which operation. */
struct inputs {
	const IRExpr *at[MOST_INPUTS + 1];
	UShort operation;
};

static struct inputs inputs_of(const IRExpr *value)
{
	struct inputs inputs = { 0 };
	switch (value->tag) {
	case Iex_RdTmp:
		return (struct inputs){ .at = { value } };
	case Iex_Unop:
		return (struct inputs){ .at = { value->Iex.Unop.arg } };
	case Iex_Binop:
		return (struct inputs){ { value->Iex.Binop.arg1, value->Iex.Binop.arg2 },
					(UShort)value->Iex.Binop.op };
	case Iex_Triop: {
		const IRTriop *three = value->Iex.Triop.details;
		return (struct inputs){ { three->arg1, three->arg2, three->arg3 },
					(UShort)three->op };
	}
	case Iex_Qop: {
		const IRQop *four = value->Iex.Qop.details;
		return (struct inputs){ { four->arg1, four->arg2, four->arg3, four->arg4 },
					(UShort)four->op };
	}
	case Iex_ITE:
		return (struct inputs){ { value->Iex.ITE.cond, value->Iex.ITE.iftrue,
					  value->Iex.ITE.iffalse },
					Iex_ITE };
	case Iex_CCall:
		for (Int i = 0; i < MOST_INPUTS && value->Iex.CCall.args[i]; i++)
			inputs.at[i] = value->Iex.CCall.args[i];
		inputs.operation = Iex_CCall;
		return inputs;
	default:
		return inputs;
	}
}

/* NULL for a constant. */
static struct temporary *temporary_of(const struct block_operands *all, const IRExpr *atom)
{
	return atom && atom->tag == Iex_RdTmp ? &all->temporaries[atom->Iex.RdTmp.tmp] : NULL;
}

static const IRExpr *address_in(const IRStmt *statement)
{
	switch (statement->tag) {
	case Ist_WrTmp:
		return statement->Ist.WrTmp.data->tag == Iex_Load
			       ? statement->Ist.WrTmp.data->Iex.Load.addr
			       : NULL;
	case Ist_Store:
		return statement->Ist.Store.addr;
	case Ist_StoreG:
		return statement->Ist.StoreG.details->addr;
	case Ist_LoadG:
		return statement->Ist.LoadG.details->addr;
	case Ist_CAS:
		return statement->Ist.CAS.details->addr;
	case Ist_Dirty:
		return statement->Ist.Dirty.details->mAddr;
	default:
		return NULL;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): it stays within one instruction. */
static void mark_address(const struct block_operands *all, Int instruction, const IRExpr *atom)
{
	struct temporary *temporary = temporary_of(all, atom);
	if (!temporary || temporary->instruction != instruction || !temporary->value)
		return;
	const struct inputs inputs = inputs_of(temporary->value);
	temporary->is_address = inputs.at[0] != NULL;
	for (Int i = 0; inputs.at[i]; i++)
		mark_address(all, instruction, inputs.at[i]);
}

static Bool is_on_stack(const struct block_operands *all, const IRExpr *value)
{
	if (value->tag == Iex_Get)
		return value->Iex.Get.offset == all->layout->offset_SP;
	const struct inputs inputs = inputs_of(value);
	const struct temporary *first = temporary_of(all, inputs.at[0]);
	return first && first->is_on_stack && !temporary_of(all, inputs.at[1]) && !inputs.at[2];
}

static IRTemp temporary_set_by(const IRStmt *statement)
{
	return statement->tag == Ist_WrTmp   ? statement->Ist.WrTmp.tmp
	       : statement->tag == Ist_LoadG ? statement->Ist.LoadG.details->dst
	       : statement->tag == Ist_CAS   ? statement->Ist.CAS.details->oldLo
	       : statement->tag == Ist_Dirty ? statement->Ist.Dirty.details->tmp
					     : IRTemp_INVALID;
}

/* The register that the statement sets, by DWARF's number, or CG_NO_DWARF_REGISTER. */
static UShort result_register_of(const struct block_operands *all, const IRStmt *statement)
{
	return statement->tag == Ist_Put &&
			       is_followed_register(all->layout, statement->Ist.Put.offset)
		       ? dwarf_number_of(statement->Ist.Put.offset)
		       : CG_NO_DWARF_REGISTER;
}

/* Whether the statement gives a result, and its instruction goes on to give another. */
static Bool ends_part(const struct block_operands *all, Int index)
{
	IRStmt *const *statements = all->block->stmts;
	const UShort own = result_register_of(all, statements[index]);
	if ((own == CG_NO_DWARF_REGISTER && statements[index]->tag != Ist_Store) ||
	    !HAS_PAIRED_RESULTS)
		return False;
	for (Int i = index + 1; i < all->block->stmts_used && statements[i]->tag != Ist_IMark;
	     i++) {
		const UShort later = result_register_of(all, statements[i]);
		if (later != CG_NO_DWARF_REGISTER || statements[i]->tag == Ist_Store)
			return later != own || later == CG_NO_DWARF_REGISTER;
	}
	return False;
}

static void list_instructions(struct block_operands *all)
{
	const IRStmt *mark = NULL;
	for (Int i = 0; i < all->block->stmts_used; i++) {
		const IRStmt *statement = all->block->stmts[i];
		mark = statement->tag == Ist_IMark ? statement : mark;
		if (mark && (statement == mark || ends_part(all, i - 1)))
			all->instructions[all->count++] =
				(struct instruction){ .mark = mark, .first = i };
		if (all->count == 0)
			continue;
		all->instructions[all->count - 1].end = i + 1;
		const IRExpr *value =
			statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
		if (temporary_set_by(statement) != IRTemp_INVALID)
			all->temporaries[temporary_set_by(statement)] =
				(struct temporary){ .value = value,
						    .instruction = all->count - 1,
						    .is_on_stack = statement->tag == Ist_WrTmp &&
								   is_on_stack(all, value) };
		mark_address(all, all->count - 1, address_in(statement));
	}
}

static void add_operand(struct instruction *instruction, IRTemp temporary, Bool is_data)
{
	Int i = 0;
	while (i < instruction->operand_count && instruction->operands[i].temporary != temporary)
		i++;
	if (i == MOST_OPERANDS)
		return;
	instruction->operands[i].temporary = temporary;
	instruction->operands[i].is_data |= is_data;
	instruction->operand_count = VG_MAX(instruction->operand_count, i + 1);
}

/* Notes that an instruction needs a value. `depth` bounds the search through shared inputs. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void need(const struct block_operands *all, Int index, const IRExpr *atom, Bool is_data,
		 Int depth)
{
	struct instruction *instruction = &all->instructions[index];
	struct temporary *temporary = temporary_of(all, atom);
	if (!temporary || temporary->is_on_stack || depth == 0)
		return;
	const IRExpr *value = temporary->value;
	const struct inputs inputs = value ? inputs_of(value) : (struct inputs){ 0 };
	const Bool is_own = temporary->instruction == index;
	/* A conversion, or an address, is not the result of the instruction that first needed it.
	 */
	if (inputs.at[0] && (is_own || temporary->is_address || inputs.operation == 0)) {
		if (is_data && instruction->operation == 0)
			instruction->operation = inputs.operation;
		for (Int i = 0; inputs.at[i]; i++)
			need(all, index, inputs.at[i], is_data, depth - (inputs.at[1] != NULL));
		return;
	}
	const Bool is_register = value && (value->tag == Iex_Get || value->tag == Iex_GetI);
	if ((is_own && !is_register) || (value && value->tag == Iex_Get &&
					 !is_followed_register(all->layout, value->Iex.Get.offset)))
		return;
	temporary->is_read_later |= !is_own;
	add_operand(instruction, atom->Iex.RdTmp.tmp, is_data);
}

static void need_data(const struct block_operands *all, Int index, const IRExpr *atom)
{
	all->instructions[index].has_effect = True;
	need(all, index, atom, True, MOST_OPERATIONS);
}

static void take_statement(const struct block_operands *all, Int index, const IRStmt *statement)
{
	const IRTemp set = temporary_set_by(statement);
	const IRExpr *value = set == IRTemp_INVALID ? NULL : all->temporaries[set].value;
	all->instructions[index].has_effect |= statement->tag == Ist_Dirty;
	if (address_in(statement)) {
		all->instructions[index].has_effect = True;
		need(all, index, address_in(statement), False, MOST_OPERATIONS);
	}
	if (value && all->temporaries[set].is_read_later && value->tag != Iex_Get &&
	    value->tag != Iex_GetI)
		need_data(all, index, IRExpr_RdTmp(set));
	if (statement->tag == Ist_Put &&
	    is_followed_register(all->layout, statement->Ist.Put.offset))
		need_data(all, index, statement->Ist.Put.data);
	else if (statement->tag == Ist_Put && statement->Ist.Put.offset == all->layout->offset_SP)
		all->instructions[index].moves_stack_pointer = True;
	else if (statement->tag == Ist_PutI &&
		 is_followed_register(all->layout, statement->Ist.PutI.details->descr->base))
		need_data(all, index, statement->Ist.PutI.details->data);
	else if (statement->tag == Ist_Store)
		need_data(all, index, statement->Ist.Store.data);
	else if (statement->tag == Ist_StoreG)
		need_data(all, index, statement->Ist.StoreG.details->data);
	else if (statement->tag == Ist_CAS)
		need_data(all, index, statement->Ist.CAS.details->dataLo);
	else if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring)
		need_data(all, index, statement->Ist.Exit.guard);
	for (Int i = 0; statement->tag == Ist_Dirty && statement->Ist.Dirty.details->args[i]; i++) {
		need_data(all, index, statement->Ist.Dirty.details->args[i]);
		all->instructions[index].operation = Ist_Dirty;
	}
}

static void *new_zeroed(SizeT count, SizeT size)
{
	return VG_(memset)(LibVEX_Alloc((count + 1) * size), 0, (count + 1) * size);
}

struct block_operands find_operands(const IRSB *block, const VexGuestLayout *layout)
{
	SizeT most = 0;
	for (Int i = 0; i < block->stmts_used; i++)
		most += block->stmts[i]->tag == Ist_IMark || HAS_PAIRED_RESULTS;
	struct block_operands all = { block,
				      layout,
				      new_zeroed((SizeT)block->tyenv->types_used,
						 sizeof(struct temporary)),
				      new_zeroed(most, sizeof(struct instruction)),
				      0,
				      block->tyenv->types_used };
	list_instructions(&all);
	if (all.count > 0 && (block->jumpkind != Ijk_Boring || block->next->tag != Iex_Const))
		need_data(&all, all.count - 1, block->jumpkind == Ijk_Ret ? NULL : block->next);
	/* Backwards, since what is read later decides what an instruction's results are. */
	for (Int index = all.count - 1; index >= 0; index--)
		for (Int i = all.instructions[index].first; i < all.instructions[index].end; i++)
			take_statement(&all, index, block->stmts[i]);
	return all;
}
