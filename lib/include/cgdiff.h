/*
 * libcgdiff: find where two call traces diverge, and why. See libcgdiff(3).
 * Open two traces, make a comparison of them, pull its hunks, read its summary.
 *
 * - A function that can fail returns a status and fills `err`, which may be NULL.
 * - Every _close and _free accepts NULL. What a getter returns is lent until its owner is
 *   released, unless its comment says otherwise.
 * - Option structs start with their own size and only ever grow. Zero means the default, and a
 *   NULL pointer means all defaults. Returned structs may grow too, except array elements.
 * - An object belongs to one thread at a time. Separate objects share nothing.
 * - Text from a trace can hold any byte. Escape it before you display it.
 */
#ifndef CGDIFF_H
#define CGDIFF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define CGDIFF_API __attribute__((visibility("default")))
#else
#define CGDIFF_API
#endif

enum cgdiff_status {
	CGDIFF_OK,
	CGDIFF_END,             /* Not a failure: there is nothing more to pull. */
	CGDIFF_ERR_IO,          /* The system refused a read or a write. */
	CGDIFF_ERR_FORMAT,      /* The input is damaged, or is not a trace. */
	CGDIFF_ERR_EMPTY,       /* No call is left to compare. */
	CGDIFF_ERR_USAGE,       /* A wrong argument or rule. */
	CGDIFF_ERR_UNSUPPORTED, /* A newer format, or a feature that was not built in. */
	CGDIFF_ERR_LIMIT,       /* The input exceeds a limit stated in cgdiff(1). */
	CGDIFF_ERR_MEMORY,
	CGDIFF_ERR_INCONCLUSIVE, /* A cost limit cannot be checked, or a live hook gave up. */
	CGDIFF_AGAIN,            /* Not a failure: see cgdiff_comparison_next. */
};

struct cgdiff_error {
	enum cgdiff_status status;
	char message[1020]; /* Inline, so that reporting a failure cannot itself fail. */
};

CGDIFF_API const char *cgdiff_version(void);
/* The optional parts that were built in, separated by spaces. */
CGDIFF_API const char *cgdiff_features(void);

/* ---- Traces ---- */

/* A trace is a stream: it serves one comparison, one cursor or one pack. */
struct cgdiff_trace;
struct cgdiff_call;

struct cgdiff_trace_options {
	size_t size;
	const char *jit_map; /* A file that names generated code. */
	/* A running Valgrind writes the log. Opening does not wait for its first byte, and a
	 * comparison buffers it rather than hold it up for the other side. */
	bool live;
	/* A pipe is first copied to a scratch file, so that cgdiff_trace_reopen can serve. */
	bool reopenable;
	bool tracer;   /* With `live`: the writer is cgdiff's own Valgrind tool, not callgrind. */
	bool children; /* The path is a folder of one run's logs, one for each process. */
};

enum cgdiff_format {
	CGDIFF_FORMAT_LOG,
	CGDIFF_FORMAT_DUMP,
	CGDIFF_FORMAT_PROFILE,
	CGDIFF_FORMAT_CTF,
};

enum cgdiff_ending {
	CGDIFF_ENDING_UNKNOWN, /* The trace was not read to its end. */
	CGDIFF_ENDING_EXIT,
	CGDIFF_ENDING_SIGNAL,
	CGDIFF_ENDING_EXEC,
	CGDIFF_ENDING_CUT_OFF,
};

/* What runs are compared by: see cgdiff-aspects(7). A set of them is their bitwise or. */
enum cgdiff_aspect {
	CGDIFF_ASPECT_INPUT = 1,
	CGDIFF_ASPECT_CODE = 2,
	CGDIFF_ASPECT_VALUES = 4,
	CGDIFF_ASPECT_BRANCHES = 8,
	CGDIFF_ASPECT_CALLS = 16,
	CGDIFF_ASPECT_OUTPUT = 32,
	CGDIFF_ASPECT_STATUS = 64,
	CGDIFF_ASPECT_COUNTS = 128,
};

/* Those that can decide a verdict. */
#define CGDIFF_DECISIVE_ASPECTS                                                                    \
	(CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES | CGDIFF_ASPECT_CALLS |                     \
	 CGDIFF_ASPECT_OUTPUT | CGDIFF_ASPECT_STATUS)

struct cgdiff_trace_info {
	const char *path;
	enum cgdiff_format format;
	const char *command; /* NULL if the trace does not say. */
	uint64_t calls;      /* Every call read, before any view or rule. */
	enum cgdiff_ending ending;
	int exit_status;          /* -1 if the trace does not say. */
	const char *signal;       /* "SIGSEGV"; NULL unless a signal ended the run. */
	const char *crash_report; /* Valgrind's own lines on the death, or NULL. */
	uint32_t processes;       /* At least 1. */
	bool has_lines;           /* It is or was a log. If not, each `line` counts calls. */
	bool has_counts;          /* It has counts of operations, from --keep counts. */
};

/* Reads only enough to know the format. "-" is standard input. The caller closes *out. */
CGDIFF_API enum cgdiff_status cgdiff_trace_open(struct cgdiff_trace **out, const char *path,
						const struct cgdiff_trace_options *options,
						struct cgdiff_error *err);
/* The same for a descriptor, which stays the caller's. Messages call it `label`. */
CGDIFF_API enum cgdiff_status cgdiff_trace_open_fd(struct cgdiff_trace **out, int fd,
						   const char *label,
						   const struct cgdiff_trace_options *options,
						   struct cgdiff_error *err);
/* Opens the input of a trace again: a file, a copied pipe, or what a recorder has kept so far. A
 * NULL `jit_map` keeps the trace's own. Close *out before `trace`, and read only one opening of a
 * descriptor at a time. */
CGDIFF_API enum cgdiff_status cgdiff_trace_reopen(struct cgdiff_trace **out,
						  struct cgdiff_trace *trace, const char *jit_map,
						  struct cgdiff_error *err);
CGDIFF_API void cgdiff_trace_close(struct cgdiff_trace *trace);
/* What is known so far. Do not call this or the next while a comparison or cursor is reading. */
CGDIFF_API const struct cgdiff_trace_info *cgdiff_trace_info(struct cgdiff_trace *trace);
/* Each call returns the next value of a fact of cgdiff-dump(5), then NULL. Start *position at 0. */
CGDIFF_API const char *cgdiff_trace_fact(const struct cgdiff_trace *trace, const char *key,
					 size_t *position);
/* Bytes read, and bytes in all (0 if unknown). Safe from any thread at any time. */
CGDIFF_API void cgdiff_trace_progress(const struct cgdiff_trace *trace, uint64_t *done,
				      uint64_t *total);
