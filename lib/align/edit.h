/* One step from the calls of A's thread to those of B's. All calls between edits match. */
#ifndef CG_EDIT_H
#define CG_EDIT_H

#include <stdbool.h>
#include <stdint.h>

enum cg_edit_kind {
	CG_EDIT_REPLACE, /* Whole subtrees give way to others; either side may have none. */
	CG_EDIT_MOVE,    /* Two replacements, around kept calls, that only change the order. */
	CG_EDIT_RENAME,  /* One call on each side differs; their callees are still compared. */
	CG_EDIT_SPLICE,  /* One side has an extra frame; its callees are still compared. */

	/* One side returns from a frame and enters it again, with its last call here. The other
	 * side stays in it, and the callees are still compared. */
	CG_EDIT_RESUME,

	/* No differences, but news from the walk. */
	CG_EDIT_SKIP,    /* A call that one side shows and the other hides in the runtime. */
	CG_EDIT_PARTING, /* The common prefix ends here. The next edit may start before it. */
	CG_EDIT_SETTLED, /* No edit will start before here. */
	CG_EDIT_END,

	/* Only in plans. */
	CG_EDIT_ENTER, /* These two calls are partners, though their subtrees differ. */
	CG_EDIT_FENCE, /* Both sides pass this place together. */
};

struct cg_edit {
	enum cg_edit_kind kind;
	bool approximate;
	uint64_t at[2];
	uint64_t calls[2];      /* Without a partner, from `at`. */
	uint64_t kept;          /* In a move, matching calls after those, */
	uint64_t last_calls[2]; /* and then more without a partner. */
};

static inline uint64_t cg_edit_end(const struct cg_edit *edit, int side)
{
	return edit->at[side] + edit->calls[side] + edit->kept + edit->last_calls[side];
}

#endif
