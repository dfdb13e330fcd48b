#include "calls/callbacks.h"

#include "arch.h"
#include "calls/frames.h"

/* Valgrind names a function by one of its aliases, and may add a version. */
static const struct receiver {
	const HChar *name;
	UInt argument; /* From 0. */
	/* Without PIE, a library's function is given as a stub, whichever library it is in. C++
	 * gives these two such functions of its own runtime, which a build with PIE would not show.
	 */
	Bool ignores_stubs;
} receivers[] = {
	{ "qsort", 3, False },
	{ "qsort_r", 3, False },
	{ "bsearch", 4, False },
	{ "lfind", 4, False },
	{ "lsearch", 4, False },
	{ "tsearch", 2, False },
	{ "tfind", 2, False },
	{ "tdelete", 2, False },
	{ "tdestroy", 1, False },
	{ "twalk", 1, False },
	{ "scandir", 3, False },
	{ "scandir64", 3, False },
	{ "ftw", 1, False },
	{ "nftw", 1, False },
	{ "pthread_create", 2, False },
	{ "thrd_create", 1, False },
	{ "on_exit", 0, False },
	{ "pthread_key_create", 1, False },
	{ "__cxa_atexit", 0, True },
	{ "pthread_once", 1, True },
};

static void on_receiving(const struct receiver *receiver, UWord library, Addr callback)
{
	if (running.depth == 0 || running.frames[running.depth - 1].target->section == library)
		return;
	struct target *target = target_at(callback);
	if (!target->is_callback && inspect_target(target))
		target->is_callback = target->section == library ||
				      (target->section == Vg_SectPLT && !receiver->ignores_stubs);
}

static const struct receiver *find_receiver(const HChar *name)
{
	for (SizeT i = 0; i < COUNT(receivers); i++)
		if (names_function(name, receivers[i].name))
			return &receivers[i];
	return NULL;
}

void watch_callbacks(IRSB *block, Addr start)
{
	const DiEpoch epoch = VG_(current_DiEpoch)();
	const HChar *name, *path;
	const struct receiver *receiver =
		VG_(get_fnname_if_entry)(epoch, start, &name) ? find_receiver(name) : NULL;
	if (!receiver || !VG_(get_objname)(epoch, start, &path) || !is_runtime_file(path))
		return;
	IRExpr *callback =
		assign(block, IRExpr_Get(call_argument_registers[receiver->argument], Ity_I64));
	addStmtToIRSB(block, IRStmt_Dirty(HELPER(on_receiving,
						 mkIRExprVec_3(mkIRExpr_HWord((HWord)receiver),
							       mkIRExpr_HWord(section_at(start)),
							       callback))));
}
