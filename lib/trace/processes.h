/* The processes of a run, as its facts describe them. The first has index 0. */
#ifndef CG_PROCESSES_H
#define CG_PROCESSES_H

#include "trace/facts.h"

#define CG_MAX_PROCESSES 1000000U

struct cg_process {
	const char *command; /* After its last exec; "" if it is not known. */
	enum cgdiff_ending ending;
	const char *signal;           /* NULL unless one ended it. */
	int exit_status;              /* -1 if it is not known. */
	uint64_t last_inherited_line; /* Its calls up to here are frames of its parent. */
};

/* Zeroed is empty; free `at` to release it. The text is the facts'. */
struct cg_processes {
	struct cg_process *at;
	size_t count, capacity;
};

uint32_t cg_count_processes(const struct cg_facts *facts);
/* Lists all but the first process, whose entry stays zeroed. */
bool cg_list_processes(const struct cg_facts *facts, struct cg_processes *processes,
		       struct cgdiff_error *err);

#endif
