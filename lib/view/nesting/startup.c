#include "view/nesting/startup.h"

#include "view/nesting/first_view.h"

/* The compiler's start-up file puts frame_dummy last of four small functions. */
enum {
	HOOK_BYTES = 0xd0
};

/* A hook is one of those functions. Except on x86-64, it may call its neighbours at any time. */
static bool has_plain_hooks(const struct cg_startup *startup, const struct cg_symbol *hook)
{
	return !startup->arm64 && strlen(hook->name) != strlen("0x01234567");
}

static bool is_in_library(const struct cg_functions *functions, uint16_t object)
{
	return object + 1U != functions->executable;
}

/*
 * The start-up file's functions have no names even in a program with symbols. The first unnamed
 * function that start-up code calls in an object is frame_dummy, and the rest lie just below it:
 *
 *     > __libc_start_main [libc.so.6]
 *      > 0x0000000000001130 [app / 0x1130]
 *
 * A constructor with a priority comes sooner, and in an executable its address gives it away. The
 * linker puts it below _start if it was optimised, and else above frame_dummy:
 *
 *     > 0x00000000000010d0 [app / 0x10d0]       _start
 *      > __libc_start_main [libc.so.6]
 *       > 0x0000000000001090 [app / 0x1090]     the constructor
 *       > 0x00000000000011b0 [app / 0x11b0]     frame_dummy
 */
enum cg_hook cg_find_hook(struct cg_startup *startup, struct cg_functions *functions,
			  const struct cg_arrival *call)
{
	const struct cg_symbol *symbol = cg_symbol(functions->symbols, call->symbol);
	const uint64_t offset = symbol->offset;
	const struct cg_level parent = call->parent;
	uint64_t *first = &startup->first_hook[call->function->object];
	uint64_t *entry = &startup->entry[call->function->object];
	if (call->depth == 1 && startup->has_loader && !functions->executable) {
		*entry = offset;
		return CG_HOOK; /* _start */
	}
	const bool from_outside = startup->has_loader && parent.owner <= CG_OWNER_LOADER &&
				  !call->levels->after_setjmp;
	if (*entry != 0 && !cg_in_first_view(functions)) {
		if (offset < *entry) {
			functions->differs_from_first_view |= from_outside && *first == 0;
			return CG_NO_HOOK;
		}
		if (from_outside && parent.owner == CG_OWNER_STARTUP &&
		    parent.object != call->function->object && offset < *first) {
			functions->differs_from_first_view = true;
			*first = 0;
		}
	}
	if (*first == 0 && from_outside) {
		/* Under _init, which has no object, an old start-up file calls the profiler's hook.
		 */
		*first = parent.skipped ? 0 : offset;
		return parent.skipped ? CG_HOOK : CG_FIRST_HOOK;
	}
	/* Before glibc 2.34 the first is __libc_csu_init, and frame_dummy its first callee. */
	if ((parent.flags & CG_LEVEL_FIRST_HOOK) && !startup->arm64) {
		*first = offset;
		*cg_level_above(call) =
			cg_level_without(*cg_level_above(call), CG_LEVEL_FIRST_HOOK);
	}
	if (parent.owner == CG_OWNER_PROGRAM || *first - offset > HOOK_BYTES)
		return CG_NO_HOOK;
	/* The others are called at exit, by the loader or by each other. */
	const bool called_as_hook = *first == offset || parent.owner == CG_OWNER_LOADER ||
				    (cg_caller_at(parent) == CG_OWNER_STARTUP &&
				     parent.object == call->function->object);
	functions->differs_from_first_view |= !called_as_hook;
	if (cg_in_first_view(functions))
		return CG_HOOK;
	if (!called_as_hook)
		return CG_NO_HOOK;
	return parent.owner == CG_OWNER_LOADER &&
			       is_in_library(functions, call->function->object) &&
			       has_plain_hooks(startup, symbol)
		       ? CG_DOUBTFUL_HOOK
		       : CG_HOOK;
}

/*
 * The linker may put a library's own constructors and destructors right beside its hooks. The one
 * hook that makes calls starts with __cxa_finalize:
 *
 *     > _dl_call_fini [ld-linux-x86-64.so.2]
 *      > 0x0000000000001050 [lib.so / 0x1050]     the destructor
 *       > sync [libc.so.6]
 *      > 0x00000000000010e0 [lib.so / 0x10e0]     __do_global_dtors_aux
 *       > __cxa_finalize [libc.so.6]
 *       > 0x0000000000001070 [lib.so / 0x1070]    deregister_tm_clones
 */