/* Masks the secrets in a command in place, so that it can serve as a label. */
CGDIFF_API void cgdiff_mask_command(char *command);
/* Whether a folder is one trace (CTF) rather than a collection of traces. */
CGDIFF_API bool cgdiff_folder_is_trace(const char *path);

/* ---- Views and rules: which calls count ---- */

/* Once filled, a rule set may serve any number of comparisons at once. It must outlive them. */
struct cgdiff_rules;

CGDIFF_API enum cgdiff_status cgdiff_rules_new(struct cgdiff_rules **out, struct cgdiff_error *err);
CGDIFF_API void cgdiff_rules_free(struct cgdiff_rules *rules);
/* Adds one rule of cgdiff-rules(5), such as ("ignore", "log_*"). `argument` may be NULL. */
CGDIFF_API enum cgdiff_status cgdiff_rules_add(struct cgdiff_rules *rules, const char *keyword,
					       const char *argument, struct cgdiff_error *err);
CGDIFF_API enum cgdiff_status cgdiff_rules_load(struct cgdiff_rules *rules, const char *path,
						struct cgdiff_error *err);
/* Adds the rules that a dump was pruned by. Any other trace has none. */
CGDIFF_API enum cgdiff_status cgdiff_rules_inherit(struct cgdiff_rules *rules,
						   const struct cgdiff_trace *trace,
						   struct cgdiff_error *err);
CGDIFF_API size_t cgdiff_rules_count(const struct cgdiff_rules *rules);
/* A rule as a line of a rule file. */
CGDIFF_API const char *cgdiff_rules_text(const struct cgdiff_rules *rules, size_t index);

struct cgdiff_view {
	size_t size;
	const struct cgdiff_rules *rules;
	bool all;      /* Every call line, not only the program's calls. */
	bool syscalls; /* System calls count as calls. */
	bool own;      /* Without the standard library's code that was compiled into the program. */
	bool reveal; /* Secrets are shown. Otherwise they are compared, but masked in every text. */
};

/* One round of learning from two good runs: compares them under `rules`, in place of the view's,
 * and adds rules for where they differ. Reopen both and repeat until CGDIFF_END. */
CGDIFF_API enum cgdiff_status cgdiff_rules_learn(struct cgdiff_rules *rules, struct cgdiff_trace *a,
						 struct cgdiff_trace *b,
						 const struct cgdiff_view *view,
						 struct cgdiff_error *err);
CGDIFF_API bool cgdiff_rules_is_learnt(const struct cgdiff_rules *rules, size_t index);
/* A line of the file that --save-rules writes for learnt noise; NULL after the last. Save these,
 * not the texts of the learnt rules: those would also hide calls that no good run made. */
CGDIFF_API const char *cgdiff_rules_noise_line(const struct cgdiff_rules *rules, size_t index);

enum cgdiff_call_flag {
	CGDIFF_CALL_CAPPED = 1,     /* At the log's depth cap: the true depth may be greater. */
	CGDIFF_CALL_RUNTIME = 2,    /* Into the C or C++ runtime. */
	CGDIFF_CALL_SIGNAL = 4,     /* The frame of a signal handler. */
	CGDIFF_CALL_SYSCALL = 8,    /* A system call. Its offset is no address. */
	CGDIFF_CALL_GENERATED = 16, /* Into code in no file's text: a JIT compiler's, or a stub. */
	CGDIFF_CALL_UNNAMED = 32,   /* The function has no symbol, so its name is its address. */
	CGDIFF_CALL_INHERITED = 64, /* A forked child has this frame from its parent. */
};

struct cgdiff_call {
	const char *name;    /* Normalised. */
	const char *object;  /* The file's base name, as logged. */
	const char *handler; /* For a signal's frame, once the log gives it; else NULL. */
	uint64_t offset;     /* The link-time address in the object. */
	uint64_t line;       /* In the log, from 1. */
	uint32_t depth;      /* In the view, from 1. */
	uint32_t flags;      /* Of enum cgdiff_call_flag. */
};

/* A call's values as text, where they were kept and could be read; else NULL. */
struct cgdiff_call_values {
	const char *arguments; /* text="x", limit=3 */
	const char *result;
};

struct cgdiff_thread {
	uint32_t number; /* As in the log; 0 if this side has no such thread. */
	uint32_t use;    /* Which of the threads that had this number in any process, from 1. */
};

/* The calls that a view left out. */
struct cgdiff_hidden {
	uint64_t runtime;   /* Inside the loader and the C or C++ runtime. */
	uint64_t generated; /* Into generated code that has no name. */
	uint64_t by_rules;
};

/* The kinds of limit: see struct cgdiff_limit. */
enum cgdiff_doubt {
	CGDIFF_DOUBT_OTHER,
	CGDIFF_DOUBT_CUT_OFF,       /* The trace ends before its run did. */
	CGDIFF_DOUBT_CHILDREN,      /* The program started processes that the trace lacks. */
	CGDIFF_DOUBT_SHARED_LOG,    /* Two processes wrote one log. */
	CGDIFF_DOUBT_MISSING_CALLS, /* Lines were broken, or events lost. */
	CGDIFF_DOUBT_GUESSED_CALLERS,
	CGDIFF_DOUBT_DEPTH_CAP,      /* Calls went unseen at a log's depth cap. */
	CGDIFF_DOUBT_NAMESAKES,      /* Functions that share a name were taken for one. */
	CGDIFF_DOUBT_EXIT_STATUS,    /* The runs' statuses differ, but were not asked to count. */
	CGDIFF_DOUBT_SIGCHLD,        /* Its handlers were left out; see cgdiff_recorder_options. */
	CGDIFF_DOUBT_UNCOUNTED,      /* An aspect differs that was not asked to count. */
	CGDIFF_DOUBT_UNREAD,         /* An aspect could be compared only in part. */
	CGDIFF_DOUBT_OFFSETS,        /* Functions without symbols were matched across two builds. */
	CGDIFF_DOUBT_IDLE_RULE,      /* A rule matched nothing. */
	CGDIFF_DOUBT_VALGRIND,       /* Valgrind changed what the program does. */
	CGDIFF_DOUBT_MISSING_OUTPUT, /* The run left something that was not recorded. */
	CGDIFF_DOUBT_INCOMPARABLE,   /* The traces were made in ways that do not fit each other. */
	CGDIFF_DOUBT_DISTURBED,      /* One run met what the other had left behind. */
};

/* A hole is something that should have been recorded and was not. It forbids the verdict "same".
 * These are the kinds that are holes, each as 1 << kind. */
