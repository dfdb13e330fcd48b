#include "view/nesting/signals.h"

uint32_t cg_open_handler(struct cg_handlers *handlers, struct cg_levels *levels, uint32_t level,
			 struct cgdiff_error *err)
{
	struct cg_level *taken = levels->at + level;
	const struct cg_handler handler = {
		level, taken->depth + 1, levels->top, { taken[0], taken[1] }
	};
	*taken = (struct cg_level){ .depth = handler.depth,
				    .owner = CG_OWNER_PROGRAM,
				    .flags = CG_LEVEL_HANDLER };
	levels->top = level;
	levels->at_cap = false;
	handlers->pending = 0;
	return CG_PUSH(handlers->open, handler, err) ? handler.depth : 0;
}

void cg_close_handler(struct cg_handlers *handlers, struct cg_levels *levels)
{
	if (handlers->open.count == 0)
		return;
	const struct cg_handler *handler = &handlers->open.at[--handlers->open.count];
	struct cg_level *taken = levels->at + handler->level;
	if (levels->top < handler->level || taken->depth != handler->depth ||
	    !(taken->flags & CG_LEVEL_HANDLER))
		return; /* Calls further out have closed the frame already. */
	/* If the frame's level was guessed too low, the one below is still open, but the view has
	 * left it: what it calls now goes under its parent. */
	taken[0] = handler->covered[0];
	taken[1] = handler->covered[1];
	taken[1].depth = taken[0].depth;
	taken[1].flags |= CG_LEVEL_LEFT;
	levels->top = CG_MIN(handler->top, handler->level + 1);
	levels->at_cap = false;
	handlers->name_depth = handler->depth + 1;
}

bool cg_may_be_trampoline(const struct cg_functions *functions, uint32_t symbol)
{
	const struct cg_function *function = &functions->by_symbol.at[symbol];
	return (function->unnamed && function->role != CG_ROLE_PLT) ||
	       cg_is_one_of(cg_span_of(cg_name(functions->names, function->name)),
			    "__restore_rt __restore __kernel_rt_sigreturn "
			    "vgPlain_arm64_linux_SUBST_FOR_rt_sigreturn");
}
