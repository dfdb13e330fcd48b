#include "view/nesting/program.h"

#include "trace/chunk.h"
#include "view/nesting/first_view.h"

static struct cg_placement pass_over(struct cg_program *program, const struct cg_arrival *call,
				     enum cg_owner owner)
{
	struct cg_placement placed = { .level = call->parent };
	placed.level.state = 0;
	placed.level.object = call->function->object;
	placed.level.owner = owner & 3U; /* All that its bit-field holds. */
	program->runtime++;
	return placed;
}

static struct cg_placement show(const struct cg_functions *functions, const struct cg_arrival *call,
				enum cg_owner owner)
{
	const uint32_t how =
		call->parent.owner != CG_OWNER_PROGRAM ? CG_CALL_CERTAIN : call->parent.skipped > 0;
	return (struct cg_placement){
		.level = { .depth = call->parent.depth + 1,
			   .object = call->function->object,
			   .owner = owner & 3U },
		.fate = CG_SHOWN,
		.flags = call->flags | functions->exact | how,
	};
}

static struct cg_placement place_startup(struct cg_program *program, struct cg_functions *functions,
					 const struct cg_arrival *call)
{
	struct cg_placement placed = pass_over(program, call, CG_OWNER_STARTUP);
	if (call->depth == 1 && !functions->executable && call->role != CG_ROLE_THREAD_START) {
		functions->executable = call->function->object + 1U;
		functions->generation++;
		placed.level.flags = program->startup.has_loader && !cg_in_first_view(functions)
					     ? CG_LEVEL_MAYBE_OWN
					     : 0;
	}
	return placed;
}

static struct cg_placement place_program(struct cg_program *program, struct cg_functions *functions,
					 const struct cg_arrival *call)
{
	struct cg_function *function = call->function;
	const enum cg_hook hook =
		function->unnamed ? cg_find_hook(&program->startup, functions, call) : CG_NO_HOOK;
	if (hook != CG_NO_HOOK) {
		struct cg_placement placed = place_startup(program, functions, call);
		placed.level.flags |= hook == CG_FIRST_HOOK ? CG_LEVEL_FIRST_HOOK : 0;
		placed.level.flags |= hook == CG_DOUBTFUL_HOOK ? CG_LEVEL_MAYBE_OWN : 0;
		return placed;
	}
	/* Start-up code calls _setjmp just before main, and here that is in the program itself. */
	program->is_static |= function->is_setjmp && call->parent.depth == 0;
	program->has_unnamed |= function->unnamed;
	const struct cg_placement placed = show(functions, call, CG_OWNER_PROGRAM);
	if (!function->ifunc && !function->has_own_stub)
		function->plain = placed.level.state;
	return placed;
}

static struct cg_placement place_runtime(struct cg_program *program, struct cg_functions *functions,
					 const struct cg_arrival *call)
{
	const enum cg_owner owner = call->parent.owner;
	if (call->function->is_callback ||
	    (call->caller == CG_OWNER_PROGRAM && !cg_confirm_hook(functions, call))) {
		struct cg_placement placed = show(functions, call, CG_OWNER_RUNTIME);
		placed.flags |= CG_CALL_RUNTIME |
				(call->parent.flags & CG_LEVEL_WAS_LEAF ? CG_CALL_DOUBTFUL : 0U);
		placed.level.flags = CG_LEVEL_LEAF;
		functions->differs_from_first_view |=
			(call->parent.flags & CG_LEVEL_MAYBE_OWN) != 0;
		return placed;
	}
	/* Under the loader, the runtime's lines are the loader's work. */
	struct cg_placement placed = pass_over(program, call, CG_MIN(owner, CG_OWNER_RUNTIME));
	placed.fate = owner == CG_OWNER_LOADER ? CG_DROPPED : CG_HIDDEN;
	placed.flags = call->flags & CG_UNSURE_LINE;
	return placed;
}

