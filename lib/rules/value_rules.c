#include "rules/value_rules.h"

#include <xxhash.h>

#include "rules/pattern.h"

static bool matches(const char *pattern, const char *name, struct cgdiff_error *err)
{
	struct cg_spellings spellings = { 0 };
	const bool found =
		cg_spell(&spellings, name, err) && cg_pattern_matches(pattern, &spellings);
	cg_spellings_free(&spellings);
	return found;
}

static bool covers_name(const char *pattern, const char *name, struct cgdiff_error *err)
{
	struct cg_span rest = cg_span_of(name);
	return (cg_take(&rest, pattern) && (rest.length == 0 || strchr(".[", rest.at[0]))) ||
	       matches(pattern, name, err);
}

static bool covers(const struct cg_rule *rule, const struct cg_ruled_value *value,
		   struct cgdiff_error *err)
{
	return rule->action == CG_IGNORE_VALUE &&
	       (!rule->value || covers_name(rule->value, value->name, err)) &&
	       matches(rule->pattern, rule->on_object ? value->object : value->function, err) &&
	       (!rule->caller || matches(rule->caller, value->caller, err));
}

bool cg_value_is_ignored(struct cg_value_rules *rules, const struct cg_ruled_value *value,
			 struct cgdiff_error *err)
{
	const char *const place[] = { value->function, value->caller, value->object };
	const uint64_t key = XXH3_64bits_withSeed(value->name, strlen(value->name),
						  XXH3_64bits(place, sizeof(place)));
	if (cg_map_get(&rules->ignored, key))
		return true;
	for (size_t set = 0; set < CG_COUNT(rules->sets); set++)
		for (size_t i = 0; i < cgdiff_rules_count(rules->sets[set]); i++)
			if (covers(&rules->sets[set]->list.at[i], value, err))
				return cg_map_set(&rules->ignored, key, 1, err);
	return false;
}

void cg_value_rules_free(struct cg_value_rules *rules)
{
	free(rules->ignored.slots);
}
