/* System calls: notes for the hints, and on request calls under the function that made them. */
#include <inttypes.h>

#include "trace/syscall.h"
#include "view/levels.h"

/* The outcome is part of the name, so that the alignment compares it. */
static bool name_syscall(struct cg_nesting *nesting, const struct cg_symbol *symbol, uint32_t *key)
{
	struct cg_text *name = &nesting->scratch;
	const int64_t outcome = cg_syscall_outcome(symbol);
	name->count = 0;
	cg_text_printf(name, nesting->err, CG_SYSCALL_PREFIX "%s", symbol->name);
	if (outcome == CG_NO_RESULT)
		cg_text_printf(name, nesting->err, " = ?");
	else if (outcome < 0)
		cg_text_printf(name, nesting->err, " = %s", cg_syscall_error(outcome).text);
	else if (cg_syscall_verb(cg_span_of(symbol->name)))
		cg_text_printf(name, nesting->err, " = %" PRId64, outcome);
	return !cg_failed(nesting->err) && cg_name_scratch(nesting, key);
}

bool cg_place_syscall(struct cg_nesting *nesting, uint32_t id)
{
	const struct cg_slot *slot = nesting->slot;
	const struct cg_symbol *symbol = cg_symbol(nesting->symbols, id);
	uint32_t *name = &nesting->functions.at[id].special_name;
	if (!*name && !name_syscall(nesting, symbol, name))
		return false;
	cg_add_call(&nesting->chunk->notes,
		    cg_call(*name, slot->top + 1, CG_NOTE_SYSCALL, id, nesting->line));
	if (!nesting->syscalls)
		return true;
	if (!nesting->all && (slot->levels.at[slot->top + slot->at_cap].owner == CG_OWNER_LOADER ||
			      cg_syscall_is_housekeeping(symbol))) {
		nesting->counts.runtime++;
		return true;
	}
	const uint32_t flags = CG_CALL_CERTAIN | (slot->at_cap ? CG_CALL_CAPPED : 0U);
	cg_add_call(&nesting->chunk->calls,
		    cg_call(*name, slot->levels.at[slot->top].depth + 1, flags, id, nesting->line));
	return true;
}
