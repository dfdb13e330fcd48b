/* Where a run was when it died or was cut off. */
#ifndef CG_CALLS_ENDINGS_H
#define CG_CALLS_ENDINGS_H

#include "align/stacks.h"

struct cg_last_place {
	const char *function; /* NULL if nothing is known. */
	bool is_certain;      /* Else the function may have returned. */
	bool in_other_thread;
};

/* `report` is Valgrind's, or NULL. */
struct cg_last_place cg_find_last_place(const struct cg_stack *stack, const char *report);

#endif
