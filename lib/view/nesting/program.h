/* The program view: which calls are the program's own. See cgdiff(1). */
#ifndef CG_PROGRAM_H
#define CG_PROGRAM_H

#include "view/nesting/startup.h"

/* Zeroed is at the start of a trace. */
struct cg_program {
	struct cg_startup startup;
	uint64_t runtime, generated; /* Calls that were hidden. */
	bool is_static, has_unnamed;
};

enum cg_fate {
	CG_DROPPED,
	CG_HIDDEN, /* Inside the runtime: it goes on a side tape. */
	CG_SHOWN,
};

struct cg_placement {
	struct cg_level level; /* The call's own. */
	enum cg_fate fate;
	uint32_t flags; /* Of a call that is shown. */
};

/* A call under the level above it, as logged. */
struct cg_arrival cg_arrive(struct cg_program *program, struct cg_functions *functions,
			    struct cg_levels *levels, struct cg_event call);
struct cg_placement cg_place_in_program(struct cg_program *program, struct cg_functions *functions,
					const struct cg_arrival *call);

#endif
