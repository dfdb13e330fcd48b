/*
 * A level 1 log cannot always tell the program's call of the runtime from a call inside the
 * runtime: at the depth cap, and below a call that may have had no stub. The view hides such lines,
 * so equal views prove nothing about them. This sums them up, so that two traces can be compared
 * there too.
 */
#ifndef CG_UNSURE_H
#define CG_UNSURE_H

#include "trace/chunk.h"
#include "trace/facts.h"
#include "trace/names.h"
#include "trace/threads.h"

/* All that a pruned dump keeps of the lines. The hashes do not depend on the order of threads. */
struct cg_unsure_digest {
	uint64_t lines, lines_at_cap;
	uint64_t names;  /* A hash of the lines' names, in order. */
	uint64_t places; /* A hash of how many calls precede each; 0 if rules were applied. */
};

struct cg_unsure_thread {
	uint32_t lane;
	uint64_t calls, names, places;
};

struct cg_hidden_name {
	uint64_t lines; /* Whether unsure or not. */
	bool is_unsure;
};

/* Zeroed is at the start of a trace. */
struct cg_unsure_lines {
	struct cg_unsure_digest digest;
	struct cg_map thread_indexes;
	CG_ARRAY(struct cg_unsure_thread) threads; /* The latest that had each number. */
	CG_ARRAY(struct cg_hidden_name) hidden;    /* By name id. */
};

/* False for the internals of the C library that vary most between equal runs. No program can call
 * them, so their lines are never in doubt. */
bool cg_program_may_call(const char *name);

/* Takes in the hidden calls of a chunk, and clears their CG_UNSURE_LINE. `is_pruned` says that
 * rules have been applied to the chunk. */
bool cg_unsure_add(struct cg_unsure_lines *unsure, struct cg_chunk *chunk,
		   const struct cg_names *names, bool is_pruned, struct cgdiff_error *err);
void cg_unsure_free(const struct cg_unsure_lines *unsure);

/* Leaves the digest among the facts of a trace that has none yet. */
bool cg_unsure_store(const struct cg_unsure_lines *unsure, struct cg_facts *facts,
		     struct cgdiff_error *err);
/* False for a dump that release 0.1 or 0.2 pruned, which kept nothing of the lines. */
bool cg_unsure_load(const struct cg_unsure_lines *unsure, const struct cg_facts *facts,
		    struct cg_unsure_digest *digest);

#endif
