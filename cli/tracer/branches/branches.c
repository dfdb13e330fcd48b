#include "branches/branches.h"

#include "calls/targets.h"
#include "options.h"

/* The runtime's branches depend on the alignment of addresses and on the size of the environment.
 */
static Bool is_runtime_function(const HChar *function)
{
	/* A static program contains such functions itself: __strlen_avx2, __tunables_init. */
	static const HChar *const families[] = { "__mem",  "__str",    "__stp",     "__wcs",
						 "__wmem", "__rawmem", "__tunable", "__libc_start",
						 "_dl_",   NULL };
	static const HChar *const functions[] = { "(below main)", "getenv", "unsetenv",
						  "__add_to_environ" };
	for (SizeT i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (VG_(strcmp)(function, functions[i]) == 0)
			return True;
	return starts_with_any(function, families);
}

/* Of a name such as "main+42". */
static Addr offset_in(const HChar *name)
{
	const HChar *plus = VG_(strrchr)(name, '+');
	return plus ? (Addr)VG_(strtoll10)(plus + 1, NULL) : 0;
}

static struct point point_of(const struct branches *branches)
{
	const Addr address = branches->original->stmts[branches->mark]->Ist.IMark.addr;
	struct point point = { branches->object, address - branches->bias, 0 };
	const HChar *name;
	if (VG_(get_fnname_w_offset)(VG_(current_DiEpoch)(), address, &name))
		point.function = point.address - offset_in(name);
	return point;
}

struct branches start_branches(const IRSB *original, IRSB *block, Addr start)
{
	const DiEpoch epoch = VG_(current_DiEpoch)();
	const DebugInfo *object = options.branches ? VG_(find_DebugInfo)(epoch, start) : NULL;
	struct branches branches = { .original = original, .block = block, .mark = -1 };
	const HChar *name;
	if (!object)
		return branches;
	const HChar *path = VG_(DebugInfo_get_filename)(object);
	if (!is_runtime_file(path) &&
	    !(VG_(get_fnname)(epoch, start, &name) && is_runtime_function(name)))
		branches.object = lasting_path(path);
	branches.bias = (Addr)VG_(DebugInfo_get_text_bias)(object);
	return branches;
}

static IRExpr *step_at(const struct point *point, enum cg_way kind, Addr destination,
		       Addr alternative)
{
	return mkIRExpr_HWord((HWord)find_step(point, kind, destination, alternative));
}

static Bool is_plain_exit(const IRStmt *statement)
{
	return statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring;
}

/*
 * Where the instruction jumps to, or 0 if it is not a branch. VEX's side exit may be either outcome
 * of the branch. `rep movsb` and `lock add` have exits too, and are known by going back to
 * themselves.
 */
static Addr jump_target(const struct branches *branches, Addr address, Addr following)
{
	const IRSB *original = branches->original;
	Addr target = 0;
	Int i = branches->mark + 1;
	for (; i < original->stmts_used && original->stmts[i]->tag != Ist_IMark; i++) {
		const IRStmt *statement = original->stmts[i];
		if (is_plain_exit(statement) && statement->Ist.Exit.dst->Ico.U64 != following)
			target = statement->Ist.Exit.dst->Ico.U64;
	}
	if (!target && i == original->stmts_used && original->next->tag == Iex_Const)
		target = original->next->Iex.Const.con->Ico.U64;
	return target == address || target == following ? 0 : target;
}

void add_branch(struct branches *branches, Int index)
{
	const IRStmt *statement = branches->original->stmts[index];
	if (statement->tag == Ist_IMark)
		branches->mark = index;
	if (!branches->object || branches->mark < 0 || !is_plain_exit(statement))
		return;
	const IRStmt *mark = branches->original->stmts[branches->mark];
	const Addr following = mark->Ist.IMark.addr + mark->Ist.IMark.len,
		   target = jump_target(branches, mark->Ist.IMark.addr, following);
	if (!target)
		return;
	const struct point point = point_of(branches);
	const Addr on = following - branches->bias, away = target - branches->bias;
	IRExpr *const ways[] = { step_at(&point, CG_WAY_ON, on, away),
				 step_at(&point, CG_WAY_JUMP, away, on) };
	const Bool exit_jumps = statement->Ist.Exit.dst->Ico.U64 == target;
	IRExpr *step = assign(branches->block, IRExpr_ITE(statement->Ist.Exit.guard,
							  ways[exit_jumps], ways[!exit_jumps]));
	addStmtToIRSB(branches->block, IRStmt_Dirty(HELPER(on_step, mkIRExprVec_1(step))));
}

static IRExpr *call_step(const struct branches *branches)
{
	const struct point point = point_of(branches);
	return step_at(&point, CG_WAY_CALL, 0, 0);
}

void add_leaving(const struct branches *branches, IRExpr *guard)
{
	if (!branches->object || branches->mark < 0)
		return;
	IRDirty *call = HELPER(on_last_step, mkIRExprVec_1(call_step(branches)));
	if (guard)
		call->guard = guard;
	addStmtToIRSB(branches->block, IRStmt_Dirty(call));
}

void add_last_step(const struct branches *branches, UWord section)
{
	IRSB *block = branches->block;
	if (!branches->object || branches->mark < 0)
		return;
	if (block->jumpkind == Ijk_Call || block->jumpkind == Ijk_NoRedir ||
	    block->jumpkind == Ijk_Sys_syscall)
		add_leaving(branches, NULL);
	else if (block->jumpkind == Ijk_Ret)
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(send_path, mkIRExprVec_0())));
	else if (block->jumpkind == Ijk_Boring && block->next->tag != Iex_Const)
		addStmtToIRSB(block,
			      IRStmt_Dirty(HELPER(on_indirect_step,
						  mkIRExprVec_4(call_step(branches), block->next,
								mkIRExpr_HWord(section),
								mkIRExpr_HWord(branches->bias)))));
}
