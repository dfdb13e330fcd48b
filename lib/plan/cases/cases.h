/*
 * The test cases of one run. split.c cuts its view into cases and keeps them in scratch storage,
 * without the framework and without all that lies between them. excerpt.c joins any of them, in any
 * order, into a trace of their own, which is then compared like any other.
 */
#ifndef CG_CASES_H
#define CG_CASES_H

#include "plan/cases/frameworks.h"
#include "trace/blobs.h"
#include "view/stream/pipeline.h"

struct cg_case {
	char *name;                /* NULL until its body comes, and for good if it has no call. */
	CG_ARRAY(uint32_t) pieces; /* Blobs. Each is a cg_piece_head, its calls and its details. */
	uint64_t first_line, last_line, calls;
	struct cgdiff_thread thread;
	uint32_t process;
	bool is_open; /* At the end, this says that the run ended inside it. */
};

struct cg_piece_head {
	struct cgdiff_thread thread;
	uint32_t process;
	uint32_t call_count;
};

/* Bytes of a standard stream. They may leave a buffer of stdio long after their case has ended, so
 * the case has only a placeholder: an event of this kind, whose value is the first fragment. */
#define CG_EVENT_FRAGMENT CG_EVENT_BREAK

struct cg_fragment {
	uint64_t position;
	uint32_t length;
	uint32_t next; /* 0 for none. */
	bool is_stderr;
};

/* Zeroed is empty. */
struct cg_cases {
	struct cgdiff_trace *trace; /* The caller's. */
	const struct cg_view_setup *setup;
	CG_ARRAY(struct cg_case) list; /* As they started. Their names differ. */
	bool is_uncertain;             /* Some case cannot be told from the others. */
	struct cgdiff_hidden hidden;
	uint64_t other_calls;  /* Of the framework, and outside the cases. */
	uint64_t shared_files; /* That more than one case wrote. They belong to none. */

	struct cg_blobs pieces;
	struct cg_details preamble; /* The definitions and circumstances, which all cases need. */
	CG_ARRAY(struct cg_fragment) fragments;
	struct cg_scratch fragment_bytes;
	bool has_file_states;
	struct cg_details details; /* Being joined. */
	struct cg_calls calls;
};

/* Reads the trace through the setup, which has no rules of its own. `rules` are searched for case
 * rules; without any, the framework decides. */
bool cg_split_cases(struct cg_cases *cases, struct cgdiff_trace *trace,
		    const struct cg_view_setup *setup, const struct cg_framework *framework,
		    const struct cgdiff_rules *const rules[2], struct cgdiff_error *err);
/* The caller closes the trace. Unless it `has_ending`, it has ended well, or as its last case did.
 */
struct cgdiff_trace *cg_join_cases(struct cg_cases *cases, const uint32_t *chosen, size_t count,
				   bool has_ending, struct cgdiff_error *err);
void cg_cases_free(struct cg_cases *cases);

#endif
