/* A thread's stack as it was logged, and a call that is being placed on it. */
#ifndef CG_LEVELS_H
#define CG_LEVELS_H

#include "trace/call.h"
#include "view/nesting/functions.h"

/* Whose code runs at a level. Calls made by the last two show how their object is linked. */
enum cg_owner {
	CG_OWNER_STARTUP, /* Also the root. */
	CG_OWNER_LOADER,
	CG_OWNER_RUNTIME,
	CG_OWNER_PROGRAM,
};

enum cg_level_flag {
	CG_LEVEL_RESOLVER = 1,
	CG_LEVEL_HANDLER = 2,      /* A signal's frame. */
	CG_LEVEL_LEAF = 4,         /* The runtime call that is in the view. */
	CG_LEVEL_WAS_LEAF = 8,     /* A stub has taken such a call's place. */
	CG_LEVEL_GENERATED = 16,   /* Counted as generated code, until it shows itself a stub. */
	CG_LEVEL_FIRST_HOOK = 32,  /* An object's first unnamed function, with no callee so far. */
	CG_LEVEL_UNLOGGED = 64,    /* The level had no line at all. */
	CG_LEVEL_LEFT = 128,       /* Still open, but the view has left it for a signal's frame. */
	CG_LEVEL_GUESSED = 256,    /* Taken for a stub, though the log does not prove it. */
	CG_LEVEL_STUB_LINE = 512,  /* A stub that had a line. */
	CG_LEVEL_MAYBE_OWN = 1024, /* Taken for start-up code, but it may be the program's. */
};

/* One logged depth. A stub's level is its caller's, with `skipped` raised. */
struct cg_level {
	union {
		struct {
			uint16_t object : 12;     /* Below CG_OBJECT_SLOTS. */
			uint16_t in_coverage : 4; /* True or false; it fills the word. */
			uint16_t flags : 11;      /* Of enum cg_level_flag. */
			uint16_t owner : 2;       /* An enum cg_owner. */
			uint16_t skipped : 3;
		};
		uint32_t state; /* All of the above, which leave no padding, to compare at once. */
	};
	uint32_t depth; /* In the view, of the nearest frame that is in it. */
};

/* Zeroed, with room for level 0, is empty. */
struct cg_levels {
	struct cg_level *at;
	size_t count, capacity;
	uint32_t top;
	bool at_cap;       /* The last call was capped. */
	bool after_setjmp; /* The C library's last step before main or a thread's function. */
};

struct cg_arrival {
	struct cg_function *function;
	enum cg_role role; /* The function's, in this place. */
	struct cg_levels *levels;
	uint32_t thread, symbol, depth;
	/* A repair may change these three. */
	struct cg_level parent;
	uint32_t flags; /* Of enum cg_call_flag. */
	enum cg_owner caller;
};

/* The level that the call was logged under. */
static inline struct cg_level *cg_level_above(const struct cg_arrival *call)
{
	return &call->levels->at[call->depth - 1];
}

/* Real start-up code calls only other start-up code, so any other call is the program's. */
static inline enum cg_owner cg_caller_at(struct cg_level level)
{
	return level.flags & CG_LEVEL_MAYBE_OWN ? CG_OWNER_PROGRAM : (enum cg_owner)level.owner;
}

static inline struct cg_level cg_level_without(struct cg_level level, enum cg_level_flag flag)
{
	level.flags &= (2U * CG_LEVEL_MAYBE_OWN - 1) & ~(unsigned)flag;
	return level;
}

static inline struct cg_level cg_skipped_level(struct cg_level caller)
{
	caller.skipped = CG_MIN(caller.skipped + 1U, CG_CALL_GAP) & CG_CALL_GAP;
	caller.flags &= CG_LEVEL_HANDLER | CG_LEVEL_WAS_LEAF | CG_LEVEL_MAYBE_OWN;
	return caller;
}

#endif
