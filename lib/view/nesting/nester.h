/* Turns events into trees of the calls that count: the program view, or every call line. */
#ifndef CG_NESTER_H
#define CG_NESTER_H

#include "trace/chunk.h"
#include "view/nesting/program.h"

struct cg_nester;

/* Decides what a trace without returns leaves open. */
struct cg_repair_hook {
	void *context;
	bool (*find_caller)(void *context, struct cg_functions *functions, struct cg_arrival *call);
	/* The level that a signal interrupted, by its handler's first call. */
	uint32_t (*find_interrupted)(const struct cg_functions *functions, struct cg_event call,
				     bool may_be_trampoline);
};

struct cg_nester_options {
	const struct cgdiff_view *view;
	enum cg_view_version version;
	bool is_of_tracer;    /* Ours, which tells a branch from a call on every machine. */
	bool lacks_marks;     /* This trace or its partner; see cg_has_marks. */
	bool drops_callbacks; /* Of viewed calls: those of the runtime that the program did not
				 make. */
	const struct cg_strings *common_objects;
	const struct cg_facts *identities;
	struct cg_names *names;
	const struct cg_symbols *symbols;
	const char *label;
	uint32_t aspects; /* Those whose details are wanted. */
};

/* What it has found out so far. */
struct cg_nester_findings {
	struct cg_functions functions;
	struct cg_program program;
	uint64_t capped; /* Calls in the view at the depth cap. */
	bool has_syscalls;
};

/* Whether the tracer that made a trace marks calls (see enum cg_mark). Marks are used only where
 * both traces have them, so that a log or an old dump still equals a new recording. */
bool cg_has_marks(const struct cg_facts *facts);
/* The view that a pruned dump was stored under. */
enum cg_view_version cg_stored_view_version(const struct cg_facts *facts);

/* Borrows what the options point to, and leaves any failure in `err`. */
struct cg_nester *cg_nester_new(const struct cg_nester_options *options, struct cgdiff_error *err);
void cg_nester_free(struct cg_nester *nester);
/* Replaces the chunk, but for its entries. `repair` is NULL for a trace that shows returns. After
 * the `last` batch every thread ends. */
bool cg_nester_run(struct cg_nester *nester, struct cg_batch *batch,
		   const struct cg_repair_hook *repair, bool last, struct cg_chunk *chunk);
const struct cg_nester_findings *cg_nester_findings(const struct cg_nester *nester);

#endif