#define CGDIFF_HOLES                                                                               \
	(1U << CGDIFF_DOUBT_CUT_OFF | 1U << CGDIFF_DOUBT_CHILDREN |                                \
	 1U << CGDIFF_DOUBT_SHARED_LOG | 1U << CGDIFF_DOUBT_MISSING_CALLS |                        \
	 1U << CGDIFF_DOUBT_VALGRIND | 1U << CGDIFF_DOUBT_MISSING_OUTPUT |                         \
	 1U << CGDIFF_DOUBT_INCOMPARABLE | 1U << CGDIFF_DOUBT_DISTURBED |                          \
	 1U << CGDIFF_DOUBT_OFFSETS)

/* One reason to trust a result less. */
struct cgdiff_limit {
	enum cgdiff_doubt kind;
	bool hole;        /* Its kind is in CGDIFF_HOLES, and the user did not choose the gap. */
	const char *text; /* "a.log is cut off: the run was killed, ..." */
	uint32_t sides;   /* 1 for A, 2 for B, 3 for both; 0 if it is about neither. */
	enum cgdiff_aspect aspect; /* CGDIFF_DOUBT_UNREAD: of which aspect, */
	uint64_t count;            /* and how many calls, values or files. */
	size_t rule;               /* CGDIFF_DOUBT_IDLE_RULE: its index. */
};

/* All the limits of a result. */
struct cgdiff_caveats {
	const struct cgdiff_limit *all;
	size_t count;
	const char *const *warnings; /* The texts of those that a user should see as warnings. */
	size_t warning_count;
};

/* ---- Reading one trace ---- */

struct cgdiff_cursor;

/* Close the trace after freeing the cursor. */
CGDIFF_API enum cgdiff_status cgdiff_cursor_new(struct cgdiff_cursor **out,
						struct cgdiff_trace *trace,
						const struct cgdiff_view *view,
						struct cgdiff_error *err);
CGDIFF_API void cgdiff_cursor_free(struct cgdiff_cursor *cursor);
/* Yields the main thread's calls, then each other thread's. CGDIFF_END follows the last;
 * CGDIFF_ERR_EMPTY takes its place if there was none. */
CGDIFF_API enum cgdiff_status cgdiff_cursor_next(struct cgdiff_cursor *cursor,
						 struct cgdiff_call *call,
						 struct cgdiff_thread *thread,
						 struct cgdiff_error *err);
struct cgdiff_row;
/* In place of _next: of three or more equal rounds in a row, yields only the first, with their
 * number. Calls in such a round have no values. */
CGDIFF_API enum cgdiff_status cgdiff_cursor_next_row(struct cgdiff_cursor *cursor,
						     struct cgdiff_row *row,
						     struct cgdiff_thread *thread,
						     struct cgdiff_error *err);
/* The last call's values, lent until the next. The result is NULL if it lies too far ahead. */
CGDIFF_API enum cgdiff_status cgdiff_cursor_values(struct cgdiff_cursor *cursor,
						   struct cgdiff_call_values *values,
						   struct cgdiff_error *err);
/* The command of the process that the last call is in; NULL in the first process. */
CGDIFF_API const char *cgdiff_cursor_process(const struct cgdiff_cursor *cursor);
/* Both are complete after CGDIFF_END. */
CGDIFF_API const struct cgdiff_hidden *cgdiff_cursor_hidden(const struct cgdiff_cursor *cursor);
CGDIFF_API const struct cgdiff_caveats *cgdiff_cursor_caveats(const struct cgdiff_cursor *cursor);

/* ---- Writing a trace ---- */

/* Writes the trace as a dump, atomically. A view with rules prunes it; otherwise all is kept.
 * *caveats, if asked for, is lent until the trace is closed. */
CGDIFF_API enum cgdiff_status cgdiff_pack(struct cgdiff_trace *trace, const char *path,
					  const struct cgdiff_view *view,
					  const struct cgdiff_caveats **caveats,
					  struct cgdiff_error *err);

/* Writes the calls of a view as a CTF trace: see cgdiff-ctf(5). The folder must be new, empty or an
 * earlier export, and a failure leaves it as it was; but CGDIFF_ERR_EMPTY leaves an empty trace
 * where there was none. *caveats, if asked for, is lent until the trace is closed. */
CGDIFF_API enum cgdiff_status cgdiff_export_ctf(struct cgdiff_trace *trace, const char *folder,
						const struct cgdiff_view *view,
						const struct cgdiff_caveats **caveats,
						struct cgdiff_error *err);

/* ---- Comparing two traces ---- */

/* Indexes every array of two. */
enum cgdiff_side {
	CGDIFF_A,
	CGDIFF_B,
};

enum cgdiff_extent {
	CGDIFF_EXTENT_WHOLE,
	CGDIFF_EXTENT_FIRST,   /* Stop reading a little after the first divergence. */
	CGDIFF_EXTENT_VERDICT, /* Stop once the verdict is known; the rest may be missing. */
};

#define CGDIFF_DEFAULT_WINDOW 32768
#define CGDIFF_MAX_WINDOW 1048576
#define CGDIFF_MAX_CONTEXT 1000000

enum cgdiff_disturbance_kind {
	CGDIFF_UNDISTURBED,
	CGDIFF_MET_OTHER_STATE, /* B looked at a path that A had made, changed or removed. */
	CGDIFF_READ_LEFTOVER,   /* B read, and did not write, a file that A had written. */
	CGDIFF_SHARED_PATH,     /* The runs overlapped, and one changed a path that both used. */
};

/* How two live runs got in each other's way. */
struct cgdiff_disturbance {
	enum cgdiff_disturbance_kind kind;
	uint64_t calls_before; /* Calls that each run had made before it could matter. */
	char path[256];        /* Only its end, if it is too long. */
};

/* What is known of two live runs only when they are over. Any member may stay zero. */
struct cgdiff_late_inputs {
	const struct cgdiff_disturbance *disturbance; /* NULL for none. */
	const char *jit_maps[2];                      /* Given by the user. */
	/* Left by the runs. They are ignored if both runs need a map and only one left one. */
	const char *found_jit_maps[2];
	struct cgdiff_trace *const *good_runs; /* In place of those in the options. */
	size_t good_run_count;
	const char *const *warnings; /* The caller's own, to join the list of limits. */
	size_t warning_count;
};

/* Lets the caller end two live runs before anything is read again. */
struct cgdiff_live_hook {
	/* Called once, when the first reading is over or has failed. What it leaves in `late` must
	 * outlive the comparison. If it returns false, the comparison fails. */
	bool (*end_runs)(void *context, struct cgdiff_late_inputs *late);
	void *context;
	bool brings_good_runs; /* `late` will have some, so read the runs to their ends. */
};

