/* What a function's machine code does. cg_elf_layout must have succeeded for its file. */
#ifndef CG_EFFECTS_H
#define CG_EFFECTS_H

#include "binary/layout.h"

/* Whether it surely stores nothing outside its frame, and calls only what does not either. */
bool cg_is_pure(const struct cg_elf *elf, const struct cg_elf_function *function);
/* The variable that it stores to before its first branch or call, or NULL. */
const char *cg_always_stores_to(const struct cg_elf *elf, const struct cg_elf_function *function);

/* A direct call, or a jump to another function. */
struct cg_call_site {
	uint64_t address, end, target;
	const char *import; /* The target's name, if it is in another file. */
};

/* Moves to the function's next one. Start with a zeroed site. */
bool cg_next_call_site(const struct cg_elf *elf, const struct cg_elf_function *function,
		       struct cg_call_site *site);

#endif
