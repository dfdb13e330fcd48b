/*
 * All that limits a verdict or deserves a warning, as data. A reader leaves its limits among the
 * trace's facts, so that a dump keeps them. words/limit_table/ has a row for each code.
 */
#ifndef CG_TRACE_LIMITS_H
#define CG_TRACE_LIMITS_H

#include "trace/facts.h"

enum cg_limit_code {
#define LIMIT(code, kind, sentence) CG_LIMIT_##code,
#include "words/limit_table/all.def"
#undef LIMIT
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
	bool is_chosen;  /* The user asked for it when the run was recorded. */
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
bool cg_limit_is_hole(const struct cg_limit *limit);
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
