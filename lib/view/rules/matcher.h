/* Decides, once for each name and object, what a set of rules does with it. */
#ifndef CG_MATCHER_H
#define CG_MATCHER_H

#include "base/map.h"
#include "trace/call.h"
#include "trace/limits.h"
#include "trace/names.h"
#include "trace/symbols.h"
#include "view/rules/judge.h"
#include "view/rules/pattern.h"
#include "view/rules/rules.h"

/* A mask: the bits of enum cg_action, and these in the gap that it leaves. */
enum {
	CG_RESHAPING = CG_UNORDERED | CG_IGNORE_REPEATS,
	/* Such a rule that names a caller is about some of that caller's children only. */
	CG_AMONG_SIBLINGS_SHIFT = 6,
	CG_MOVABLE = CG_UNORDERED << CG_AMONG_SIBLINGS_SHIFT,
	CG_REPEATABLE = CG_IGNORE_REPEATS << CG_AMONG_SIBLINGS_SHIFT,
	CG_HAS_RESHAPED_CHILDREN = 1 << 13,
	CG_IGNORED_BY_USER = 1 << 28, /* Beside CG_IGNORE, unless that rule was learnt. */
	CG_HAS_MOVABLE_CHILDREN = 1 << 29,
	CG_LOOPS_FOR_USER = 1 << 30, /* A rule that was not learnt drops some children's repeats. */
	CG_JUDGED = 1 << 14,
	CG_DEPENDS_ON_CALLER = 1 << 15,
	/* The rest come only from a judge. */
	CG_LIBRARY = 1 << 24,           /* Hidden with its branches, unless it is in the runtime. */
	CG_HIDES_RUNTIME = 1 << 26,     /* So are all its calls of the runtime, */
	CG_HAS_EFFECTS = 1 << 27,       /* and without that, all but those with this. */
	CG_MAY_START_LIBRARY = 1 << 25, /* A main that Rust's compiler may have written. */
};

struct cg_judgement {
	uint32_t key;     /* Of the name itself, or the object's id. */
	uint32_t renamed; /* The key of the name after any renaming. */
	uint32_t actions;
};

struct cg_matcher {
	const struct cgdiff_rules *rules;
	const struct cg_judge *judge; /* May be NULL. */
	const struct cg_symbols *symbols;
	struct cg_names *names;
	struct cgdiff_error *err;
	bool *active, *matched; /* For each rule. */
	uint32_t present;       /* The actions of all active rules. */
	uint32_t everywhere;    /* Those that name no function. */
	uint32_t max_depth;
	bool has_object_rules;
	bool moves_calls; /* Some rule that has not been applied already may drop or move one. */
	CG_ARRAY(struct cg_judgement) by_name, by_object;
	struct cg_map by_caller;
	struct cg_spellings spellings, caller_spellings;
	struct cg_text renaming[2];
};

/* Rules that are also in `except` have been applied already. Borrows its arguments. */
struct cg_matcher *cg_matcher_new(const struct cgdiff_rules *rules,
				  const struct cgdiff_rules *except,
				  const struct cg_symbols *symbols, struct cg_names *names,
				  struct cgdiff_error *err);
/* Either the judge or the rules may be NULL. */
struct cg_matcher *cg_matcher_of_judge(const struct cg_judge *judge,
				       const struct cgdiff_rules *rules,
				       const struct cg_symbols *symbols, struct cg_names *names,
				       struct cgdiff_error *err);
void cg_matcher_free(struct cg_matcher *matcher);

/* The slow halves of cg_matcher_judge. They return 0 on failure. */
uint32_t cg_matcher_judge_name(struct cg_matcher *matcher, uint32_t name);
uint32_t cg_matcher_judge_object(struct cg_matcher *matcher, uint32_t symbol);
uint32_t cg_matcher_judge_caller(struct cg_matcher *matcher, uint32_t caller, uint32_t name);

/* The actions for a call, with CG_JUDGED set, apart from those that depend on its caller. */
static inline uint32_t cg_matcher_judge(struct cg_matcher *matcher, const struct cg_call *call)
{
	const uint32_t id = cg_name_id(call->name);
	uint32_t actions = id < matcher->by_name.capacity ? matcher->by_name.at[id].actions : 0;
	if (actions == 0)
		actions = cg_matcher_judge_name(matcher, call->name);
	if (actions != 0 && matcher->has_object_rules && cg_call_symbol(call) != CG_NO_SYMBOL)
		actions |= cg_matcher_judge_object(matcher, cg_call_symbol(call));
	return actions;
}

/* Whether a call with these actions gives its callees to its caller. */
static inline bool cg_matcher_hides(const struct cg_matcher *matcher, uint32_t actions)
{
	return (actions & CG_HIDE) || (matcher->present & ~actions & CG_ONLY);
}

/* For a name that has been judged. */
static inline uint32_t cg_matcher_renamed(const struct cg_matcher *matcher, uint32_t name)
{
	const uint32_t renamed = matcher->by_name.at[cg_name_id(name)].renamed;
	return cg_name_id(renamed) == cg_name_id(name) ? name : renamed;
}

bool cg_matcher_keeps_thread(struct cg_matcher *matcher, uint32_t number);

/* Adds a limit for each rule that none of the matchers, which share one set, has used. */
bool cg_find_idle_rules(struct cg_matcher *const *matchers, size_t count, struct cg_limits *limits,
			struct cgdiff_error *err);

#endif
