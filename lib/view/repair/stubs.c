#include "view/repair/stubs.h"

#include "view/repair/unsure.h"

/* An object that calls this many runtime functions, and never leaves a stub's gap, is taken to have
 * no stubs. Rust and -fno-plt build such objects. */
enum {
	GAPLESS_CALLEES = 4
};

enum parentage {
	AS_LOGGED,
	AS_LOGGED_FOR_CERTAIN,
	LIFTED_FOR_CERTAIN, /* The level above is a stub, not the frame that last stood there. */
	LIFTED,             /* Most likely so. */
	LIFTED_ONCE,        /* Likewise, but that frame may well still be open. */
};

/* The call whose parent is sought. */
struct logged_call {
	struct cg_functions *functions;
	struct cg_function *callee;
	struct cg_callers callers;
};

static uint64_t bit_of(uint16_t object)
{
	return UINT64_C(1) << object % 64;
}

static bool is_evidence(const struct cg_level *caller)
{
	return caller->owner >= CG_OWNER_RUNTIME && !(caller->flags & CG_LEVEL_HANDLER);
}

static void learn_stub(struct logged_call *call, const struct cg_level *stub)
{
	struct cg_function *callee = call->callee;
	if (callee->role == CG_ROLE_RESOLVER) {
		cg_settle_linkage(call->functions, stub->object, CG_LINKAGE_SHOWN);
	} else if (stub->flags & CG_LEVEL_STUB_LINE) {
		/* An object has one stub for a function. If that has a line, no call skips a level.
		 */
		call->callers.by_address |= bit_of(stub->object);
	} else {
		call->callers.by_stub |= bit_of(stub->object);
		callee->has_own_stub |= callee->object == stub->object;
		callee->plain = callee->has_own_stub ? CG_NEVER_PLAIN : callee->plain;
		if (stub->flags & CG_LEVEL_UNLOGGED)
			cg_settle_linkage(call->functions, stub->object, CG_LINKAGE_HIDDEN);
	}
}

/* No stub leads to generated code. */
static bool is_called_by_address(const struct logged_call *call, uint16_t object)
{
	return call->callee->generated || (call->callers.by_address & bit_of(object));
}

/* Whether the frame one level up could as well have made this call by itself. */
static bool may_be_direct(const struct logged_call *call, const struct cg_level *above)
{
	return call->callee->object == above->object || is_called_by_address(call, above->object) ||
	       cg_linkage_of(call->functions, above->object) == CG_LINKAGE_UNKNOWN;
}

/* Whether `caller`, two levels up, is more likely to have made the call, through a stub. */
static bool is_by_stub(const struct logged_call *call, const struct cg_level *caller,
		       const struct cg_level *above)
{
	const struct cg_function *callee = call->callee;
	const bool known = call->callers.by_stub & bit_of(caller->object);
	if (caller->owner == CG_OWNER_RUNTIME)
		return callee->role == CG_ROLE_RUNTIME && (known || callee->ifunc) &&
		       !may_be_direct(call, above);
	if (above->owner == CG_OWNER_RUNTIME)
		return known && (above->flags & CG_LEVEL_LEAF);
	if (caller->object != above->object && may_be_direct(call, above))
		return false;
	/* With no resolver to announce it, a call into a library is taken to use a stub. */
	const bool outward = callee->object != caller->object &&
			     callee->object + 1U != call->functions->executable;
	return known ||
	       ((outward || callee->ifunc) && !is_called_by_address(call, caller->object) &&
		cg_linkage_of(call->functions, caller->object) == CG_LINKAGE_HIDDEN);
}

static enum parentage judge(struct cg_stubs *stubs, struct logged_call *call,
			    struct cg_level *above, uint32_t depth)
{
	const struct cg_function *callee = call->callee;
	const bool is_resolver = callee->role == CG_ROLE_RESOLVER;
	if (!is_evidence(above))
		return above->skipped || depth < 2 || above->owner != CG_OWNER_PROGRAM
			       ? AS_LOGGED_FOR_CERTAIN
			       : AS_LOGGED;
	if (above->flags & CG_LEVEL_GUESSED) {
		/* Enough to keep a later call in the view, not to move one of the program's. */
		if (callee->role == CG_ROLE_RUNTIME && above->owner == CG_OWNER_PROGRAM)
			call->callers.by_stub |= bit_of(above->object);
		if (!is_resolver)
			return AS_LOGGED;
		*above = cg_level_without(*above, CG_LEVEL_GUESSED);
	}
	if (above->skipped) {
		learn_stub(call, above);
		return AS_LOGGED_FOR_CERTAIN;
	}
	struct cg_level caller = above[-1];
	if ((caller.flags & CG_LEVEL_GUESSED) && !is_resolver)
		return AS_LOGGED;
	/* Exit code reaches a library's handler through the stub of a program that is not PIE. */
	if (call->functions->exact || caller.skipped ||
	    (caller.owner < CG_OWNER_RUNTIME && (!is_resolver || callee->unnamed))) {
		/* Within an object that is plain, so it need not be kept for a million functions.
		 */
		call->callers.by_address |= callee->object != above->object || callee->ifunc
						    ? bit_of(above->object)
						    : 0;
		return AS_LOGGED_FOR_CERTAIN;
	}
	if (is_resolver) {
		if (is_evidence(&caller))
			learn_stub(call, &caller);
		return LIFTED_FOR_CERTAIN;
	}
	/* After a call through a pointer, one through a stub looks like the first one's internal:
	 *     > main
	 *      > getpid
	 *       > getuid */
	stubs->may_hide_calls[caller.object] |=
		callee->role == CG_ROLE_RUNTIME && (above->flags & CG_LEVEL_LEAF) &&
		!callee->unnamed && cg_name(call->functions->names, callee->name)[0] != '_';
	if (caller.flags & CG_LEVEL_HANDLER)
		caller.object = above->object;
	if (!is_by_stub(call, &caller, above))
		return AS_LOGGED;
	return above->owner == CG_OWNER_RUNTIME || caller.owner == CG_OWNER_RUNTIME ? LIFTED_ONCE
										    : LIFTED;
}

