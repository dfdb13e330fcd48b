/*
 * All that limits a verdict or deserves a warning, as data. A reader leaves its limits among the
 * trace's facts, so that a dump keeps them. words/limits.c has the sentence for each code.
 */
#ifndef CG_TRACE_LIMITS_H
#define CG_TRACE_LIMITS_H

#include "trace/facts.h"

/* Each code, and its kind. Dumps store the names, so those never change. */
#define CG_LIMIT_CODES(X)                                                                          \
	/* The sentence is in texts[0], as dumps of versions 1 and 2 store it. */                  \
	X(STORED, OTHER)                                                                           \
	/* Nothing is known but the kind. */                                                       \
	X(BARE, OTHER)                                                                             \
	X(CALLERS_WARNING, OTHER)                                                                  \
	/* Of any trace: */                                                                        \
	X(KILLED, CUT_OFF)                                                                         \
	X(STOPPED, CUT_OFF)                                                                        \
	X(VALGRIND_FAILED, CUT_OFF)                                                                \
	X(FORKS, CHILDREN)                                                                         \
	X(UNRECORDED_EXEC, OTHER)                                                                  \
	X(STATIC_PROGRAM, OTHER)                                                                   \
	X(UNSORTED, OTHER)                                                                         \
	X(JIT_MAP_UNREAD, OTHER)                                                                   \
	X(JIT_MAP_UNUSED, OTHER)                                                                   \
	X(JIT_MAP_AMBIGUOUS, OTHER)                                                                \
	/* Of callgrind's logs: */                                                                 \
	X(ARM64, OTHER)                                                                            \
	X(ARM64_STRIPPED, OTHER)                                                                   \
	X(CAPPED, OTHER)                                                                           \
	X(UNSEEN_AT_CAP, DEPTH_CAP)                                                                \
	X(CALLGRIND_FAILED, CUT_OFF)                                                               \
	X(ENDS_AT_EXEC, OTHER)                                                                     \
	X(SPAWN_FAULT, OTHER)                                                                      \
	X(LOGGING_FAULT, OTHER)                                                                    \
	X(SCOPES_OVERLAP, MISSING_CALLS)                                                           \
	X(SCOPED_THREADS, OTHER)                                                                   \
	X(SHARED_LOG, SHARED_LOG)                                                                  \
	X(BROKEN_LINES, MISSING_CALLS)                                                             \
	X(UNSURE_DEPTHS, OTHER)                                                                    \
	X(UNREAD_OBJECT, MISSING_CALLS)                                                            \
	X(LOST_PROGRAMS, OTHER)                                                                    \
	X(MORE_OF_LOGS, OTHER)                                                                     \
	/* Of profiles, CTF and dumps: */                                                          \
	X(UNKNOWN_LINES, OTHER)                                                                    \
	X(MISSING_PART, OTHER)                                                                     \
	X(WRONG_TOTALS, OTHER)                                                                     \
	X(LAZY_BINDING, OTHER)                                                                     \
	X(PARTLY_DROPPED, OTHER)                                                                   \
	X(OBJECT_WITHOUT_NAMES, OTHER)                                                             \
	X(UNKNOWN_OBJECTS, OTHER)                                                                  \
	X(NO_THREAD_IDS, OTHER)                                                                    \
	X(STARTS_LATE, MISSING_CALLS)                                                              \
	X(UNKNOWN_RECORDS, OTHER)                                                                  \
	/* Of two traces: */                                                                       \
	X(GUESSED, GUESSED_CALLERS)                                                                \
	X(GUESSED_IN_BOTH, GUESSED_CALLERS)                                                        \
	X(MOVED_FUNCTIONS, OTHER)                                                                  \
	X(KNOWN_BY_OFFSET, OTHER)                                                                  \
	X(MATCHED_BY_OFFSET, OFFSETS)                                                              \
	X(NAMESAKES, NAMESAKES)                                                                    \
	X(SIGCHLD_HANDLERS, SIGCHLD)                                                               \
	X(UNCOUNTED, UNCOUNTED)                                                                    \
	X(EXIT_STATUS, EXIT_STATUS)                                                                \
	X(CHILD_STATUS, EXIT_STATUS)                                                               \
	X(ONE_JIT_MAP, OTHER)                                                                      \
	X(COMPILERS_NOT_SET_ASIDE, OTHER)                                                          \
	X(BINARY_CHANGED, OTHER)                                                                   \
	X(GIVEN_BINARY_UNUSED, OTHER)                                                              \
	X(GIVEN_BINARY_PROBLEM, OTHER)                                                             \
	/* Of rules and noise: */                                                                  \
	X(IDLE_RULE, IDLE_RULE)                                                                    \
	X(IDLE_RULE_NEAR_NAME, IDLE_RULE)                                                          \
	X(IDLE_RULE_NEAR_OBJECT, IDLE_RULE)                                                        \
	X(NO_CALL_LEFT, OTHER)                                                                     \
	X(NOISE_LEFT, OTHER)                                                                       \
	X(MOSTLY_NOISE, OTHER)                                                                     \
	X(NEW_CALL_AS_NOISE, OTHER)                                                                \
	X(LOST_CALL_AS_NOISE, OTHER)                                                               \
	/* Of costs: */                                                                            \
	X(LONE_EVENTS, OTHER)                                                                      \
	X(LONE_PARTS, OTHER)                                                                       \
	X(KNOWN_BY_ADDRESS, OTHER)                                                                 \
	X(COSTS_OF_PRUNED, OTHER)                                                                  \
	X(COSTS_OF_THREADS, OTHER)                                                                 \
	X(COSTS_READ_ONCE, OTHER)                                                                  \
	X(COST_WITHIN_NOISE, OTHER)                                                                \
	/* Parts of an aspect that were not compared. numbers[0] is how many. */                   \
	X(TAIL_CALLS, UNREAD)                                                                      \
	X(MACHINE_CODE, UNREAD)                                                                    \
	X(UNALIGNED_BRANCHES, UNREAD)                                                              \
	X(VALUES_IN_OBJECT, UNREAD)                                                                \
	X(VALUES_IN_OBJECTS, UNREAD)                                                               \
	X(UNDESCRIBED_VALUES, UNREAD)                                                              \
	X(OMITTED_VALUES, UNREAD)                                                                  \
	X(EXCUSED_VALUES, UNREAD)                                                                  \
	X(UNSEEN_FILES, UNREAD)                                                                    \
	X(UNSEEN_BYTES, UNREAD)                                                                    \
	X(TOO_MANY_FILES, UNREAD)                                                                  \
	X(TOO_MANY_LOOKUPS, UNREAD)                                                                \
	X(PAUSED, UNREAD)                                                                          \
	X(LINE_ORDER, UNREAD)

