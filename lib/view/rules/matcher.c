#include "view/rules/matcher.h"

#include <stdlib.h>

enum {
	MAX_GROUPS = 10
};

struct cg_matcher *cg_matcher_new(const struct cgdiff_rules *rules,
				  const struct cgdiff_rules *except,
				  const struct cg_symbols *symbols, struct cg_names *names,
				  struct cgdiff_error *err)
{
	struct cg_matcher *matcher = cg_allocate(sizeof(*matcher), err);
	if (!matcher)
		return NULL;
	*matcher = (struct cg_matcher){ .rules = rules,
					.symbols = symbols,
					.names = names,
					.err = err,
					.max_depth = UINT32_MAX };
	matcher->active = cg_allocate(rules->list.count * sizeof(bool), err);
	matcher->matched = cg_allocate(rules->list.count * sizeof(bool), err);
	if (!matcher->active || !matcher->matched) {
		cg_matcher_free(matcher);
		return NULL;
	}
	for (size_t i = 0; i < rules->list.count; i++) {
		const struct cg_rule *rule = &rules->list.at[i];
		const bool applied = cg_rules_contain(except, rule->text);
		/* These bear on what other rules do, and do no harm a second time. */
		matcher->active[i] = !applied || (rule->action & (CG_FOCUS | CG_ONLY | CG_TASK));
		matcher->matched[i] = applied || rule->learnt || rule->action == CG_NOISE ||
				      (!rule->pattern && rule->action != CG_THREAD_RULE);
		if (!matcher->active[i])
			continue;
		matcher->present |= rule->action;
		matcher->moves_calls |=
			!applied && !(rule->action & (CG_IGNORE_VALUE | CG_RENAME | CG_TASK));
		matcher->everywhere |= rule->pattern ? 0U : rule->action;
		matcher->has_object_rules |= rule->on_object;
		if (rule->action == CG_MAX_DEPTH_RULE)
			matcher->max_depth = CG_MIN(matcher->max_depth, rule->number);
	}
	return matcher;
}

struct cg_matcher *cg_matcher_of_judge(const struct cg_judge *judge,
				       const struct cgdiff_rules *rules,
				       const struct cg_symbols *symbols, struct cg_names *names,
				       struct cgdiff_error *err)
{
	static const struct cgdiff_rules none;
	struct cg_matcher *matcher =
		cg_matcher_new(rules ? rules : &none, NULL, symbols, names, err);
	if (matcher)
		matcher->judge = judge;
	return matcher;
}

void cg_matcher_free(struct cg_matcher *matcher)
{
	if (!matcher)
		return;
	free(matcher->active);
	free(matcher->matched);
	free(matcher->by_name.at);
	free(matcher->by_object.at);
	free(matcher->by_caller.slots);
	cg_spellings_free(&matcher->spellings);
	cg_spellings_free(&matcher->caller_spellings);
	free(matcher->renaming[0].at);
	free(matcher->renaming[1].at);
	free(matcher);
}

/* Replaces the part of `name` that matched. \1 to \9 in the new text stand for its groups. */
static bool substitute(struct cg_text *out, const char *name, const regmatch_t *groups,
		       const char *text, struct cgdiff_error *err)
{
	out->count = 0;
	bool ok = cg_text_append(out, (struct cg_span){ name, (size_t)groups[0].rm_so }, err);
	for (; ok && *text; text++) {
		struct cg_span piece = { text, 1 };
		if (text[0] == '\\' && cg_is_digit(text[1])) {
			const regmatch_t group = groups[*++text - '0'];
			piece = group.rm_so < 0
					? cg_span_of("")
					: (struct cg_span){ name + group.rm_so,
							    (size_t)(group.rm_eo - group.rm_so) };
		}
		ok = cg_text_append(out, piece, err);
	}
	return ok && cg_text_append(out, cg_span_of(name + groups[0].rm_eo), err);
}

static bool rename_name(struct cg_matcher *matcher, uint32_t *key, uint32_t *actions)
{
	const char *name = cg_name(matcher->names, *key);
	size_t renames = 0;
	const char *renamed = NULL;
	if (matcher->judge)
		*actions |= matcher->judge->actions(matcher->judge->context, name, &renamed);
	if (renamed)
		return cg_names_add(matcher->names, cg_span_of(renamed), key, matcher->err);
	for (size_t i = 0; i < matcher->rules->list.count; i++) {
		const struct cg_rule *rule = &matcher->rules->list.at[i];
		regmatch_t groups[MAX_GROUPS];
		if (!matcher->active[i] || !rule->regex ||
		    !cg_expression_matches(rule->regex, name, 0, groups, MAX_GROUPS, matcher->err))
			continue;
		struct cg_text *out = &matcher->renaming[renames++ % 2];
		if (!substitute(out, name, groups, rule->pattern, matcher->err))
			return false;
		matcher->matched[i] = true;
		name = out->at;
	}
	if (cg_failed(matcher->err))
		return false;
	return renames == 0 || cg_names_add(matcher->names, cg_span_of(name), key, matcher->err);
}