static void count_gapless_callee(struct cg_stubs *stubs, struct logged_call *call, uint16_t object)
{
	if (cg_linkage_of(call->functions, object) != CG_LINKAGE_UNKNOWN ||
	    stubs->gapless_callees[object] == GAPLESS_CALLEES ||
	    (call->callers.without_gap & bit_of(object)))
		return;
	call->callers.without_gap |= bit_of(object);
	stubs->gapless_callees[object]++;
}

static bool may_have_unseen_stubs(const struct cg_stubs *stubs,
				  const struct cg_functions *functions, uint16_t object)
{
	const enum cg_linkage linkage = cg_linkage_of(functions, object);
	return linkage == CG_LINKAGE_HIDDEN ||
	       (linkage == CG_LINKAGE_UNKNOWN && stubs->gapless_callees[object] < GAPLESS_CALLEES);
}

static void lift(struct cg_stubs *stubs, const struct cg_functions *functions,
		 struct cg_arrival *call, enum parentage parentage)
{
	struct cg_level *above = cg_level_above(call);
	call->parent = cg_skipped_level(above[-1]);
	call->parent.flags |= above->flags & CG_LEVEL_LEAF ? CG_LEVEL_WAS_LEAF : 0;
	call->caller = cg_caller_at(call->parent);
	if (parentage != LIFTED_ONCE)
		*above = call->parent;
	if (parentage == LIFTED) {
		above->flags |= CG_LEVEL_GUESSED;
		stubs->guessed |= cg_linkage_of(functions, above->object) == CG_LINKAGE_HIDDEN;
	}
}

/* If the runtime call above had no stub, this line may be the program's next call, through one. */
static bool may_be_programs(const struct cg_stubs *stubs, const struct cg_functions *functions,
			    const struct cg_arrival *call)
{
	const struct cg_level *above = cg_level_above(call);
	return call->role == CG_ROLE_RUNTIME && call->caller != CG_OWNER_PROGRAM &&
	       (above->flags & CG_LEVEL_LEAF) &&
	       may_have_unseen_stubs(stubs, functions, above[-1].object) &&
	       cg_program_may_call(cg_name(functions->names, call->function->name));
}

bool cg_find_parent(struct cg_stubs *stubs, struct cg_functions *functions, struct cg_arrival *call)
{
	struct cg_level *above = cg_level_above(call);
	const struct cg_callers known = call->symbol < stubs->callers.capacity
						? stubs->callers.at[call->symbol]
						: (struct cg_callers){ 0 };
	struct logged_call logged = { functions, call->function, known };
	const enum parentage parentage = judge(stubs, &logged, above, call->depth);
	if (parentage == AS_LOGGED_FOR_CERTAIN)
		call->flags |= CG_CALL_CERTAIN;
	else if (parentage != AS_LOGGED)
		lift(stubs, functions, call, parentage);
	else if (may_be_programs(stubs, functions, call))
		call->flags |= CG_UNSURE_LINE;
	/* After a callback, the runtime's own call looks the same. */
	else if (above[-1].owner == CG_OWNER_RUNTIME && call->role == CG_ROLE_RUNTIME)
		call->flags |= CG_CALL_DOUBTFUL;
	if (call->role == CG_ROLE_RUNTIME && call->caller == CG_OWNER_PROGRAM)
		count_gapless_callee(stubs, &logged, above->object);
	if (memcmp(&logged.callers, &known, sizeof(known)) == 0)
		return true;
	if (!CG_RESERVE(stubs->callers, (size_t)call->symbol + 1, functions->err))
		return false;
	stubs->callers.at[call->symbol] = logged.callers;
	functions->generation++;
	return true;
}

bool cg_stubs_guessed(const struct cg_stubs *stubs, const struct cg_functions *functions)
{
	for (uint16_t object = 0; !functions->exact && object < CG_OBJECT_SLOTS; object++)
		if (stubs->may_hide_calls[object] &&
		    cg_linkage_of(functions, object) != CG_LINKAGE_SHOWN)
			return true;
	return stubs->guessed;
}