/* A stub passes its caller on. So does the resolver, whose last child can be the bound function. */
static struct cg_placement place_stub(struct cg_program *program, struct cg_functions *functions,
				      const struct cg_arrival *call)
{
	struct cg_level level = cg_skipped_level(call->parent);
	if (call->function->is_callback)
		level.owner = CG_OWNER_PROGRAM;
	program->startup.init_called |= call->role == CG_ROLE_STUB &&
					level.owner == CG_OWNER_STARTUP &&
					!(level.flags & CG_LEVEL_MAYBE_OWN);
	if (call->role == CG_ROLE_PLT) {
		functions->generation += !functions->exact;
		functions->exact = CG_CALL_EXACT;
		cg_settle_linkage(functions, call->parent.object, CG_LINKAGE_SHOWN);
	}
	const bool generated = call->role == CG_ROLE_STUB && level.owner == CG_OWNER_PROGRAM &&
			       !(call->flags & CG_CALL_CAPPED);
	level.flags |= call->role == CG_ROLE_RESOLVER ? CG_LEVEL_RESOLVER : CG_LEVEL_STUB_LINE;
	level.flags |= generated ? CG_LEVEL_GENERATED : 0;
	++*(generated ? &program->generated : &program->runtime);
	return (struct cg_placement){ .level = level };
}

struct cg_arrival cg_arrive(struct cg_program *program, struct cg_functions *functions,
			    struct cg_levels *levels, struct cg_event call)
{
	struct cg_function *function = &functions->by_symbol.at[call.value];
	struct cg_level *above = &levels->at[cg_event_depth(call) - 1];
	const struct cg_level parent = *above;
	/* Code outside any text that leads on to a function was a stub after all. */
	if ((parent.flags & CG_LEVEL_GENERATED) && function->role != CG_ROLE_STUB) {
		program->generated--;
		program->runtime++;
	}
	*above = cg_level_without(parent, CG_LEVEL_GENERATED);
	/* A loader without symbols has only addresses; one that it calls itself is no resolver. */
	const bool is_loader =
		function->role == CG_ROLE_RESOLVER &&
		(parent.owner < CG_OWNER_RUNTIME || (parent.flags & CG_LEVEL_RESOLVER));
	return (struct cg_arrival){
		.function = function,
		.role = is_loader ? CG_ROLE_LOADER : (enum cg_role)function->role,
		.levels = levels,
		.symbol = call.value,
		.depth = cg_event_depth(call),
		.parent = parent,
		.flags = cg_event_kind(call) == CG_EVENT_CAPPED_CALL ? CG_CALL_CAPPED : 0U,
		.caller = cg_caller_at(parent),
	};
}

static struct cg_placement place(struct cg_program *program, struct cg_functions *functions,
				 const struct cg_arrival *call)
{
	if (call->function->is_coverage || call->parent.in_coverage) {
		struct cg_placement placed = pass_over(program, call, CG_OWNER_LOADER);
		placed.level.in_coverage = true;
		return placed;
	}
	switch (call->role) {
	case CG_ROLE_PROGRAM:
		return place_program(program, functions, call);
	case CG_ROLE_RUNTIME:
		return place_runtime(program, functions, call);
	case CG_ROLE_LOADER:
		program->startup.has_loader = true;
		return pass_over(program, call, CG_OWNER_LOADER);
	case CG_ROLE_STARTUP:
	case CG_ROLE_THREAD_START:
		return place_startup(program, functions, call);
	default:
		return place_stub(program, functions, call);
	}
}

struct cg_placement cg_place_in_program(struct cg_program *program, struct cg_functions *functions,
					const struct cg_arrival *call)
{
	const struct cg_placement placed = place(program, functions, call);
	if (call->function->is_setjmp || call->role == CG_ROLE_PROGRAM)
		call->levels->after_setjmp = call->function->is_setjmp;
	return placed;
}
