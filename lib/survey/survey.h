/*
 * The call graph of a run. One survey can read several runs in turn: each replaces the figures of
 * the one before, but functions and edges keep their numbers, which follow the order of their first
 * calls. Memory grows with the graph and with the depth of the stack, not with the calls.
 */
#ifndef CG_SURVEY_H
#define CG_SURVEY_H

#include "survey/walker.h"

/* The function, named CG_NO_CALLER, that calls each thread's first frame. It also calls each
 * signal's frame, since a signal can interrupt any function. */
#define CG_ROOT_FUNCTION 0

/* What to find out, besides how often each function is called. */
enum cg_survey_part {
	CG_SURVEY_EDGES = 1,
	CG_SURVEY_THREADS = 2,
};

/* How a function's calls are spread over the threads. All but `calls` are hashes of multisets. */
struct cg_spread {
	uint64_t calls;
	uint64_t subtrees; /* Of all that happens under each call. */
	uint64_t calls_by_thread, subtrees_by_thread;
	uint64_t one_less_by_thread; /* What `calls_by_thread` would be with one call less in each.
				      */
};

/* Where a function was first called outside a main thread. Zeroed if it never was, or only as a
 * thread's first frame. */
struct cg_worker_call {
	uint32_t depth, caller;
	uint32_t thread_start; /* The function of that thread's first frame. */
};

struct cg_surveyed_function {
	struct cg_spread spread; /* Without CG_SURVEY_THREADS, only `calls` is known. */
	uint32_t symbol;         /* Of its first call, which the next two describe as well. */
	bool is_runtime;
	bool is_event; /* It is a signal or a system call. */

	/* With CG_SURVEY_THREADS. */
	uint8_t sync; /* Of enum cg_sync. */
	bool takes_locks;
	struct cg_worker_call in_worker;
	uint64_t inclusive_calls; /* Its calls and all those under them. */

	/* While a thread is read. */
	uint32_t last_edge; /* That of its latest call, plus 1. */
	uint64_t thread_calls, thread_subtrees;
};

struct cg_surveyed_edge {
	uint32_t caller, callee;
	uint64_t calls;
	uint64_t part_calls; /* Of those, where f calls f.part.0, which GCC has split off it. */
};

struct cg_survey_frame {
	struct cg_visit visit;
	uint32_t function;
	uint32_t edge;       /* With CG_SURVEY_EDGES. */
	uint64_t ordinal;    /* Which call of the function it is in its thread, from 1. */
	uint64_t subtree;    /* A hash of what has happened under it so far. */
	const char *handler; /* For a visitor: the name of a signal's handler, or NULL. */
};

/* Sees each call as it is entered: the innermost frame of `walker`. Returns false on failure. */
struct cg_survey_visitor {
	void *context;
	bool (*enter)(void *context, const struct cg_walker *walker);
};

/* Set the first three members and zero the rest. */
struct cg_survey {
	struct cgdiff_error *err;
	unsigned parts;  /* Of enum cg_survey_part. */
	bool keeps_side; /* The sides are someone else's, so their calls are not freed. */

	struct cg_names *names; /* A name's id is its function's number. */
	CG_ARRAY(struct cg_surveyed_function) functions;
	CG_ARRAY(struct cg_surveyed_edge) edges;
	struct cg_map edge_ids; /* By caller and callee, plus 1. */
	uint64_t worker_calls;  /* Those outside the main threads. */
};

/* Reads the side to its end. `visitor` may be NULL. */
bool cg_survey_side(struct cg_survey *survey, struct cg_side *side,
		    const struct cg_survey_visitor *visitor);
void cg_survey_free(struct cg_survey *survey);

static inline const char *cg_function_name(const struct cg_survey *survey, uint32_t function)
{
	return cg_interned(&survey->names->interner, function)->bytes;
}

/* Each process has one. */
static inline bool cg_is_main_thread(const struct cg_lane *lane)
{
	return lane->thread.number == 1;
}

#endif
