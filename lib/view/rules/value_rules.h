/* What ignore-value and the rules like it leave out. */
#ifndef CG_VALUE_RULES_H
#define CG_VALUE_RULES_H

#include "base/map.h"
#include "view/rules/rules.h"

/* Zeroed, with `sets` filled in, is ready. A set may be NULL. */
struct cg_value_rules {
	const struct cgdiff_rules *sets[2];
	struct cg_map ignored; /* Those found so far, by a hash. */
};

/* All but the last are interned. */
struct cg_ruled_value {
	const char *function, *caller, *object;
	const char *name; /* "box.corner.x", which a rule for "box" covers too. */
};

bool cg_value_is_ignored(struct cg_value_rules *rules, const struct cg_ruled_value *value,
			 struct cgdiff_error *err);
/* Whether a rule for branches or counts is about this call; `name` is not used. */
bool cg_rules_cover_call(const struct cgdiff_rules *rules, enum cgdiff_aspect aspect,
			 const struct cg_ruled_value *call, struct cgdiff_error *err);
/* Whether it is a rule for this input or output. */
bool cg_rule_covers_file(const struct cg_rule *rule, enum cgdiff_aspect aspect, const char *name);
/* Whether such a rule names no line and no word. */
static inline bool cg_rule_covers_all_lines(const struct cg_rule *rule)
{
	return rule->first_line == 1 && rule->last_line == UINT64_MAX && rule->number == 0;
}

void cg_value_rules_free(struct cg_value_rules *rules);

#endif