enum cg_limit_code {
#define CG_ENUMERATOR(code, kind) CG_LIMIT_##code,
	CG_LIMIT_CODES(CG_ENUMERATOR)
#undef CG_ENUMERATOR
	CG_LIMIT_CODE_COUNT
};

enum {
	CG_LIMIT_NUMBERS = 6,
	CG_LIMIT_TEXTS = 3,
	CG_BOTH_SIDES = 3,
};

/* The code says what the numbers and texts mean. */
struct cg_limit {
	enum cg_limit_code code;
	enum cgdiff_doubt kind; /* That of the code, unless it is set. */
	uint32_t sides;
	enum cgdiff_aspect aspect;
	uint64_t numbers[CG_LIMIT_NUMBERS];
	const char *texts[CG_LIMIT_TEXTS];
	const char *log; /* In a folder of logs, the one that it is about; else NULL. */
};

/* Zeroed is empty. */
struct cg_limits {
	CG_ARRAY(struct cg_limit) list;
	struct cg_strings texts;
	/* Filled in by words/limits.c. */
	CG_ARRAY(struct cgdiff_limit) worded;
	CG_ARRAY(const char *) warnings;
	struct cgdiff_caveats lent;
};

/* Copies the texts. */
bool cg_limits_add(struct cg_limits *limits, struct cg_limit limit, struct cgdiff_error *err);
/* cg_add_limit(limits, err, CG_LIMIT_CAPPED, .numbers = { calls }) */
#define cg_add_limit(limits, err, ...)                                                             \
	cg_limits_add(limits, (struct cg_limit){ .code = __VA_ARGS__ }, err)
/* Adds those among a trace's facts. */
bool cg_limits_add_stored(struct cg_limits *limits, const struct cg_facts *facts, int side,
			  struct cgdiff_error *err);
/* Those of the sides that have a limit of this kind. */
uint32_t cg_limited_sides(const struct cg_limits *limits, enum cgdiff_doubt kind);
/* Whether a "same" in the decisive aspects covers less because of it. */
bool cg_limit_narrows(const struct cg_limit *limit, uint32_t decisive);
void cg_limits_free(struct cg_limits *limits);

bool cg_facts_add_limit(struct cg_facts *facts, struct cg_limit limit, struct cgdiff_error *err);
#define cg_store_limit(facts, err, ...)                                                            \
	cg_facts_add_limit(facts, (struct cg_limit){ .code = __VA_ARGS__ }, err)

static inline uint32_t cg_side_bit(int side)
{
	return 1U << side;
}

#endif
