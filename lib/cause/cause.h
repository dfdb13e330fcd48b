/* From a symptom back to its cause, by the flow of both runs. It is data: words/ makes the
 * sentences. */
#ifndef CG_CAUSE_CAUSE_H
#define CG_CAUSE_CAUSE_H

#include "cause/sites.h"
#include "trace/flow_log.h"

enum cg_symptom_kind {
	CG_SYMPTOM_OUTPUT,
	CG_SYMPTOM_END,     /* A crash, or the exit status. */
	CG_SYMPTOM_PARTING, /* A function's first branch that goes two ways, or its new call. */
};

/* As a position in a line. */
#define CG_FIRST_DIFFERENCE UINT64_MAX

struct cg_symptom {
	enum cg_symptom_kind kind;
	const char *names[2];        /* Of each side's output; NULL where it lacks the byte. */
	uint64_t line, positions[2]; /* With a line, from 1, positions count from its start. */
	bool died[2];
	const char *function;
	const char *callees[2]; /* What each side calls there instead, or NULL. */
};

enum cg_link_kind {
	CG_LINK_COMPUTES,
	CG_LINK_LOADS,
	CG_LINK_STORES,
	CG_LINK_DECIDES,
	CG_LINK_CALLS,
	CG_LINK_ADDRESSES, /* It uses another place in memory. */
	CG_LINK_INPUT,
};

struct cg_link_side {
	bool ran, has_value, is_pointer;
	uint8_t size;
	uint64_t bits;
	const char *channel; /* Of input. */
	uint64_t offset;
	CG_ARRAY(struct cgdiff_frame) frames;
};

/* A link in the chain from the cause to the symptom. */
struct cg_chain_link {
	enum cg_link_kind kind;
	bool is_in_library; /* Its function and line are those of the program's call. */
	bool is_part_of_variable;
	enum cg_near_edit near_edit; /* Only for the cause itself. */
	struct cg_link_side of[2];
	struct cgdiff_step lent; /* But for its words and values. */
};

enum cg_cause_outcome {
	CG_CAUSE_FOUND,
	CG_CAUSE_DAMAGED_FLOW,
	CG_CAUSE_BEYOND_FLOW, /* The flow ends before the symptom. */
	CG_CAUSE_NO_SYMPTOM,  /* No instruction wrote it, as where a file was mapped or renamed. */
	CG_CAUSE_NO_PARTING,  /* The flow has no such branch, call or end. */
	CG_CAUSE_LOST,        /* No way back reaches a suspect. */
};

enum cg_dead_end_kind {
	CG_ENDS_IN_PROGRAM,
	CG_ENDS_AT_INPUT,   /* In these two, nothing is lost. */
	CG_ENDS_IN_LIBRARY, /* Mostly at what a system call has given. */
	CG_ENDS_IN_BINARY,  /* At data that the build starts with. */
	CG_ENDS_IN_MEMORY,  /* At other bytes that no instruction of the process has written. */
};

/* Each name may be NULL. */
struct cg_dead_end {
	enum cg_dead_end_kind kind;
	struct cg_source_place place; /* The last in the program's own code, */
	const char *library_function; /* and what it calls there. */
	const char *variable;         /* Of the binary. */
};

/* Zeroed, with the sites' binaries, facts and error set, is ready. */
struct cg_cause {
	struct cg_sites sites;
	bool counts_passes; /* Fill cgdiff_step.passes. */

	enum cg_cause_outcome outcome;
	int side;                             /* That lacks the symptom. */
	CG_ARRAY(struct cg_chain_link) links; /* From the cause to the symptom. */
	size_t omitted;                       /* Links that were left out. */
	CG_ARRAY(struct cgdiff_suspect) others;
	bool stands_out, is_partial;
	struct cg_dead_end dead_end;
	CG_ARRAY(const char *) inputs; /* The channels that the walk has reached. */
};

bool cg_find_cause(struct cg_cause *cause, struct cg_flow_log *const logs[2],
		   const struct cg_symptom *symptom);
void cg_cause_free(struct cg_cause *cause);

/* Machine code has no types. But no integer of a program looks like a double of a usual size. */
static inline bool cg_looks_like_double(uint64_t bits)
{
	return cg_distance(bits >> 52 & 0x7ff, 0x3ff) < 128;
}

#endif
