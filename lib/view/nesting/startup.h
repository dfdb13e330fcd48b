/* Tells the code around main from the program's own, where the name alone does not. */
#ifndef CG_STARTUP_H
#define CG_STARTUP_H

#include "trace/event.h"
#include "view/nesting/levels.h"

/* Zeroed is at the start of a program. */
struct cg_startup {
	bool arm64, has_loader;
	bool init_called;                     /* The executable's _init. */
	uint64_t entry[CG_OBJECT_SLOTS];      /* The offset of a stripped executable's _start. */
	uint64_t first_hook[CG_OBJECT_SLOTS]; /* The offset of each object's frame_dummy. */
};

enum cg_hook {
	CG_NO_HOOK,
	CG_HOOK,
	CG_FIRST_HOOK,    /* Taken for frame_dummy, unless its first callee shows otherwise. */
	CG_DOUBTFUL_HOOK, /* It lies where a library's hooks do, as a small destructor may. */
};

/* For a call of an unnamed function of the program. */
enum cg_hook cg_find_hook(struct cg_startup *startup, struct cg_functions *functions,
			  const struct cg_arrival *call);
/* For a call of the runtime. If it proves its caller to be a hook, marks that as one. */
bool cg_confirm_hook(const struct cg_functions *functions, const struct cg_arrival *call);
/* Whether the call after a first hook's shows it to be a constructor, which it then counts as. */
bool cg_hook_was_constructor(struct cg_startup *startup, struct cg_functions *functions,
			     struct cg_event hook, struct cg_event next);
/* Settles, at its first call, the role of a function that only its name or its place marks out. */
bool cg_settle_role(struct cg_functions *functions, const struct cg_levels *levels,
		    struct cg_event call, bool starts_thread);

#endif
