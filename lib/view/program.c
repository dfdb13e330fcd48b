/* The program view: which calls are the program's own, and under which frame. See cgdiff(1). */
#include "view/levels.h"

/* The compiler's start-up file puts frame_dummy last of four small functions. */
enum {
	HOOK_BYTES = 0xd0
};

/* A call being placed. */
struct arrival {
	struct cg_function *function;
	struct cg_level parent;
	uint32_t symbol, depth, flags;
	uint64_t line;
};

static struct cg_level hidden_level(const struct arrival *call, enum cg_owner owner)
{
	return (struct cg_level){ .depth = call->parent.depth,
				  .object = call->function->object,
				  .owner = owner & CG_OWNER_PROGRAM };
}

static struct cg_level hide(struct cg_nesting *nesting, const struct arrival *call,
			    enum cg_owner owner)
{
	nesting->counts.runtime++;
	return hidden_level(call, owner);
}

static struct cg_level show(struct cg_nesting *nesting, const struct arrival *call,
			    enum cg_owner owner)
{
	struct cg_level level = hidden_level(call, owner);
	uint32_t flags = call->flags | nesting->exact | cg_logged_mark(call->depth);
	if (call->parent.owner != CG_OWNER_PROGRAM)
		flags |= CG_CALL_CERTAIN;
	else if (call->parent.skipped)
		flags |= 1;
	nesting->counts.capped += (flags & CG_CALL_CAPPED) != 0;
	level.depth++;
	cg_add_call(&nesting->chunk->calls,
		    cg_call(call->function->name, level.depth, flags, call->symbol, call->line));
	return level;
}

/*
 * The start-up file's functions have no names even in a program with symbols. The first unnamed
 * function that start-up code calls in an object is frame_dummy, and the rest lie just below it.
 * In a stripped program that leaves main and the constructors, which are kept.
 */
static bool is_startup_hook(struct cg_nesting *nesting, const struct arrival *call, bool *is_first)
{
	const uint64_t offset = cg_symbol(nesting->symbols, call->symbol)->offset;
	uint64_t *first = &nesting->first_hook[call->function->object];
	if (call->depth == 1 && nesting->has_loader && !nesting->executable)
		return true; /* _start */
	const bool from_startup =
		call->parent.owner <= CG_OWNER_LOADER && !nesting->slot->after_setjmp;
	/* Under _init, which has no object, an old start-up file calls one more: the profiler's
	 * hook. */
	if (from_startup && call->parent.skipped && *first == 0 && nesting->has_loader)
		return true;
	/* Before glibc 2.34 the first is __libc_csu_init, and frame_dummy its first callee. */
	const bool from_first = (call->parent.flags & CG_LEVEL_FIRST_HOOK) && !nesting->jumps.arm64;
	if (from_first || (*first == 0 && from_startup && nesting->has_loader)) {
		*first = offset;
		*is_first = !from_first;
		if (*is_first && nesting->version > CG_FIRST_VIEW &&
		    !(call->flags & CG_CALL_CAPPED)) {
			nesting->slot->supposed_hook =
				cg_event(CG_EVENT_CALL, call->symbol, call->depth);
			nesting->slot->supposed_hook_line = call->line;
		}
		nesting->slot->levels.at[call->depth - 1].flags &=
			CG_LEVEL_FLAGS & ~CG_LEVEL_FIRST_HOOK;
	}
	if (call->parent.owner == CG_OWNER_PROGRAM || *first - offset > HOOK_BYTES)
		return false;
	/* The others are called at exit, by the loader or by each other. */
	const bool called_as_hook = *first == offset || call->parent.owner == CG_OWNER_LOADER ||
				    (call->parent.owner == CG_OWNER_STARTUP &&
				     call->parent.object == call->function->object);
	nesting->counts.newer |= !called_as_hook;
	return called_as_hook || nesting->version == CG_FIRST_VIEW;
}

/* A constructor with a priority runs before frame_dummy, which on x86-64 logs no callee, and
 * elsewhere only its neighbours. Old start-up code of the executable's own begins with _init. */
static bool is_hooks_callee(const struct cg_nesting *nesting, uint32_t hook, uint32_t callee)
{
	const struct cg_function *function = &nesting->functions.at[callee];
	const struct cg_symbol *from = cg_symbol(nesting->symbols, hook),
			       *to = cg_symbol(nesting->symbols, callee);
	if (function->role == CG_ROLE_STUB)
		return !nesting->init_called &&
		       nesting->functions.at[hook].object + 1U == nesting->executable;
	const bool is_32_bit = strlen(from->name) == strlen("0x01234567");
	return (is_32_bit || nesting->jumps.arm64) && from->object == to->object &&
	       cg_distance(from->offset, to->offset) <= HOOK_BYTES;
}

