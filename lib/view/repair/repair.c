#include "view/repair/repair.h"

/*
 * At the cap all calls have one depth, so only the first runtime line of a run is surely called by
 * the program:
 *
 *     > dive [app]
 *     > puts [libc.so.6]
 *     > strlen [libc.so.6]     called by puts, or by dive
 */
static void find_capped_caller(struct cg_repair *repair, struct cg_cap_state *cap,
			       const struct cg_names *names, struct cg_arrival *call)
{
	if (!call->levels->at_cap) {
		cap->in_program = call->parent.owner == CG_OWNER_PROGRAM &&
				  !(call->parent.flags & CG_LEVEL_RESOLVER);
		cap->in_runtime = !cap->in_program;
	}
	if (call->role == CG_ROLE_PROGRAM)
		*cap = (struct cg_cap_state){ .in_program = true };
	if (call->role != CG_ROLE_RUNTIME)
		return;
	call->caller = cap->in_runtime ? CG_OWNER_RUNTIME : CG_OWNER_PROGRAM;
	call->flags |= CG_CALL_DOUBTFUL;
	if (cap->in_runtime && cap->in_program) {
		repair->unseen++;
		if (cg_program_may_call(cg_name(names, call->function->name)))
			call->flags |= CG_UNSURE_LINE;
	}
	cap->in_runtime = true;
}

static bool find_caller(void *context, struct cg_functions *functions, struct cg_arrival *call)
{
	struct cg_repair *repair = context;
	if (!(call->flags & CG_CALL_CAPPED))
		return (call->role != CG_ROLE_PROGRAM && call->role != CG_ROLE_RUNTIME &&
			call->role != CG_ROLE_RESOLVER) ||
		       cg_find_parent(&repair->stubs, functions, call);
	if (!CG_RESERVE(repair->caps, (size_t)call->thread + 1, functions->err))
		return false;
	find_capped_caller(repair, &repair->caps.at[call->thread], functions->names, call);
	return true;
}

/*
 * A handler's first call into the runtime most likely skips a stub's level:
 *
 *     > wait_here [app]
 *     >> pre_signal(TID 1, sig 10, alt_st no)
 *       > write [libc.so.6]
 */
static uint32_t find_interrupted(const struct cg_functions *functions, struct cg_event call,
				 bool may_be_trampoline)
{
	const enum cg_role role = (enum cg_role)functions->by_symbol.at[call.value].role;
	const bool by_stub =
		(role == CG_ROLE_RESOLVER || (role == CG_ROLE_RUNTIME && !may_be_trampoline)) &&
		!functions->exact && cg_event_depth(call) > 1 &&
		cg_event_kind(call) == CG_EVENT_CALL;
	return cg_event_depth(call) - 1 - by_stub;
}

struct cg_repair_hook cg_repair_hook(struct cg_repair *repair)
{
	return (struct cg_repair_hook){ repair, find_caller, find_interrupted };
}

void cg_repair_free(const struct cg_repair *repair)
{
	free(repair->stubs.callers.at);
	free(repair->caps.at);
	cg_unsure_free(&repair->unsure);
}
