/* System calls: notes for the hints, or on request calls under the function that made them. */
#include "view/levels.h"

bool cg_place_syscall(struct cg_nesting *nesting, uint32_t symbol)
{
	const struct cg_function *function = &nesting->functions.at[symbol];
	cg_emit(&nesting->chunk->notes, cg_call(function->name, nesting->slot->top + 1,
						CG_NOTE_SYSCALL, symbol, nesting->line));
	return true;
}