bool cg_confirm_hook(const struct cg_functions *functions, const struct cg_arrival *call)
{
	if (!call->function->is_finalize || !(call->parent.flags & CG_LEVEL_MAYBE_OWN) ||
	    !is_in_library(functions, call->parent.object))
		return false;
	/* Stubs lie between, and the root never has the flag. */
	for (struct cg_level *level = cg_level_above(call); level->flags & CG_LEVEL_MAYBE_OWN;
	     level--)
		*level = cg_level_without(*level, CG_LEVEL_MAYBE_OWN);
	return true;
}

/* On x86-64 frame_dummy logs no callee, and elsewhere only its neighbours. */
static bool is_hooks_callee(const struct cg_startup *startup, const struct cg_functions *functions,
			    uint32_t hook, uint32_t callee)
{
	const struct cg_symbol *from = cg_symbol(functions->symbols, hook),
			       *to = cg_symbol(functions->symbols, callee);
	if (functions->by_symbol.at[callee].role == CG_ROLE_STUB) /* __libc_csu_init calls _init. */
		return !startup->init_called &&
		       !is_in_library(functions, functions->by_symbol.at[hook].object);
	return !has_plain_hooks(startup, from) && from->object == to->object &&
	       cg_distance(from->offset, to->offset) <= HOOK_BYTES;
}

/* A constructor with a priority runs before frame_dummy. */
bool cg_hook_was_constructor(struct cg_startup *startup, struct cg_functions *functions,
			     struct cg_event hook, struct cg_event next)
{
	/* Start-up code reaches the loader through a stub, whose level may have no line. */
	const enum cg_role role = (enum cg_role)functions->by_symbol.at[next.value].role;
	const uint32_t beside =
		cg_event_depth(hook) + (role == CG_ROLE_LOADER || role == CG_ROLE_RESOLVER);
	if (cg_event_depth(next) <= beside ||
	    is_hooks_callee(startup, functions, hook.value, next.value))
		return false;
	struct cg_function *function = &functions->by_symbol.at[hook.value];
	function->unnamed = false; /* So that it is not taken for a hook again. */
	startup->first_hook[function->object] = 0;
	functions->differs_from_first_view = true;
	return true;
}

static bool is_programs_own(const struct cg_functions *functions, const struct cg_levels *levels,
			    struct cg_event call, bool starts_thread)
{
	const struct cg_function *function = &functions->by_symbol.at[call.value];
	const struct cg_span name = cg_span_of(cg_name(functions->names, function->name));
	const struct cg_level *caller = &levels->at[CG_MIN(levels->top, cg_event_depth(call) - 1)];
	if (function->role == CG_ROLE_THREAD_START)
		return cg_in_first_view(functions) ? caller->depth > 0 : !starts_thread;
	if (cg_in_first_view(functions))
		return false;
	/* The real _init and _fini lie outside the text, and so have no object. */
	if (cg_is_one_of(name, "_init _fini"))
		return strcmp(cg_symbol(functions->symbols, call.value)->object, CG_NO_OBJECT) != 0;
	/* A static program's exit is among its own functions, and calls __do_global_dtors_aux. */
	return !cg_starts_with(name, "__") &&
	       (caller->owner >= CG_OWNER_RUNTIME || levels->after_setjmp);
}

bool cg_settle_role(struct cg_functions *functions, const struct cg_levels *levels,
		    struct cg_event call, bool starts_thread)
{
	struct cg_function *function = &functions->by_symbol.at[call.value];
	/* Without the C library's symbols, start_thread is known by its place. */
	if (starts_thread && call.tag == 1 && function->unnamed &&
	    function->role == CG_ROLE_RUNTIME) {
		function->role = CG_ROLE_THREAD_START;
		function->plain = CG_NEVER_PLAIN;
		functions->generation++;
	}
	const bool is_own = function->named_like_startup &&
			    is_programs_own(functions, levels, call, starts_thread);
	function->named_like_startup = false;
	if (!is_own)
		return true;
	function->role = CG_ROLE_PROGRAM;
	functions->differs_from_first_view = true;
	/* Valgrind calls every _start so. */
	return strcmp(cg_name(functions->names, function->name), "(below main)") != 0 ||
	       cg_function_rename(functions, call.value, "_start");
}