/* What the pointers lead to must outlive the comparison. */
struct cgdiff_compare_options {
	size_t size;
	const struct cgdiff_view *view;
	enum cgdiff_extent extent;
	uint32_t window;  /* How many sibling calls ahead the alignment looks on each side. */
	uint32_t context; /* Matching calls before and after a hunk in its rows. */
	/* The aspects that decide the verdict; 0 is all that both traces hold. */
	uint32_t decisive;
	uint32_t accepted;    /* The holes that still allow "same": 1 << kind for each. */
	bool limits_cost;     /* The runs diverge if a cost changes by more than the limit below. */
	bool ignore_inlining; /* What only the compilers changed does not count. */
	bool whole_runs;      /* Runs of a test framework are not split into their cases. */
	bool count_entries;   /* Fill `entry` and `passes`, for a debugger. It is slower. */
	/* Read the flow of dumps to find the cause, and fill cgdiff_finding.branch. */
	bool why;
	double tolerance; /* Floating-point values may differ by this fraction of the larger. */
	double cost_limit_percent;
	const char *at; /* STREAM:LINE[:COLUMN] of B's output: the symptom. It implies `why`. */
	const char *binaries[2]; /* Each side's program, if the trace does not name it. */
	/* Further good runs: what differs between them and A is noise, and does not count. They,
	 * A and B must be traces that can be reopened. */
	struct cgdiff_trace *const *good_runs;
	size_t good_run_count;
	const struct cgdiff_live_hook *live;
};

enum cgdiff_kind {
	CGDIFF_INSERTED, /* Only in B. */
	CGDIFF_REMOVED,  /* Only in A. */
	CGDIFF_REPLACED,
	CGDIFF_LOOP,      /* Another number of repeats. */
	CGDIFF_REORDERED, /* The same calls in another order. */
	CGDIFF_WRAPPED,   /* One side reaches the same callees through an extra frame. */
	CGDIFF_ENDED,     /* One side died, exited or was cut off. */
	CGDIFF_THREAD,    /* A thread with no partner. */
	CGDIFF_PROCESS,   /* A thread of a process that only one side started. */
};

enum cgdiff_precision {
	CGDIFF_EXACT,
	CGDIFF_APPROXIMATE,  /* The alignment hit a bound: a smaller hunk may exist. */
	CGDIFF_DEPTH_CAPPED, /* The log does not show how these calls nest. */
};

struct cgdiff_hunk_side {
	struct cgdiff_thread thread;
	uint64_t line;     /* Of the hunk's first call, or of the call that stands in its place. */
	uint64_t index;    /* Of that call among the thread's calls in the view, from 0. */
	uint64_t position; /* The same among all threads' calls, in the order of their hunks. */
	uint64_t span;     /* Calls from there to the hunk's end. */
	uint64_t calls;    /* Those of the span that have no partner. */
	const char *name;  /* Of the first call; NULL if the span is empty. */
};

/* One difference. */
struct cgdiff_hunk {
	enum cgdiff_kind kind;
	enum cgdiff_precision precision;
	const char *const *stack; /* The frames around it, outermost first. */
	size_t stack_depth;
	size_t stack_omitted; /* Outer frames left off a very deep stack. */
	/* Which call of the last frame's function this is in A's thread; 0 if none. If
	 * ignore-repeats dropped rounds of a loop and only B has this one, it is counted in B
	 * instead. */
	uint64_t ordinal;
	struct cgdiff_hunk_side side[2];
	/* The command of each side's process; NULL for the first process, and for none. */
	const char *process[2];
};

enum cgdiff_row_kind {
	CGDIFF_ROW_BOTH,
	CGDIFF_ROW_ONLY_A,
	CGDIFF_ROW_ONLY_B,
};

/* A line of a folded call tree. */
struct cgdiff_row {
	enum cgdiff_row_kind kind;
	struct cgdiff_call call; /* With a NULL name, the row stands for `folded` calls left out. */
	uint64_t line[2];        /* 0 on the side that lacks the call. */
	uint64_t repeats;        /* How often it runs in a row, alone or with its loop's body. */
	uint32_t body;           /* In a loop of several calls, how many; else 1. */
	uint64_t folded;         /* Calls under it, over all repeats, that no row shows. */
	bool has_more;           /* Yet more calls lie under it, which `folded` does not count. */
};

/* Where a function's name stands in a sentence, so that a report can shorten it or mark it up.
 * A list of these is NULL, or ends with one of length 0. */
struct cgdiff_span {
	uint32_t start, length;
};

struct cgdiff_explanation {
	const char *sentence;
	const struct cgdiff_span *names;
	const struct cgdiff_row *rows;
	size_t row_count;
	/* For each row, each side's; none in a row that stands for several calls. May be NULL. */
	const struct cgdiff_call_values (*values)[2];
};

/* The differences of one kind, in one function, that start with the same calls. */
struct cgdiff_group {
	enum cgdiff_kind kind;
	const char *place;   /* The function; NULL outside any. */
	const char *process; /* As in a hunk. This and the next three are its first hunk's. */
	const char *sentence;
	const struct cgdiff_span *names;
	uint64_t line[2];
	uint64_t hunks;
	uint64_t calls[2];
};

struct cgdiff_count {
	const char *name;
	uint64_t calls[2];
};

/* A line of source. The file is NULL if it is not known. */
struct cgdiff_line {
	const char *file;
	unsigned number;
};

/* A function that the compiler has copied into its caller, and the line that it has got to. */
struct cgdiff_inlined {
	const char *name;
	struct cgdiff_line source;
};

/* An open frame. */
struct cgdiff_frame {
	struct cgdiff_call call;
	uint64_t ordinal; /* Which call of that name it is in its thread. */
	uint64_t site;    /* The address in its object that it has got to; 0 if it is not known. */
	struct cgdiff_line source; /* Of the site, or failing that of the function. */
	const char *arguments;     /* As in cgdiff_call_values, or NULL. */
	/* The inlined functions that the site is in, outermost first. `source` calls the first. */
	const struct cgdiff_inlined *inlined;
	size_t inlined_count;
	bool is_library; /* It belongs to the standard library or to the runtime. */
};

/* What one run does next, where the calls diverge. */
enum cgdiff_action {
	CGDIFF_CALLS,   /* It calls `call` directly from the last frame. */
	CGDIFF_RETURNS, /* It leaves the last frame; `call` comes next, further out. */
	CGDIFF_ENDS,    /* Its thread makes no more calls; `call` was the last. */
	CGDIFF_ABSENT,  /* It has no such thread, or no call in it; `call` is zeroed. */
};

