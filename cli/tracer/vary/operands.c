#include "vary/operands.h"

/* The index of the statement that sets a temporary, or -1 for a constant or a helper's result. */
static Int definition_of(const IRSB *original, const IRExpr *value)
{
	for (Int i = 0; value->tag == Iex_RdTmp && i < original->stmts_used; i++)
		if (original->stmts[i]->tag == Ist_WrTmp &&
		    original->stmts[i]->Ist.WrTmp.tmp == value->Iex.RdTmp.tmp)
			return i;
	return -1;
}

static Bool is_by_stack_pointer(const IRSB *original, const IRExpr *address,
				const VexGuestLayout *layout)
{
	for (Int at; (at = definition_of(original, address)) >= 0;) {
		address = original->stmts[at]->Ist.WrTmp.data;
		if (address->tag == Iex_Binop)
			address = address->Iex.Binop.arg1;
	}
	return address->tag == Iex_Get && address->Iex.Get.offset == layout->offset_SP;
}

struct access access_of(const IRSB *original, Int index, const VexGuestLayout *layout)
{
	const IRStmt *statement = original->stmts[index];
	struct access access = { NULL, statement->tag != Ist_WrTmp };
	if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load)
		access.address = statement->Ist.WrTmp.data->Iex.Load.addr;
	else if (statement->tag == Ist_Store)
		access.address = statement->Ist.Store.addr;
	else if (statement->tag == Ist_CAS)
		access.address = statement->Ist.CAS.details->addr;
	if (access.address && is_by_stack_pointer(original, access.address, layout))
		access.address = NULL;
	return access;
}

struct memory_use memory_use_of(const IRSB *original, Int mark, const VexGuestLayout *layout)
{
	struct memory_use use = { 0 };
	const IRExpr *loaded = NULL;
	Int i = mark + 1;
	for (; i < original->stmts_used && original->stmts[i]->tag != Ist_IMark; i++) {
		const IRStmt *statement = original->stmts[i];
		const struct access access = access_of(original, i, layout);
		if (!access.address)
			continue;
		use.may_be_shared = True;
		if (!access.writes)
			loaded = access.address;
		if (statement->tag == Ist_Store && loaded && eqIRAtom(loaded, access.address)) {
			use.updated = loaded;
			use.size = (SizeT)sizeofIRType(
				typeOfIRExpr(original->tyenv, statement->Ist.Store.data));
		}
	}
	use.is_call = i == original->stmts_used && original->jumpkind == Ijk_Call;
	return use;
}

/* An address is a few additions deep. */
/* NOLINTNEXTLINE(misc-no-recursion) */
IRExpr *compute_ahead(IRSB *block, const IRSB *original, Int mark, const IRExpr *value)
{
	const Int at = definition_of(original, value);
	if (at < mark)
		return value->tag == Iex_Const || at >= 0 ? deepCopyIRExpr(value) : NULL;
	const IRExpr *computed = original->stmts[at]->Ist.WrTmp.data;
	if (computed->tag == Iex_Get)
		return assign(block, deepCopyIRExpr(computed));
	if (computed->tag != Iex_Binop)
		return isIRAtom(computed) ? compute_ahead(block, original, mark, computed) : NULL;
	IRExpr *left = compute_ahead(block, original, mark, computed->Iex.Binop.arg1);
	IRExpr *right = compute_ahead(block, original, mark, computed->Iex.Binop.arg2);
	return left && right ? assign(block, IRExpr_Binop(computed->Iex.Binop.op, left, right))
			     : NULL;
}
