/* The grammar of the lines that --ct-verbose=2 prints in place of call lines. */
#ifndef CG_BLOCK_LINE_H
#define CG_BLOCK_LINE_H

#include "base/text.h"

enum cg_block_line_kind {
	CG_LEVEL2_NONE,
	CG_LEVEL2_PUSH,   /* "+ DEPTH 0xFROM => 0xTO [...], SP 0x..., RA 0x..." */
	CG_LEVEL2_SKIP,   /* "+ DEPTH [Skipped JCC], SP 0x..., RA 0x..." */
	CG_LEVEL2_POP,    /* "- DEPTH ..." */
	CG_LEVEL2_BROKEN, /* A push without its end. */
	CG_LEVEL2_BLOCK,  /* "ADDRESS/T  CONTEXT:PLACE": the basic block that runs next. */
	CG_LEVEL2_JUMP,   /* "JMP: NAME[PATH] to NAME[PATH]!" */
	CG_LEVEL2_NOISE,
};

struct cg_block_line {
	uint64_t depth;      /* After a push, a skip or a pop. */
	uint64_t address;    /* At run time, of a push's target or of a block. */
	uint64_t stack;      /* The pointer at a push. */
	struct cg_span text; /* A block's place, or the object that a jump leads to. */
};

enum cg_block_line_kind cg_parse_block_line(struct cg_span line, struct cg_block_line *parsed);

/* Splits a place: NAME, a space, OBJECT, and perhaps a space and FILE:LINE. All three can hold
 * spaces, so after a name that is no address the object is one word or one of `spaced_objects`. */
bool cg_split_place(struct cg_span place, const struct cg_strings *spaced_objects,
		    struct cg_span *name, struct cg_span *object);

#endif
