#include "view/rules/value_rules.h"

#include <fnmatch.h>
#include <xxhash.h>

#include "view/rules/pattern.h"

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

static bool covers(const struct cg_rule *rule, enum cgdiff_aspect aspect,
		   const struct cg_ruled_value *value, struct cgdiff_error *err)
{
	return rule->aspect == aspect &&
	       (!rule->value || covers_name(rule->value, value->name, err)) &&
	       matches(rule->pattern, rule->on_object ? value->object : value->function, err) &&
	       (!rule->caller || matches(rule->caller, value->caller, err));
}

bool cg_rules_cover_call(const struct cgdiff_rules *rules, enum cgdiff_aspect aspect,
			 const struct cg_ruled_value *call, struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (covers(&rules->list.at[i], aspect, call, err))
			return true;
	return false;
}

bool cg_rule_covers_file(const struct cg_rule *rule, enum cgdiff_aspect aspect, const char *name)
{
	return rule->aspect == aspect &&
	       (strcmp(rule->value, name) == 0 || fnmatch(rule->value, name, 0) == 0);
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
		if (cg_rules_cover_call(rules->sets[set], CGDIFF_ASPECT_VALUES, value, err))
			return cg_map_set(&rules->ignored, key, 1, err);
	return false;
}

void cg_value_rules_free(struct cg_value_rules *rules)
{
	free(rules->ignored.slots);
}
