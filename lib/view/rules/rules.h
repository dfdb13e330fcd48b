/* A set of rules, as cgdiff-rules(5) describes them. */
#ifndef CG_RULES_H
#define CG_RULES_H

#include "view/rules/departures.h"
#include "view/rules/expression.h"

#define CG_CALLER_ARROW " -> "

/* Bits, so that all that applies to one name fits in one word. */
enum cg_action {
	CG_IGNORE = 1,
	CG_HIDE = 2,
	CG_LEAF = 4,
	CG_FOCUS = 8,
	CG_UNORDERED = 16,
	CG_IGNORE_REPEATS = 32,
	CG_RENAME = 64,
	CG_MAX_DEPTH_RULE = 128,
	CG_THREAD_RULE = 256,
	CG_KNOWN = 512,
	CG_ONLY = 1 << 20,
	CG_TASK = 1 << 21,
	CG_IGNORE_VALUE = 1 << 22, /* Or any other detail: it drops no call. */
	CG_NOISE = 1 << 23,
};

struct cg_rule {
	enum cg_action action;
	char *text;    /* As a line of a rule file. */
	char *pattern; /* NULL where the rule names no function. For a rename, the new text. */
	char *caller;  /* The pattern before " -> ", or NULL. */
	char *value;   /* The name after the colon of an ignore-value rule, or NULL. */
	/* What such a rule is about. For input and output, `value` is the glob, and there is no
	 * `pattern`. */
	enum cgdiff_aspect aspect;
	uint64_t first_line, last_line; /* Of output, from 1; `number` is the word, or 0. */
	bool on_object;
	bool names_cases; /* It is a case rule, which has the action CG_IGNORE_VALUE. */
	bool learnt; /* It may be about a run that is not compared, so it is never called idle. */
	uint32_t number;
	regex_t *regex; /* Of a rename. */
	regex_t *mask;  /* Of a mask rule, which has the action CG_IGNORE_VALUE and no `pattern`. */
};

enum cg_call_knowledge {
	CG_UNKNOWN_CALL,
	CG_KNOWN_CALL,    /* Some good run made it. */
	CG_EXPECTED_CALL, /* All did, and not by chance. */
};

struct cgdiff_rules {
	CG_ARRAY(struct cg_rule) list;
	struct cg_map known; /* The calls that known rules name, and their callees, by hashes. */
	/* Only in what cgdiff_noise_learn makes. */
	struct cg_strings noise_lines; /* For cgdiff_rules_noise_line. */
	struct cg_departures *departures;
	struct cg_strings still_noisy; /* The good runs of which learning did not come to an end. */
};

/* NULL unless there is at least one. */
static inline const struct cg_departures *cg_departures_of(const struct cgdiff_rules *rules)
{
	return rules && rules->departures && rules->departures->list.count > 0 ? rules->departures
									       : NULL;
}

bool cg_rules_add_line(struct cgdiff_rules *rules, struct cg_span line, struct cgdiff_error *err);
/* Adds it as a learnt rule, unless it is there. */
bool cg_rules_add_learnt(struct cgdiff_rules *rules, const char *line, struct cgdiff_error *err);
/* Removes the learnt rule with this text, if there is one. */
void cg_rules_withdraw(struct cgdiff_rules *rules, const char *text);
/* Whether any rule is about calls, and not only about their values. */
bool cg_rules_concern_calls(const struct cgdiff_rules *rules);
bool cg_rules_name_cases(const struct cgdiff_rules *rules);
bool cg_rules_contain(const struct cgdiff_rules *rules, const char *text);
/* Whether a known or an expected rule names the call. The caller of a thread's first frame is
 * CG_NO_CALLER, and a NULL one stands for any. */
enum cg_call_knowledge cg_rules_know_call(const struct cgdiff_rules *rules, const char *caller,
					  const char *callee, struct cgdiff_error *err);
/* Writes "KEYWORD CALLER -> CALLEE" into `text`, with the names escaped. A caller that is NULL or
 * CG_NO_CALLER is left out, and a NULL callee is "*". */
bool cg_spell_rule(struct cg_text *text, const char *keyword, const char *caller,
		   const char *callee, struct cgdiff_error *err);
bool cg_rules_have_action(const struct cgdiff_rules *rules, uint32_t actions);
/* Whether a rule may treat two names differently. */
bool cg_rules_tell_apart(const struct cgdiff_rules *rules, const char *one, const char *other,
			 struct cgdiff_error *err);
/* Whether a rule drops the repeats of one function under another. */
bool cg_rules_ignore_repeats(const struct cgdiff_rules *rules, const char *caller,
			     const char *callee, struct cgdiff_error *err);

#endif