bool cg_judge_supposed_hook(struct cg_nesting *nesting, struct cg_event event)
{
	struct cg_slot *slot = nesting->slot;
	const struct cg_event hook = slot->supposed_hook;
	struct cg_function *function = &nesting->functions.at[hook.value];
	slot->supposed_hook.tag = 0;
	/* Start-up code reaches the loader through a stub, whose level may have no line. */
	const enum cg_role role = (enum cg_role)nesting->functions.at[event.value].role;
	const uint32_t beside = hook.tag + (role == CG_ROLE_LOADER || role == CG_ROLE_RESOLVER);
	if (cg_event_depth(event) <= beside || slot->top != hook.tag ||
	    is_hooks_callee(nesting, hook.value, event.value))
		return true;
	function->unnamed = false; /* So that it is not taken for a hook again. */
	nesting->first_hook[function->object] = 0;
	nesting->counts.runtime--;
	nesting->counts.newer = true;
	return cg_place_call(nesting, hook, slot->supposed_hook_line);
}

static struct cg_level place_startup(struct cg_nesting *nesting, const struct arrival *call)
{
	struct cg_level level = hide(nesting, call, CG_OWNER_STARTUP);
	if (call->depth == 1 && !nesting->executable &&
	    call->function->role != CG_ROLE_THREAD_START) {
		nesting->executable = call->function->object + 1U;
		nesting->lessons++;
		level.flags = nesting->has_loader && nesting->version > CG_FIRST_VIEW
				      ? CG_LEVEL_ENTRY
				      : 0;
	}
	return level;
}

static struct cg_level place_program(struct cg_nesting *nesting, const struct arrival *call)
{
	struct cg_function *function = call->function;
	struct cg_slot *slot = nesting->slot;
	bool is_first_hook = false;
	if (function->unnamed && is_startup_hook(nesting, call, &is_first_hook)) {
		struct cg_level level = place_startup(nesting, call);
		level.flags |= is_first_hook ? CG_LEVEL_FIRST_HOOK : 0;
		return level;
	}
	/* Start-up code calls _setjmp just before main, and here that is in the program itself. */
	nesting->counts.is_static |= function->is_setjmp && call->parent.depth == 0;
	nesting->counts.unnamed_branches |= function->unnamed && nesting->jumps.arm64;
	slot->cap_in_runtime = false;
	slot->cap_in_program = true;
	const struct cg_level level = show(nesting, call, CG_OWNER_PROGRAM);
	if (!function->ifunc && !(function->by_stub >> function->object % 64 & 1))
		function->plain = level.state;
	return level;
}

static struct cg_level place_runtime(struct cg_nesting *nesting, struct arrival *call)
{
	struct cg_slot *slot = nesting->slot;
	/* The usual entry point calls nothing but start-up code. */
	const bool by_entry = call->parent.flags & CG_LEVEL_ENTRY;
	bool by_program = call->parent.owner == CG_OWNER_PROGRAM || by_entry;
	nesting->counts.newer |= by_entry;
	if (call->flags & CG_CALL_CAPPED) {
		/* At the cap, only the first runtime line of a run is surely not internal. */
		by_program = !slot->cap_in_runtime;
		nesting->counts.capped_unseen += slot->cap_in_runtime && slot->cap_in_program;
		slot->cap_in_runtime = true;
		call->flags |= CG_CALL_DOUBTFUL;
	}
	if (by_program) {
		call->flags |= CG_CALL_RUNTIME |
			       (call->parent.flags & CG_LEVEL_WAS_LEAF ? CG_CALL_DOUBTFUL : 0U);
		struct cg_level level = show(nesting, call, CG_OWNER_RUNTIME);
		level.flags = CG_LEVEL_LEAF;
		return level;
	}
	if (call->parent.owner != CG_OWNER_LOADER)
		cg_add_call(&nesting->chunk->notes, cg_call(call->function->name, call->depth, 0,
							    call->symbol, call->line));
	/* Under the loader, the runtime's lines are the loader's work. */
	return hide(nesting, call,
		    call->parent.owner <= CG_OWNER_LOADER ? call->parent.owner : CG_OWNER_RUNTIME);
}

