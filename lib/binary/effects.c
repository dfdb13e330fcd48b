#include "binary/effects.h"

#include "binary/references.h"

enum {
	MOST_INSTRUCTIONS = 2000, /* Of a function and all that it calls. */
	DEEPEST_CALL = 6,
};

static bool contains(const struct cg_elf_function *function, uint64_t address)
{
	return address - function->lent.address < function->lent.size;
}

/* Whether it calls a known address, or jumps to one outside the function. */
static bool is_call(const struct cg_elf_function *function,
		    const struct cg_instruction *instruction)
{
	return instruction->flow == CG_FLOW_CALL ||
	       (instruction->flow == CG_FLOW_JUMP &&
		!contains(function, instruction->immediate.value));
}

static bool is_pure_import(const char *name)
{
	return cg_is_one_of(cg_span_of(name),
			    "strlen strcmp strncmp strchr memcmp memchr __stack_chk_fail");
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static bool is_pure(const struct cg_elf *elf, const struct cg_elf_function *function, int depth,
		    int *budget)
{
	const struct cg_layout *layout = elf->layout;
	struct cg_instruction next;
	if (!function || function->lent.size == 0 || depth > DEEPEST_CALL)
		return false;
	const enum cg_effect allowed = layout->decoder.set->sets_up_frame_pointer(
					       cg_bytes_at(layout, function->lent.address))
					       ? CG_EFFECT_STORES_IN_FRAME
					       : CG_EFFECT_STORES_ON_STACK;
	for (uint64_t at = function->lent.address; contains(function, at); at += next.size) {
		if (!cg_decode_at(layout, at, &next) || next.flow == CG_FLOW_INDIRECT ||
		    next.effect > allowed || --*budget < 0)
			return false;
		const uint64_t target = next.immediate.value;
		if (!is_call(function, &next) || contains(function, target))
			continue;
		const char *import = cg_import_at(layout, target);
		if (import ? !is_pure_import(import)
			   : !is_pure(elf, cg_elf_function_at(elf, target), depth + 1, budget))
			return false;
	}
	return true;
}

bool cg_is_pure(const struct cg_elf *elf, const struct cg_elf_function *function)
{
	return is_pure(elf, function, 0, &(int){ MOST_INSTRUCTIONS });
}

const char *cg_always_stores_to(const struct cg_elf *elf, const struct cg_elf_function *function)
{
	struct cg_instruction next;
	for (uint64_t at = function->lent.address;
	     contains(function, at) && cg_decode_at(elf->layout, at, &next) &&
	     next.flow == CG_FLOW_NEXT;
	     at += next.size) {
		const struct cg_elf_object *variable =
			cg_object_holding(&elf->layout->variables, next.memory.value);
		if (variable && next.memory.is_address && next.effect == CG_EFFECT_STORES_ELSEWHERE)
			return variable->name;
	}
	return NULL;
}

bool cg_next_call_site(const struct cg_elf *elf, const struct cg_elf_function *function,
		       struct cg_call_site *site)
{
	struct cg_instruction next;
	for (uint64_t at = site->end ? site->end : function->lent.address;
	     contains(function, at) && cg_decode_at(elf->layout, at, &next); at += next.size) {
		const uint64_t target = next.immediate.value;
		if (!is_call(function, &next))
			continue;
		*site = (struct cg_call_site){ at, at + next.size, target,
					       cg_import_at(elf->layout, target) };
		if (site->import || cg_elf_function_at(elf, target))
			return true;
	}
	return false;
}
