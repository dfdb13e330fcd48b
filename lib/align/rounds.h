/*
 * Where repeats were dropped, one odd round in a loop looks like two rounds more:
 *
 *	A	take(good)
 *	B	take(good) take(bad) take(good)
 *
 * So A is given copies of its round, and the walk then finds the difference inside one.
 */
#ifndef CG_ROUNDS_H
#define CG_ROUNDS_H

#include "align/edit.h"
#include "align/stacks.h"

/* Zeroed is empty; free `edits.at` to release it. */
struct cg_restoration {
	CG_ARRAY(struct cg_edit) edits; /* They pair each copy with its round, in order. */
	uint64_t added[2];              /* Calls on each lane. */
};

/* The stacks stand before the edit. Returns whether it was such rounds, and is no longer needed. */
bool cg_restore_rounds(const struct cg_stacks *stacks, const struct cg_edit *edit,
		       struct cg_restoration *restoration);

#endif