/* `caller` is NULL to judge the name alone. */
static bool match_rules(struct cg_matcher *matcher, const char *name, bool is_object,
			const char *caller, uint32_t *actions)
{
	if (matcher->judge && matcher->judge->hides && caller &&
	    matcher->judge->hides(matcher->judge->context, caller, name))
		*actions |= CG_HIDE;
	if (!cg_spell(&matcher->spellings, name, matcher->err) ||
	    (caller && !cg_spell(&matcher->caller_spellings, caller, matcher->err)))
		return false;
	*actions |= CG_JUDGED;
	for (size_t i = 0; i < matcher->rules->list.count; i++) {
		const struct cg_rule *rule = &matcher->rules->list.at[i];
		if (!matcher->active[i] || !rule->pattern || rule->regex ||
		    rule->on_object != is_object)
			continue;
		const bool among_siblings = rule->caller && (rule->action & (uint32_t)CG_RESHAPING);
		if (among_siblings && cg_pattern_matches(rule->caller, &matcher->spellings))
			*actions |= CG_HAS_RESHAPED_CHILDREN |
				    (rule->action == CG_UNORDERED ? CG_HAS_MOVABLE_CHILDREN : 0U) |
				    (rule->learnt ? 0U : CG_LOOPS_FOR_USER);
		if (!cg_pattern_matches(rule->pattern, &matcher->spellings))
			continue;
		if (rule->caller && !caller) {
			*actions |= CG_DEPENDS_ON_CALLER;
		} else if (!rule->caller ||
			   cg_pattern_matches(rule->caller, &matcher->caller_spellings)) {
			*actions |= (uint32_t)rule->action
				    << (among_siblings ? CG_AMONG_SIBLINGS_SHIFT : 0);
			if (rule->action == CG_IGNORE && !rule->learnt)
				*actions |= CG_IGNORED_BY_USER;
			matcher->matched[i] = true;
		}
	}
	return true;
}

uint32_t cg_matcher_judge_name(struct cg_matcher *matcher, uint32_t name)
{
	struct cg_judgement judgement = { .key = name,
					  .renamed = name,
					  .actions = matcher->everywhere };
	/* A rule may use the name as it was, or as it has become. */
	if (!CG_RESERVE(matcher->by_name, (size_t)cg_name_id(name) + 1, matcher->err) ||
	    !rename_name(matcher, &judgement.renamed, &judgement.actions) ||
	    !match_rules(matcher, cg_name(matcher->names, name), false, NULL, &judgement.actions) ||
	    (judgement.renamed != name &&
	     !match_rules(matcher, cg_name(matcher->names, judgement.renamed), false, NULL,
			  &judgement.actions)))
		return 0;
	matcher->by_name.at[cg_name_id(name)] = judgement;
	return judgement.actions;
}

uint32_t cg_matcher_judge_object(struct cg_matcher *matcher, uint32_t symbol)
{
	const struct cg_symbol *found = cg_symbol(matcher->symbols, symbol);
	if (!CG_RESERVE(matcher->by_object, (size_t)found->object_id + 1, matcher->err))
		return 0;
	struct cg_judgement *judgement = &matcher->by_object.at[found->object_id];
	judgement->key = (uint32_t)found->object_id;
	if (judgement->actions == 0)
		match_rules(matcher, found->object, true, NULL, &judgement->actions);
	return judgement->actions;
}

uint32_t cg_matcher_judge_caller(struct cg_matcher *matcher, uint32_t caller, uint32_t name)
{
	const uint64_t key = (uint64_t)caller << 32 | name;
	uint32_t actions = (uint32_t)cg_map_get(&matcher->by_caller, key);
	if (actions == 0 && match_rules(matcher, cg_name(matcher->names, name), false,
					cg_name(matcher->names, caller), &actions))
		cg_map_set(&matcher->by_caller, key, actions, matcher->err);
	return actions;
}

bool cg_matcher_keeps_thread(struct cg_matcher *matcher, uint32_t number)
{
	bool kept = !(matcher->present & CG_THREAD_RULE);
	for (size_t i = 0; i < matcher->rules->list.count; i++) {
		const struct cg_rule *rule = &matcher->rules->list.at[i];
		if (rule->action == CG_THREAD_RULE && rule->number == number)
			kept = matcher->matched[i] = true;
	}
	return kept;
}

static void offer_names(const struct cg_matcher *matcher, bool objects, struct cg_nearest *nearest)
{
	const struct cg_judgement *judged = objects ? matcher->by_object.at : matcher->by_name.at;
	const size_t count = objects ? matcher->by_object.capacity : matcher->by_name.capacity;
	for (size_t i = 0; i < count; i++)
		if (judged[i].actions != 0)
			cg_nearest_offer(nearest, objects ? cg_interned(&matcher->symbols->objects,
									judged[i].key)
								    ->bytes
							  : cg_name(matcher->names, judged[i].key));
}

static bool add_idle_rule(struct cg_matcher *const *matchers, size_t count, size_t index,
			  struct cg_limits *limits, struct cgdiff_error *err)
{
	const struct cg_rule *rule = &matchers[0]->rules->list.at[index];
	struct cg_nearest nearest = { .wanted = cg_span_of(rule->pattern ? rule->pattern : "") };
	if (rule->regex && rule->pattern) {
		nearest.wanted = cg_span_of(rule->text + strlen("rename "));
		nearest.wanted.length -= strlen(rule->pattern) + 1;
	}
	for (size_t i = 0; rule->pattern && i < count; i++)
		offer_names(matchers[i], rule->on_object, &nearest);
	return cg_add_limit(limits, err,
			    !nearest.best || (rule->caller && nearest.distance == 0)
				    ? CG_LIMIT_IDLE_RULE
			    : rule->on_object ? CG_LIMIT_IDLE_RULE_NEAR_OBJECT
					      : CG_LIMIT_IDLE_RULE_NEAR_NAME,
			    .numbers = { index }, .texts = { rule->text, nearest.best });
}

bool cg_find_idle_rules(struct cg_matcher *const *matchers, size_t count, struct cg_limits *limits,
			struct cgdiff_error *err)
{
	for (size_t index = 0; matchers[0] && index < matchers[0]->rules->list.count; index++) {
		bool used = false;
		for (size_t i = 0; i < count; i++)
			used |= matchers[i]->matched[index];
		if (!used && !add_idle_rule(matchers, count, index, limits, err))
			return false;
	}
	return true;
}
