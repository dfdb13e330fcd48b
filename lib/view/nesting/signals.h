/* Signal handlers. A handler has no call line: its callees just appear one level below the frame
 * that was interrupted. So it takes over that frame's level while it runs. */
#ifndef CG_SIGNALS_H
#define CG_SIGNALS_H

#include "trace/event.h"
#include "view/nesting/levels.h"

struct cg_handler {
	uint32_t level, depth; /* Logged, and in the view. */
	uint32_t top;
	struct cg_level covered[2];
};

/* One thread's. Zeroed has none; free `open.at` to release it. */
struct cg_handlers {
	CG_ARRAY(struct cg_handler) open;
	uint32_t pending; /* A signal whose frame waits for a callee to show its level. */
	uint64_t pending_line;
	uint32_t name_depth; /* Where the name of the one that has ended goes, if it comes next. */
};

/* The levels reach to `level`. Returns the frame's depth in the view, or 0 on failure. */
uint32_t cg_open_handler(struct cg_handlers *handlers, struct cg_levels *levels, uint32_t level,
			 struct cgdiff_error *err);
void cg_close_handler(struct cg_handlers *handlers, struct cg_levels *levels);
/* A handler returns to a few instructions in the C library, which is logged as one more call. */
bool cg_may_be_trampoline(const struct cg_functions *functions, uint32_t symbol);

#endif
