/* Which values the ignore-value rules leave out. */
#ifndef CG_VALUE_RULES_H
#define CG_VALUE_RULES_H

#include "base/map.h"
#include "rules/rules.h"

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
void cg_value_rules_free(struct cg_value_rules *rules);

#endif
