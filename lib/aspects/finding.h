/* What the comparison of an aspect finds. It is data: words/ makes the sentences. */
#ifndef CG_ASPECTS_FINDING_H
#define CG_ASPECTS_FINDING_H

#include "aspects/transfers/detail.h"
#include "base/text.h"
#include "trace/symbols.h"

/* Orders what is found: by A's line, then by how far B had got, then by the index of a detail. */
struct cg_moment {
	uint64_t line, calls_of_b, index;
};

#define CG_END_OF_RUN ((struct cg_moment){ UINT64_MAX, UINT64_MAX, 0 })

/* A place, and the memory behind it. Zeroed is empty; free `frames.at`. */
struct cg_place {
	struct cgdiff_place lent;
	CG_ARRAY(struct cgdiff_frame) frames;
};

/* Each comment says what the hint's names and numbers are. */
enum cg_hint_kind {
	CG_HINT_JOBS,       /* The job; its ordinal and thread in B, then in A. */
	CG_HINT_FIRST_SIGN, /* None: the places show it. */
	CG_HINT_DEPARTURE,  /* Caller and callee; the side that has the call, and the good runs. */
	CG_HINT_SYSCALL,    /* `syscalls`; how many calls before the finding they came. */
	CG_HINT_RUNTIME_PATH, /* A function, its object, and what it calls next in A and in B. */
	/* What to try next: */
	CG_HINT_SIGCHLD,

	CG_HINT_TASK,    /* `jobs`; how many they are. */
	CG_HINT_WAIT,    /* The function that waits. */
	CG_HINT_CLOCK,   /* The function that read it. */
	CG_HINT_RANDOM,  /* Likewise. */
	CG_HINT_THREADS, /* Whether noise has been learnt already; whether there are only processes.
			  */
	CG_HINT_SAME_RESULT,
	CG_HINT_LIBRARY,
	CG_HINT_RENAME, /* A name; the length of the prefix that only its side has. */
	/* The branch that parted the calls: */
	CG_HINT_BY_POINTER,
	CG_HINT_IN_HELPER,
	/* Why that cannot be named: */
	CG_HINT_NO_BRANCHES_KEPT,
	CG_HINT_NO_MATCHING_PLACE,
	CG_HINT_LONE_THREAD,
	CG_HINT_AT_SIGNAL,
	CG_HINT_AT_SYSCALL,
	CG_HINT_IN_RUNTIME, /* The function. */
	CG_HINT_NO_BINARY,  /* The object. */
	CG_HINT_NO_LINES,   /* The object, and its problem if the whole of it has one. */
	CG_HINT_UNDER_RULE, /* The rule. */
	CG_HINT_NO_BRANCH_DIFFERS,
};

struct cg_hint {
	enum cg_hint_kind kind;
	const char *names[4];
	uint64_t numbers[4];
	const struct cg_symbol *syscalls[2];
	const char *const *jobs;
};

/* Signs that a difference may be chance, seen while the calls were at hand. Zeroed is none. */
struct cg_clues {
	const char *reader; /* What read the clock or random bytes just before, or NULL. */
	bool reads_clock;
};

enum cg_branch_form {
	CG_BRANCH_LOOP,     /* `side` runs another round, where the other leaves the loop. */
	CG_BRANCH_LINES,    /* `side` leaves the line. The other goes to another one, or stays. */
	CG_BRANCH_JUMP,     /* `side` takes a jump, and lines do not tell the ways apart. */
	CG_BRANCH_LANDINGS, /* An indirect jump lands in two places. */
	CG_BRANCH_CALLS,    /* An indirect call reaches two functions. */
};

struct cg_branch_detail {
	enum cg_branch_form form;
	int side;
	bool other_stays;
	struct cgdiff_line next[2];
	/* A's instruction. Without an object, the address counts from the function's start. */
	uint64_t address;
	const char *object;
};

/* Zeroed has none. */
struct cg_finding {
	bool found;
	struct cg_moment when;
	/* The aspect sets the numbers and source lines. Publishing sets the texts and places. */
	struct cgdiff_finding lent;
	struct cg_text signature, name, text[2];
	struct cg_place places[2];
	struct cg_clues clues;
	CG_ARRAY(struct cg_hint) hints;
	CG_ARRAY(struct cgdiff_hint) worded_hints;

	/* What the sentence needs besides. */
	struct cg_text excerpts[2]; /* Values: the part of each that shows the difference. */
	bool is_lookup;             /* Input: it is not of files. */
	union {
		struct cg_branch_detail branch;
		struct cg_files_detail files;
		struct cg_lookup_detail lookup;
		struct {
			bool is_result;
		} value;
		struct {
			int side;                /* In which the first changed function ran. */
			uint64_t differing, all; /* Of the functions that ran. */
			uint64_t earlier; /* Those that ran before it, and have no edited line. */
			const char *
				inlined; /* The function in it that has the edited line, or NULL. */
		} code;
		struct {
			bool died[2];
			const char *child; /* Its command, if it is not the first process. */
		} status;
	} detail;
};

bool cg_is_before(struct cg_moment a, struct cg_moment b);
/* Whether a difference at this moment would be the first. */
bool cg_is_earlier(struct cg_moment when, const struct cg_finding *finding);
/* Empties the finding, for a difference at this moment. */
void cg_finding_start(struct cg_finding *finding, struct cg_moment when);
void cg_finding_publish(struct cg_finding *finding, enum cgdiff_aspect aspect);
/* Into two that are empty. */
bool cg_copy_places(struct cg_place to[2], const struct cg_place from[2], struct cgdiff_error *err);
void cg_finding_free(const struct cg_finding *finding);

/* cg_add_hint(finding, err, CG_HINT_WAIT, .names = { wait }) */
#define cg_add_hint(finding, err, ...)                                                             \
	CG_PUSH((finding)->hints, ((struct cg_hint){ .kind = __VA_ARGS__ }), err)

#endif