/* A stub passes its caller on. So does the resolver, whose last child can be the bound function. */
static struct cg_level place_stub(struct cg_nesting *nesting, const struct arrival *call)
{
	struct cg_level level = cg_skipped_level(call->parent);
	const enum cg_role role = (enum cg_role)call->function->role;
	nesting->init_called |= role == CG_ROLE_STUB && level.owner == CG_OWNER_STARTUP &&
				!(level.flags & CG_LEVEL_ENTRY);
	if (role == CG_ROLE_PLT) {
		nesting->lessons += !nesting->exact;
		nesting->exact = CG_CALL_EXACT;
		cg_settle_linkage(nesting, call->parent.object, CG_LINKAGE_SHOWN);
	}
	level.flags |= role == CG_ROLE_RESOLVER ? CG_LEVEL_RESOLVER : CG_LEVEL_STUB_LINE;
	if (role == CG_ROLE_STUB && level.owner == CG_OWNER_PROGRAM &&
	    !(call->flags & CG_CALL_CAPPED)) {
		level.flags |= CG_LEVEL_GENERATED;
		nesting->counts.generated++;
	} else {
		nesting->counts.runtime++;
	}
	return level;
}

/* Replaces the logged parent where the evidence says that it is really an elder sibling. */
static void find_parent(struct cg_nesting *nesting, struct arrival *call)
{
	struct cg_level *elder = &nesting->slot->levels.at[call->depth - 1];
	const enum cg_placement placement = cg_judge_call(nesting, call->function, call->depth);
	if (placement == CG_AS_LOGGED_FOR_CERTAIN) {
		call->flags |= CG_CALL_CERTAIN;
	} else if (placement == CG_AS_LOGGED) {
		/* After a callback, the runtime's own call through its PLT looks the same. */
		if (elder[-1].owner == CG_OWNER_RUNTIME && call->function->role == CG_ROLE_RUNTIME)
			call->flags |= CG_CALL_DOUBTFUL;
	} else {
		call->parent = cg_skipped_level(elder[-1]);
		if (elder->flags & CG_LEVEL_LEAF)
			call->parent.flags |= CG_LEVEL_WAS_LEAF;
		if (placement == CG_LIFTED_ONCE)
			return;
		*elder = call->parent;
		if (placement == CG_LIFTED_FOR_CERTAIN)
			return;
		elder->flags |= CG_LEVEL_GUESSED;
		nesting->counts.guessed |=
			cg_nesting_linkage(nesting, elder->object) == CG_LINKAGE_HIDDEN;
	}
}

static void note_stub_left(struct cg_nesting *nesting, const struct arrival *call)
{
	struct cg_level *parent = &nesting->slot->levels.at[call->depth - 1];
	if ((parent->flags & CG_LEVEL_GENERATED) && call->function->role != CG_ROLE_STUB) {
		nesting->counts.generated--;
		nesting->counts.runtime++;
	}
	parent->flags &= CG_LEVEL_FLAGS & ~CG_LEVEL_GENERATED;
}

struct cg_level cg_place_in_program(struct cg_nesting *nesting, struct cg_event event,
				    uint64_t line)
{
	struct cg_slot *slot = nesting->slot;
	struct arrival call = {
		.function = &nesting->functions.at[event.value],
		.parent = slot->levels.at[cg_event_depth(event) - 1],
		.symbol = event.value,
		.depth = cg_event_depth(event),
		.line = line,
	};
	enum cg_role role = (enum cg_role)call.function->role;
	/* A loader without symbols has only addresses; one that it calls itself is no resolver. */
	if (role == CG_ROLE_RESOLVER &&
	    (call.parent.owner < CG_OWNER_RUNTIME || (call.parent.flags & CG_LEVEL_RESOLVER)))
		role = CG_ROLE_LOADER;
	if (call.parent.flags & CG_LEVEL_GENERATED)
		note_stub_left(nesting, &call);
	if (cg_event_kind(event) == CG_EVENT_CAPPED_CALL) {
		call.flags = CG_CALL_CAPPED;
		if (!slot->at_cap) {
			slot->cap_in_program = call.parent.owner == CG_OWNER_PROGRAM &&
					       !(call.parent.flags & CG_LEVEL_RESOLVER);
			slot->cap_in_runtime = !slot->cap_in_program;
		}
	} else if (role == CG_ROLE_PROGRAM || role == CG_ROLE_RUNTIME || role == CG_ROLE_RESOLVER) {
		find_parent(nesting, &call);
	}

	struct cg_level level;
	if (role == CG_ROLE_PROGRAM) {
		level = place_program(nesting, &call);
	} else if (role == CG_ROLE_RUNTIME) {
		level = place_runtime(nesting, &call);
	} else if (role == CG_ROLE_LOADER) {
		nesting->has_loader = true;
		level = hide(nesting, &call, CG_OWNER_LOADER);
	} else if (role == CG_ROLE_STARTUP || role == CG_ROLE_THREAD_START) {
		level = place_startup(nesting, &call);
	} else {
		level = place_stub(nesting, &call);
	}
	if (call.function->is_setjmp || role == CG_ROLE_PROGRAM)
		slot->after_setjmp = call.function->is_setjmp;
	return level;
}