/* Where one run is. */
struct cgdiff_place {
	struct cgdiff_thread thread;
	const char *process;              /* Its command; NULL in the first process. */
	const struct cgdiff_frame *stack; /* Outermost first. */
	size_t stack_depth;

	/* Only where the calls diverge: */
	enum cgdiff_action action;
	struct cgdiff_call call;
	uint64_t entry; /* Which call of that address this is, from 1; 0 if unknown. */
	uint32_t execs; /* How often the process has called exec. `entry` counts from the last. */
};

/* A sentence on a finding's likely cause, or on what to try next. */
struct cgdiff_hint {
	const char *sentence;
	const struct cgdiff_span *names;
};

/* The earliest difference in one aspect. What does not apply to it is NULL or 0. */
struct cgdiff_finding {
	enum cgdiff_aspect aspect;
	const char *kind; /* A word for it: "value", "output", or for calls such as "inserted". */
	const char *sentence;
	const struct cgdiff_span *names;
	const char *signature; /* Equal for comparisons that diverge in the same way. */
	const struct cgdiff_hint *hints;
	size_t hint_count;

	const struct cgdiff_place *side[2];
	/* The one stack to show, outermost first. It is A's, unless only B has one. */
	const struct cgdiff_frame *stack;
	size_t stack_depth;
	/* If that ends in the standard library's code: its last frame of the program's own. */
	const struct cgdiff_frame *own_frame;
	const char *function; /* In which it happens. */
	uint64_t ordinal;     /* Which call of that function this is. */
	/* Each side's line of the function or the branch; for calls, of the function called next.
	 */
	struct cgdiff_line source[2];

	/* Input, values, output and status: */
	const char *name;    /* Of the argument, variable or file; "return", "stdout", "stderr". */
	const char *text[2]; /* What each side has there. It may hold any byte but 0. */
	uint64_t line;       /* In a file or stream, from 1; 0 if it is binary. */
	uint64_t offset;     /* Of the first byte that differs there. */

	/* Branches: */
	const char *code;              /* What stands on A's line. For code, the edited line. */
	struct cgdiff_line inlined_at; /* If that is in another file: the function's own line. */
	unsigned next_line[2];         /* Where each side goes from there. */

	/* Code: the other changed functions that ran before the calls diverge, in order. */
	const char *const *others;
	size_t other_count;

	/* Calls. With threads, it is the place that comes first in A. */
	uint64_t matched; /* The calls of the thread before it. */
	const struct cgdiff_hunk *hunk;
	const struct cgdiff_explanation *explanation;
	/* It is not the earliest place, but a call in which B departs from all good runs. If the
	 * other side has no matching place, its action is CGDIFF_ABSENT. */
	bool promoted;
	/* The branch that made the calls differ; its aspect is CGDIFF_ASPECT_CALLS if it is a call
	 * through a pointer. If a call that had just returned decided it, that call's branch is its
	 * own `cause`. This is not the summary's `cause`. */
	const struct cgdiff_finding *cause;
	/* With `why`: the last finding with a source line that following `cause` leads to. */
	const struct cgdiff_finding *branch;
};

/* A step on the way from a cause to its symptom. In each array, a side may be missing. */
struct cgdiff_step {
	/* Only for an incident: "switch", "access", "deadlock" or "unset", and its thread. */
	const char *kind;
	uint32_t thread;
	const char *sentence;
	const struct cgdiff_span *names;
	const char *function;  /* Inlined or not; NULL where the step is the reading of input. */
	enum cgdiff_side side; /* The one to show: B, unless only A ran or changed the line. */
	struct cgdiff_line source[2];
	const char *code[2]; /* What stands on those lines. */
	bool is_edited;      /* The line differs between the builds. */
	const char *name;    /* Of the variable that is set. */
	const char *value[2];
	const struct cgdiff_frame *stack[2]; /* Outermost first. The last one's site is the step. */
	size_t stack_depth[2];
	/* With `count_entries`, in the first step with a function: how often its site has run. */
	uint64_t passes[2];
};

struct cgdiff_suspect {
	const char *function;
	struct cgdiff_line source;
};

/* The likeliest cause of a symptom. It is a ranking, not a proof. */
struct cgdiff_cause {
	const struct cgdiff_finding *symptom; /* NULL if `at` has named it. */
	const struct cgdiff_step *steps; /* The cause first. There are none if none was found. */
	size_t step_count, omitted_steps;
	const struct cgdiff_suspect *others; /* The runners-up, likeliest first. */
	size_t other_count;
	bool stands_out;           /* It is much likelier than they are. */
	struct cgdiff_hint caveat; /* Why it is less sure, or why there is none. May be empty. */
};

struct cgdiff_profile_diff;

enum cgdiff_outcome {
	CGDIFF_SAME,     /* Nothing that counts differs, and the traces are whole. */
	CGDIFF_DIVERGED, /* Something that counts differs. */
	CGDIFF_UNKNOWN,  /* No difference was seen, but a trace has a hole. */
};

enum cgdiff_case_verdict {
	CGDIFF_CASE_SAME = CGDIFF_SAME,
	CGDIFF_CASE_DIVERGED = CGDIFF_DIVERGED,
	CGDIFF_CASE_UNKNOWN = CGDIFF_UNKNOWN,
	CGDIFF_CASE_NEW,     /* Only B has it. That is no divergence. */
	CGDIFF_CASE_MISSING, /* Only A has it. */
};

/* A test case: see cgdiff-check(1). */
struct cgdiff_case {
	const char *name;
	enum cgdiff_case_verdict verdict;
	/* If it diverged, these are of its earliest finding; else NULL. So may `function` be. */
	const char *kind, *sentence, *signature, *function;
	const struct cgdiff_span *names;
};

/* The result of a comparison. */
struct cgdiff_summary {
	enum cgdiff_outcome outcome; /* Its value is the exit status of the command. */
	bool same;                   /* The outcome is CGDIFF_SAME. */
	/* The outcome as a sentence. NULL if the runs diverged in their calls: see `first`. */
	const char *verdict;
	const struct cgdiff_caveats *caveats;
	const struct cgdiff_limit *limits; /* What the verdict does not cover, from `caveats`. */
	size_t limit_count;

	uint32_t aspects; /* Those that were compared, as both traces hold them. */
	/* One for each aspect that differs, whether or not it counts, as they happened in A. */
	const struct cgdiff_finding *const *firsts;
	size_t first_count;
	const struct cgdiff_finding *first; /* That of the calls; NULL if they are the same. */
	/* The earliest that counts; NULL unless the runs diverged. */
	const struct cgdiff_finding *lead;

	const struct cgdiff_cause *cause; /* NULL unless they diverged, and both hold their flow. */

