/* A call as a view presents it: 16 bytes that two traces can be compared by. */
#ifndef CG_CALL_H
#define CG_CALL_H

#include "base/interner.h"

/* The numbers are those of cgdiff-dump(5). */
enum cg_call_flag {
	/* How many levels the log has between the call and its parent, up to 3. The program view
	 * only tells none from some: a stub. */
	CG_CALL_GAP = 3,
	CG_CALL_CAPPED = 4,
	CG_CALL_DOUBTFUL = 8, /* It may be the runtime's own call, not the program's. */
	CG_CALL_EXACT = 16,   /* The trace shows every stub, so the parent is a fact. */
	CG_CALL_CERTAIN = 32, /* No skipped level can have given it the wrong parent. */
	CG_CALL_RUNTIME = 64,
	CG_CALL_SIGNAL = 128,
	CG_CALL_FLAGS = 255,
	CG_CALL_LOGGED = 0xf00, /* No flag, and never stored: see cg_logged_mark. */
};

#define CG_CALL_DEPTH_SHIFT 12
/* The symbol of a call that has no line of its own: a signal's frame. */
#define CG_NO_SYMBOL (CG_MAX_IDS - 1)

struct cg_call {
	uint32_t name;   /* A key of trace/names.h, which both sides share. */
	uint32_t shape;  /* Depth above flags. A call is at most one deeper than the one before. */
	uint64_t origin; /* Line above symbol. */
};

/* A position is a log's line where there is a log, and a call's index elsewhere. */
static inline uint64_t cg_origin(uint64_t line, uint32_t symbol)
{
	return line << CG_ID_BITS | symbol;
}

static inline uint64_t cg_origin_line(uint64_t origin)
{
	return origin >> CG_ID_BITS;
}

static inline uint32_t cg_origin_symbol(uint64_t origin)
{
	return (uint32_t)origin & (CG_MAX_IDS - 1);
}

static inline struct cg_call cg_call(uint32_t name, uint32_t depth, uint32_t flags, uint32_t symbol,
				     uint64_t line)
{
	return (struct cg_call){ name, depth << CG_CALL_DEPTH_SHIFT | flags,
				 cg_origin(line, symbol) };
}

/* The depth at which a call was logged, in the four bits that are left: from 1 to 15 and round
 * again, as 0 stands for unknown. Depths far apart can share a mark, so it only confirms a near
 * match. */
static inline uint32_t cg_logged_mark(uint32_t depth)
{
#define CG_MARKS                                                                                   \
	0x100, 0x200, 0x300, 0x400, 0x500, 0x600, 0x700, 0x800, 0x900, 0xa00, 0xb00, 0xc00, 0xd00, \
		0xe00, 0xf00
	/* A table, as the hot loop has no time to divide. */
	static const uint32_t marks[] = { CG_MARKS, CG_MARKS, CG_MARKS, CG_MARKS, CG_MARKS };
#undef CG_MARKS
	return marks[depth % 64];
}

static inline uint32_t cg_call_depth(const struct cg_call *call)
{
	return call->shape >> CG_CALL_DEPTH_SHIFT;
}

static inline bool cg_call_is(const struct cg_call *call, enum cg_call_flag flag)
{
	return (call->shape & (uint32_t)flag) != 0;
}

static inline bool cg_logged_alike(const struct cg_call *a, const struct cg_call *b)
{
	return cg_call_is(a, CG_CALL_LOGGED) && ((a->shape ^ b->shape) & CG_CALL_LOGGED) == 0;
}

static inline uint64_t cg_call_line(const struct cg_call *call)
{
	return cg_origin_line(call->origin);
}

static inline uint32_t cg_call_symbol(const struct cg_call *call)
{
	return cg_origin_symbol(call->origin);
}

/* Zeroed is empty. */
struct cg_calls {
	struct cg_call *at;
	size_t count, capacity;
};

#endif
