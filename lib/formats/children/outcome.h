/* What the facts of each process's log say of the whole run. */
#ifndef CG_CHILDREN_OUTCOME_H
#define CG_CHILDREN_OUTCOME_H

#include "formats/children/process_tree.h"
#include "formats/reader.h"
#include "trace/limits.h"

/* Zeroed, but for `facts`, is the start. Free `objects` to release it. */
struct cg_outcome {
	struct cg_facts *facts; /* The run's. */
	struct cg_interner objects;
	bool has_limit[CG_LIMIT_CODE_COUNT];
	uint32_t warnings;
	uint64_t lost_at_exec;
};

/* What the banners say, which is known from the start. */
bool cg_outcome_start(struct cg_outcome *outcome, const struct cg_process_tree *processes,
		      struct cgdiff_error *err);
/* Reads a log that has been read to its end. */
bool cg_outcome_add(struct cg_outcome *outcome, uint32_t process, const struct cg_source *log,
		    struct cgdiff_error *err);
bool cg_outcome_conclude(struct cg_outcome *outcome, struct cgdiff_error *err);

#endif