	/* A's cases, then the new ones. If there are any in common, all else is about those alone.
	 */
	const struct cgdiff_case *cases;
	size_t case_count;
	/* A sentence, if the runs diverged and had other compilers or another C library; else NULL.
	 */
	const char *toolchains;
	/* What the tracer noted while it varied B, or else A: see cgdiff-flaky(1). */
	const struct cgdiff_step *incidents;
	size_t incident_count;

	/* The traces as they were read, and the rules that applied, with any that were learnt. */
	struct cgdiff_trace *traces[2];
	const struct cgdiff_rules *rules;
	/* The costs of two profiles, or of two traces that count operations; else NULL. */
	const struct cgdiff_profile_diff *costs;

	bool ordered;     /* False for profiles, which have no `first`, groups or counts. */
	bool complete;    /* False if reading stopped early: the figures cover what was read. */
	bool unrelated;   /* The traces have next to nothing in common. */
	bool end_in_step; /* Every pair of threads ends on matching calls. */
	uint64_t hunks;
	uint64_t approximate_hunks;
	uint64_t compared[2]; /* Calls in the view. */
	uint64_t only[2];     /* Those without a partner. */
	uint32_t threads[2];
	struct cgdiff_hidden hidden[2];
	const struct cgdiff_group *groups; /* Largest first. */
	size_t group_count;
	const struct cgdiff_count *counts; /* Those that differ, largest change first. */
	size_t count_count;
	/* For two builds: the calls that were left out because only the compilers changed them. The
	 * program's own come first, by how much they differ. */
	const struct cgdiff_count *set_aside;
	size_t set_aside_count;
};

struct cgdiff_comparison;

/* Compares two traces, or two profiles, as the command does: it learns noise, sets aside what only
 * the compilers changed, compares costs and finds source lines. Close the traces after freeing it.
 */
CGDIFF_API enum cgdiff_status cgdiff_comparison_new(struct cgdiff_comparison **out,
						    struct cgdiff_trace *a, struct cgdiff_trace *b,
						    const struct cgdiff_compare_options *options,
						    struct cgdiff_error *err);
CGDIFF_API void cgdiff_comparison_free(struct cgdiff_comparison *comparison);
/*
 * Yields the main thread's hunks in order, then each other thread's, then CGDIFF_END. *hunk is lent
 * until the next call. A failure voids all hunks before it. So does CGDIFF_AGAIN, which says that
 * the traces are being read once more, as for two builds: go on pulling to get the new hunks.
 */
CGDIFF_API enum cgdiff_status cgdiff_comparison_next(struct cgdiff_comparison *comparison,
						     const struct cgdiff_hunk **hunk,
						     struct cgdiff_error *err);
/* Words and rows for the hunk just yielded, lent as long as it is. */
CGDIFF_API enum cgdiff_status cgdiff_comparison_explain(struct cgdiff_comparison *comparison,
							const struct cgdiff_explanation **out,
							struct cgdiff_error *err);
/* Runs what is left of the comparison and sums it up. */
CGDIFF_API enum cgdiff_status cgdiff_comparison_finish(struct cgdiff_comparison *comparison,
						       const struct cgdiff_summary **out,
						       struct cgdiff_error *err);

/* Two calls that match, or one that has no partner: the other's name is then NULL. */
struct cgdiff_pair {
	struct cgdiff_call call[2];
	struct cgdiff_thread thread[2];
	const char *process[2]; /* As in a hunk. */
};

/* In place of _next: yields every call of both traces, each side in a cursor's order. To keep
 * that order, threads that differ are paired by position, not by content. */
CGDIFF_API enum cgdiff_status cgdiff_comparison_next_pair(struct cgdiff_comparison *comparison,
							  struct cgdiff_pair *pair,
							  struct cgdiff_error *err);

/* ---- Discounting noise: see cgdiff-rules(5) ---- */

/* What a comparison does with its `good_runs`. *out has the view's rules, and then rules for all
 * that differs between A and the good runs. It is valid for this A and B only: it does not hide a
 * call in which B departs from all good runs, and that call becomes the summary's `first`. The
 * traces must be reopenable, and stay unread. Free *out. */
CGDIFF_API enum cgdiff_status
cgdiff_noise_learn(struct cgdiff_rules **out, struct cgdiff_trace *a, struct cgdiff_trace *b,
		   struct cgdiff_trace *const *good, size_t good_count,
		   const struct cgdiff_compare_options *options, struct cgdiff_error *err);
/* How many good runs, A among them, such rules rest on; 0 for any others. */
CGDIFF_API uint32_t cgdiff_rules_good_runs(const struct cgdiff_rules *rules);

/* ---- Finding a run that fails: see cgdiff-flaky(1) ---- */

/* What can make a program differ from itself. A set of them is their bitwise or. */
enum cgdiff_source {
	CGDIFF_VARY_THREADS = 1,
	CGDIFF_VARY_ADDRESSES = 2,
	CGDIFF_VARY_MEMORY = 4,
	CGDIFF_VARY_RANDOM = 8,
	CGDIFF_VARY_CLOCK = 16,
	CGDIFF_VARY_LISTINGS = 32,
	CGDIFF_VARY_ALL = 63,
};

/* How one run is to be made. What is not varied is pinned. */
struct cgdiff_variation {
	uint32_t sources;
	uint64_t seed;
	const uint64_t *choices; /* If there are any, the tracer is to make only these. */
	size_t choice_count;
	bool finds_conflicts; /* It is to note where threads use the same memory. */
	bool is_final;        /* The run will be explained, so record all, and the flow. */
};

struct cgdiff_flaky_options {
	size_t size;
	uint32_t sources;
	uint32_t runs; /* How many seeds to try at most. */
	uint64_t seed; /* The first. */
	/* What counts as a difference. Unless it names aspects, output and status do. */
	const struct cgdiff_compare_options *compare;
	/* Records the program once, and hands over a trace that can be reopened. It may note what
	 * the run met of the first one's. If it returns false, the search fails. */
	bool (*run)(void *context, const struct cgdiff_variation *variation,
		    struct cgdiff_trace **trace, struct cgdiff_disturbance *disturbance);
	void *context;
};

enum cgdiff_flakiness_kind {
	CGDIFF_NOTHING_FOUND,
	CGDIFF_DEPENDS_ON_SOURCE,
	CGDIFF_DEPENDS_ON_OUTSIDE,   /* Runs differ though nothing is varied, */
	CGDIFF_DEPENDS_ON_LEFTOVERS, /* and each meets what the one before has left. */
	CGDIFF_ALWAYS_DEADLOCKS,
	CGDIFF_HAS_HOLE, /* The runs cannot be compared in full. */
};

