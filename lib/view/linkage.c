/*
 * Skipped PLT levels. A stub takes a level of depth without a line, so a call through one looks
 * like a child of its elder sibling. This file gathers the evidence (a gap, the lazy resolver) and
 * moves such calls up. Two sides may learn at different times; align/match.c makes up for that.
 */
#include "view/levels.h"

enum cg_linkage cg_nesting_linkage(const struct cg_nesting *nesting, uint64_t object_id)
{
	return (enum cg_linkage)atomic_load_explicit(&nesting->linkage[object_id % CG_OBJECT_SLOTS],
						     memory_order_relaxed);
}

void cg_settle_linkage(struct cg_nesting *nesting, uint16_t object, enum cg_linkage linkage)
{
	if (cg_nesting_linkage(nesting, object) != CG_LINKAGE_UNKNOWN)
		return;
	atomic_store_explicit(&nesting->linkage[object], (uint8_t)linkage, memory_order_relaxed);
	nesting->lessons++;
}

static uint64_t bit_of(uint16_t object)
{
	return UINT64_C(1) << object % 64;
}

static void learn_caller(struct cg_nesting *nesting, uint64_t *callers, uint16_t object)
{
	nesting->lessons += !(*callers & bit_of(object));
	*callers |= bit_of(object);
}

static bool is_evidence(const struct cg_level *caller)
{
	return caller->owner >= CG_OWNER_RUNTIME && !(caller->flags & CG_LEVEL_HANDLER);
}

static void learn_stub(struct cg_nesting *nesting, struct cg_function *callee,
		       const struct cg_level *stub)
{
	if (callee->role == CG_ROLE_RESOLVER) {
		cg_settle_linkage(nesting, stub->object, CG_LINKAGE_SHOWN);
		return;
	}
	/* An object has one stub for a function. If that has a line, no call skips a level. */
	if (stub->flags & CG_LEVEL_STUB_LINE) {
		learn_caller(nesting, &callee->by_address, stub->object);
		return;
	}
	learn_caller(nesting, &callee->by_stub, stub->object);
	if (callee->object == stub->object)
		callee->plain = CG_NEVER_PLAIN;
	if (stub->flags & CG_LEVEL_UNLOGGED)
		cg_settle_linkage(nesting, stub->object, CG_LINKAGE_HIDDEN);
}

/* Whether `elder`, the frame one level up, could as well have made this call by itself. */
static bool may_be_direct(const struct cg_nesting *nesting, const struct cg_function *callee,
			  const struct cg_level *elder)
{
	return callee->object == elder->object || (callee->by_address & bit_of(elder->object)) ||
	       cg_nesting_linkage(nesting, elder->object) == CG_LINKAGE_UNKNOWN;
}

/* Whether `caller`, two levels up, is more likely to have made the call, through a stub. */
static bool is_by_stub(const struct cg_nesting *nesting, const struct cg_function *callee,
		       const struct cg_level *caller, const struct cg_level *elder)
{
	const bool known = callee->by_stub & bit_of(caller->object);
	if (caller->owner == CG_OWNER_RUNTIME)
		return callee->role == CG_ROLE_RUNTIME && (known || callee->ifunc) &&
		       !may_be_direct(nesting, callee, elder);
	if (elder->owner == CG_OWNER_RUNTIME)
		return known && (elder->flags & CG_LEVEL_LEAF);
	if (caller->object != elder->object && may_be_direct(nesting, callee, elder))
		return false;
	if (known)
		return true;
	/* With no resolver to announce it, a call into a library is taken to use a stub. */
	const bool outward =
		callee->object != caller->object && callee->object + 1U != nesting->executable;
	return (outward || callee->ifunc) && !(callee->by_address & bit_of(caller->object)) &&
	       cg_nesting_linkage(nesting, caller->object) == CG_LINKAGE_HIDDEN;
}

enum cg_placement cg_judge_call(struct cg_nesting *nesting, struct cg_function *callee,
				uint32_t depth)
{
	struct cg_level *elder = &nesting->slot->levels.at[depth - 1];
	if (!is_evidence(elder))
		return elder->skipped || depth < 2 || elder->owner != CG_OWNER_PROGRAM
			       ? CG_AS_LOGGED_FOR_CERTAIN
			       : CG_AS_LOGGED;
	if (elder->flags & CG_LEVEL_GUESSED) {
		/* Enough to keep a later call in the view, not to move one of the program's. */
		if (callee->role == CG_ROLE_RUNTIME && elder->owner == CG_OWNER_PROGRAM)
			learn_caller(nesting, &callee->by_stub, elder->object);
		if (callee->role != CG_ROLE_RESOLVER)
			return CG_AS_LOGGED;
		elder->flags &= CG_LEVEL_FLAGS & ~CG_LEVEL_GUESSED;
	}
	if (elder->skipped) {
		learn_stub(nesting, callee, elder);
		return CG_AS_LOGGED_FOR_CERTAIN;
	}
	const struct cg_level *caller = elder - 1;
	/* Exit code reaches a library's handler through the stub of a program that is not PIE. */
	const bool proves_stub = callee->role == CG_ROLE_RESOLVER && !callee->unnamed;
	if ((caller->flags & CG_LEVEL_GUESSED) && callee->role != CG_ROLE_RESOLVER)
		return CG_AS_LOGGED;
	if (nesting->exact || caller->skipped ||
	    (caller->owner < CG_OWNER_RUNTIME && !proves_stub)) {
		learn_caller(nesting, &callee->by_address, elder->object);
		return CG_AS_LOGGED_FOR_CERTAIN;
	}
	if (callee->role == CG_ROLE_RESOLVER) {
		if (is_evidence(caller))
			learn_stub(nesting, callee, caller);
		return CG_LIFTED_FOR_CERTAIN;
	}
	/* After a call through a pointer, one through a stub looks like the first one's internal:
	 *     > main
	 *      > getpid
	 *       > getuid */
	if (callee->role == CG_ROLE_RUNTIME && (elder->flags & CG_LEVEL_LEAF) && !callee->unnamed &&
	    cg_name(nesting->names, callee->name)[0] != '_')
		nesting->may_hide_calls[caller->object] = true;
	struct cg_level known_caller = *caller;
	if (caller->flags & CG_LEVEL_HANDLER)
		known_caller.object = elder->object;
	if (!is_by_stub(nesting, callee, &known_caller, elder))
		return CG_AS_LOGGED;
	return elder->owner == CG_OWNER_RUNTIME || caller->owner == CG_OWNER_RUNTIME
		       ? CG_LIFTED_ONCE
		       : CG_LIFTED;
}

bool cg_may_hide_calls(const struct cg_nesting *nesting)
{
	for (uint16_t object = 0; !nesting->exact && object < CG_OBJECT_SLOTS; object++)
		if (nesting->may_hide_calls[object] &&
		    cg_nesting_linkage(nesting, object) != CG_LINKAGE_SHOWN)
			return true;
	return false;
}