struct cgdiff_flakiness {
	enum cgdiff_flakiness_kind kind;
	enum cgdiff_outcome outcome; /* As an exit status. */
	const char *sentence;
	uint32_t sources; /* The fewest that are enough; if nothing was found, those tried. */
	uint64_t seed;
	uint32_t runs;       /* How many seeds were tried. */
	size_t choice_count; /* The fewest switches, or blocks and frames, found to be enough. */
	bool fails_unvaried; /* B is the run in which nothing is varied. */
	struct cgdiff_disturbance leftover; /* What the first run left, and later ones met. */
	struct cgdiff_trace *traces[2];     /* The nearest good and bad runs, unread. */
	const uint64_t *choices;            /* `choice_count` of them. The seed alone makes more. */
};

/* Has the program run under one seed after another until a run differs, and then shrinks that. */
CGDIFF_API enum cgdiff_status cgdiff_find_flakiness(struct cgdiff_flakiness **out,
						    const struct cgdiff_flaky_options *options,
						    struct cgdiff_error *err);
CGDIFF_API void cgdiff_flakiness_free(struct cgdiff_flakiness *flakiness);

/* ---- Comparing two profiles: see cgdiff-profile(5) ---- */

struct cgdiff_profile_options {
	size_t size;
	const struct cgdiff_view *view;
	bool limits_cost; /* The profiles also differ if an event's total changes by more than: */
	double cost_limit_percent;
};

/* The calls from one function to another. */
struct cgdiff_edge {
	const char *caller; /* A function, or "(runtime)" or "(any caller)". */
	const char *callee;
	uint64_t calls[2];
	size_t place; /* For cgdiff_profile_stack. */
};

/* What a function spent itself, without its callees. */
struct cgdiff_cost {
	const char *name;
	int64_t own[2];
};

/* One kind of cost, such as Ir. */
struct cgdiff_event {
	const char *name;
	const char *description; /* "instructions"; NULL if it is not known. */
	bool recorded[2];
	int64_t total[2];    /* As callgrind_annotate prints it. */
	int64_t compared[2]; /* What the rules leave. */
	bool over_limit;
	const struct cgdiff_cost *changes; /* Largest first. */
	size_t change_count;
};

/* One of the dumps that a run made. */
struct cgdiff_part {
	uint64_t number[2];  /* 0 on a side that has too few parts. */
	const char *trigger; /* What ended it, or NULL. */
	bool approximate;    /* Time or threads decide where the parts are cut. */
};

struct cgdiff_profile_summary {
	bool same;
	const char *sentence; /* The first difference in words; NULL when the same. */
	const struct cgdiff_span *names;
	const char *place; /* The function that it concerns. */
	/* The outermost edge that differs, or NULL. If there is a `part`, with its counts there. */
	const struct cgdiff_edge *first;
	const struct cgdiff_part *part; /* The first that differs, or NULL. */
	/* Those that differ, outermost first: over the whole run, or failing that in `part`. */
	const struct cgdiff_edge *edges;
	size_t edge_count;
	const struct cgdiff_event *events;
	size_t event_count;
	uint64_t parts[2];
	uint64_t compared[2]; /* Calls in the view. */
	uint64_t only[2];     /* By how many each side's edges exceed the other's. */
	struct cgdiff_hidden hidden[2];
	const struct cgdiff_caveats *caveats;
};

/* Reads two profiles to their ends. With a NULL `b`, every edge and cost of `a` counts as a
 * difference. Of two other traces it compares only the counts of operations, and they may have
 * served a comparison or a cursor that has finished. Close the traces after freeing *out. */
CGDIFF_API enum cgdiff_status cgdiff_profile_diff_new(struct cgdiff_profile_diff **out,
						      struct cgdiff_trace *a,
						      struct cgdiff_trace *b,
						      const struct cgdiff_profile_options *options,
						      struct cgdiff_error *err);
CGDIFF_API void cgdiff_profile_diff_free(struct cgdiff_profile_diff *diff);
CGDIFF_API const struct cgdiff_profile_summary *
cgdiff_profile_summary(const struct cgdiff_profile_diff *diff);
/* A shortest chain of calls that leads to an edge, outermost first. Stores its last `room` frames
 * at most, and returns how many it has in all. */
CGDIFF_API size_t cgdiff_profile_stack(const struct cgdiff_profile_diff *diff,
				       const struct cgdiff_edge *edge, const char **frames,
				       size_t room);

/* ---- Recording a running program ---- */

/* Reads the log of a running Valgrind, and keeps it, compressed, in a scratch file. While one
 * thread reads its trace, others may call any cgdiff_recorder function but _run and _free. */
struct cgdiff_recorder;

#define CGDIFF_IDENTITY_BYTES 160

struct cgdiff_recorder_options {
	size_t size;
	bool paused;
	/* Called on the reading thread as each object is loaded. Writes a word that tells this
	 * build of the file from any other, or returns false. May be NULL. */
	bool (*identify)(const char *path, char identity[CGDIFF_IDENTITY_BYTES]);
	bool tracer;         /* As in cgdiff_trace_options. */
	bool ignore_sigchld; /* Comparisons leave out the handlers of SIGCHLD. */
	bool stores_flow;    /* Dumps get the flow that `why` needs: see cgdiff-cause(7). */
	/* The trace gives no event until its log has ended. That saves time and space where the
	 * other run waits for this one, and the comparison goes on to the end of both. */
	bool runs_first;
};

/* The descriptor stays the caller's. Messages call it `label`. */
CGDIFF_API enum cgdiff_status cgdiff_recorder_new(struct cgdiff_recorder **out, int fd,
						  const char *label,
						  const struct cgdiff_recorder_options *options,
						  struct cgdiff_error *err);
CGDIFF_API void cgdiff_recorder_free(struct cgdiff_recorder *recorder);
/* A live trace of what is kept, for a comparison or a cursor. Reading it drives the recorder. */
CGDIFF_API struct cgdiff_trace *cgdiff_recorder_trace(struct cgdiff_recorder *recorder);
/* In place of that: reads the log to its end. */
CGDIFF_API enum cgdiff_status cgdiff_recorder_run(struct cgdiff_recorder *recorder,
						  struct cgdiff_error *err);

/* Waits until the first `bytes` of the log have been taken in. False if time runs out first. */
CGDIFF_API bool cgdiff_recorder_catch_up(struct cgdiff_recorder *recorder, uint64_t bytes,
					 uint32_t milliseconds);
/* Calls made in a pause are dropped, except as the callers of a call that is kept. */
CGDIFF_API void cgdiff_recorder_set_paused(struct cgdiff_recorder *recorder, bool paused);
/* Adds one of the facts of cgdiff-dump(5). */
CGDIFF_API enum cgdiff_status cgdiff_recorder_add_fact(struct cgdiff_recorder *recorder,
						       const char *key, const char *value,
						       struct cgdiff_error *err);
/* Marks the run as cut off, however its log ends. `reason` continues "is cut off: ". */
CGDIFF_API void cgdiff_recorder_cut_off(struct cgdiff_recorder *recorder, const char *reason);
/* Whether the run may have read or changed the file. Only cgdiff's own tracer can tell. */
CGDIFF_API bool cgdiff_recorder_used_file(struct cgdiff_recorder *recorder, const char *path);
/* Finds where two finished runs got in each other's way. It assumes that B started after A had
 * ended, unless they have the fact "alongside". */
CGDIFF_API void cgdiff_recorder_find_disturbance(struct cgdiff_recorder *a,
						 struct cgdiff_recorder *b,
						 struct cgdiff_disturbance *out);

enum cgdiff_stop_flag {
	CGDIFF_STOP_EARLY = 1, /* The run was meant to go on, so that its early end is a hole. */
	CGDIFF_STOP_BUSY = 2,  /* It was still making calls, so that its end is no divergence. */
};

/* Tells comparisons of the recorder's trace how the run was cut off, by enum cgdiff_stop_flag.
 * With the tracer, the run ends at the byte that the last cgdiff_recorder_catch_up named; of later
 * bytes, only the states of its files are kept. */
CGDIFF_API void cgdiff_recorder_stop(struct cgdiff_recorder *recorder, uint32_t flags);
/* Writes what has been kept so far as a whole dump. The recording goes on. */
CGDIFF_API enum cgdiff_status cgdiff_recorder_write(struct cgdiff_recorder *recorder, int fd,
						    struct cgdiff_error *err);

enum cgdiff_recorder_figure {
	CGDIFF_CALLS_READ,
	CGDIFF_CALLS_KEPT,
	CGDIFF_QUIET_MILLISECONDS, /* Since the last call was read. */
};

CGDIFF_API uint64_t cgdiff_recorder_figure(struct cgdiff_recorder *recorder,
					   enum cgdiff_recorder_figure figure);

/* Where a thread is, as far as the log shows: a level 1 log has no returns. */
struct cgdiff_whereabouts {
	uint32_t thread;
	uint64_t calls;
	const char *const *stack; /* The program's frames at its last call, outermost first. */
	size_t stack_depth;
	const char *process; /* Its command; NULL in the first process. */
};

/* Calls `visit` for each thread. It must not use the recorder, nor keep what it is lent. */
CGDIFF_API enum cgdiff_status
cgdiff_recorder_visit(struct cgdiff_recorder *recorder,
		      void (*visit)(void *context, const struct cgdiff_whereabouts *thread),
		      void *context, struct cgdiff_error *err);

/* Tells cgdiff's Valgrind tool where each function's values are, from the debug information. `fd`
 * is one end of a pair of SOCK_SEQPACKET sockets, whose other end the tool has as --plan-fd. It
 * returns once that is closed or `fd` is shut down, so give it a thread. A failure leaves the
 * program running, without further values. */
CGDIFF_API enum cgdiff_status cgdiff_serve_tracer(int fd, struct cgdiff_error *err);

/* ---- A trace's binaries, and source lines ---- */

/* Writes an ELF file's build id, or else a hash of its bytes. False if it is no ELF file of this
 * machine's byte order. Needs no optional library, and serves as a recorder's `identify`. */
CGDIFF_API bool cgdiff_identify_build(const char *path, char identity[CGDIFF_IDENTITY_BYTES]);

/* The files of a trace's objects. Each is opened when first asked about, and is used only if it is
 * the build that was traced. An `object` and an `address` are a call's object and offset. */
struct cgdiff_binaries;

struct cgdiff_binary {
	const char *object;
	const char *path; /* NULL unless a file matches the trace. */
	char identity[CGDIFF_IDENTITY_BYTES];
	bool changed; /* The file that the trace names is there, but is another build. */
};

/* The trace is no longer being read, and outlives *out. So does `given`, which is NULL or a file
 * to try before those that the trace names. */
CGDIFF_API enum cgdiff_status cgdiff_binaries_new(struct cgdiff_binaries **out,
						  struct cgdiff_trace *trace, const char *given,
						  struct cgdiff_error *err);
CGDIFF_API void cgdiff_binaries_free(struct cgdiff_binaries *binaries);
/* Never NULL. */
CGDIFF_API const struct cgdiff_binary *cgdiff_binaries_find(struct cgdiff_binaries *binaries,
							    const char *object);
/* The one that the given file is; NULL if it matches none of the trace's objects. */
CGDIFF_API const struct cgdiff_binary *cgdiff_binaries_given(struct cgdiff_binaries *binaries);
/* Why the object has no source lines at all, in words that follow its name; else NULL. */
CGDIFF_API const char *cgdiff_binaries_problem(struct cgdiff_binaries *binaries,
					       const char *object);

/* An instruction's line. The file is NULL if it is not known. */
CGDIFF_API struct cgdiff_line cgdiff_binaries_line(struct cgdiff_binaries *binaries,
						   const char *object, uint64_t address);
/* The same for a function, even if its first instruction is that of an inlined callee. */
CGDIFF_API struct cgdiff_line cgdiff_binaries_entry_line(struct cgdiff_binaries *binaries,
							 const char *object, uint64_t address);

/* What stands on a line of the object's source, without its indentation. NULL if the file cannot be
 * read, or is newer than the object. */
CGDIFF_API const char *cgdiff_binaries_text(struct cgdiff_binaries *binaries, const char *object,
					    struct cgdiff_line line);

/* ---- The words that cgdiff-json(5) uses ---- */

CGDIFF_API const char *cgdiff_outcome_name(enum cgdiff_outcome outcome);
CGDIFF_API const char *cgdiff_case_verdict_name(enum cgdiff_case_verdict verdict);
CGDIFF_API const char *cgdiff_kind_name(enum cgdiff_kind kind);
CGDIFF_API const char *cgdiff_precision_name(enum cgdiff_precision precision);
CGDIFF_API const char *cgdiff_ending_name(enum cgdiff_ending ending);
CGDIFF_API const char *cgdiff_doubt_name(enum cgdiff_doubt doubt);
CGDIFF_API const char *cgdiff_aspect_name(enum cgdiff_aspect aspect); /* "values" */
CGDIFF_API const char *cgdiff_source_name(enum cgdiff_source source);

#ifdef __cplusplus
}
#endif
#endif
